import { fromNumber } from '../float/arithmetic.ts';
import type { FloatFormat } from '../float/format.ts';
import type { RoundingMode } from '../float/round.ts';
import { denormalModes } from '../ir/float-environment.ts';
import type { Call, Operation } from '../ir/instructions.ts';
import { elementOf, formatOf } from '../ir/types.ts';
import { poison } from '../ir/values.ts';
import { primitivePrefix } from '../semantics/callees.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import { type Primitive, type PrimitiveName, primitives } from '../semantics/primitives.ts';
import { type Accuracy, accuracyOf } from './bounds/accuracy.ts';
import { inAnyOrder, lostByUnderflow } from './bounds/algebra.ts';
import { asLeaf, licence, numberOf } from './bounds/bounds.ts';
import { withError } from './bounds/function-ranges.ts';
import {
  holds,
  hull,
  type Interval,
  isBounded,
  isPoint,
  leastNormal,
  point,
  spanning,
  withFlushing,
} from './bounds/interval.ts';
import { isSpecial } from './bounds/library-ranges.ts';
import { rangeOf } from './bounds/operands.ts';
import { leaf } from './bounds/terms.ts';
import { directedArithmetic } from './directed-arithmetic.ts';
import { type LaneOperation, laneOperation } from './lane-operation.ts';
import { Indeterminate, indeterminacyOf, type Lane, peek, sampleOf } from './lanes.ts';
import type { AbstractMachine } from './machine.ts';
import type { Builtin } from './memory-actions.ts';
import type { FunctionScope } from './scope.ts';

/** The old program's value may be anything, so that the input tests nothing there. */
function anyValue(machine: AbstractMachine, sample: Lane, mayBePoison: boolean): Lane {
  const origin = machine.settings.side === 'old' ? 'unbounded' : 'library';
  return machine.markIndeterminate(sample, { origin, mayBePoison });
}

/** A value, or any at all where the condition holds. */
const unspecified: Builtin = (machine, [values, conditions]) =>
  values.map((value, index) => {
    const condition = conditions[index];
    if (condition === 0n) return value;
    const holds = machine.settle(condition);
    if (holds === POISON) return POISON;
    if (holds === 0n) return machine.markIndeterminate(value, indeterminacyOf([condition]));
    const { side, marksInvented } = machine.settings;
    if (side === 'old') return anyValue(machine, 0n, true);
    const open = new Indeterminate(0n, { origin: marksInvented ? 'invented' : 'freeze', mayBePoison: false });
    return machine.markIndeterminate(open, indeterminacyOf([condition]));
  });

/** The caller's buffers count as global memory. */
const spaceTest =
  ({ linkage }: FunctionScope, space: string): Builtin =>
  (machine, [[lane]]) => {
    if (lane === POISON) return [POISON];
    const object = machine.memory.allocationOf(machine.decidePointer(lane, 'the operand of isspacep'));
    const isShared = object && linkage.module.globals.get(object.name.slice(1))?.addressSpace === 3;
    const found = object?.kind === 'stack' ? 'local' : isShared ? 'shared' : 'global';
    return [found === space ? 1n : 0n];
  };

/** The true values over a box of operands. Undefined if they cannot be told. */
function trueValues({ compute, isMonotonic, ownError }: Primitive, box: readonly Interval[]): Interval | undefined {
  if (isMonotonic && box.some((side) => !isPoint(side) && !isMonotonic(side.low, side.high))) return undefined;
  const corners = box.reduce<number[][]>(
    (some, side) => {
      const ends = isPoint(side) ? [side.low] : [side.low, side.high, ...(holds(side, 0) ? [-0, 0] : [])];
      return some.flatMap((corner) => ends.map((end) => [...corner, end]));
    },
    [[]],
  );
  const { low, high } = spanning(...corners.map((corner) => compute(...corner)));
  const error = (end: number): number => (Number.isFinite(end) ? (ownError?.(end) ?? Math.abs(end) * 2 ** -51) : 0);
  return Number.isNaN(low) ? undefined : { low: low - error(low), high: high + error(high) };
}

/** Whether C and OpenCL fix this result exactly: a NaN, or a zero, one or infinity at an edge of the function. */
function isFixed(operands: readonly number[], result: number): boolean {
  if (Number.isNaN(result)) return true;
  if (operands.every(isSpecial)) return isSpecial(result) || Math.abs(result) === 1;
  return isSpecial(result) && (operands.some(isSpecial) || Math.abs(operands[0]) === 1);
}

/** One lane of an approximate function, with bounds as for a library operation. */
class BoundedPrimitive {
  private readonly primitive: Primitive;
  private readonly format: FloatFormat;
  private readonly takesFloat: readonly boolean[];
  private readonly accuracy: Accuracy;
  private readonly flushes: boolean;
  /** An addition, for the NaNs that it makes of its operands. */
  private readonly nanOf: LaneOperation;

  constructor({ fn, linkage }: FunctionScope, call: Call, primitive: Primitive) {
    const element = poison(elementOf(call.type));
    const sum: Operation = { op: 'fadd', name: call.name, type: element.type, operands: [element, element], flags: [] };
    this.primitive = primitive;
    this.format = formatOf(call.type) as FloatFormat;
    this.takesFloat = call.operands.map(({ type }) => formatOf(type) !== undefined);
    this.accuracy = accuracyOf(linkage.module, { ...sum, op: 'pow', flags: call.flags, metadata: call.metadata });
    this.flushes = denormalModes(fn, this.format) !== undefined;
    this.nanOf = laneOperation(fn, sum, 0);
  }

  apply(machine: AbstractMachine, lanes: readonly Lane[]): Lane {
    const { format, accuracy, takesFloat } = this;
    const settled = lanes.map((lane) => (lane instanceof Indeterminate ? peek(lane) : machine.settle(lane)));
    if (settled.includes(POISON)) return machine.markIndeterminate(POISON, indeterminacyOf(lanes));
    if (!settled.every((bits) => typeof bits === 'bigint')) return anyValue(machine, 0n, true);
    const numbers = settled.map((bits, at) =>
      takesFloat[at] ? numberOf(format, bits) : Number(BigInt.asIntN(32, bits)),
    );
    const result = this.primitive.compute(...numbers);
    const given = settled.find((_, at) => Number.isNaN(numbers[at])) ?? format.preferredNan;
    const other = settled.findLast((_, at) => Number.isNaN(numbers[at])) ?? given;
    const sample = Number.isNaN(result) ? sampleOf(this.nanOf(machine, given, other, 0n)) : fromNumber(format, result);
    const inherited = indeterminacyOf(lanes);
    const isLoose = (accuracy.licences & (licence.reassoc | licence.afn)) !== 0;
    const mayFlush = this.flushes && numbers.some((each) => each !== 0 && Math.abs(each) < leastNormal(format));
    if (!inherited && !isLoose && !mayFlush && isFixed(numbers, result)) return sample;

    const ranges = lanes.map((lane, at) => {
      if (takesFloat[at])
        return rangeOf(format, lane instanceof Indeterminate ? lane : settled[at], machine.exactValues);
      return lane instanceof Indeterminate ? undefined : asLeaf(point(numbers[at]));
    });
    if (!ranges.every((range) => range !== undefined))
      return anyValue(machine, machine.markIndeterminate(sample, inherited), false);
    const mayPoison = ranges.some(({ terms }) => terms.mayPoison);
    const box = ranges.map((range, at) => {
      const regroups = takesFloat[at] && (accuracy.licences & licence.reassoc) !== 0;
      const { values } = regroups ? inAnyOrder(format, range, lostByUnderflow(format, this.flushes)) : range;
      return this.flushed(values);
    });
    const exact = Number.isNaN(result) ? undefined : trueValues(this.primitive, box);
    const values =
      exact && hull(this.flushed(withError(format, exact, accuracy)), point(numberOf(format, sample as bigint)));
    if (!values || (isLoose && !isBounded(values))) return anyValue(machine, sample, mayPoison || isLoose);
    const earlier = lanes.flatMap((lane) => (lane instanceof Indeterminate && lane.bounds) || []);
    return new Indeterminate(
      sample,
      { origin: 'rewrite', mayBePoison: false },
      {
        format,
        values,
        real: values,
        terms: { ...leaf(values), mayPoison },
        licences: earlier.reduce((all, { licences }) => all | licences, accuracy.licences),
        ulps: earlier.reduce((most, { ulps }) => Math.max(most, ulps), accuracy.ulps),
      },
    );
  }

  private flushed(values: Interval): Interval {
    return this.flushes ? withFlushing(this.format, values) : values;
  }
}

/** A call that a shipped body makes of something that IR cannot say. */
export function primitiveCall(scope: FunctionScope, call: Call, callee: string): Builtin {
  const name = callee.slice(primitivePrefix.length);
  if (name === 'unspecified') return unspecified;
  const [kind, op, mode] = name.split('.');
  if (kind === 'directed') return directedArithmetic(call, op, mode as RoundingMode);
  if (kind === 'space') return spaceTest(scope, op);
  const bounded = new BoundedPrimitive(scope, call, primitives[name as PrimitiveName]);
  return (machine, operands) =>
    operands[0].map((_, index) =>
      bounded.apply(
        machine,
        operands.map((lanes) => lanes[index]),
      ),
    );
}
