import { Unsupported } from '../base/errors.ts';
import { bfloat, double, type FloatFormat, type FormatName, float, half } from '../float/format.ts';
import { magnitude, quieted, signOf } from './float-lanes.ts';
import { and, f64ToF32, floatConstant, int, isWide, or, type Quad, real, select, toF64, xor } from './simd.ts';

type Conversion = (a: Quad) => Quad;

/**
 * How a format lies in lanes: a double in an f64, any other as the f32 of the same value, with a NaN's payload at the
 * top. The formulas round twice, so a format other than float and double may have at most 11 bits of precision.
 */
interface Carrier {
  readonly fromBits: Conversion;
  readonly toBits: Conversion;
  /** The same two for the low word of one value. */
  readonly wordOf: (bits: number) => number;
  readonly bitsOf: (word: number) => number;
  readonly roundF64: Conversion;
  readonly roundF32: Conversion;
  /** For an f32 that is the result of arithmetic on values of the format. */
  readonly roundResult: Conversion;
  /** For one that is their sum, which is exact if it is subnormal. */
  readonly roundSum: Conversion;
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

/** Rounds to the format's precision. It overflows only where an f32 does. */
function f64ToShort(format: FloatFormat, a: Quad): Quad {
  const { maxExponent, fractionBits } = format;
  const binade = real.atMost(real.atLeast(and(a, double.infinity), 2 ** (1 - maxExponent)), 2 ** (maxExponent + 1));
  const shifter = real.mul(binade, 1.5 * 2 ** (double.fractionBits - fractionBits));
  return f64ToF32(or(real.sub(real.add(a, shifter), shifter), signOf(a)));
}

function halfFromBits(bits: Quad): Quad {
  const size = and(bits, half.magnitudeMask);
  // Rebiasing twice takes the largest exponent of half to that of f32.
  const rebias = int.add(and(int.gt(size, half.infinity - 1n), halfRebias), halfRebias);
  const normal = int.add(int.shl(size, droppedByHalf), rebias);
  // Taking back a subnormal's implicit bit gives less than `normal`; for any other value it does not.
  const value = real.atMost(normal, real.sub(real.add(normal, normal), 2 ** -14));
  return or(value, int.shl(xor(bits, size), 16));
}

function halfToBits(a: Quad): Quad {
  const size = magnitude(a);
  const rebiased = select(int.lt(size, float.infinity), int.sub(size, halfRebias), size);
  const large = and(int.lshr(rebiased, droppedByHalf), half.magnitudeMask);
  // The last place of 0.5 is the smallest half.
  const subnormal = int.sub(real.add(size, 0.5), floatConstant(0.5, false));
  return or(select(int.lt(size, f32Bits(-14)), subnormal, large), int.lshr(signOf(a), 16));
}

const scratchFloat = new Float32Array(1);
const scratchWord = new Uint32Array(scratchFloat.buffer);

function wordOfHalf(bits: number): number {
  const sign = (bits & 0x8000) << 16;
  const size = bits & 0x7fff;
  if (size >= 0x7c00) return sign | 0x7f800000 | (size << droppedByHalf);
  if (size >= 0x400) return sign | ((size << droppedByHalf) + halfRebias);
  scratchFloat[0] = size * 2 ** half.minUlpExponent;
  return sign | scratchWord[0];
}

function halfOfWord(word: number): number {
  const sign = (word >>> 16) & 0x8000;
  const size = word & 0x7fffffff;
  if (size >= 0x7f800000) return sign | ((size >>> droppedByHalf) & 0x7fff);
  if (size >= f32Bits(-14)) return sign | ((size - halfRebias) >>> droppedByHalf);
  scratchWord[0] = size;
  return sign | (scratchFloat[0] * 2 ** -half.minUlpExponent);
}

const same = <T>(value: T): T => value;
const unconverted = { fromBits: same, toBits: same, wordOf: same, bitsOf: same };
const f32ToBfloat: Conversion = (a) => dropBits(float.fractionBits - bfloat.fractionBits, a);

/** The engine refuses a program with a format that has no carrier, so the reference judges it. */
export const carriers: Readonly<Record<FormatName, Carrier | undefined>> = {
  half: {
    fromBits: halfFromBits,
    toBits: halfToBits,
    wordOf: wordOfHalf,
    bitsOf: halfOfWord,
    roundF64: (a) => quieted(overflowHalf(f64ToShort(half, a))),
    // With `a` as their first operand, these two let a NaN through.
    roundF32: (a) => f32ToHalf(quieted(real.atLeast(real.atMost(a, 2 ** 16), -(2 ** 16)))),
    roundResult: f32ToHalf,
    roundSum: (a) => overflowHalf(dropBits(droppedByHalf, a)),
  },
  bfloat: {
    fromBits: (bits) => int.shl(bits, 16),
    toBits: (a) => int.lshr(a, 16),
    wordOf: (bits) => bits << 16,
    bitsOf: (word) => word >>> 16,
    roundF64: (a) => quieted(f64ToShort(bfloat, a)),
    roundF32: (a) => f32ToBfloat(quieted(a)),
    roundResult: f32ToBfloat,
    roundSum: f32ToBfloat,
  },
  float: { ...unconverted, roundF64: f64ToF32, roundF32: same, roundResult: same, roundSum: same },
  double: { ...unconverted, roundF64: same, roundF32: toF64, roundResult: toF64, roundSum: toF64 },
  x86_fp80: undefined,
  fp128: undefined,
};

export function carrierOf({ name }: FloatFormat): Carrier {
  const carrier = carriers[name];
  if (!carrier) throw new Unsupported(`${name} in the batch engine`);
  return carrier;
}

export const fromBits = (format: FloatFormat, bits: Quad): Quad => carrierOf(format).fromBits(bits);
export const toBits = (format: FloatFormat, a: Quad): Quad => carrierOf(format).toBits(a);

const rounding =
  (ofF32: 'roundF32' | 'roundResult' | 'roundSum') =>
  (format: FloatFormat, a: Quad): Quad =>
    carrierOf(format)[isWide(a) ? 'roundF64' : ofF32](a);

/** Rounds once: any f64, or the f32 result of arithmetic on values of that format. */
export const roundTo = rounding('roundResult');
export const roundSumTo = rounding('roundSum');
/** Rounds any f32 or f64. */
export const convertTo = rounding('roundF32');
