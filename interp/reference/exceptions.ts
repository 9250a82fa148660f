import { remembering } from '../base/remembering.ts';
import { constraintOf } from '../ir/constrained.ts';
import { hasDenormalModes } from '../ir/float-environment.ts';
import type { Instruction, Operation } from '../ir/instructions.ts';
import { type IrFunction, instructionsOf, type Program } from '../ir/module.ts';
import { reachedBy } from '../ir/reach.ts';
import { anyException, raisedBy } from '../semantics/exception-flags.ts';
import { assumedRounding, isStrict } from '../semantics/rounding-mode.ts';
import { laneContext } from '../semantics/semantics.ts';
import type { LaneOperation } from './lane-operation.ts';
import type { Lane } from './lanes.ts';

const mayRaise = (fn: IrFunction, instruction: Instruction): boolean =>
  constraintOf(instruction) !== undefined || assumedRounding(fn, instruction) !== undefined;

const behaviourOf = (instruction: Instruction): string => constraintOf(instruction)?.exceptions ?? 'ignore';

/** Whether a pass may add no exception to the program: it has no operation that could be speculated. */
export const forbidsNewExceptions: (program: Program) => boolean = remembering(
  (program: Program) =>
    isStrict(program.fn) &&
    !reachedBy(program).functions.some((fn) =>
      instructionsOf(fn).some((each) => mayRaise(fn, each) && behaviourOf(each) === 'ignore'),
    ),
);

/** The operation, which now also notes the exceptions that it raises. */
export function notingExceptions(fn: IrFunction, instruction: Operation, run: LaneOperation): LaneOperation {
  if (!mayRaise(fn, instruction)) return run;
  const { op, flags, constraint } = instruction;
  const [context, behaviour] = [laneContext(instruction), behaviourOf(instruction)];
  const isPlain = flags.length === 0 && !hasDenormalModes(fn);
  return (machine, a, b, c) => {
    const operands = ([a, b, c] as Lane[]).slice(0, instruction.operands.length);
    const { certain, possible } =
      isPlain && operands.every((lane) => typeof lane === 'bigint')
        ? raisedBy(constraint?.signals ? 'fcmps' : op, { ...context, rounding: machine.rounding }, operands)
        : anyException;
    const { exceptions } = machine;
    if (exceptions) {
      exceptions.certain |= certain;
      exceptions.possible |= possible;
      if (behaviour !== 'ignore') exceptions.heeded |= certain;
      if (behaviour === 'strict') exceptions.promised |= certain;
      if (behaviour === 'strict') exceptions.kept |= possible;
    }
    return run(machine, a, b, c);
  };
}
