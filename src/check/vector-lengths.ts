import { InputError } from '../../interp/base/errors.ts';
import type { Program, VectorUnit } from '../../interp/ir/module.ts';
import { sameType } from '../../interp/ir/types.ts';
import { withFixedLengths } from '../../interp/ir/vectors/fixed-length.ts';
import {
  anyVscale,
  asksForLength,
  commonRange,
  dependsOnUnit,
  farVscale,
  isScalable,
  rangeOfTarget,
  statedRange,
  type VscaleRange,
  vscalesIn,
} from '../../interp/ir/vectors/lengths.ts';
import type { Inputs } from './input-source.ts';
import type { JudgeOptions } from './options.ts';
import { type CheckResult, mergeResults, unsupported } from './verdict.ts';

/** A tool's flags show as features of the function that it gives back. What the function promises, only the old form can say. */
const rangeOf = (forms: readonly Program[]): VscaleRange =>
  commonRange([statedRange(forms[0].fn), ...forms.map(({ fn }) => rangeOfTarget(fn))]);

/** The vector units on which the forms of one function are tried, the old form first. */
export function unitsFor(forms: readonly Program[], told = anyVscale): VectorUnit[] {
  const range = commonRange([rangeOf(forms), told]);
  const usual = vscalesIn(range);
  const units = usual.map((vscale): VectorUnit => ({ vscale }));
  if (usual.length > 0 && forms.some(asksForLength)) units.push({ vscale: usual[0], splitsEvenly: true });
  // What a pass infers from the top of the range goes wrong only there.
  const far = forms.some(isScalable) ? farVscale(forms, range) : 0;
  return usual.length > 0 && far > Math.max(...usual) ? [...units, { vscale: far, isFar: true }] : units;
}

/** Whether a change is judged again on a unit after the first. A form without `get.vector.length` has made its choice. */
export const isJudgedAgain = ({ splitsEvenly }: VectorUnit, before: Program, after: Program): boolean =>
  splitsEvenly ? asksForLength(after) : dependsOnUnit(before) || dependsOnUnit(after);

/** The new function's `vscale_range`, if it rules out a length at which the old one may run. */
export function narrowerRange(before: Program, after: Program): string | undefined {
  const [was, [least, most]] = [rangeOf([before, after]), statedRange(after.fn)];
  return least > was[0] || most < was[1] ? `vscale_range(${least},${Number.isFinite(most) ? most : 0})` : undefined;
}

/** A function that stands alone, at the least vscale that it permits. */
export const atLeastLength = (program: Program): Program =>
  withFixedLengths(program, { vscale: rangeOf([program])[0] });

/**
 * For each form of one function at some vscale, the given inputs that have as many lanes as it takes. It throws if an
 * input fits none.
 */
export function inputsAtEachLength(
  forms: readonly Program[],
  givenInputs: NonNullable<JudgeOptions['givenInputs']>,
): Inputs[][] {
  const refusals: InputError[] = [];
  const fitting = forms.map((program) => {
    const { parameters, resultType } = program.fn;
    const fits = ({ shape }: Inputs): boolean =>
      sameType(shape.resultType, resultType) &&
      parameters.every(({ type }, at) => sameType(type, shape.parameterTypes[at]));
    try {
      return givenInputs(program).filter((inputs) => program.module.fixedFrom?.vscale === undefined || fits(inputs));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      refusals.push(error);
      return [];
    }
  });
  if (refusals.length === forms.length) throw refusals[0];
  return fitting;
}

/** A result on one unit, as it is shown. Other lengths remain, so it proves nothing. */
function onUnit(result: CheckResult, unit: VectorUnit, others: readonly CheckResult[]): CheckResult {
  if (result.verdict === 'proved') return { ...result, verdict: 'passed', regions: undefined };
  if (result.verdict === 'undecided' && others.some(({ verdict }) => verdict !== 'undecided'))
    return { ...result, reason: `${result.reason}, at vscale ${unit.vscale}` };
  if (result.verdict !== 'mismatch') return result;
  const findings = result.findings.map((finding) => {
    const { before, after } = finding.unlinked ?? finding;
    return !after || dependsOnUnit(before) || dependsOnUnit(after) ? { ...finding, unit } : finding;
  });
  return { ...result, findings };
}

/** One result from those on several units. Without a unit, the machine has no scalable registers. */
export function mergedOnUnits(
  results: readonly CheckResult[],
  units: readonly (VectorUnit | undefined)[],
): CheckResult {
  return mergeResults(results.map((result, at) => (units[at] ? onUnit(result, units[at], results) : result)));
}

/** One verdict from those on each unit, up to the first mismatch. `judge` gives none for a unit that has no inputs. */
export function onEachUnit(
  units: readonly VectorUnit[],
  judge: (unit: VectorUnit, isFirst: boolean) => CheckResult | undefined,
): CheckResult {
  const results: CheckResult[] = [];
  const tried: VectorUnit[] = [];
  for (const unit of units) {
    const result = judge(unit, results.length === 0);
    if (!result || (unit.isFar && results.length > 0 && result.verdict !== 'mismatch')) continue;
    results.push(result);
    tried.push(unit);
    if (result.verdict === 'mismatch') break;
  }
  if (results.length === 0) return unsupported('no vscale fits its vscale_range, its target and its inputs');
  const merged = mergedOnUnits(results, tried);
  const doubted = new Set(
    results.flatMap(({ changes = [] }) => changes.flatMap(({ pass, decided }) => (decided ? [] : pass))),
  );
  const changes = results[0].changes?.map(({ pass, decided }) => ({ pass, decided: decided && !doubted.has(pass) }));
  return changes ? { ...merged, changes } : merged;
}
