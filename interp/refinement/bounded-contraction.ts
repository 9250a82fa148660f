import { remembering } from '../base/remembering.ts';
import type { Instruction } from '../ir/instructions.ts';
import { instructionsOf, type Program, withBodies } from '../ir/module.ts';
import { reachedBy } from '../ir/reach.ts';
import { mapInstructions } from '../ir/rewrite.ts';
import { contractible } from '../semantics/float-semantics.ts';

const mayContract = ({ op, flags }: Instruction): boolean =>
  !flags.includes('reassoc') && (op === 'fmuladd' || (flags.includes('contract') && op in contractible));

/**
 * A sum of n products can be fused in 2^n ways. With `reassoc` in place of that freedom, a program has all those
 * behaviours and more, but one run bounds them. So a value outside the bounds is wrong, and one inside shows nothing.
 */
export const withBoundedContraction: (program: Program) => Program = remembering((program: Program): Program => {
  const regrouping = (each: Instruction): Instruction =>
    mayContract(each) ? { ...each, flags: [...each.flags, 'reassoc'] } : each;
  const changed = reachedBy(program)
    .functions.filter((fn) => instructionsOf(fn).some(mayContract))
    .map((fn) => mapInstructions(fn, regrouping));
  return withBodies(program, changed);
});
