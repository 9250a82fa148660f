import { toNumber } from './arithmetic.ts';
import { bitLength, type Exact, finite, infinite, notANumber, quotient } from './exact.ts';
import { double, type FloatFormat, fp128, isNegative } from './format.ts';
import { decode, round } from './round.ts';

/** Past this power of ten every format has overflowed or underflowed, so larger ones need not be computed. */
const decimalExponentLimit = 5000;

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
  return quotient(finite(negative, BigInt(digits), 0), finite(false, 10n ** BigInt(-power), 0), fp128.precision);
}

/** The nearest multiple of 10^power to a value's magnitude, in those units. */
function inPowersOfTen({ significand, exponent }: Exact, power: number): bigint {
  const above = (significand << BigInt(Math.max(0, exponent))) * 10n ** BigInt(Math.max(0, -power));
  const below = (10n ** BigInt(Math.max(0, power))) << BigInt(Math.max(0, -exponent));
  return (2n * above + below) / (2n * below);
}

/** `units` × 10^power, laid out as JavaScript prints a number. */
function spellDecimal(units: bigint, power: number): string {
  const digits = String(units).replace(/0+$/, '');
  const point = String(units).length + power;
  if (point > 21 || point <= -6) return `${digits.replace(/^\d\B/, '$&.')}e${point > 0 ? '+' : ''}${point - 1}`;
  if (point <= 0) return `0.${'0'.repeat(-point)}${digits}`;
  return point < digits.length ? `${digits.slice(0, point)}.${digits.slice(point)}` : digits.padEnd(point, '0');
}

/** The shortest decimal that reads back as the same value of the format. */
export function shortestDecimal(format: FloatFormat, bits: bigint): string {
  const value = decode(format, bits & format.magnitudeMask);
  if (value.kind === 'nan') return 'nan';
  const sign = isNegative(format, bits) ? '-' : '';
  if (value.kind === 'infinite') return `${sign}inf`;
  if (value.significand === 0n) return `${sign}0`;
  if (format === double) return sign + toNumber(format, bits & format.magnitudeMask);
  const magnitude = round(format, value);
  const fits = (units: bigint, power: number): boolean =>
    round(format, parseDecimal(`${units}e${power}`) ?? notANumber) === magnitude;
  let power = Math.floor((bitLength(value.significand) + value.exponent) * Math.log10(2));
  if (inPowersOfTen(value, power - 40) < 10n ** 40n) power--;
  for (; ; power--) {
    const nearest = inPowersOfTen(value, power);
    // At a power of two the gap above is twice the gap below, so the next decimal up may fit where the nearest fails.
    const units = [nearest, nearest + 1n].find((candidate) => fits(candidate, power));
    if (units !== undefined) return sign + spellDecimal(units, power);
  }
}
