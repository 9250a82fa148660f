import * as exact from './exact.ts';
import { double, type FloatFormat, isNan, movePayload, withIntegerBit, withoutIntegerBit } from './format.ts';
import { decode, type RoundingMode, round, roundToIntegral } from './round.ts';

type BinaryArithmetic = (format: FloatFormat, a: bigint, b: bigint, mode?: RoundingMode) => bigint;

/** More bits than any product has. A term this far below another counts only by its sign, and is costly to align. */
const farBelow = 512;

const broughtNear = (a: exact.Exact, other: exact.Exact): exact.Exact =>
  a.exponent < other.exponent - farBelow && other.significand !== 0n
    ? { ...a, exponent: other.exponent - farBelow }
    : a;

const roundedSum = (format: FloatFormat, a: exact.Exact, b: exact.Exact, mode?: RoundingMode): bigint =>
  round(format, exact.sum(broughtNear(a, b), broughtNear(b, a), mode === 'downward'), mode);

export const add: BinaryArithmetic = (format, a, b, mode) =>
  roundedSum(format, decode(format, a), decode(format, b), mode);
export const subtract: BinaryArithmetic = (format, a, b, mode) =>
  roundedSum(format, decode(format, a), exact.negate(decode(format, b)), mode);
export const multiply: BinaryArithmetic = (format, a, b, mode) =>
  round(format, exact.product(decode(format, a), decode(format, b)), mode);
export const divide: BinaryArithmetic = (format, a, b, mode) =>
  round(format, exact.quotient(decode(format, a), decode(format, b), format.precision), mode);

// A remainder is exact, so it is the same in every mode.
export const truncatedRemainder: BinaryArithmetic = (format, a, b) =>
  round(format, exact.remainder(decode(format, a), decode(format, b), 'towardzero'));
export const ieeeRemainder: BinaryArithmetic = (format, a, b) =>
  round(format, exact.remainder(decode(format, a), decode(format, b), 'tonearest'));

export function fusedMultiplyAdd(format: FloatFormat, a: bigint, b: bigint, c: bigint, mode?: RoundingMode): bigint {
  return roundedSum(format, exact.product(decode(format, a), decode(format, b)), decode(format, c), mode);
}

export function squareRoot(format: FloatFormat, a: bigint, mode?: RoundingMode): bigint {
  return round(format, exact.squareRoot(decode(format, a), format.precision), mode);
}

export function integral(format: FloatFormat, a: bigint, mode: RoundingMode): bigint {
  return round(format, roundToIntegral(decode(format, a), mode));
}

export function convert(from: FloatFormat, to: FloatFormat, a: bigint, mode: RoundingMode = 'tonearest'): bigint {
  return round(to, decode(from, a), mode);
}

/** The same value in another format, a NaN's sign and payload included, or undefined if it does not fit. */
export function convertLosslessly(from: FloatFormat, to: FloatFormat, a: bigint): bigint | undefined {
  if (!isNan(from, a)) {
    const converted = convert(from, to, a);
    return convert(to, from, converted) === a ? converted : undefined;
  }
  const payload = movePayload(from, to, a);
  if (movePayload(to, from, payload) !== (a & from.fractionMask)) return undefined;
  return (a >= from.signBit ? to.signBit : 0n) | to.infinity | payload;
}

export function fromInteger(format: FloatFormat, value: bigint, mode?: RoundingMode): bigint {
  return round(format, exact.fromInteger(value), mode);
}

/** The value's place among the format's values, counted from zero. Both zeros have place 0. */
export function ordinal(format: FloatFormat, a: bigint): bigint {
  return a >= format.signBit ? -withoutIntegerBit(format, a - format.signBit) : withoutIntegerBit(format, a);
}

export const fromOrdinal = (format: FloatFormat, place: bigint): bigint =>
  place < 0n ? format.signBit | withIntegerBit(format, -place) : withIntegerBit(format, place);

/** The value that lies so many places further from zero. */
export const stepped = (format: FloatFormat, a: bigint, places: bigint): bigint =>
  withIntegerBit(format, withoutIntegerBit(format, a) + places);

export type Ordering = 'less' | 'equal' | 'greater' | 'unordered';

export function compare(format: FloatFormat, a: bigint, b: bigint): Ordering {
  if (isNan(format, a) || isNan(format, b)) return 'unordered';
  const x = ordinal(format, a);
  const y = ordinal(format, b);
  if (x === y) return 'equal';
  return x < y ? 'less' : 'greater';
}

const asNumber = new Float64Array(1);
const asBits = new BigUint64Array(asNumber.buffer);

/** Exact up to double, but for a NaN's sign and payload. A wider format is rounded. */
export function toNumber(format: FloatFormat, a: bigint): number {
  asBits[0] = format === double ? a : convert(format, double, a);
  return asNumber[0];
}

/** Rounds once, straight from double. */
export function fromNumber(format: FloatFormat, value: number): bigint {
  asNumber[0] = value;
  return convert(double, format, asBits[0]);
}
