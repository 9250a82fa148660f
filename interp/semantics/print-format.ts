import { toNumber } from '../float/arithmetic.ts';
import type { ScalarType } from '../ir/types.ts';

/** One conversion of a `printf` format. A width or precision of `*` is taken from an argument. */
export interface Conversion {
  readonly flags: string;
  readonly width: number | '*';
  readonly precision: number | '*' | undefined;
  readonly length: string;
  readonly letter: string;
}

/** A conversion whose width and precision are known. */
export interface FixedConversion extends Conversion {
  readonly width: number;
  readonly precision: number | undefined;
}

/** Undefined if it has what is not modelled: `%n`, wide characters, numbered arguments or a library's extensions. */
export function parseFormat(format: string): (string | Conversion)[] | undefined {
  const parts: (string | Conversion)[] = [];
  const pattern = /([^%]+)|%(%)|%([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?(hh|ll|[hljzt])?([diouxXcspfFeEgGaA])|./gs;
  for (const [, text, percent, flags, width, precision, length = '', letter] of format.matchAll(pattern)) {
    const amount = (digits: string): number | '*' => (digits === '*' ? digits : Number(digits));
    if (text ?? percent) parts.push(text ?? percent);
    else if (letter === undefined || (length !== '' && 'cs'.includes(letter))) return undefined;
    else {
      const digits = precision === undefined ? undefined : amount(precision);
      parts.push({ flags, width: amount(width), precision: digits, length, letter });
    }
  }
  return parts;
}

export const spellConversion = ({ flags, width, precision, length, letter }: FixedConversion): string =>
  `%${flags}${width || ''}${precision === undefined ? '' : `.${precision}`}${length}${letter}`;

function padded({ flags, width }: FixedConversion, prefix: string, digits: string, takesZeros: boolean): string {
  if (flags.includes('-')) return (prefix + digits).padEnd(width);
  if (takesZeros && flags.includes('0')) return prefix + digits.padStart(width - prefix.length, '0');
  return (prefix + digits).padStart(width);
}

const signOf = ({ flags }: FixedConversion, isNegative: boolean): string =>
  isNegative ? '-' : (['+', ' '].find((sign) => flags.includes(sign)) ?? '');

function integerText(conversion: FixedConversion, widthBits: number, bits: bigint): string {
  const { flags, precision, length } = conversion;
  const letter = conversion.letter.toLowerCase();
  const usedBits = Math.min(widthBits, { hh: 8, h: 16, '': 32 }[length] ?? 64);
  const isSigned = 'di'.includes(letter);
  const value = isSigned ? BigInt.asIntN(usedBits, bits) : BigInt.asUintN(usedBits, bits);
  const magnitude = (value < 0n ? -value : value).toString({ o: 8, x: 16 }[letter] ?? 10);
  const digits = (value === 0n ? '' : magnitude).padStart(precision ?? 1, '0');
  const mark = letter === 'x' && value !== 0n ? '0x' : letter === 'o' && !digits.startsWith('0') ? '0' : '';
  const prefix = isSigned ? signOf(conversion, value < 0n) : flags.includes('#') ? mark : '';
  return padded(conversion, prefix, digits, precision === undefined);
}

/** The magnitude times 10^places, rounded to nearest even. */
function scaled(magnitude: number, places: number): bigint {
  let [whole, divisor] = [magnitude, 10n ** BigInt(Math.max(0, -places))];
  for (; !Number.isInteger(whole); whole *= 2) divisor *= 2n;
  const dividend = BigInt(whole) * 10n ** BigInt(Math.max(0, places));
  const [quotient, twiceRest] = [dividend / divisor, 2n * (dividend % divisor)];
  return quotient + (twiceRest > divisor || (twiceRest === divisor && quotient % 2n === 1n) ? 1n : 0n);
}

/** The decimal exponent of the magnitude once it is rounded to this many digits after the first. */
function exponentOf(magnitude: number, places: number): number {
  let exponent = magnitude === 0 ? 0 : Math.floor(Math.log10(magnitude)) - 1;
  while (scaled(magnitude, places - exponent) >= 10n ** BigInt(places + 1)) exponent++;
  return exponent;
}

function decimalText({ flags, precision = 6, letter }: FixedConversion, magnitude: number): string {
  const style = letter.toLowerCase();
  const significant = style === 'g' ? Math.max(0, precision - 1) : precision;
  const exponent = style === 'f' ? 0 : exponentOf(magnitude, significant);
  const isFixed = style === 'f' || (style === 'g' && exponent >= -4 && exponent <= significant);
  const places = isFixed ? significant - exponent : significant;
  const digits = String(scaled(magnitude, significant - exponent)).padStart(places + 1, '0');
  const pointed = `${digits.slice(0, digits.length - places)}.${digits.slice(digits.length - places)}`;
  const number = flags.includes('#') ? pointed : pointed.replace(style === 'g' ? /\.?0*$/ : /\.$/, '');
  return isFixed ? number : `${number}e${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

/** What C prints for a number. Undefined where that is the library's choice, or the argument has the wrong type. */
export function formatted(conversion: FixedConversion, type: ScalarType, bits: bigint): string | undefined {
  const { letter } = conversion;
  const cased = (text: string): string => (letter === letter.toUpperCase() ? text.toUpperCase() : text);
  if (type.kind === 'int' && 'diouxX'.includes(letter)) return cased(integerText(conversion, type.widthBits, bits));
  if (type.kind !== 'float' || type.widthBits !== 64 || !'fFeEgG'.includes(letter)) return undefined;
  const magnitude = Math.abs(toNumber(type.format, bits));
  const isNumber = Number.isFinite(magnitude);
  const digits = isNumber ? decimalText(conversion, magnitude) : Number.isNaN(magnitude) ? 'nan' : 'inf';
  return cased(padded(conversion, signOf(conversion, (bits & type.format.signBit) !== 0n), digits, isNumber));
}
