import type { FloatOperationName } from '../../ir/operations.ts';
import { power } from '../../semantics/float-semantics.ts';
import { absolute, atCorners, holds, type Interval, isPoint, notANumber, point, spanning } from './interval.ts';

/** The true values of a function over intervals of its operands, to the precision of a double. */
type TrueValues = (a: Interval, b: Interval) => Interval;

const monotonic =
  (compute: (a: number) => number): TrueValues =>
  ({ low, high }) =>
    spanning(compute(low), compute(high));

/** Sine and cosine change no faster than their argument. */
const periodic =
  (compute: (a: number) => number): TrueValues =>
  ({ low, high }) => {
    if (low === high) return spanning(compute(low), compute(high));
    const [first, last, width] = [compute(low), compute(high), high - low];
    const middle = (first + last) / 2;
    const between = spanning(first, last, Math.max(-1, middle - width / 2), Math.min(1, middle + width / 2));
    // The curve leaves its chord by at most an eighth of the width squared.
    const bend = (width * width) / 8;
    return {
      low: Math.max(between.low, Math.min(first, last) - bend),
      high: Math.min(between.high, Math.max(first, last) + bend),
    };
  };

const tangent: TrueValues = ({ low, high }) =>
  high - low < 1 && Math.tan(low) <= Math.tan(high) ? spanning(Math.tan(low), Math.tan(high)) : notANumber;

const raised: TrueValues = (base, exponent) => {
  if (isPoint(base) && isPoint(exponent)) return point(power(base.low, exponent.low));
  if (base.low > 0) return atCorners(power, base, exponent);
  const corners = atCorners(power, base, exponent);
  if (!isPoint(exponent)) return Object.is(base.low, 0) && exponent.low > 0 ? corners : notANumber;
  if (!holds(base, 0)) return corners;
  return exponent.low > 0 ? spanning(corners.low, corners.high, 0) : notANumber;
};

/** The angle jumps across the negative axis. */
const angle: TrueValues = (y, x) => {
  const mayJump = holds(y, 0) && x.low <= 0 && !(isPoint(y) && (isPoint(x) || x.high < 0));
  return mayJump ? notANumber : atCorners(Math.atan2, y, x);
};

/** One for each field of the result. */
export const libraryRanges: Readonly<Partial<Record<FloatOperationName, readonly TrueValues[]>>> = {
  sqrt: [monotonic(Math.sqrt)],
  pow: [raised],
  powi: [raised],
  sin: [periodic(Math.sin)],
  cos: [periodic(Math.cos)],
  sincos: [periodic(Math.sin), periodic(Math.cos)],
  tan: [tangent],
  asin: [monotonic(Math.asin)],
  acos: [monotonic(Math.acos)],
  atan: [monotonic(Math.atan)],
  atan2: [angle],
  sinh: [monotonic(Math.sinh)],
  cosh: [(a, b) => monotonic(Math.cosh)(absolute(a), b)],
  tanh: [monotonic(Math.tanh)],
  exp: [monotonic(Math.exp)],
  exp2: [monotonic((a) => 2 ** a)],
  exp10: [monotonic((a) => 10 ** a)],
  log: [monotonic(Math.log)],
  log2: [monotonic(Math.log2)],
  log10: [monotonic(Math.log10)],
};

export const isSpecial = (value: number): boolean => value === 0 || !Number.isFinite(value);

/** Whether Annex F of C fixes this result of a library function exactly. */
export function isSpecialCase(op: string, operands: readonly number[], result: number): boolean {
  if (Number.isNaN(result)) return true;
  if (operands.some(isSpecial)) return isSpecial(result) || Math.abs(result) === 1;
  return operands[0] === 1 && (op.startsWith('pow') || result === 0);
}
