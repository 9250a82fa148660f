import { fromNumber, stepped } from '../../interp/float/arithmetic.ts';
import { finite } from '../../interp/float/exact.ts';
import { type FloatFormat, formats, formatsUpToDouble } from '../../interp/float/format.ts';
import { round } from '../../interp/float/round.ts';
import type { NumberType } from '../../interp/ir/types.ts';
import { wordsPerValue } from '../../interp/signature/inputs.ts';
import { writeBits } from './numbers.ts';

/** Values of one type, laid out as in a column. */
export interface Pool {
  readonly size: number;
  readonly stride: number;
  readonly words: Uint32Array;
}

export function poolOf(type: NumberType, values: readonly bigint[]): Pool {
  const stride = wordsPerValue(type);
  const words = new Uint32Array(values.length * stride);
  for (let index = 0; index < values.length; index++) writeBits(words, index * stride, stride, values[index]);
  return { size: values.length, stride, words };
}

export function copyFromPool({ stride, words }: Pool, index: number, column: Uint32Array, row: number): void {
  if (stride === 1) column[row] = words[index];
  else for (let word = 0; word < stride; word++) column[row * stride + word] = words[index * stride + word];
}

/** Remembers what `build` gives for each type. */
export function perType<T>(build: (type: NumberType) => T): (type: NumberType) => T {
  const built = new Map<string, T>();
  return (type) => {
    const result = built.get(type.text) ?? build(type);
    built.set(type.text, result);
    return result;
  };
}

/** Where a format overflows, underflows and ties. */
function boundaries({ maxExponent, minUlpExponent, precision }: FloatFormat): number[] {
  const tiny = 2 ** minUlpExponent;
  const normal = 2 ** (1 - maxExponent);
  const tie = 2 ** -precision;
  const top = 2 ** maxExponent;
  return [(2 - tie) * top, 1 + tie, tiny / 2, (2 - 2 * tie) * top, 1 + 3 * tie, tiny, 1.5 * tiny].concat([
    normal,
    normal - tiny / 2,
    2 * top,
  ]);
}

/** The same for a format that doubles cannot describe, as values of a wider one. */
function wideBoundaries({ maxExponent, minUlpExponent, precision }: FloatFormat, wide: FloatFormat): bigint[] {
  const odd = 1n << BigInt(precision);
  const values: [bigint, number][] = [
    [2n * odd - 1n, maxExponent - precision],
    [odd + 1n, -precision],
    [odd + 3n, -precision],
    [1n, minUlpExponent - 1],
    [3n, minUlpExponent - 1],
    [odd - 1n, minUlpExponent - 1],
  ];
  return values.map(([significand, exponent]) => round(wide, finite(false, significand, exponent)));
}

function specialFloats(format: FloatFormat): bigint[] {
  const { one, signBit, infinity, preferredNan, fractionMask, fractionBits } = format;
  const of = (...values: number[]): bigint[] => values.map((value) => fromNumber(format, value));
  const step = (bits: bigint, places: bigint): bigint => stepped(format, bits, places);
  const simplest = [
    0n,
    one,
    one | signBit,
    signBit,
    infinity,
    preferredNan,
    infinity | signBit,
    1n,
    step(infinity, -1n),
  ];
  const nans = [infinity | 1n, signBit | preferredNan | 5n, signBit | infinity | (format.quietBit >> 1n) | 1n];
  const near = [...of(2, 0.5), step(fractionMask, 1n), one + 1n, step(one, -1n), fractionMask, ...of(3, 1.5, 2.5, 0.1)];
  const narrower = Object.values(formats).filter((other) => other.widthBits < format.widthBits);
  const edges = [
    ...narrower.flatMap((other) => (other.precision >= 53 ? wideBoundaries(other, format) : of(...boundaries(other)))),
    ...of(0.5, 2 ** fractionBits, 2 ** format.precision),
  ];
  const integerLimits = of(
    ...[7, 8, 15, 16, 31, 32, 63, 64, ...(format.exceedsDouble ? [127, 128] : [])].map((power) => 2 ** power),
  );
  const others = [
    2n,
    3n,
    step(infinity, -2n),
    preferredNan - 1n,
    format.magnitudeMask,
    ...of(127, 255, 2 ** -format.precision),
  ];
  const withNeighbours = [...edges, ...integerLimits].flatMap((bits) =>
    bits > 0n ? [bits, step(bits, 1n), step(bits, -1n)] : [],
  );
  const values = [...simplest, ...nans, ...near, ...withNeighbours, ...others];
  return [...values, ...values.map((bits) => bits ^ signBit)];
}

function specialIntegers(widthBits: number): bigint[] {
  const power = (exponent: number): bigint => 1n << BigInt(exponent);
  const lowest = power(widthBits - 1);
  const values = [0n, 1n, -1n, 2n, lowest, lowest - 1n, -2n, 3n, lowest + 1n, BigInt(widthBits - 1), BigInt(widthBits)];
  const around = (value: bigint): bigint[] => (value < 2n * lowest ? [value, value + 1n, value - 1n] : []);
  values.push(...around(65520n), ...around(65504n));
  for (const { precision } of widthBits > 64 ? Object.values(formats) : formatsUpToDouble) {
    // Past 24 and 53 bits, a conversion through float or double loses the 1 that breaks the tie.
    for (const top of [precision, 25, 54, ...(widthBits > 64 ? [65, 114] : [])].filter(
      (exponent) => exponent >= precision,
    )) {
      values.push(...around(power(top) + power(top - precision)), ...around(power(top) + 3n * power(top - precision)));
    }
  }
  for (const format of Object.values(formats).filter((other) => other.widthBits === widthBits)) {
    values.push(...specialFloats(format).slice(0, 12));
  }
  for (let exponent = 2; exponent < widthBits; exponent++) {
    if (exponent <= 16 || (exponent + 1) % (exponent < 64 ? 8 : 32) <= 1) values.push(...around(power(exponent)));
  }
  return [...values, ...values.map((value) => -value)].map((value) => BigInt.asUintN(widthBits, value));
}

/** The values at which operations change their behaviour, simplest first. */
export const specialValues: (type: NumberType) => Pool = perType((type) =>
  poolOf(type, [...new Set(type.kind === 'float' ? specialFloats(type.format) : specialIntegers(type.widthBits))]),
);

/** Every value of a type of at most 16 bits, the special ones first. */
export const everyValue: (type: NumberType) => Uint32Array = perType((type) => {
  const specials = specialValues(type).words;
  const values = new Uint32Array(2 ** type.widthBits);
  const isSpecial = new Uint8Array(values.length);
  for (const bits of specials) isSpecial[bits] = 1;
  values.set(specials);
  for (let bits = 0, next = specials.length; bits < values.length; bits++) if (!isSpecial[bits]) values[next++] = bits;
  return values;
});
