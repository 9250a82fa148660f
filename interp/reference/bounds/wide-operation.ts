import { convert, fromNumber, fromOrdinal, ordinal, toNumber } from '../../float/arithmetic.ts';
import { standIn } from '../../float/elementary.ts';
import { double, type FloatFormat, isNan } from '../../float/format.ts';
import { decode } from '../../float/round.ts';
import { denormalModes } from '../../ir/float-environment.ts';
import type { Operation } from '../../ir/instructions.ts';
import { type FloatOperationName, operations } from '../../ir/operations.ts';
import { formatOf, memberOf } from '../../ir/types.ts';
import { floatSemantics, isFixedByC } from '../../semantics/float-semantics.ts';
import { type LaneContext, POISON } from '../../semantics/lane-semantics.ts';
import { laneContext } from '../../semantics/semantics.ts';
import { type LaneOperation, laneOperation } from '../lane-operation.ts';
import { Indeterminate, indeterminacyOf, type Lane, peek, sampleOf } from '../lanes.ts';
import type { AbstractMachine } from '../machine.ts';
import type { FunctionScope } from '../scope.ts';
import { type Accuracy, accuracyOf } from './accuracy.ts';
import { asLeaf, type Bounds, licence, type Ordinals, type Range } from './bounds.ts';
import { everything } from './interval.ts';

/** Each has its extremes where its operands have theirs. */
const monotonic: ReadonlySet<string> = new Set(['fadd', 'fsub', 'fmul', 'fneg', 'fpext', 'fptrunc']);

/** The bits of the least and greatest value that a lane may have, if those are known. */
function endsOf(format: FloatFormat, lane: Lane): bigint[] | undefined {
  if (typeof lane === 'bigint') return [lane];
  const bounds = lane instanceof Indeterminate ? lane.bounds : undefined;
  if (bounds?.format !== format || bounds.values === everything || bounds.licences & ~licence.fpmath) return undefined;
  if (!format.exceedsDouble) return [bounds.values.low, bounds.values.high].map((end) => fromNumber(format, end));
  return bounds.ordinals?.map((end) => fromOrdinal(format, end));
}

function rangeBetween(format: FloatFormat, [low, high]: Ordinals): Range {
  const outward = (end: bigint, mode: 'downward' | 'upward'): number =>
    toNumber(double, convert(format, double, fromOrdinal(format, end), mode));
  return asLeaf({ low: outward(low, 'downward') || -0, high: outward(high, 'upward') });
}

/**
 * An operation to or from a format that is wider than double, in a program with approximate values. Intervals of
 * doubles cannot bound it, so a library function's error is counted in the format's own values. Regrouping has no bounds.
 */
export class WideOperation {
  private readonly instruction: Operation;
  private readonly context: LaneContext;
  private readonly accuracy: Accuracy;
  private readonly general: LaneOperation;
  private readonly isLibrary: boolean;
  private readonly givesFloat: boolean;
  private readonly hasBounds: boolean;

  constructor({ fn, linkage }: FunctionScope, instruction: Operation, field: number) {
    const { op, type, flags } = instruction;
    this.instruction = instruction;
    this.context = laneContext(instruction, field);
    this.accuracy = accuracyOf(linkage.module, instruction);
    this.general = laneOperation(fn, instruction, field);
    this.isLibrary = operations[op].family === 'library';
    this.givesFloat = formatOf((type.kind === 'struct' && memberOf(type, field)) || type) !== undefined;
    const flushes = [this.context.from, this.context.to].some((format) => denormalModes(fn, format));
    this.hasBounds = !flushes && op !== 'powi' && flags.every((flag) => flag === 'nnan' || flag === 'ninf');
  }

  apply(machine: AbstractMachine, a: Lane, b: Lane, c: Lane): Lane {
    const lanes: Lane[] = [a, b, c];
    const result = this.general(machine, a, b, c);
    const given = lanes.flatMap((lane) => (lane instanceof Indeterminate && lane.bounds) || []);
    const isExact = this.accuracy.licences === 0 && !this.isLibrary;
    if (result === POISON || (isExact && given.length === 0)) return result;
    const sample = sampleOf(result);
    const inherited = indeterminacyOf(lanes);
    if (this.isLibrary && this.hasBounds && !inherited && this.isFixed(lanes, sample)) return sample;
    if (lanes.some((lane) => lane instanceof Indeterminate && !lane.bounds)) return result;
    const format = this.context.to;
    const licences = given.reduce((all, each) => all | each.licences, this.accuracy.licences);
    const ulps = given.reduce((most, each) => Math.max(most, each.ulps), this.accuracy.ulps);
    const ordinals = this.hasBounds && typeof sample === 'bigint' ? this.ordinalsOf(lanes, sample) : undefined;
    if (ordinals && ordinals[0] === ordinals[1] && ordinals[0] !== 0n) {
      machine.narrowed ??= 'by-bounds';
      return sample;
    }
    if (!ordinals && machine.settings.side === 'old') {
      const mayBePoison = result instanceof Indeterminate && result.mayBePoison;
      return new Indeterminate(sample, { origin: 'unbounded', mayBePoison });
    }
    const range = ordinals ? rangeBetween(format, ordinals) : asLeaf(everything);
    const bounds: Bounds = { ...range, format, licences, ulps, ...(format.exceedsDouble && { ordinals }) };
    const origin = licences === 0 ? 'library' : 'rewrite';
    return new Indeterminate(sample, { origin, mayBePoison: false }, this.givesFloat ? bounds : undefined);
  }

  private isFixed(lanes: readonly Lane[], sample: Lane): boolean {
    const { to } = this.context;
    const values = lanes.slice(0, this.instruction.operands.length).concat([sample]).map(peek);
    if (!values.every((bits) => typeof bits === 'bigint')) return false;
    const numbers = values.map((bits) => standIn(decode(to, bits)));
    return isFixedByC(numbers.slice(0, -1), numbers[numbers.length - 1]);
  }

  private ordinalsOf(lanes: readonly Lane[], sample: bigint): Ordinals | undefined {
    const { op, flags, operands } = this.instruction;
    const { context } = this;
    const { from, to } = context;
    const [first, second = [0n]] = lanes.slice(0, operands.length).map((lane) => endsOf(from, lane) ?? []);
    const isKnown = first.length * second.length === 1;
    if (first.length * second.length === 0 || !(isKnown ? this.givesFloat : monotonic.has(op))) return undefined;
    const { evaluate } = floatSemantics[op as FloatOperationName];
    const corners = isKnown ? [sample] : first.flatMap((x) => second.map((y) => evaluate(context, x, y, 0n) as bigint));
    if (corners.some((bits) => isNan(to, bits)) || (isKnown && typeof lanes[2] !== 'bigint')) return undefined;
    const places = corners.map((bits) => ordinal(to, bits)).sort((x, y) => (x < y ? -1 : 1));
    const error = BigInt(Math.ceil(this.accuracy.ulps));
    const limit = ordinal(to, to.infinity);
    const [low, high] = [places[0] - error, places[places.length - 1] + error];
    if (flags.includes('ninf') && (low <= -limit || high >= limit)) return undefined;
    return [low < -limit ? -limit : low, high > limit ? limit : high];
  }
}
