import { fromNumber, toNumber } from '../../interp/float/arithmetic.ts';
import { type Exact, sum } from '../../interp/float/exact.ts';
import { bfloat, double, type FloatFormat, float, half } from '../../interp/float/format.ts';
import { decode, round } from '../../interp/float/round.ts';
import { decodeSmall, roundSmall, smallFormats } from '../../interp/float/small-formats.ts';
import type { NumberType } from '../../interp/ir/types.ts';
import { wordsPerValue } from '../../interp/signature/inputs.ts';

// The search reckons in JavaScript numbers, for speed. A slip here can cost a hit, but never a verdict.
// A format with no shortcut of its own goes through the exact arithmetic.

const asDouble = new Float64Array(1);
const doubleWords = new Int32Array(asDouble.buffer);
const asFloat = new Float32Array(1);
const floatWord = new Int32Array(asFloat.buffer);

const powers = Float64Array.from({ length: 2200 }, (_, index) => 2 ** (index - 1100));

export const powerOfTwo = (exponent: number): number => powers[Math.max(0, Math.min(2199, exponent + 1100))];

/** The `e` for which 2^e ≤ |x| < 2^(e + 1); -1023 for zero. */
export function exponentOf(x: number): number {
  asDouble[0] = x;
  return ((doubleWords[1] >>> 20) & 0x7ff) - 1023;
}

/** The gap between the format's values around `x`. */
export function ulp(format: FloatFormat, x: number): number {
  return powerOfTwo(Math.max(exponentOf(x) - format.fractionBits, format.minUlpExponent));
}

export function roundTo(format: FloatFormat, x: number): number {
  if (format === double || format.exceedsDouble) return x;
  if (format === float) return Math.fround(x);
  const exponent = exponentOf(x);
  if (exponent > format.maxExponent) return x * Number.POSITIVE_INFINITY;
  // Adding this leaves a double whose last bit is worth one ulp of the format.
  const shifter = powers[Math.max(exponent - format.fractionBits, format.minUlpExponent) + 1152];
  const magnitude = Math.abs(x) + shifter - shifter;
  if (magnitude >= powers[format.maxExponent + 1101]) return x * Number.POSITIVE_INFINITY;
  return magnitude === 0 ? x * 0 : x < 0 ? -magnitude : magnitude;
}

/** The point halfway between the two values of the format that enclose `x`. */
export function midpointNear(format: FloatFormat, x: number): number {
  const gap = ulp(format, x);
  return (Math.floor(x / gap) + 0.5) * gap;
}

/** An integer as the signed value of its low bits. */
export function wrap(widthBits: number, x: number): number {
  if (widthBits <= 32) return (x << (32 - widthBits)) >> (32 - widthBits);
  const modulus = powerOfTwo(Math.min(widthBits, 1023));
  return Math.trunc(x) - Math.floor(x / modulus + 0.5) * modulus;
}

export const unsigned = (widthBits: number, x: number): number => (x < 0 ? x + powerOfTwo(widthBits) : x);

/** The bits in use in a value's most significant word. */
export const topMask = (widthBits: number): number => -1 >>> (-widthBits & 31);

/** The bits of `x` in a format of at most 32 bits. */
export function encodeFloat(format: FloatFormat, x: number): number {
  asFloat[0] = roundTo(format, x);
  const word = floatWord[0];
  if (format === float) return word;
  if (format === bfloat) return word >>> 16;
  if (format !== half) return Number(fromNumber(format, x));
  const sign = (word >>> 16) & 0x8000;
  const magnitude = word & 0x7fffffff;
  if (magnitude >= 0x7f800000) return sign | (magnitude > 0x7f800000 ? 0x7e00 : 0x7c00);
  return sign | (magnitude < 0x38800000 ? Math.abs(asFloat[0]) * 2 ** 24 : (magnitude - 0x38000000) >>> 13);
}

export function decodeFloat(format: FloatFormat, bits: number): number {
  if (format === float || format === bfloat) {
    floatWord[0] = format === float ? bits : bits << 16;
    return asFloat[0];
  }
  if (format !== half) return toNumber(format, BigInt(bits));
  const biased = (bits >>> 10) & 31;
  const fraction = bits & 1023;
  if (biased === 31 && fraction !== 0) return Number.NaN;
  const scale = biased === 31 ? Number.POSITIVE_INFINITY : powers[Math.max(biased, 1) + 1075];
  return (bits & 0x8000 ? -scale : scale) * (biased === 0 ? fraction : fraction + 1024);
}

export const smallFormatList = Object.values(smallFormats);

/** The bits of the nearest finite value of a small format. */
export const encodeSmall = (place: number, x: number): number =>
  Number(roundSmall(smallFormatList[place], decode(double, fromNumber(double, x)), 'tonearest', true) ?? 0n);

export function decodeSmallNumber(place: number, bits: number): number {
  const format = smallFormatList[place];
  return toNumber(double, round(double, decodeSmall(format, BigInt(bits & topMask(format.widthBits)))));
}

export function exactSum(x: number, rest: number): Exact {
  const [first, second] = [x, rest].map((part) => decode(double, fromNumber(double, part)));
  return rest === 0 ? first : sum(first, second);
}

/** Stores `x + rest` from word `at` on. Only an integer or a format wider than double takes `rest`, which lets it have more than 53 bits. */
export function writeNumber(words: Uint32Array, at: number, type: NumberType, x: number, rest = 0): void {
  if (type.kind === 'int') {
    writeInteger(words, at, type.widthBits, x, rest);
  } else if (type.format === double) {
    asDouble[0] = x;
    words[at] = doubleWords[0];
    words[at + 1] = doubleWords[1];
  } else if (type.format.exceedsDouble) {
    writeBits(words, at, wordsPerValue(type), round(type.format, exactSum(x, rest)));
  } else {
    words[at] = encodeFloat(type.format, x);
  }
}

export function writeInteger(words: Uint32Array, at: number, widthBits: number, x: number, rest: number): void {
  const last = at + ((widthBits - 1) >> 5);
  let remaining = Math.trunc(x);
  let carry = rest;
  for (let word = at; word < last; word++) {
    const total = (remaining >>> 0) + carry;
    words[word] = total;
    carry = Math.floor(total * 2 ** -32);
    remaining = Math.floor(remaining * 2 ** -32);
  }
  words[last] = ((remaining | 0) + carry) & topMask(widthBits);
}

/** An integer is read as signed. */
export function readNumber(words: Uint32Array, at: number, type: NumberType): number {
  if (type.kind === 'float') {
    if (type.format.exceedsDouble) return toNumber(type.format, readBits(words, at, wordsPerValue(type)));
    if (type.format !== double) return decodeFloat(type.format, words[at]);
    doubleWords[0] = words[at];
    doubleWords[1] = words[at + 1];
    return asDouble[0];
  }
  const last = (type.widthBits - 1) >> 5;
  let value = wrap(type.widthBits - 32 * last, words[at + last]);
  for (let word = last - 1; word >= 0; word--) value = value * 2 ** 32 + words[at + word];
  return value;
}

const readBits = (words: Uint32Array, at: number, wordCount: number): bigint =>
  words.subarray(at, at + wordCount).reduceRight((high, word) => (high << 32n) | BigInt(word), 0n);

export function writeBits(words: Uint32Array, at: number, wordCount: number, bits: bigint): void {
  if (wordCount === 1) words[at] = Number(bits);
  else
    for (let word = 0; word < wordCount; word++) words[at + word] = Number((bits >> BigInt(32 * word)) & 0xffffffffn);
}

const scratch = new Uint32Array(32);

export function numberOfBits(type: NumberType, bits: bigint): number {
  if (type.widthBits > 64)
    return type.kind === 'float' ? toNumber(type.format, bits) : Number(BigInt.asIntN(type.widthBits, bits));
  writeBits(scratch, 0, type.widthBits > 32 ? 2 : 1, bits);
  return readNumber(scratch, 0, type);
}

/** The value that the bits of `x` have in another type of the same width. */
export function reinterpret(from: NumberType, to: NumberType, x: number): number {
  writeNumber(scratch, 0, from, x);
  return readNumber(scratch, 0, to);
}
