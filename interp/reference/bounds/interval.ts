import { double, type FloatFormat } from '../../float/format.ts';

/** The numbers from `low` to `high`, with -0 below +0. Both ends are NaN if the result of some operands may be. */
export interface Interval {
  readonly low: number;
  readonly high: number;
}

export const point = (value: number): Interval => ({ low: value, high: value });
export const everything: Interval = { low: Number.NEGATIVE_INFINITY, high: Number.POSITIVE_INFINITY };
export const notANumber: Interval = point(Number.NaN);

export const spanning = (...values: number[]): Interval => ({ low: Math.min(...values), high: Math.max(...values) });
export const hull = (a: Interval, b: Interval): Interval => ({
  low: Math.min(a.low, b.low),
  high: Math.max(a.high, b.high),
});

export const isPoint = ({ low, high }: Interval): boolean => Object.is(low, high);
export const isBounded = ({ low, high }: Interval): boolean => Number.isFinite(low) && Number.isFinite(high);
export const holds = ({ low, high }: Interval, value: number): boolean => low <= value && value <= high;
export const overlap = (a: Interval, b: Interval): boolean => a.low <= b.high && b.low <= a.high;
export const greatestMagnitude = ({ low, high }: Interval): number => Math.max(-low, high);
export const leastMagnitude = ({ low, high }: Interval): number => Math.max(0, low, -high);

export const widened = ({ low, high }: Interval, by: number): Interval =>
  by === 0 ? { low, high } : { low: low - by, high: high + by };

/** For a function that is monotonic in each operand. */
export const atCorners = (compute: (a: number, b: number) => number, a: Interval, b: Interval): Interval =>
  spanning(compute(a.low, b.low), compute(a.low, b.high), compute(a.high, b.low), compute(a.high, b.high));

export const negation = ({ low, high }: Interval): Interval => ({ low: -high, high: -low });
export const absolute = (a: Interval): Interval => ({
  low: leastMagnitude(a),
  high: Math.abs(greatestMagnitude(a)),
});
export const sum = (a: Interval, b: Interval): Interval => atCorners((x, y) => x + y, a, b);

export function product(a: Interval, b: Interval): Interval {
  const meetsNan = (holds(a, 0) && !isBounded(b)) || (holds(b, 0) && !isBounded(a));
  return meetsNan ? notANumber : atCorners((x, y) => x * y, a, b);
}

export function quotient(a: Interval, b: Interval): Interval {
  if (holds(b, 0) && (!isPoint(b) || holds(a, 0))) return notANumber;
  return atCorners((x, y) => x / y, a, b);
}

const leastExponent = -1074;
const powersOfTwo = Float64Array.from({ length: 1025 - leastExponent }, (_, at) => 2 ** (at + leastExponent));
/** Quicker than `**`. */
export const powerOfTwo = (exponent: number): number => powersOfTwo[exponent - leastExponent];

export const leastNormal = ({ maxExponent }: FloatFormat): number => powerOfTwo(1 - maxExponent);
export const largestFinite = ({ maxExponent, fractionBits }: FloatFormat): number =>
  (2 - powerOfTwo(-fractionBits)) * powerOfTwo(maxExponent);
/** The greatest relative error of one rounding. */
export const roundingError = ({ precision }: FloatFormat): number => powerOfTwo(-precision);

/** The distance between the format's values around a finite one. */
function ulpAt(format: FloatFormat, value: number): number {
  const magnitude = Math.abs(value);
  // The logarithm of a value just below a power of two may round up to it.
  const estimate = Math.floor(Math.log2(magnitude));
  const exponent = powerOfTwo(estimate) > magnitude ? estimate - 1 : estimate;
  return powerOfTwo(Math.max(format.minUlpExponent, Math.min(exponent, format.maxExponent) - format.fractionBits));
}

/** Each finite end moved outwards. An end beyond the format's range becomes the infinity that it rounds to. */
export function widenedByUlps(format: FloatFormat, { low, high }: Interval, ulps: number): Interval {
  const overflows = largestFinite(format) + ulpAt(format, largestFinite(format)) / 2;
  const moved = (end: number, by: number): number => {
    const value = Number.isFinite(end) && by !== 0 ? end + by * ulpAt(format, end) : end;
    return Math.abs(value) >= overflows ? value * Number.POSITIVE_INFINITY : value;
  };
  return { low: moved(low, -ulps), high: moved(high, ulps) };
}

function nearest(format: FloatFormat, value: number): number {
  if (!Number.isFinite(value) || value === 0) return value;
  const ulp = ulpAt(format, value);
  const count = Math.abs(value) / ulp;
  const whole = Math.round(count);
  const isOddTie = whole - count === 0.5 && whole % 2 === 1;
  const result = (isOddTie ? whole - 1 : whole) * ulp;
  return Math.sign(value) * (result > largestFinite(format) ? Number.POSITIVE_INFINITY : result);
}

/** With all that rounding makes of its values. They stay in too, since `contract` may drop the rounding. */
export function withRounding(format: FloatFormat, exact: Interval): Interval {
  // In double, the ends have been rounded already.
  if (format === double) return isPoint(exact) && exact.low === 0 ? exact : widenedByUlps(format, exact, 1);
  const low = nearest(format, exact.low);
  const high = nearest(format, exact.high);
  return low === high && !Number.isFinite(low) ? point(low) : hull(exact, { low, high });
}

/** With the zeros that its subnormal values may be flushed to. */
export function withFlushing(format: FloatFormat, values: Interval): Interval {
  const isSubnormal = (end: number): boolean => end !== 0 && Math.abs(end) < leastNormal(format);
  return isSubnormal(values.low) || isSubnormal(values.high) ? hull(values, { low: -0, high: 0 }) : values;
}
