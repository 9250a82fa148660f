import { setFlagsFromString } from 'node:v8';

/**
 * V8 11, that of Node 20, optimises a function after so little use that compiling takes a third of a short run's CPU.
 * Later versions lack the flag.
 */
export const engineFlags: readonly string[] = process.versions.v8.startsWith('11.')
  ? ['--interrupt-budget=1500000']
  : [];

/** A longer run gains from optimising sooner, if little is inlined. */
const longRun = { afterMs: 5000, flags: ['--interrupt-budget=250000', '--max-inlined-bytecode-size-cumulative=150'] };

function set(flags: readonly string[]): void {
  for (const flag of flags) setFlagsFromString(flag);
}

export function tuneEngine(): void {
  set(engineFlags);
  if (engineFlags.length > 0) setTimeout(set, longRun.afterMs, longRun.flags).unref();
}
