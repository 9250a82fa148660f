import type { RoundingMode } from '../../interp/float/round.ts';
import { constraintOf, inAnyMode } from '../../interp/ir/constrained.ts';
import { calleeName, type Instruction } from '../../interp/ir/instructions.ts';
import { type Program, withFunctions } from '../../interp/ir/module.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { reachedBy, reachedInstructions } from '../../interp/ir/reach.ts';
import { mapInstructions } from '../../interp/ir/rewrite.ts';
import { Judge } from '../../interp/refinement/judge.ts';
import { accessesRounding, numberOfMode, roundingAccess, usualModes } from '../../interp/semantics/rounding-mode.ts';
import { isRoundingSlot, roundingIn } from '../../interp/signature/rounding-slot.ts';
import type { Finding } from '../check/finding.ts';

/** Whether the finding may need another mode than the default, in which the suspects cannot be replayed. */
export const isDirected = ({ before, shape, input }: Finding): boolean =>
  roundingIn(shape.slots, input) !== 'tonearest' || reachedInstructions(before).some(accessesRounding);

/** The program with every operation in the mode in which it is called. */
function inOneMode(program: Program): Program {
  const setsMode = (each: Instruction): boolean => each.op === 'call' && roundingAccess(calleeName(each)) === 'set';
  const functions = reachedBy(program).functions.map((fn) =>
    mapInstructions(fn, (each) => (setsMode(each) ? [] : inAnyMode(each))),
  );
  return { module: withFunctions(program.module, functions), fn: functions[0] };
}

/** A mode in which the old program gives the new one's bits, and the operations that heed it. */
export function mistakenMode({
  before,
  shape,
  input,
  mismatch,
}: Finding): { mode: RoundingMode; sites: Instruction[] } | undefined {
  const slot = shape.slots.findIndex(isRoundingSlot);
  const sites = reachedInstructions(before).filter(
    (each) => constraintOf(each)?.rounding && (!traitsOf(each.op).neverRounds || /int$/.test(each.op)),
  );
  if (slot < 0 || sites.length === 0) return undefined;
  const judge = new Judge(inOneMode(before), shape);
  const actual = { ...mismatch.after, rounding: undefined };
  const mode = usualModes.find(
    (each) =>
      judge.judgeOutcomes(input.with(slot, numberOfMode(each)), [actual], 1000 + 4 * mismatch.before.steps).kind ===
      'agree',
  );
  return mode && { mode, sites };
}
