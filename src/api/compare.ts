import type { AssemblyModule } from '../../interp/amdgcn/syntax.ts';
import { counterpartIn as amdgcnCounterpartIn } from '../../interp/amdgcn/translate.ts';
import { InputError } from '../../interp/base/errors.ts';
import type { Module, Program } from '../../interp/ir/module.ts';
import { judgedFunctions, programsOf } from '../../interp/ir/module.ts';
import { counterpartIn } from '../../interp/ptx/symbols.ts';
import type { PtxModule } from '../../interp/ptx/syntax.ts';
import { judgingOf } from '../campaign/judging.ts';
import { judgeCompiled } from '../check/check.ts';
import { functionFilter } from '../check/chosen-functions.ts';
import { comparePrograms, pairFunctions } from '../check/compare.ts';
import { comparePtxFunction, judgedInPtx } from '../check/compare-ptx.ts';
import { withApproximationBlamed } from '../check/new-approximation.ts';
import type { CheckResult } from '../check/verdict.ts';
import { findingsOf } from '../check/verdict.ts';
import { amdgcnCaveat, amdgcnModelOf } from '../subjects/common/amdgcn-model.ts';
import { modelOf, ptxCaveat } from '../subjects/common/ptx-model.ts';
import type { Compiled, CompileRequest } from '../subjects/common/subject.ts';
import { isAmdgcn, isPtx, readIrOrPtx, readNewCode } from '../system/code-files.ts';
import { causeOf } from '../triage/cause.ts';
import type { FunctionResult } from '../triage/evidence.ts';
import { evidenceOf, functionResultOf } from '../triage/evidence.ts';
import type { Explanation } from '../triage/explanation.ts';
import { explain } from '../triage/explanation.ts';
import { ptxResultOf } from '../triage/ptx-evidence.ts';
import { surveyedPair } from '../triage/survey.ts';
import { unlessRejected } from './assembled.ts';
import type { CheckSettings, Listener } from './options.ts';
import { fileOf, functionsToCheck, insistOnFunction, readModules } from './user-files.ts';

export type Explained = FunctionResult & { readonly explanation?: Explanation };

interface CompareSettings extends CheckSettings {
  /** Whether each mismatch gets an explanation. */
  readonly explains?: boolean;
}

function compared({ module, fn }: Program, result: CheckResult, { explains }: CompareSettings): Explained {
  const shown = functionResultOf(fileOf(module), fn.name, result);
  if (!explains || shown.verdict !== 'mismatch') return shown;
  const { finding, survey } = surveyedPair(findingsOf(result)[0]);
  return { ...shown, ...evidenceOf(finding), explanation: explain(finding, causeOf(finding), survey) };
}

/** Same-named functions of each old module and the new one; without a new one, each `@srcX` with its `@tgtX`. */
export function* compareModules(
  olds: readonly Module[],
  after: Module | undefined,
  settings: CompareSettings,
): Generator<Explained> {
  const pairs = olds.flatMap((old) => pairFunctions(insistOnFunction(old), after));
  const names = new Set(pairs.flatMap((pair) => [pair.before.fn.name, pair.wanted]));
  const isWanted = functionFilter(settings.functions, [...names]);
  const options = judgingOf(settings);
  for (const pair of pairs.filter(({ before, wanted }) => isWanted(before.fn.name) || isWanted(wanted)))
    yield compared(pair.before, comparePrograms(pair, options), settings);
}

const noneInCommon = (old: string, made: string): InputError =>
  new InputError(`${old} and ${made} define no externally visible function of the same name`);

/** A file of code for a GPU, which is run in a model. */
interface ModelledFile {
  readonly file: string;
  readonly note?: string;
  readonly has: (name: string) => boolean;
  readonly model: (program: Program, link: CompileRequest['link']) => Compiled;
}

function* compareWithModel(
  old: Module,
  { file, note, has, model }: ModelledFile,
  settings: CompareSettings,
  listener: Listener,
): Generator<Explained> {
  if (!judgedFunctions(old).some(({ name }) => has(name))) throw noneInCommon(fileOf(old), file);
  const [{ names }] = functionsToCheck([old], settings.functions, listener);
  const options = judgingOf(settings);
  if (note) listener.onNote?.(note);
  for (const program of programsOf(old, names)) {
    const result = judgeCompiled(program, model(program, options.link), undefined, options);
    yield compared(program, withApproximationBlamed(result), settings);
  }
}

function compareWithPtx(
  old: Module,
  ptx: PtxModule,
  settings: CompareSettings,
  listener: Listener,
): Generator<Explained> {
  const made: ModelledFile = {
    file: ptx.source.file,
    note: ptxCaveat,
    has: (name) => counterpartIn(ptx, name) !== undefined,
    model: (program) => modelOf(program, ptx, undefined),
  };
  return compareWithModel(old, made, settings, listener);
}

function* compareWithAmdgcn(
  old: Module,
  assembly: AssemblyModule,
  settings: CompareSettings,
  listener: Listener,
): Generator<Explained> {
  const made: ModelledFile = {
    file: assembly.source.file,
    has: (name) => amdgcnCounterpartIn(assembly, name) !== undefined,
    model: (program, link) => amdgcnModelOf(program, assembly, { pass: undefined, link }),
  };
  for (const result of compareWithModel(old, made, settings, listener)) yield { ...result, caveat: amdgcnCaveat };
}

function* comparePtxFiles(
  old: PtxModule,
  made: PtxModule,
  settings: CompareSettings,
  listener: Listener,
): Generator<Explained> {
  const functions = judgedInPtx(old);
  const names = functions.map(({ name }) => name);
  if (!names.some((name) => counterpartIn(made, name))) throw noneInCommon(old.source.file, made.source.file);
  const isWanted = functionFilter(settings.functions, names);
  const options = judgingOf(settings);
  listener.onNote?.(ptxCaveat);
  for (const fn of functions.filter(({ name }) => isWanted(name))) {
    const result = comparePtxFunction(fn, old, made, options);
    yield ptxResultOf(old.source.file, fn.name, result, settings.explains);
  }
}

/** The new file may be AMDGPU assembly, or PTX, as then may the old. Without a new one, the old may be a folder. */
export async function compareFiles(
  before: string,
  after: string | undefined,
  settings: CompareSettings,
  listener: Listener,
): Promise<Iterable<Explained>> {
  if (after === undefined) return compareModules(await readModules([before]), undefined, settings);
  const given = await readIrOrPtx(before);
  const [old, made] = [isPtx(given) ? given : insistOnFunction(given), await readNewCode(after)];
  if (isAmdgcn(made)) {
    if (isPtx(old))
      throw new InputError(`${made.source.file} is AMDGPU assembly, so the old file must be its IR, and not PTX`);
    return compareWithAmdgcn(old, made, settings, listener);
  }
  if (isPtx(made))
    return isPtx(old)
      ? unlessRejected(comparePtxFiles(old, made, settings, listener), made, undefined, listener)
      : unlessRejected(compareWithPtx(old, made, settings, listener), made, old, listener);
  if (isPtx(old))
    throw new InputError(`${old.source.file} is PTX and ${fileOf(made)} is IR; give the IR first, as the old program`);
  return compareModules([old], made, settings);
}
