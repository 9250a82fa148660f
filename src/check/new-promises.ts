import type { Program } from '../../interp/ir/module.ts';
import { uncheckedPromises } from '../../interp/ir/promises/unchecked.ts';
import type { Finding } from './finding.ts';
import type { CheckResult } from './verdict.ts';

/** Leaves a function undecided if it gains a promise that no run is held to. */
export function withNewPromisesDoubted(
  result: CheckResult,
  stages: readonly (Pick<Finding, 'pass' | 'before'> & { readonly after: Program })[],
): CheckResult {
  if (result.verdict !== 'proved' && result.verdict !== 'passed') return result;
  for (const { pass, before, after } of stages) {
    const old = [...before.fn.attributes.map(({ name }) => name), ...uncheckedPromises(before.module, before.fn)];
    const added = uncheckedPromises(after.module, after.fn).find((promise) => !old.includes(promise));
    if (added === undefined) continue;
    const reason = `only the new program promises ${added}, which is not modelled`;
    return { verdict: 'undecided', inputs: result.inputs, changes: result.changes, pass, reason };
  }
  return result;
}
