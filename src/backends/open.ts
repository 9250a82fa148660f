import type { Backend } from '../subjects/subject.ts';
import { openCpu } from './cpu.ts';
import { type LlcOptions, openLlc } from './llc.ts';
import { flagsFor, targetFor } from './targets.ts';

/** `llc` as a subject, for whichever target the triple names. */
export async function openBackend(options: LlcOptions): Promise<Backend> {
  const target = targetFor(options.triple);
  return openCpu(await openLlc({ ...options, flags: flagsFor(target, options.flags) }), target);
}
