import { Unsupported } from '../../interp/base/errors.ts';
import { fingerprint } from '../../interp/ir/fingerprint.ts';
import type { Program } from '../../interp/ir/module.ts';
import { launchChange } from '../../interp/ptx/kernels.ts';
import { newProgramOf, oldProgramOf } from '../../interp/ptx/standalone.ts';
import type { PtxFunction, PtxModule } from '../../interp/ptx/syntax.ts';
import { unsupportedReason } from '../../interp/semantics/support.ts';
import { variableChange } from '../subjects/common/exported-variables.ts';
import { withChangeBlamed } from './interface.ts';
import { withApproximationBlamed } from './new-approximation.ts';
import type { JudgeOptions } from './options.ts';
import { judgeStages } from './pipeline.ts';
import { blamed, type CheckResult, exempted, unlessUnsupported, unsupported } from './verdict.ts';

/** The functions of a PTX file that get a verdict. */
export const judgedInPtx = ({ functions }: PtxModule): PtxFunction[] =>
  [...functions.values()].filter(({ body, isKernel, isExported }) => body && (isKernel || isExported));

/** `same` is the old PTX, read as the new one is. */
function judged(before: Program, same: Program, after: Program, options: JudgeOptions): CheckResult {
  const result: CheckResult =
    fingerprint(same) === fingerprint(after)
      ? { verdict: 'unchanged', inputs: 0 }
      : judgeStages(before, [{ pass: undefined, program: after }], undefined, options, true);
  const variables = [...before.module.globals.values()];
  const change =
    launchChange(before, after) ?? variableChange(variables, before.module, after.module, { isPartial: true });
  return withChangeBlamed(withApproximationBlamed(result), change);
}

/** The verdict on one function of the old file against its namesake in the new one. */
export function comparePtxFunction(
  fn: PtxFunction,
  old: PtxModule,
  made: PtxModule,
  options: JudgeOptions,
): CheckResult {
  const counterpart = made.functions.get(fn.name);
  const missing = `there is no ${fn.name} in ${made.source.file} to compare it with`;
  // A build with `-G` keeps the helpers that any other inlines and drops.
  if (!counterpart?.body) return fn.isKernel || counterpart ? blamed(missing) : exempted(missing);
  return unlessUnsupported(() => {
    const before = oldProgramOf(old, fn);
    const reason = unsupportedReason(before);
    if (reason) return unsupported(reason);
    try {
      const [same, after] = [newProgramOf(old, fn, fn, before), newProgramOf(made, counterpart, fn, before)];
      return judged(before, same, after, options);
    } catch (error) {
      if (error instanceof Unsupported) return blamed(error.message);
      throw error;
    }
  });
}
