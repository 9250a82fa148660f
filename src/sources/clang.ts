import { dirname } from 'node:path';
import { architectureOf } from '../subjects/common/triples.ts';
import type { Language } from '../system/languages.ts';
import { packagePath } from '../system/version.ts';
import { CompileError, givesFlag, runFrontEnd, type Unit } from './front-end.ts';

const cudaFolder = (name: string): string => packagePath(`runtime/cuda/${name}`);

/** Exceptions would need `invoke`, which is not modelled. The user's flags come after these. */
const defaults = ['-O2', '-w', '-fignore-exceptions', '-fno-color-diagnostics', '-fno-crash-diagnostics'];

/** At `-O2` with the passes off, functions are not `optnone` and accesses have their TBAA tags. */
const untouchedIr = [
  ...['-Xclang', '-disable-llvm-passes', '-gline-tables-only', '-fdebug-compilation-dir=.'],
  ...['-fno-discard-value-names', '-S', '-emit-llvm', '-o', '-'],
];

function run(unit: Unit, language: string, own: readonly string[]): Promise<string> {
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

/** NVIDIA's headers write `__half` in inline assembly, which no pass changes and the reference cannot run. */
async function compileCuda(unit: Unit): Promise<string> {
  const device = ['--cuda-device-only', '-nogpulib'];
  if (!givesFlag(unit, /^--(?:offload|cuda-gpu)-arch=/)) device.push('--offload-arch=sm_80');
  const installed = (): Promise<string> => run(unit, 'cuda', [...device, '-idirafter', cudaFolder('optional')]);
  if (givesFlag(unit, /^--cuda-path=/)) return installed();
  const headers = ['-nogpuinc', '-isystem', cudaFolder('include'), '-include', 'cuda_runtime.h'];
  try {
    return await run(unit, 'cuda', [...device, ...headers]);
  } catch (error) {
    if (!(error instanceof CompileError)) throw error;
    return installed().catch((second: Error) => {
      if (!second.message.includes('cannot find CUDA installation')) throw second;
      throw new CompileError(
        `${error.message}\nThere is no CUDA installation, so only the basic headers were at hand; --cflags=--cuda-path=DIR names one`,
      );
    });
  }
}

export function compileWithClang(unit: Unit, language: Exclude<Language, 'rust'>): Promise<string> {
  if (language === 'cuda') return compileCuda(unit);
  return run(unit, language, targetFlags(unit.triple ?? (language === 'cl' ? 'spir64' : undefined)));
}
