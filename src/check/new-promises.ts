import type { Program } from '../../interp/ir/module.ts';
import { uncheckedPromises } from '../../interp/ir/promises/unchecked.ts';
import { isKernel } from '../../interp/semantics/threads.ts';
import { promisedLimits, spellLimits, widestAlong } from '../../interp/signature/launch.ts';
import type { Finding } from './finding.ts';
import { narrowerRange } from './vector-lengths.ts';
import type { CheckResult } from './verdict.ts';

/** A promise that some launch of the old kernel breaks. */
function narrowerLaunch(before: Program, after: Program): string | undefined {
  if (!isKernel(before)) return undefined;
  const [was, is] = [before, after].map((program) => promisedLimits(program));
  const isNarrower =
    is.minThreads > was.minThreads || [0, 1, 2].some((axis) => widestAlong(is, axis) < widestAlong(was, axis));
  if (isNarrower || is.maxThreads < was.maxThreads) return spellLimits(is);
  return is.maxGrid.some((most, axis) => most < was.maxGrid[axis]) ? `a grid of at most ${is.maxGrid}` : undefined;
}

/** Leaves a function undecided if it gains a promise that no run is held to. */
export function withNewPromisesDoubted(
  result: CheckResult,
  stages: readonly (Pick<Finding, 'pass' | 'before'> & { readonly after: Program })[],
): CheckResult {
  if (result.verdict !== 'proved' && result.verdict !== 'passed') return result;
  for (const { pass, before, after } of stages) {
    const old = [...before.fn.attributes.map(({ name }) => name), ...uncheckedPromises(before.module, before.fn)];
    const added =
      uncheckedPromises(after.module, after.fn).find((promise) => !old.includes(promise)) ??
      narrowerLaunch(before, after) ??
      narrowerRange(before, after);
    if (added === undefined) continue;
    const reason = `only the new program promises ${added}, which is not modelled`;
    return { verdict: 'undecided', inputs: result.inputs, changes: result.changes, pass, reason };
  }
  return result;
}
