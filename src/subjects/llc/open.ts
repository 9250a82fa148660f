import type { Backend } from '../common/subject.ts';
import { architectureOf } from '../common/triples.ts';
import { openCpu } from './cpu.ts';
import { openLlc } from './llc.ts';
import { openNvptx } from './nvptx.ts';
import type { LlcOptions } from './options.ts';
import { flagsFor, targetFor } from './targets.ts';

/** `llc` as a subject, for whichever target the triple names. */
export async function openBackend(options: LlcOptions): Promise<Backend> {
  if (architectureOf(options.triple) === 'nvptx64') return openNvptx(await openLlc(options));
  const target = targetFor(options.triple);
  return openCpu(await openLlc({ ...options, flags: flagsFor(target, options.flags) }), target);
}
