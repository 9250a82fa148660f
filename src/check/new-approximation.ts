import { newApproximation } from '../../interp/refinement/device-trials.ts';
import type { CheckResult } from './verdict.ts';

/**
 * AMDGPU's back end refines these until they are exact. It takes those on half for exact as they are, which a bound of
 * 0.51 ulp neither shows nor refutes.
 */
export const refinedInstructions = /\bv_\w+_f(?:32|64)\b/;

/** Among other functions that pass, one that has become approximate must still keep the run from being green. */
export function withApproximationBlamed(result: CheckResult, instructions = /./): CheckResult {
  const isNew = result.verdict === 'undecided' && result.reason.startsWith(newApproximation);
  return isNew && instructions.test(result.reason) ? { ...result, blamesSubject: true } : result;
}
