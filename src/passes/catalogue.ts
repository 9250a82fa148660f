import { excess, promoted } from './modes.ts';
import type { Pass } from './pass.ts';

export const builtInPasses: ReadonlyMap<string, Pass> = new Map(Object.entries({ promoted, excess }));
