import type { FloatFormat } from '../../float/format.ts';
import {
  greatestMagnitude,
  type Interval,
  largestFinite,
  leastMagnitude,
  leastNormal,
  powerOfTwo,
} from './interval.ts';

/**
 * An expression of sums, products and quotients, taken as a sum of terms. None of these figures depends on the order
 * of evaluation, so the error that they bound is that of every order.
 */
export interface Terms {
  /** The sum of the terms' magnitudes. */
  readonly magnitude: number;
  /** The relative error of the worst term, and that of all the additions together. */
  readonly termError: number;
  readonly sumError: number;
  readonly operations: number;
  /** A power of two that divides every term, if no order has to round; else 0. */
  readonly grain: number;
  /** Limits to the magnitude of any partial product or sum, other than a zero. */
  readonly largest: number;
  readonly smallest: number;
  readonly divides: boolean;
  /** Whether one of its operations has `nnan` or `ninf`. */
  readonly mayPoison: boolean;
}

const asNumber = new Float64Array(1);
const asWords = new Int32Array(asNumber.buffer);

/** Any power of two divides zero. */
function lowestBit(magnitude: number): number {
  if (magnitude === 0) return Number.POSITIVE_INFINITY;
  asNumber[0] = magnitude;
  const [low, high] = [asWords[0], asWords[1] | (1 << 20)];
  return (powerOfTwo((asWords[1] >>> 20) - 1075) ?? 0) * (low === 0 ? (high & -high) * 2 ** 32 : (low & -low) >>> 0);
}

const ifHeld = (grain: number, magnitude: number, unit: number): number => (magnitude * unit <= grain ? grain : 0);

/** A value that no rewrite looks into. */
export function leaf(values: Interval): Terms {
  const magnitude = Math.abs(greatestMagnitude(values));
  const least = leastMagnitude(values) || magnitude || 1;
  return {
    magnitude,
    termError: 0,
    sumError: 0,
    operations: 0,
    grain: values.low === values.high ? lowestBit(magnitude) : 0,
    largest: Math.max(1, magnitude),
    smallest: Math.min(1, least),
    divides: false,
    mayPoison: false,
  };
}

/** Terms that cover both. */
export const either = (a: Terms, b: Terms): Terms => ({
  magnitude: Math.max(a.magnitude, b.magnitude),
  termError: Math.max(a.termError, b.termError),
  sumError: Math.max(a.sumError, b.sumError),
  operations: Math.max(a.operations, b.operations),
  grain: Math.min(a.grain, b.grain),
  largest: Math.max(a.largest, b.largest),
  smallest: Math.min(a.smallest, b.smallest),
  divides: a.divides || b.divides,
  mayPoison: a.mayPoison || b.mayPoison,
});

/** `unit` is the relative error of the operation's rounding. */
export const added = (a: Terms, b: Terms, unit: number): Terms => ({
  magnitude: a.magnitude + b.magnitude,
  termError: Math.max(a.termError, b.termError),
  sumError: a.sumError + b.sumError + unit,
  operations: a.operations + b.operations + 1,
  grain: ifHeld(Math.min(a.grain, b.grain), a.magnitude + b.magnitude, unit),
  largest: a.largest + b.largest,
  smallest: Math.min(a.smallest, b.smallest),
  divides: a.divides || b.divides,
  mayPoison: a.mayPoison || b.mayPoison,
});

export const multiplied = (a: Terms, b: Terms, unit: number): Terms => ({
  magnitude: a.magnitude * b.magnitude,
  termError: a.termError + b.termError + unit,
  sumError: a.sumError + b.sumError,
  operations: a.operations + b.operations + 1,
  grain: ifHeld(a.grain * b.grain, a.magnitude * b.magnitude, unit),
  largest: a.largest * b.largest,
  smallest: a.smallest * b.smallest,
  divides: a.divides || b.divides,
  mayPoison: a.mayPoison || b.mayPoison,
});

/** The reciprocal of a divisor, which has these values in any order. Cancellation in it magnifies its errors. */
export function inverted(divisor: Terms, values: Interval, unit: number): Terms {
  const least = leastMagnitude(values);
  return {
    ...divisor,
    magnitude: 1 / least,
    termError: ((divisor.termError + divisor.sumError) * divisor.magnitude) / least + unit,
    sumError: 0,
    grain: 0,
    smallest: Math.min(divisor.smallest, least),
    divides: true,
  };
}

export const rounded = (a: Terms, unit: number): Terms => ({
  ...a,
  termError: a.termError + unit,
  grain: ifHeld(a.grain, a.magnitude, unit),
});

/** How far two orders of evaluation can be apart, if none underflows. Each is within half of this of the true value. */
export const spreadOf = ({ magnitude, termError, sumError }: Terms): number =>
  magnitude * Math.expm1(2 * (termError + sumError));

/** Whether some order may overflow, or divide by what has underflowed. */
export function mayLeaveRange(format: FloatFormat, terms: Terms): boolean {
  const { largest, smallest, divides, termError, sumError } = terms;
  const greatest = largest * Math.exp(termError + sumError);
  return !(divides ? (greatest / smallest) * leastNormal(format) < 1 : greatest <= largestFinite(format));
}

/** What underflow can add to the error, where `lost` is the most that one operation loses by it. */
export const underflowOf = (format: FloatFormat, { smallest, largest, operations }: Terms, lost: number): number =>
  smallest < leastNormal(format) ? 2 * operations * lost * largest : 0;
