import { toNumber } from './arithmetic.ts';
import { type Exact, finite, infinite, notANumber, quotient } from './exact.ts';
import { type FloatFormat, isNegative } from './format.ts';
import { round } from './round.ts';

/** Past this power of ten every format has overflowed or underflowed, so larger ones need not be computed. */
const decimalExponentLimit = 400;

/** Reads `1.5`, `-2e-3`, `inf` or `nan` without rounding it to double first. Undefined if it is none of them. */
export function parseDecimal(text: string): Exact | undefined {
  const negative = text.startsWith('-');
  if (/^[-+]?inf(inity)?$/i.test(text)) return infinite(negative);
  if (/^[-+]?nan$/i.test(text)) return notANumber;
  const match = /^[-+]?(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([-+]?\d+))?$/i.exec(text);
  if (!match) return undefined;
  const [, whole, fraction = '', exponent = '0'] = match;
  const digits = whole + fraction;
  const lowest = -decimalExponentLimit - digits.length;
  const power = Math.max(lowest, Math.min(decimalExponentLimit, Number(exponent) - fraction.length));
  if (power >= 0) return finite(negative, BigInt(digits) * 10n ** BigInt(power), 0);
  return quotient(finite(negative, BigInt(digits), 0), finite(false, 10n ** BigInt(-power), 0));
}

/** The shortest decimal that reads back as the same value of the format. */
export function shortestDecimal(format: FloatFormat, bits: bigint): string {
  const magnitudeBits = bits & format.magnitudeMask;
  const magnitude = toNumber(format, magnitudeBits);
  if (Number.isNaN(magnitude)) return 'nan';
  const sign = isNegative(format, bits) ? '-' : '';
  if (magnitude === Number.POSITIVE_INFINITY) return `${sign}inf`;
  for (let digits = 1; digits < 17; digits++) {
    const [mantissa, exponent] = magnitude.toExponential(digits - 1).split('e');
    const nearest = BigInt(mantissa.replace('.', ''));
    // At a power of two the gap above is twice the gap below, so the next decimal up may fit where the nearest fails.
    for (const candidate of [nearest, nearest + 1n]) {
      const text = `${candidate}e${Number(exponent) - digits + 1}`;
      if (round(format, parseDecimal(text) ?? notANumber) === magnitudeBits) return sign + Number(text);
    }
  }
  return sign + magnitude;
}
