import { existsSync } from 'node:fs';
import { isNative, targetFor } from '../../src/subjects/llc/targets.ts';
import { needTools } from './environment.ts';

/** What links and runs a target's code. */
export const toolsFor = (target) => [
  'clang-22',
  'ld.lld-22',
  ...(target?.emulator && !isNative(target) ? [target.emulator.command] : []),
];

export const hasLibraryFor = (target) =>
  !target?.packages[0]?.endsWith('-cross') || isNative(target) || existsSync(`/usr/${target.clangTriple}/lib/libc.a`);

/** Skips the test if code for the triple cannot be run. In CI it fails instead. */
export function needMachine(context, triple) {
  const target = targetFor(triple);
  needTools(context, ...toolsFor(target));
  if (hasLibraryFor(target)) return;
  if (process.env.CI === 'true') throw new Error(`${target.packages.join(', ')} must be installed in CI`);
  context.skip(`needs ${target.packages.join(', ')}`);
}
