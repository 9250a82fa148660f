import { InputError } from '../../interp/base/errors.ts';
import type { Module, Program } from '../../interp/ir/module.ts';
import { judgedFunctions, programsOf } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { looksLikePtx, parsePtx } from '../../interp/ptx/parser.ts';
import { counterpartIn } from '../../interp/ptx/symbols.ts';
import type { PtxModule } from '../../interp/ptx/syntax.ts';
import { judgingOf } from '../campaign/judging.ts';
import { judgeCompiled } from '../check/check.ts';
import { functionFilter } from '../check/chosen-functions.ts';
import { comparePrograms, pairFunctions } from '../check/compare.ts';
import type { CheckResult } from '../check/verdict.ts';
import { findingsOf } from '../check/verdict.ts';
import { modelOf, ptxCaveat } from '../subjects/common/ptx-model.ts';
import { readIrFile, readIrText } from '../system/ir-files.ts';
import { displayName } from '../system/text.ts';
import { causeOf } from '../triage/cause.ts';
import type { FunctionResult } from '../triage/evidence.ts';
import { evidenceOf, functionResultOf } from '../triage/evidence.ts';
import type { Explanation } from '../triage/explanation.ts';
import { explain } from '../triage/explanation.ts';
import { surveyedPair } from '../triage/survey.ts';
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

function* comparePtx(old: Module, ptx: PtxModule, settings: CompareSettings, listener: Listener): Generator<Explained> {
  // Malformed PTX is refused before anything is judged.
  for (const { body } of ptx.functions.values()) body?.();
  if (!judgedFunctions(old).some(({ name }) => counterpartIn(ptx, name)))
    throw new InputError(
      `${fileOf(old)} and ${ptx.source.file} define no externally visible function of the same name`,
    );
  const [{ names }] = functionsToCheck([old], settings.functions, listener);
  const options = judgingOf(settings);
  listener.onNote?.(ptxCaveat);
  for (const program of programsOf(old, names))
    yield compared(program, judgeCompiled(program, modelOf(program, ptx, undefined), undefined, options), settings);
}

/** The new file may be PTX. Without one, the old may be a folder. */
export async function compareFiles(
  before: string,
  after: string | undefined,
  settings: CompareSettings,
  listener: Listener,
): Promise<Iterable<Explained>> {
  if (after === undefined) return compareModules(await readModules([before]), undefined, settings);
  const [old, text, file] = [insistOnFunction(await readIrFile(before)), await readIrText(after), displayName(after)];
  if (/\.ptx$/i.test(after) || looksLikePtx(text)) return comparePtx(old, parsePtx(text, file), settings, listener);
  return compareModules([old], readModule(text, file), settings);
}
