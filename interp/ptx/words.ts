import { intType, type ScalarType, scalarBits, type Type } from '../ir/types.ts';
import { constant, type Value } from '../ir/values.ts';

/** The `widthBits` bits of a scalar from bit `shift` up. */
interface Field {
  readonly value: Value;
  readonly shift: number;
  readonly widthBits: number;
}

/**
 * The contents of a register or parameter, least significant field first. Packing and unpacking only rearrange the
 * fields, so a half stays a half and a pointer a pointer until an instruction needs their bits. The engines thus
 * need not choose a NaN's bits each time that it passes through a pair.
 */
export type Word = readonly Field[];

export const widthOf = (word: Word): number => word.reduce((total, { widthBits }) => total + widthBits, 0);
export const wordOf = (value: Value): Word => [{ value, shift: 0, widthBits: scalarBits(value.type) }];

export const literalWord = (widthBits: number, bits: bigint): Word =>
  widthBits === 0 ? [] : wordOf(constant(intType(widthBits), bits));

/** What was never written. It is some value, as PTX has no undef, and not zero, which might pass for the right one. */
export const junk = (widthBits: number): Word =>
  literalWord(widthBits, BigInt(`0x0${'5a'.repeat(Math.ceil(widthBits / 8))}`));

/** The word with junk above it, so that it has at least this width. */
export const padded = (word: Word, widthBits: number): Word => [
  ...word,
  ...junk(Math.max(0, widthBits - widthOf(word))),
];

export function slice(word: Word, start: number, widthBits: number): Word {
  let position = 0;
  return word.flatMap((field) => {
    const from = Math.max(0, start - position);
    const to = Math.min(field.widthBits, start + widthBits - position);
    position += field.widthBits;
    return from < to ? [{ value: field.value, shift: field.shift + from, widthBits: to - from }] : [];
  });
}

export function concat(words: readonly Word[]): Word {
  const fields: Field[] = [];
  for (const field of words.flat()) {
    const last = fields.at(-1);
    const continues = last?.value === field.value && last.shift + last.widthBits === field.shift;
    if (continues) fields[fields.length - 1] = { ...last, widthBits: last.widthBits + field.widthBits };
    else fields.push(field);
  }
  return fields;
}

export function overwrite(word: Word, start: number, part: Word): Word {
  return concat([
    slice(padded(word, start), 0, start),
    part,
    slice(word, start + widthOf(part), Number.POSITIVE_INFINITY),
  ]);
}

/** The word's bits, if they are all constant. */
export function knownBits(word: Word): bigint | undefined {
  let bits = 0n;
  for (const { value, shift, widthBits } of word.toReversed()) {
    if (value.kind !== 'bits') return undefined;
    bits = (bits << BigInt(widthBits)) | BigInt.asUintN(widthBits, value.bits >> BigInt(shift));
  }
  return bits;
}

/** The scalar that the word is all of, if there is one. */
export function wholeValue(word: Word): Value | undefined {
  return word.length === 1 && word[0].widthBits === scalarBits(word[0].value.type) ? word[0].value : undefined;
}

/** Addresses in shared, local and constant memory fit in this many bits, and nvcc keeps them so. */
const shortAddressBits = 32;

/** The pointer that the word is all of, or is the short form of. */
export function pointerIn([low, ...rest]: Word): Value | undefined {
  const isAddress = low?.value.type.kind === 'pointer' && low.shift === 0 && knownBits(rest) === 0n;
  return isAddress &&
    (low.widthBits === 64 || low.widthBits === shortAddressBits) &&
    widthOf(rest) <= 64 - low.widthBits
    ? low.value
    : undefined;
}

/** The types in which any one of these words is best held. */
export function commonLayout(words: readonly Word[]): ScalarType[] {
  const holding = (kind: Type['kind']): Word | undefined =>
    words.find((word) => word.some((field) => wholeValue([field])?.type.kind === kind));
  const model = holding('pointer') ?? holding('float') ?? [];
  const types = model.map((field) => (wholeValue([field])?.type as ScalarType) ?? intType(field.widthBits));
  const regular = types.length > 0 && types.every((type) => [8, 16, 32, 64].includes(scalarBits(type)));
  const widthBits = Math.max(...words.map(widthOf));
  if (regular && widthOf(model) === widthBits) return types;
  return Array.from({ length: Math.ceil(widthBits / 64) }, (_, index) => intType(Math.min(64, widthBits - 64 * index)));
}

/** The same where words meet in a register. A short address stays a pointer, so the types may be wider than the words. */
export function joinedLayout(words: readonly Word[]): ScalarType[] {
  const pointer = words.map(pointerIn).find(Boolean);
  return pointer && words.every((word) => widthOf(word) <= 64) ? [pointer.type as ScalarType] : commonLayout(words);
}
