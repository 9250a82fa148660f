import { InputError } from '../../interp/base/errors.ts';
import { parseDecimal } from '../../interp/float/decimal.ts';
import { fp128, inLiteralOrder } from '../../interp/float/format.ts';
import { round } from '../../interp/float/round.ts';
import type { NumberType } from '../../interp/ir/types.ts';
import type { InputValue } from '../../interp/signature/inputs.ts';

/** A value as the user typed it: a word, or a list in brackets. */
export type Typed = string | readonly Typed[];

const closers: Readonly<Record<string, string>> = { '[': ']', '<': '>', '{': '}' };

export const ambiguousComma = (text: string): InputError =>
  new InputError(
    `'${text}' is ambiguous: its comma could be a decimal comma or a separator; write decimals with a point`,
  );

/** Some documents and spreadsheets print the typographic minus sign. */
const withPlainMinus = (word: string): string => word.replaceAll('\u2212', '-');

/** Splits `1.5, [0x3c00, 2]` into its values. Commas, semicolons and spaces all separate. */
export function splitValues(text: string): Typed[] {
  const open: { readonly closer: string; readonly values: Typed[] }[] = [{ closer: '', values: [] }];
  if (/(?:^|[,[<{])\s*,/.test(text)) throw new InputError('a value is missing before a comma');
  const decimalComma = text.includes(';') ? /(?<!\w)\d+,\d+/.exec(text) : null;
  if (decimalComma) throw ambiguousComma(decimalComma[0]);
  for (const word of text.match(/[[\]<>{}]|[%@][^\s,;+]+\s*\+\s*\d+|[^\s,;[\]<>{}"]+/g) ?? []) {
    const { closer, values } = open[open.length - 1];
    if (Object.hasOwn(closers, word)) open.push({ closer: closers[word], values: [] });
    else if (word === closer) open[open.length - 2].values.push(open.pop()?.values ?? []);
    else if (/^[\]>}]$/.test(word)) throw new InputError(`'${word}' closes nothing`);
    else if (/^(?:half|bfloat|float|double|fp128|x86_fp80|ptr|i\d+)$/.test(word))
      throw new InputError(`'${word}' is a type; give the values without their types`);
    else values.push(withPlainMinus(word));
    if (open.length > 256) throw new InputError('brackets are nested more than 256 deep');
  }
  if (open.length > 1) throw new InputError(`a '${open[open.length - 1].closer}' is missing`);
  return open[0].values;
}

export const wordsOf = (value: Typed): string[] => (typeof value === 'string' ? [value] : value.flatMap(wordsOf));

export function isLiteral(word: string): boolean {
  return /^(?:0x[HRKL]?[0-9a-f]+|poison|true|false)$/i.test(word) || parseDecimal(withPlainMinus(word)) !== undefined;
}

/** `0x…` and `0xH…` are bits; anything else is a number, which is rounded once. */
export function parseLiteral(word: string, type: NumberType): InputValue {
  if (word === 'poison') return word;
  const hex = /^0x[HRKL]?([0-9a-f]+)$/i.exec(word);
  if (hex) {
    const bits = BigInt(`0x${hex[1]}`);
    if (bits >> BigInt(type.widthBits) === 0n) return /^0xL/i.test(word) ? inLiteralOrder(fp128, bits) : bits;
    throw new InputError(`'${word}' has more bits than ${type.text} holds`);
  }
  if (type.kind === 'float') {
    const exact = parseDecimal(word);
    if (!exact)
      throw new InputError(
        `'${word}' is not a ${type.text}: give a number such as -1.5, inf or nan, or bits such as 0x3c00`,
      );
    return round(type.format, exact) | (word.startsWith('-') ? type.format.signBit : 0n);
  }
  if (/^(?:true|false)$/i.test(word) && type.widthBits === 1) return BigInt(/^t/i.test(word));
  const whole = /^([-+]?\d+)(?:\.0*)?$/.exec(word);
  if (!whole) throw new InputError(`'${word}' is not a whole number, as ${type.text} needs`);
  const value = BigInt(whole[1]);
  const bits = BigInt.asUintN(type.widthBits, value);
  if (bits !== value && BigInt.asIntN(type.widthBits, value) !== value)
    throw new InputError(`${word} does not fit in ${type.text}`);
  return bits;
}
