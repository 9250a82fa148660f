/**
 * V8 11, that of Node 20, optimises a function after so little use that compiling takes a third of a short run's CPU.
 * Later versions lack the flag.
 */
export const engineFlags: readonly string[] = process.versions.v8.startsWith('11.')
  ? ['--interrupt-budget=1500000']
  : [];
