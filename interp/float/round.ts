import { big, bitLength, type Exact, finite, infinite, notANumber } from './exact.ts';
import { bfloat, type FloatFormat, float, half, withIntegerBit, withoutIntegerBit } from './format.ts';

/** Named as in the metadata of `llvm.fptrunc.round`. */
export const roundingModes = ['tonearest', 'tonearestaway', 'towardzero', 'upward', 'downward'] as const;
export type RoundingMode = (typeof roundingModes)[number];

function decodeFields(format: FloatFormat, bits: bigint): Exact {
  const negative = bits >= format.signBit;
  const fraction = bits & format.fractionMask;
  const biased = Number(withoutIntegerBit(format, bits & format.magnitudeMask) >> big(format.fractionBits));
  if (biased > 2 * format.maxExponent) return fraction === 0n ? infinite(negative) : notANumber;
  if (biased === 0) return finite(negative, fraction, format.minUlpExponent);
  return finite(negative, fraction + format.fractionMask + 1n, format.minUlpExponent + biased - 1);
}

const decodedHalves: (Exact | undefined)[] = new Array(65536).fill(undefined);
const decodedBfloats: (Exact | undefined)[] = new Array(65536).fill(undefined);

/** `decodeFields` for a normal float, whose fields a `number` can take apart. */
function decodeFloat(bits: bigint): Exact {
  const word = Number(bits);
  const biased = (word >>> 23) & 0xff;
  if (biased === 0 || biased === 0xff) return decodeFields(float, bits);
  return finite(word >= 2 ** 31, BigInt((word & 0x7f_ffff) | 0x80_0000), float.minUlpExponent + biased - 1);
}

export function decode(format: FloatFormat, bits: bigint): Exact {
  if (format === float) return decodeFloat(bits);
  if (format !== half && format !== bfloat) return decodeFields(format, bits);
  const decoded = format === half ? decodedHalves : decodedBfloats;
  const index = Number(bits);
  decoded[index] ??= decodeFields(format, bits);
  return decoded[index];
}

function roundsAway(mode: RoundingMode, negative: boolean): boolean {
  return mode === (negative ? 'downward' : 'upward');
}

/** The magnitude of a finite value, rounded to a whole number of units of 2^unitExponent. */
function roundToUnits(value: Exact, unitExponent: number, mode: RoundingMode): bigint {
  const { significand } = value;
  const dropped = unitExponent - value.exponent;
  if (dropped <= 0) return significand << big(-dropped);
  const halves = significand >> big(dropped - 1);
  const kept = halves >> 1n;
  const atLeastHalf = (halves & 1n) === 1n;
  if (mode === 'tonearest' && !atLeastHalf) return kept;
  const lostBelowHalf = halves << big(dropped - 1) !== significand;
  if (mode === 'tonearest') return lostBelowHalf || (kept & 1n) === 1n ? kept + 1n : kept;
  if (mode === 'tonearestaway') return atLeastHalf ? kept + 1n : kept;
  return (atLeastHalf || lostBelowHalf) && roundsAway(mode, value.negative) ? kept + 1n : kept;
}

/** The bits of a finite value's magnitude, if the format's exponent field had no end. */
export function roundUnbounded(
  format: Pick<FloatFormat, 'precision' | 'fractionBits' | 'minUlpExponent'>,
  value: Exact,
  mode: RoundingMode,
): bigint {
  if (value.significand === 0n) return 0n;
  const ulpExponent = Math.max(value.exponent + bitLength(value.significand) - format.precision, format.minUlpExponent);
  // The implicit bit is added into the exponent field, so a carry out of the significand needs no special case.
  const exponentField = big(ulpExponent - format.minUlpExponent) << big(format.fractionBits);
  return exponentField + roundToUnits(value, ulpExponent, mode);
}

function roundMagnitude(format: FloatFormat, value: Exact, mode: RoundingMode): bigint {
  if (value.kind === 'infinite') return format.infinity;
  const magnitude = roundUnbounded(format, value, mode);
  const infinity = withoutIntegerBit(format, format.infinity);
  if (magnitude < infinity) return withIntegerBit(format, magnitude);
  const overflows = mode === 'tonearest' || mode === 'tonearestaway' || roundsAway(mode, value.negative);
  return overflows ? format.infinity : withIntegerBit(format, infinity - 1n);
}

const powersOfTwo = Float64Array.from({ length: 64 }, (_, power) => 2 ** power);
const largestSafeInteger = BigInt(Number.MAX_SAFE_INTEGER);

/**
 * `round` to nearest for a format of at most 32 bits and a significand of at most 53. All the integers involved fit in
 * a `number`, which is several times faster than a `bigint` and just as exact.
 */
function roundShort(format: FloatFormat, { negative, significand, exponent }: Exact): bigint {
  const whole = Number(significand);
  const length = whole < 2 ** 32 ? 32 - Math.clz32(whole) : 64 - Math.clz32(whole / 2 ** 32);
  const ulpExponent = Math.max(exponent + length - format.precision, format.minUlpExponent);
  const dropped = Math.min(ulpExponent - exponent, powersOfTwo.length - 1);
  const scaled = dropped <= 0 ? whole * powersOfTwo[-dropped] : whole / powersOfTwo[dropped];
  const kept = Math.floor(scaled);
  const units = scaled - kept > 0.5 || (scaled - kept === 0.5 && kept % 2 === 1) ? kept + 1 : kept;
  const binade = powersOfTwo[format.fractionBits];
  const magnitude = Math.min(
    (ulpExponent - format.minUlpExponent) * binade + units,
    (2 * format.maxExponent + 1) * binade,
  );
  return BigInt(negative ? magnitude + powersOfTwo[format.widthBits - 1] : magnitude);
}

/** The one rounding of an operation. Every NaN becomes the preferred NaN: payloads are the interpreter's concern. */
export function round(format: FloatFormat, value: Exact, mode: RoundingMode = 'tonearest'): bigint {
  if (value.kind === 'nan') return format.preferredNan;
  const isShort = format.widthBits <= 32 && value.significand !== 0n && value.significand <= largestSafeInteger;
  if (isShort && mode === 'tonearest' && value.kind === 'finite') return roundShort(format, value);
  const magnitude = roundMagnitude(format, value, mode);
  return value.negative ? magnitude + format.signBit : magnitude;
}

/** Rounds to a whole number; a zero result keeps the operand's sign. */
export function roundToIntegral(value: Exact, mode: RoundingMode): Exact {
  if (value.kind !== 'finite' || value.exponent >= 0) return value;
  return finite(value.negative, roundToUnits(value, 0, mode), 0);
}

/** The whole number that a value rounds to, or undefined for an infinity or a NaN. */
export function toInteger(value: Exact, mode: RoundingMode): bigint | undefined {
  if (value.kind !== 'finite') return undefined;
  const magnitude = roundToUnits(value, 0, mode);
  return value.negative ? -magnitude : magnitude;
}
