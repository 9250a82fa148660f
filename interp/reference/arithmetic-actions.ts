import { isSignalling } from '../float/format.ts';
import { noAttributes } from '../ir/attributes.ts';
import { noFlags } from '../ir/flags.ts';
import type { Operation } from '../ir/instructions.ts';
import { isFloatOperation, type LaneOperationName, operations } from '../ir/operations.ts';
import { elementOf, formatOf } from '../ir/types.ts';
import { poison } from '../ir/values.ts';
import { Indeterminate, type Lane, openOptions, Pending, sampleOf } from './lanes.ts';
import { inOneObject } from './pointer-actions.ts';
import { roundedOperation } from './rounding.ts';
import { type Action, type FunctionScope, gather, sequence } from './scope.ts';
import { valueCheck } from './value-checks.ts';

/** The instruction with every flag that applies to it. */
function withImpliedFlags(scope: FunctionScope, instruction: Operation, onFloats: boolean): Operation {
  if (!onFloats) return instruction;
  const flags = scope.floatFlags(instruction);
  return flags === instruction.flags ? instruction : { ...instruction, flags };
}

/** An operation whose result lanes each depend on the same lane of the operands. */
export function lanewiseAction(scope: FunctionScope, given: Operation): Action {
  const takesFlags = isFloatOperation(given.op) && operations[given.op].flags.includes('nnan');
  const instruction = withImpliedFlags(scope, given, takesFlags);
  const operands = instruction.operands.flatMap((operand) =>
    operand.type.text === 'metadata' ? [] : [scope.read(operand)],
  );
  const results = scope.result(instruction);
  if (results.length === 1) {
    const operation = roundedOperation(scope, instruction);
    const [[result], [a, b = 0, c = 0]] = [results, operands.map((places) => places[0] ?? 0)];
    if (instruction.op === 'sub') {
      return (frame, machine) => {
        const [left, right]: Lane[] = [frame[a], frame[b]];
        const isDistance = left instanceof Indeterminate && right instanceof Indeterminate && inOneObject(left, right);
        frame[result] = isDistance
          ? operation(machine, left.sample, right.sample, 0n)
          : operation(machine, left, right, 0n);
      };
    }
    return (frame, machine) => {
      frame[result] = operation(machine, frame[a], frame[b], frame[c]);
    };
  }
  const perField = results.length / operations[instruction.op].result.length;
  // A scalar operand of a vector operation, such as the mask of `is.fpclass`, serves every lane.
  const [a, b, c] = [0, 1, 2].map((at) => {
    const places = operands[at] ?? [];
    return places.length === perField ? places : new Array<number>(perField).fill(places[0] ?? 0);
  });
  return sequence(
    operations[instruction.op].result.map((_, field): Action => {
      const operation = roundedOperation(scope, instruction, field);
      const first = field * perField;
      return (frame, machine) => {
        for (let lane = 0; lane < perField; lane++)
          frame[results[first + lane]] = operation(machine, frame[a[lane]], frame[b[lane]], frame[c[lane]]);
      };
    }),
  );
}

export function reductionAction(scope: FunctionScope, given: Operation): Action {
  const format = formatOf(given.type);
  const { flags, operands } = withImpliedFlags(scope, given, format !== undefined);
  const op = operations[given.op].step as LaneOperationName;
  const element = poison(elementOf(given.type));
  const step = roundedOperation(scope, { ...given, op, flags, operands: [element, element] });
  const places = operands.flatMap((operand) => scope.read(operand));
  const [result] = scope.result(given);
  const alone = valueCheck(given.type, noAttributes, places.length === 1 ? flags : noFlags, '');
  const maySignal = (lane: Lane): boolean => {
    const sample = sampleOf(lane);
    const options = sample instanceof Pending ? openOptions(sample) : [sample];
    return options.some((option) => typeof option === 'bigint' && format && isSignalling(format, option));
  };
  return (frame, machine) => {
    const lanes = gather(frame, places);
    const total = (alone?.(machine, lanes) ?? lanes).reduce((sum, lane) => step(machine, sum, lane, 0n));
    // No order is promised for these two, and a signalling NaN makes the order matter.
    const unordered = operations[op].openTies && machine.settings.side === 'old' && lanes.some(maySignal);
    frame[result] = unordered ? anyOf(lanes, total) : total;

    function anyOf(candidates: readonly Lane[], usual: Lane): Lane {
      const pick = machine.settings.chooser.choose(candidates.length + 1, given);
      return pick === 0 ? usual : step(machine, candidates[pick - 1], candidates[pick - 1], 0n);
    }
  };
}
