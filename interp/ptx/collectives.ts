import type { Handlers } from './step.ts';

/** The instructions by which threads talk to each other. */
export const collectives: Handlers = {};
