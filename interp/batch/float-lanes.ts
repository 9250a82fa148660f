import { bfloat, double, type FloatFormat, float, floatClasses, half } from '../float/format.ts';
import {
  and,
  f64ToF32,
  floatConstant,
  hasBits,
  int,
  intConstant,
  isWide,
  type Mask,
  or,
  type Quad,
  real,
  select,
  xor,
} from './simd.ts';

// How floats lie in lanes: a double in an f64, the other formats in an f32, with a NaN's payload at the top.

const carrierOf = (a: Quad): FloatFormat => (isWide(a) ? double : float);

export const signOf = (a: Quad): Quad => and(a, carrierOf(a).signBit);
export const magnitude = (a: Quad): Quad => and(a, carrierOf(a).magnitudeMask);
export const negated = (a: Quad): Quad => xor(a, carrierOf(a).signBit);
export const copySign = (a: Quad, sign: Quad): Quad => or(magnitude(a), signOf(sign));
export const isNan = (a: Quad): Mask => real.ne(a, a);
export const isInfinite = (a: Quad): Mask => real.eq(magnitude(a), Number.POSITIVE_INFINITY);
export const isFiniteLane = (a: Quad): Mask => real.lt(magnitude(a), Number.POSITIVE_INFINITY);
export const isSignalling = (a: Quad): Mask => and(isNan(a), int.eq(and(a, carrierOf(a).quietBit), 0));

/** With every NaN replaced by the preferred one. */
export const quieted = (a: Quad): Quad => select(real.eq(a, a), a, carrierOf(a).preferredNan);

/** The one bit of `floatClasses` that describes each value. */
export function classOf(format: FloatFormat, a: Quad): Quad {
  const negative = hasBits(a, carrierOf(a).signBit);
  const signed = (plus: number, minus: number): Quad => select(negative, intConstant(minus), plus);
  const { snan, qnan, ninf, nnorm, nsub, nzero, pzero, psub, pnorm, pinf } = floatClasses;
  const overrides: [Mask, Quad][] = [
    [real.lt(magnitude(a), 2 ** (1 - format.maxExponent)), signed(psub, nsub)],
    [real.eq(a, 0), signed(pzero, nzero)],
    [isInfinite(a), signed(pinf, ninf)],
    [isNan(a), select(hasBits(a, carrierOf(a).quietBit), intConstant(qnan), snan)],
  ];
  return overrides.reduce((found, [mask, bit]) => select(mask, bit, found), signed(pnorm, nnorm));
}

const f32Bits = (exponent: number): number => (exponent + float.maxExponent) << float.fractionBits;
const droppedByHalf = float.fractionBits - half.fractionBits;
const halfRebias = (float.maxExponent - half.maxExponent) << float.fractionBits;

/** Scaling up to the end of f32's range and back turns what is too large for half into infinity. */
const overflowHalf = (a: Quad): Quad => real.mul(real.mul(a, 2 ** 112), 2 ** -112);

/**
 * Adding and subtracting a number whose last place is that of the half leaves the rounding to the hardware.
 * A finite `a` must be below 2^115, as any result of arithmetic on halves is.
 */
function f32ToHalf(a: Quad): Quad {
  const binade = int.max(and(a, float.infinity), f32Bits(-14));
  // One and a half times a power of two stays in its binade whichever sign `a` has. For infinity it wraps to be tiny.
  const shifter = int.add(binade, (droppedByHalf << float.fractionBits) | Number(float.quietBit));
  return or(overflowHalf(real.sub(real.add(a, shifter), shifter)), signOf(a));
}

/** Rounds an f32's low bits away. A NaN must have no payload there. */
function dropBits(count: number, a: Quad): Quad {
  return and(int.add(int.add(a, 2 ** (count - 1) - 1), and(int.lshr(a, count), 1)), -(2 ** count));
}

function f64ToShort(format: FloatFormat, a: Quad): Quad {
  const { maxExponent, fractionBits } = format;
  const binade = real.atMost(real.atLeast(and(a, double.infinity), 2 ** (1 - maxExponent)), 2 ** (maxExponent + 1));
  const shifter = real.mul(binade, 1.5 * 2 ** (double.fractionBits - fractionBits));
  const rounded = f64ToF32(or(real.sub(real.add(a, shifter), shifter), signOf(a)));
  return quieted(format === half ? overflowHalf(rounded) : rounded);
}

/** Rounds once, to a format that is no wider: any f64, or the f32 result of arithmetic on values of that format. */
export function roundTo(format: FloatFormat, a: Quad): Quad {
  if (format === carrierOf(a)) return a;
  if (isWide(a)) return format === float ? f64ToF32(a) : f64ToShort(format, a);
  return format === half ? f32ToHalf(a) : dropBits(float.fractionBits - bfloat.fractionBits, a);
}

/** Quicker than `roundTo`, since a sum that is subnormal is exact. */
export function roundSumTo(format: FloatFormat, a: Quad): Quad {
  return format === half ? overflowHalf(dropBits(droppedByHalf, a)) : roundTo(format, a);
}

/** Rounds any f32 or f64. */
export function narrowTo(format: FloatFormat, a: Quad): Quad {
  if (isWide(a) || format === float) return roundTo(format, a);
  // With `a` as their first operand, these two let a NaN through.
  return roundTo(format, quieted(format === half ? real.atLeast(real.atMost(a, 2 ** 16), -(2 ** 16)) : a));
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

export function fromBits(format: FloatFormat, bits: Quad): Quad {
  if (format !== half) return format === bfloat ? int.shl(bits, 16) : bits;
  const size = and(bits, half.magnitudeMask);
  // Rebiasing twice takes the largest exponent of half to that of f32.
  const rebias = int.add(and(int.gt(size, half.infinity - 1n), halfRebias), halfRebias);
  const normal = int.add(int.shl(size, droppedByHalf), rebias);
  // Taking back a subnormal's implicit bit gives less than `normal`; for any other value it does not.
  const value = real.atMost(normal, real.sub(real.add(normal, normal), 2 ** -14));
  return or(value, int.shl(xor(bits, size), 16));
}

export function toBits(format: FloatFormat, a: Quad): Quad {
  if (format !== half) return format === bfloat ? int.lshr(a, 16) : a;
  const size = magnitude(a);
  const rebiased = select(int.lt(size, float.infinity), int.sub(size, halfRebias), size);
  const large = and(int.lshr(rebiased, droppedByHalf), half.magnitudeMask);
  // The last place of 0.5 is the smallest half.
  const subnormal = int.sub(real.add(size, 0.5), floatConstant(0.5, false));
  return or(select(int.lt(size, f32Bits(-14)), subnormal, large), int.lshr(signOf(a), 16));
}

const scratchFloat = new Float32Array(1);
const scratchWord = new Uint32Array(scratchFloat.buffer);

/** `fromBits` for one half. */
export function wordOfHalf(bits: number): number {
  const sign = (bits & 0x8000) << 16;
  const size = bits & 0x7fff;
  if (size >= 0x7c00) return sign | 0x7f800000 | (size << droppedByHalf);
  if (size >= 0x400) return sign | ((size << droppedByHalf) + halfRebias);
  scratchFloat[0] = size * 2 ** half.minUlpExponent;
  return sign | scratchWord[0];
}

/** `toBits` for one half. */
export function halfOfWord(word: number): number {
  const sign = (word >>> 16) & 0x8000;
  const size = word & 0x7fffffff;
  if (size >= 0x7f800000) return sign | ((size >>> droppedByHalf) & 0x7fff);
  if (size >= f32Bits(-14)) return sign | ((size - halfRebias) >>> droppedByHalf);
  scratchWord[0] = size;
  return sign | (scratchFloat[0] * 2 ** -half.minUlpExponent);
}
