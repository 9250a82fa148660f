import type { Instruction } from '../../interp/ir/instructions.ts';
import { isDefined, mapBodies, type Program } from '../../interp/ir/module.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { mapInstructions } from '../../interp/ir/rewrite.ts';

export const callsMinOrMax = (unlinked: Program): boolean =>
  reachedBy(unlinked).functions.some((fn) => !isDefined(fn) && /^fm(?:in|ax)(?:f|f16)?$/.test(fn.name));

/**
 * LLVM turns C's `fmin` into `minnum nsz`, to say that the zeros may be ordered either way. Read to the letter, that
 * would let `fmin(+0, 1)` be -0. So after an old program that calls `fmin` or `fmax`, the flag means just that order.
 */
export function withZeroOrderOnly(after: Program, unlinkedBefore: Program): Program {
  if (!callsMinOrMax(unlinkedBefore)) return after;
  const plain = (each: Instruction): Instruction =>
    traitsOf(each.op).openTies ? { ...each, flags: each.flags.filter((flag) => flag !== 'nsz') } : each;
  const module = mapBodies(after.module, (fn) => mapInstructions(fn, plain));
  return { module, fn: module.functions.get(after.fn.name) ?? after.fn };
}
