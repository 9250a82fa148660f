import { fromNumber, type Ordering } from '../../float/arithmetic.ts';
import { classOf, type FloatFormat } from '../../float/format.ts';
import { floatPredicateHolds } from '../../ir/flags.ts';
import type { FloatOperationName } from '../../ir/operations.ts';
import { floatSemantics } from '../../semantics/float-semantics.ts';
import type { LaneContext, LaneResult } from '../../semantics/lane-semantics.ts';
import { numberOf } from './bounds.ts';
import { atCorners, holds, type Interval, isBounded, isPoint, notANumber, overlap, spanning } from './interval.ts';

// Operations that have one right result, on operands that have a range of values.

/** An operand is an interval, or the bits of an integer. An exact NaN is an interval whose ends are NaN. */
type Operands = readonly (Interval | bigint)[];

const monotonic: ReadonlySet<string> = new Set<FloatOperationName>([
  ...(['floor', 'ceil', 'ftrunc', 'round', 'roundeven', 'rint', 'nearbyint'] as const),
  ...(['minnum', 'maxnum', 'minimum', 'maximum', 'minimumnum', 'maximumnum'] as const),
  ...(['fptosi', 'fptoui', 'fptosi.sat', 'fptoui.sat', 'lround', 'llround', 'lrint', 'llrint'] as const),
  ...(['canonicalize', 'fptrunc.round', 'convert.to.arbitrary.fp', 'arithmetic.fence'] as const),
]);

/** The results for each end of each operand. */
function atEnds(op: FloatOperationName, context: LaneContext, field: number, operands: Operands): LaneResult[] {
  const { evaluate, second = evaluate } = floatSemantics[op];
  const [first, other = [0n]] = operands.map((operand) =>
    typeof operand === 'bigint' ? [operand] : [operand.low, operand.high].map((end) => fromNumber(context.from, end)),
  );
  return first.flatMap((a) => other.map((b) => (field === 1 ? second : evaluate)(context, a, b, 0n)));
}

const wholeQuotients = (a: Interval, b: Interval): Interval => atCorners((x, y) => Math.trunc(x / y), a, b);

/** Whether the operation is monotonic in each operand over these values. */
function isMonotonic(op: FloatOperationName, [a, b]: readonly Interval[]): boolean {
  if (op === 'copysign') return !Number.isNaN(b.low);
  if (op === 'frem') return !holds(b, 0) && isBounded(a) && isPoint(wholeQuotients(a, b));
  if (op === 'modf') return Object.is(Math.trunc(a.low), Math.trunc(a.high));
  if (op === 'frexp')
    return !holds(a, 0) && Math.floor(Math.log2(Math.abs(a.low))) === Math.floor(Math.log2(Math.abs(a.high)));
  return monotonic.has(op);
}

/** The values of a float result; NaN if they cannot be told. */
export function floatRange(op: FloatOperationName, context: LaneContext, field: number, operands: Operands): Interval {
  const [a] = operands as Interval[];
  if (!isMonotonic(op, operands as Interval[])) return notANumber;
  const ends = atEnds(op, context, field, operands).map((bits) => numberOf(context.to, bits as bigint));
  return spanning(...ends, ...(op === 'copysign' && holds(a, 0) ? ends.map((end) => end * 0) : []));
}

function orderingsOf(a: Interval, b: Interval): Ordering[] {
  if (Number.isNaN(a.low) || Number.isNaN(b.low)) return ['unordered'];
  const possible = { less: a.low < b.high, equal: overlap(a, b), greater: a.high > b.low };
  return (['less', 'equal', 'greater'] as const).filter((ordering) => possible[ordering]);
}

/** The bits of `floatClasses` that the values have. They are numbered in the order of their values. */
export function classesIn(format: FloatFormat, { low, high }: Interval): number {
  return 2 * classOf(format, fromNumber(format, high)) - classOf(format, fromNumber(format, low));
}

/** Whether an integer result is the same for all values of the operands. */
export function isDecided(op: FloatOperationName, context: LaneContext, field: number, operands: Operands): boolean {
  const [a, b] = operands as Interval[];
  if (op === 'fcmp')
    return new Set(orderingsOf(a, b).map((ordering) => floatPredicateHolds(context.predicate, ordering))).size === 1;
  if (op === 'is.fpclass')
    return [0, classesIn(context.from, a)].includes(Number(operands[1]) & classesIn(context.from, a));
  const ends = isMonotonic(op, [a, b]) ? atEnds(op, context, field, operands) : [];
  return typeof ends[0] === 'bigint' && ends.every((end) => end === ends[0]);
}
