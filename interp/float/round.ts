import { big, bitLength, type Exact, finite, infinite, notANumber } from './exact.ts';
import { bfloat, type FloatFormat, half } from './format.ts';

/** Named as in the metadata of `llvm.fptrunc.round`. */
export const roundingModes = ['tonearest', 'tonearestaway', 'towardzero', 'upward', 'downward'] as const;
export type RoundingMode = (typeof roundingModes)[number];

function decodeFields(format: FloatFormat, bits: bigint): Exact {
  const negative = bits >= format.signBit;
  const fraction = bits & format.fractionMask;
  const biased = Number((bits & format.magnitudeMask) >> big(format.fractionBits));
  if (biased > 2 * format.maxExponent) return fraction === 0n ? infinite(negative) : notANumber;
  if (biased === 0) return finite(negative, fraction, format.minUlpExponent);
  return finite(negative, fraction + format.fractionMask + 1n, format.minUlpExponent + biased - 1);
}

const decodedHalves: (Exact | undefined)[] = new Array(65536).fill(undefined);
const decodedBfloats: (Exact | undefined)[] = new Array(65536).fill(undefined);

export function decode(format: FloatFormat, bits: bigint): Exact {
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

function roundMagnitude(format: FloatFormat, value: Exact, mode: RoundingMode): bigint {
  if (value.kind === 'infinite') return format.infinity;
  if (value.significand === 0n) return 0n;
  const ulpExponent = Math.max(value.exponent + bitLength(value.significand) - format.precision, format.minUlpExponent);
  // The implicit bit is added into the exponent field, so a carry out of the significand needs no special case.
  const exponentField = big(ulpExponent - format.minUlpExponent) << big(format.fractionBits);
  const magnitude = exponentField + roundToUnits(value, ulpExponent, mode);
  if (magnitude < format.infinity) return magnitude;
  const overflows = mode === 'tonearest' || mode === 'tonearestaway' || roundsAway(mode, value.negative);
  return overflows ? format.infinity : format.infinity - 1n;
}

/** The one rounding of an operation. Every NaN becomes the preferred NaN: payloads are the interpreter's concern. */
export function round(format: FloatFormat, value: Exact, mode: RoundingMode = 'tonearest'): bigint {
  if (value.kind === 'nan') return format.preferredNan;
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
