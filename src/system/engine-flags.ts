import { setFlagsFromString } from 'node:v8';

/** V8 11, that of Node 20, optimises a function after so little use that compiling takes a third of a short run's CPU. */
const shortRunFlag = '--interrupt-budget=1500000';

/** A longer run gains from optimising sooner, if little is inlined. */
const longRun = { afterMs: 5000, flags: ['--interrupt-budget=250000', '--max-inlined-bytecode-size-cumulative=150'] };

/**
 * For the workers, which start later. A chunk's programs live for seconds, so a small young heap copies them many times.
 * Helper threads shorten a collection's pause, which does not matter here, and add to its CPU time.
 */
const heapFlags = ['--min-semi-space-size=32', '--no-parallel-scavenge', '--heap-growing-percent=150'];

/** Later versions of V8 lack the first. */
export const engineFlags: readonly string[] = process.versions.v8.startsWith('11.') ? [shortRunFlag, ...heapFlags] : [];

function set(flags: readonly string[]): void {
  for (const flag of flags) setFlagsFromString(flag);
}

export function tuneEngine(): void {
  if (engineFlags.length === 0) return;
  set(engineFlags);
  setTimeout(set, longRun.afterMs, longRun.flags).unref();
}
