import { InputError } from '../../interp/base/errors.ts';
import { findPtxas } from '../subjects/common/ptxas.ts';
import { modelledTargets, tripleFor } from '../subjects/common/triples.ts';
import { smokeTestedMachine } from '../subjects/llc/cpu.ts';
import { openLlc } from '../subjects/llc/llc.ts';
import { flagsFor, isNative, librariesOf, targets } from '../subjects/llc/targets.ts';
import { openOpt } from '../subjects/opt/opt.ts';
import { SetupError } from '../system/errors.ts';
import { installedVersions } from '../system/executables.ts';

/** Whether one tool works here, for `llc` on one target. */
export interface Diagnosis {
  readonly tool: string;
  readonly target?: string;
  readonly works: boolean;
  readonly version?: string;
  /** What is wrong, and what to install. */
  readonly problem?: string;
}

/** By target, the Debian packages that running its code takes, beside `llc`, `clang` and `lld`. */
export const targetPackages: Readonly<Record<string, readonly string[]>> = Object.fromEntries(
  targets.map((target) => [
    target.name,
    [...(target.emulator && !isNative(target) ? ['qemu-user'] : []), ...librariesOf(target)],
  ]),
);

const timeoutMs = 30_000;

async function diagnose(
  tool: string,
  target: string | undefined,
  open: () => Promise<string | undefined>,
): Promise<Diagnosis> {
  try {
    return { tool, target, works: true, version: await open() };
  } catch (error) {
    if (!(error instanceof SetupError || error instanceof InputError)) throw error;
    return { tool, target, works: false, problem: error.message };
  }
}

async function tryLlc(tool: string, name: string): Promise<string | undefined> {
  const target = targets.find((each) => each.name === name);
  const llc = await openLlc({ tool, triple: tripleFor(name), flags: target ? flagsFor(target, []) : [], timeoutMs });
  // A GPU's code is read into our own engines, so llc is enough.
  if (target) await smokeTestedMachine(llc, target, false);
  return llc.identity.version;
}

const absent = (tool: string): Diagnosis => ({
  tool,
  works: false,
  problem: `no ${tool} is on the PATH: install llvm-22`,
});

/** Tries every `opt` on the PATH, and every `llc` with a smoke test on each target, and `ptxas`. */
export async function* surveyTools(): AsyncGenerator<Diagnosis> {
  const [opts, llcs] = ['opt', 'llc'].map(installedVersions);
  if (opts.length === 0) yield absent('opt');
  for (const tool of opts)
    yield diagnose(
      tool,
      undefined,
      async () => (await openOpt({ tool, passes: 'verify', flags: [], timeoutMs })).version,
    );
  if (llcs.length === 0) yield absent('llc');
  const names = [...targets.map(({ name }) => name), ...modelledTargets];
  for (const tool of llcs)
    yield* await Promise.all(names.map((name) => diagnose(tool, name, () => tryLlc(tool, name))));
  const { version, problem } = await findPtxas('.version 7.0\n.target sm_80');
  yield problem
    ? { tool: 'ptxas', works: false, problem: `${problem}; with the CUDA toolkit's, PTX that it rejects is a crash` }
    : { tool: 'ptxas', works: true, version };
}
