import { dirname } from 'node:path';
import { architectureOf } from '../subjects/common/triples.ts';
import type { Language } from '../system/languages.ts';
import { runFrontEnd, type Unit } from './front-end.ts';
import { choosesProcessor } from './processor.ts';

/** Exceptions would need `invoke`, which is not modelled. The user's flags come after these. */
const defaults = ['-O2', '-w', '-fignore-exceptions', '-fno-color-diagnostics', '-fno-crash-diagnostics'];

/** At `-O2` with the passes off, functions are not `optnone` and accesses have their TBAA tags. */
const untouchedIr = [
  ...['-Xclang', '-disable-llvm-passes', '-gline-tables-only', '-fdebug-compilation-dir=.'],
  ...['-fno-discard-value-names', '-S', '-emit-llvm', '-o', '-'],
];

export function runClang(unit: Unit, language: string, own: readonly string[]): Promise<string> {
  const { path, readFrom } = unit;
  const copied = readFrom === path ? [] : ['-iquote', dirname(path), `-ffile-prefix-map=${readFrom}=${path}`];
  // `-O0` would forbid every pass to touch the functions.
  const flags = unit.flags.filter((flag) => flag !== '-O0');
  const input = readFrom.replace(/^(?=[-@])/, './');
  return runFrontEnd(unit, [...defaults, ...own, ...copied, ...flags, ...untouchedIr, '-x', language, input]);
}

function targetFlags(triple: string | undefined): string[] {
  if (triple === undefined) return [];
  const architecture = architectureOf(triple);
  // Only WASI has a C library's headers.
  const target = triple === 'wasm32-unknown-unknown' ? 'wasm32-wasi' : triple;
  return [`--target=${target}`, ...(/^(?:amdgcn|nvptx)/.test(architecture) ? ['-nogpulib'] : [])];
}

export function compileWithClang(unit: Unit, language: Exclude<Language, 'rust' | 'cuda'>): Promise<string> {
  const { triple, processor } = unit;
  // AMDGPU's builtins and macros depend on the processor.
  const isAmdgpu = processor !== undefined && triple?.startsWith('amdgcn') && !choosesProcessor(unit.flags);
  return runClang(unit, language, [
    ...targetFlags(triple ?? (language === 'cl' ? 'spir64' : undefined)),
    ...(isAmdgpu ? [`-mcpu=${processor}`] : []),
  ]);
}
