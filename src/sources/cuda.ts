import { join } from 'node:path';
import { architectureOf } from '../subjects/common/triples.ts';
import { packagePath } from '../system/version.ts';
import { runClang } from './clang.ts';
import { CompileError, givesFlag, type Unit } from './front-end.ts';

const usualInstallation = '/usr/local/cuda';
const cudaFolder = (name: string): string => packagePath(`runtime/cuda/${name}`);

/** What clang prints, or why it does not. */
const outcomeOf = (ir: Promise<string>): Promise<string | CompileError> =>
  ir.catch((error: unknown) => {
    if (error instanceof CompileError) return error;
    throw error;
  });

function runOnDevice(unit: Unit, own: readonly string[]): Promise<string> {
  const isChosen = givesFlag(unit, /^--(?:offload|cuda-gpu)-arch=/);
  const architecture = isChosen
    ? []
    : [`--offload-arch=${unit.processor?.startsWith('sm_') ? unit.processor : 'sm_80'}`];
  return runClang(unit, 'cuda', ['--cuda-device-only', ...architecture, ...own]);
}

/** With NVIDIA's headers, and with its maths library if the installation has that. */
async function withInstallation(unit: Unit): Promise<string> {
  const root =
    unit.flags.findLast((flag) => flag.startsWith('--cuda-path='))?.replace(/^.*?=/, '') ?? usualInstallation;
  // CUDA 13 has moved libcu++, which cooperative_groups.h includes, to a folder that clang does not search.
  const headers = [cudaFolder('optional'), join(root, 'include/cccl')].flatMap((folder) => ['-idirafter', folder]);
  const whole = await outcomeOf(runOnDevice(unit, headers));
  if (typeof whole === 'string') return whole;
  if (!whole.message.includes('cannot find libdevice')) throw whole;
  return runOnDevice(unit, [...headers, '-nogpulib']);
}

function withOwnHeaders(unit: Unit, isForGpu: boolean, first: string): Promise<string> {
  const headers = ['-nogpulib', '-nogpuinc', '-isystem', cudaFolder('include'), '-include', first];
  return runOnDevice(unit, [...headers, ...(isForGpu ? ['-DHALFCHECK_LIBDEVICE'] : [])]);
}

/**
 * NVIDIA's headers write `__half` in inline PTX, which is what a GPU's compiler gets, but which no pass looks into and no
 * other target compiles. So for other subjects our own headers in plain C++ come first.
 */
export async function compileCuda(unit: Unit): Promise<string> {
  if (givesFlag(unit, /^--cuda-path=/)) return withInstallation(unit);
  const isForGpu = architectureOf(unit.triple ?? '') === 'nvptx64';
  const plain = isForGpu ? undefined : await outcomeOf(withOwnHeaders(unit, isForGpu, 'cuda_runtime.h'));
  if (typeof plain === 'string') return plain;
  const installed = givesFlag(unit, /^-no(?:gpu|cuda)inc$/) ? undefined : await outcomeOf(withInstallation(unit));
  if (typeof installed === 'string') return installed;
  const last = await outcomeOf(withOwnHeaders(unit, isForGpu, 'cuda_threads.h'));
  if (typeof last === 'string') return last;
  if (!installed) throw last;
  if (!installed.message.includes('cannot find CUDA installation')) throw installed;
  throw new CompileError(
    `${last.message}\nThere is no CUDA installation, so only the basic headers were at hand; --cflags=--cuda-path=DIR names one`,
  );
}
