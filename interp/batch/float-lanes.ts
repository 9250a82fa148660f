import { double, type FloatFormat, float, floatClasses } from '../float/format.ts';
import { and, hasBits, int, intConstant, isWide, type Mask, or, type Quad, real, select, xor } from './simd.ts';

// What holds for any float in an f32 or f64 lane. How each format gets there is in `carriers.ts`.

const laneFormat = (a: Quad): FloatFormat => (isWide(a) ? double : float);

export const signOf = (a: Quad): Quad => and(a, laneFormat(a).signBit);
export const magnitude = (a: Quad): Quad => and(a, laneFormat(a).magnitudeMask);
export const negated = (a: Quad): Quad => xor(a, laneFormat(a).signBit);
export const copySign = (a: Quad, sign: Quad): Quad => or(magnitude(a), signOf(sign));
export const isNan = (a: Quad): Mask => real.ne(a, a);
export const isInfinite = (a: Quad): Mask => real.eq(magnitude(a), Number.POSITIVE_INFINITY);
export const isFiniteLane = (a: Quad): Mask => real.lt(magnitude(a), Number.POSITIVE_INFINITY);
export const isSignalling = (a: Quad): Mask => and(isNan(a), int.eq(and(a, laneFormat(a).quietBit), 0));

/** With every NaN replaced by the preferred one. */
export const quieted = (a: Quad): Quad => select(real.eq(a, a), a, laneFormat(a).preferredNan);

/** The one bit of `floatClasses` that describes each value. */
export function classOf(format: FloatFormat, a: Quad): Quad {
  const negative = hasBits(a, laneFormat(a).signBit);
  const signed = (plus: number, minus: number): Quad => select(negative, intConstant(minus), plus);
  const { snan, qnan, ninf, nnorm, nsub, nzero, pzero, psub, pnorm, pinf } = floatClasses;
  const overrides: [Mask, Quad][] = [
    [real.lt(magnitude(a), 2 ** (1 - format.maxExponent)), signed(psub, nsub)],
    [real.eq(a, 0), signed(pzero, nzero)],
    [isInfinite(a), signed(pinf, ninf)],
    [isNan(a), select(hasBits(a, laneFormat(a).quietBit), intConstant(qnan), snan)],
  ];
  return overrides.reduce((found, [mask, bit]) => select(mask, bit, found), signed(pnorm, nnorm));
}

/** Knuth's two-sum: the rounded sum and its exact error. */
export function exactSum(a: Quad, b: Quad): [sum: Quad, error: Quad] {
  const sum = real.add(a, b);
  const fromB = real.sub(sum, a);
  return [sum, real.add(real.sub(a, real.sub(sum, fromB)), real.sub(b, fromB))];
}

/** The f64 sum rounded to odd, which a second rounding to a narrower format cannot spoil. */
export function sumToOdd(a: Quad, b: Quad): Quad {
  const [sum, error] = exactSum(a, b);
  const towardZero = int.sub(sum, int.lshr(xor(sum, error), 63));
  return select(real.gt(magnitude(error), 0), or(towardZero, 1), sum);
}
