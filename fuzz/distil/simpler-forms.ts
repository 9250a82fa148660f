import { type IrFunction, type Program, withFunctions } from '../../interp/ir/module.ts';
import { isValid } from '../../interp/ir/verify/verifier.ts';
import { earlierResults, laterInputs } from '../reduce/cuts.ts';
import { fewerAnnotations, freedOperands } from '../reduce/details.ts';
import { forwardedOperands, straightenedBranches, withoutEffects } from '../reduce/edits.ts';
import { compareSizes, sizeOf } from '../reduce/size.ts';
import { tidy, withoutUnusedParameters } from '../reduce/tidy.ts';

type Cut = (fn: IrFunction) => Iterable<IrFunction>;

/**
 * Those of the reducer's cuts that only take something away, in rounds from the large to the small. Operations, types
 * and the constants that stay are left as they are, since another one would be another fold.
 */
export const cutRounds: readonly (readonly Cut[])[] = [
  [earlierResults, laterInputs, straightenedBranches, withoutEffects],
  [forwardedOperands, fewerAnnotations, freedOperands],
];

/** The valid programs that these cuts make of one, from the smallest up. */
export function simplerForms(program: Program, cuts: readonly Cut[]): Program[] {
  const size = sizeOf(program);
  return cuts
    .flatMap((cut) => [...cut(program.fn)])
    .map((edited) => {
      const fn = withoutUnusedParameters(tidy(edited));
      const form = { module: withFunctions(program.module, [fn]), fn };
      return { form, size: sizeOf(form) };
    })
    .filter((one) => compareSizes(one.size, size) < 0 && isValid(one.form.module))
    .sort((a, b) => compareSizes(a.size, b.size))
    .map(({ form }) => form);
}
