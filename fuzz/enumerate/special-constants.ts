import { fromNumber } from '../../interp/float/arithmetic.ts';
import { type FloatFormat, floatClasses } from '../../interp/float/format.ts';
import { roundingModes } from '../../interp/float/round.ts';
import type { Slot } from '../../interp/ir/operations.ts';
import { elementBits, formatOf, i1, i32, type Type, vectorType } from '../../interp/ir/types.ts';
import { aggregate, constant, roundingMetadata, type Value } from '../../interp/ir/values.ts';

function floatBits(format: FloatFormat): bigint[] {
  const { signBit, one, infinity, preferredNan } = format;
  const signed = [0n, one, infinity].flatMap((bits) => [bits, bits | signBit]);
  return [...signed, ...[2, 0.5, 3].map((value) => fromNumber(format, value)), 1n, infinity - 1n, preferredNan];
}

function integerBits(widthBits: number): bigint[] {
  const signBit = 1n << BigInt(widthBits - 1);
  const all = [0n, 1n, -1n, 2n, BigInt(widthBits - 1), signBit, signBit - 1n];
  return [...new Set(all.map((bits) => BigInt.asUintN(widthBits, bits)))];
}

/** The identities, the limits, and one number that is neither. A vector has one of them in every lane. */
export function specialConstants(type: Type): Value[] {
  const format = formatOf(type);
  return (format ? floatBits(format) : integerBits(elementBits(type))).map((bits) => constant(type, bits));
}

const number = (value: number): Value => constant(i32, BigInt(value));
const masks = [0, 1, 2].flatMap((low) => [0, 1, 3].map((high) => [low, high].map(number)));

/** What each operand that must be a constant can be. */
export const immediates: Partial<Record<Slot, readonly Value[]>> = {
  '#i1': specialConstants(i1),
  '#i32': Object.values(floatClasses).flatMap((mask) => [mask, mask ^ floatClasses.all].map(number)),
  '#mask': masks.map((lanes) => aggregate(vectorType(2, i32), lanes)),
  '#rounding': roundingModes.map(roundingMetadata),
};
