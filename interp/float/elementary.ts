import { remembering } from '../base/remembering.ts';
import * as exact from './exact.ts';
import { big, bitLength, type Exact, finite, fromInteger } from './exact.ts';

// The library functions for formats wider than double, good to about 190 bits. They work in fixed point.

const fractionBits = 320;
const point = big(fractionBits);
const unit = 1n << point;
const one = fromInteger(1n);

const binade = (a: Exact): number => (a.significand === 0n ? -(2 ** 20) : bitLength(a.significand) + a.exponent);
/** Too small for fixed point. Its square is also far below the last bit of any format. */
const isTiny = (a: Exact): boolean => binade(a) < -120;
const magnitudeOf = (a: Exact): Exact => ({ ...a, negative: false });
const over = (a: Exact, b: Exact): Exact => exact.quotient(a, b, fractionBits);
const times = (a: bigint, b: bigint): bigint => (a * b) >> point;
const fromFixed = (a: bigint): Exact => exact.scale(fromInteger(a), -fractionBits);
const toFixed = (a: Exact, bits = fractionBits): bigint =>
  (a.negative ? -1n : 1n) * (a.significand << BigInt(a.exponent + bits));

/** The sum of `first` and the terms that `next` makes, each from the one before. */
function series(first: bigint, next: (term: bigint, index: bigint) => bigint): bigint {
  let total = 0n;
  for (let term = first, index = 1n; term !== 0n; term = next(term, index++)) total += term;
  return total;
}

/** Enough to reduce the largest argument of a sine. */
const piBits = 16_384 + 2 * fractionBits;
const arccotangent = (n: bigint): bigint =>
  series((1n << big(piBits)) / n, (term, k) => (-term * (2n * k - 1n)) / ((2n * k + 1n) * n * n));

function logNearOne(a: bigint): bigint {
  const ratio = ((a - unit) << point) / (a + unit);
  const square = times(ratio, ratio);
  return 2n * series(ratio, (term, k) => (times(term, square) * (2n * k - 1n)) / (2n * k + 1n));
}

const formulas = {
  halfPi: () => 8n * arccotangent(5n) - 2n * arccotangent(239n),
  ln2: () => logNearOne(2n * unit),
  ln10: (): bigint => logarithm(fromInteger(10n)),
};
const constant = remembering((formula: () => bigint) => formula());
const halfPi = (bits = fractionBits): bigint => constant(formulas.halfPi) >> big(piBits - bits);

function logarithm(a: Exact): bigint {
  const power = binade(a);
  return logNearOne(toFixed(exact.scale(a, -power))) + BigInt(power) * constant(formulas.ln2);
}

function exponential(a: Exact): Exact {
  // Past this, every format has overflowed or underflowed.
  const x = toFixed(binade(a) > 14 ? finite(a.negative, 1n, 14) : a);
  const ln2 = constant(formulas.ln2);
  const rest = x % ln2;
  return exact.scale(fromFixed(series(unit, (term, k) => times(term, rest) / k)), Number(x / ln2));
}

/** The sine of `a` and so many right angles. */
function sine(a: Exact, rightAngles: bigint): Exact {
  if (isTiny(a)) return rightAngles === 0n ? a : one;
  const bits = fractionBits + Math.max(0, binade(a));
  const [x, right] = [toFixed(a, bits), halfPi(bits)];
  const quadrant = BigInt.asUintN(2, x / right + rightAngles);
  const rest = (x % right) >> big(bits - fractionBits);
  const [square, even] = [times(rest, rest), quadrant & 1n];
  const value = series(
    even ? unit : rest,
    (term, k) => -times(term, square) / ((2n * k - even) * (2n * k + 1n - even)),
  );
  return fromFixed(quadrant & 2n ? -value : value);
}

function angle(y: Exact, x: Exact): Exact {
  const ratio = y.kind === 'infinite' && x.kind === 'infinite' ? one : magnitudeOf(over(y, x));
  const isSteep = ratio.kind === 'infinite' || binade(ratio) > 0;
  if (!isSteep && !x.negative && isTiny(ratio)) return { ...ratio, negative: y.negative };
  const slope = toFixed(isSteep ? over(one, ratio) : ratio);
  const scale = unit + times(slope, slope);
  const factor = (slope * slope) / scale;
  // Euler's series, which gains a bit with each term even at 1.
  const flat = series((slope << point) / scale, (term, k) => (times(term, factor) * 2n * k) / (2n * k + 1n));
  const acute = isSteep ? halfPi() - flat : flat;
  return { ...fromFixed(x.negative ? 2n * halfPi() - acute : acute), negative: y.negative };
}

const otherSide = (a: Exact): Exact => exact.squareRoot(exact.difference(one, exact.product(a, a)), fractionBits);
const cosh = (a: Exact): Exact => exact.scale(exact.sum(exponential(a), exponential(exact.negate(a))), -1);
const sinh = (a: Exact): Exact =>
  isTiny(a) ? a : exact.scale(exact.difference(exponential(a), exponential(exact.negate(a))), -1);
const raised = (logOfBase: bigint, exponent: Exact): Exact =>
  exponential(exact.product(fromFixed(logOfBase), exponent));

/** 2 for an even whole number, 3 for an odd one, and 2.5 for any other. */
function parityOf(a: Exact): number {
  const halves = exact.remainder(magnitudeOf(a), fromInteger(2n), 'towardzero');
  return halves.significand === 0n ? 2 : exact.difference(halves, one).significand === 0n ? 3 : 2.5;
}

const functions = {
  sin: (a) => sine(a, 0n),
  cos: (a) => sine(a, 1n),
  tan: (a) => over(sine(a, 0n), sine(a, 1n)),
  asin: (a) => angle(a, otherSide(a)),
  acos: (a) => angle(otherSide(a), a),
  atan: (a) => angle(a, one),
  atan2: angle,
  sinh,
  cosh,
  tanh: (a) => over(sinh(a), cosh(a)),
  exp: exponential,
  exp2: (a) => raised(constant(formulas.ln2), a),
  exp10: (a) => raised(constant(formulas.ln10), a),
  log: (a) => fromFixed(logarithm(a)),
  log2: (a) => over(fromFixed(logarithm(a)), fromFixed(constant(formulas.ln2))),
  log10: (a) => over(fromFixed(logarithm(a)), fromFixed(constant(formulas.ln10))),
  pow: (a, b) => ({ ...raised(logarithm(magnitudeOf(a)), b), negative: a.negative && parityOf(b) === 3 }),
} satisfies Record<string, (a: Exact, b: Exact) => Exact>;

export type ElementaryFunction = keyof typeof functions;

/** A double that is like the value in all that C's special cases turn on. */
export function standIn(a: Exact): number {
  const sign = a.negative ? -1 : 1;
  if (a.kind !== 'finite') return a.kind === 'nan' ? Number.NaN : sign * Number.POSITIVE_INFINITY;
  if (binade(a) < 1) return sign * (a.significand === 0n ? 0 : 0.5);
  return sign * (exact.difference(magnitudeOf(a), one).significand === 0n ? 1 : parityOf(a));
}

export const elementary = (name: ElementaryFunction, a: Exact, b: Exact): Exact => functions[name](a, b);
