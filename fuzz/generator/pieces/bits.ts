import {
  bfloatType,
  elementBits,
  elementOf,
  floatType,
  formatOf,
  halfType,
  i16,
  i32,
  type Type,
  withElement,
} from '../../../interp/ir/types.ts';
import { constant, type Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import { bitsLike, changeSign, compare, convert, extend, floatWhere, logic } from '../draft/emit.ts';
import { fieldMasks } from '../draft/numbers.ts';
import { bools, floats, integers, type Piece } from '../draft/piece.ts';

const bitcast = (draft: Draft, value: Value, type: Type): Value => draft.op('bitcast', [value], { type });
export const bitsOf = (draft: Draft, value: Value): Value => bitcast(draft, value, bitsLike(value.type));

/** A format in play of the type's width. Of the two 16-bit ones, it need not be the type's own. */
const sameWidthFloat = (draft: Draft, type: Type): Type =>
  floatWhere(draft, type, ({ widthBits }) => widthBits === elementBits(type));

const hasFloatWidth = (type: Type, draft: Draft): boolean =>
  draft.profile.floats.some(({ widthBits }) => widthBits === elementBits(type));

function fieldMask(draft: Draft, type: Type): Value {
  const format = formatOf(sameWidthFloat(draft, type)) ?? draft.decline();
  return constant(type, draft.pick(fieldMasks(format)));
}

/** Sets, clears, flips, steps or shifts the fields of a float's bits. */
export function alterBits(draft: Draft, bits: Value): Value {
  const { type } = bits;
  const roll = draft.between(0, 11);
  if (roll < 8) return draft.op(draft.pick(logic), [bits, fieldMask(draft, type)]);
  if (roll < 9) return draft.op(draft.pick(['add', 'sub']), [bits, fieldMask(draft, type)]);
  if (roll < 10) return extend(draft, bits);
  const amount = draft.pick([1, elementBits(type) - 1, draft.profile.narrow.format.fractionBits]);
  return draft.op(draft.pick(['lshr', 'ashr', 'shl']), [bits, constant(type, BigInt(amount))]);
}

/** The bits of a float, which is sometimes fresh from a sign change or a conversion. */
function floatBits(draft: Draft, source: Type): Value {
  const roll = draft.between(0, 9);
  if (roll < 2) return bitsOf(draft, changeSign(draft, draft.value(source)));
  if (roll > 2) return bitsOf(draft, draft.value(source));
  const origin = draft.chance(50) ? draft.integerLike(source) : draft.floatLike(source);
  return bitsOf(draft, convert(draft, draft.value(origin), source));
}

function editBits(draft: Draft, type: Type): Value {
  const bits = draft.chance(75) ? floatBits(draft, sameWidthFloat(draft, type)) : draft.value(bitsLike(type));
  return bitcast(draft, alterBits(draft, bits), type);
}

/** The magnitude of one float with the sign of another. */
function spliceSign(draft: Draft, type: Type): Value {
  const { signBit, magnitudeMask } = formatOf(type) ?? draft.decline();
  const field = (mask: bigint): Value =>
    draft.op('and', [bitsOf(draft, draft.value(sameWidthFloat(draft, type))), constant(bitsLike(type), mask)]);
  const magnitude = draft.chance(60) ? field(magnitudeMask) : draft.operand(bitsLike(type));
  return bitcast(draft, draft.op(draft.pick(['or', 'or', 'xor']), [field(signBit), magnitude]), type);
}

/** Reads a half as a bfloat or the reverse, where what is known of the one does not hold for the other. */
function reinterpret(draft: Draft, type: Type): Value {
  const x = draft.value(withElement(type, elementOf(type) === halfType ? bfloatType : halfType));
  const source = draft.chance(50) ? x : draft.chance(60) ? changeSign(draft, x) : extend(draft, x);
  const result = bitcast(draft, draft.chance(25) ? bitsOf(draft, source) : source, type);
  return draft.chance(40) ? extend(draft, result) : result;
}

/** Moves between a 16-bit float and the top half of a `float`, as software does for bfloat. */
function topHalf(draft: Draft, type: Type): Value {
  const sixteen = constant(withElement(type, i32), 16n);
  if (elementOf(type) === floatType) {
    const wide = draft.cast('zext', bitsOf(draft, draft.value(draft.narrowLike(type))), i32);
    return bitcast(draft, draft.op('shl', [wide, sixteen]), type);
  }
  const high = draft.op('lshr', [bitsOf(draft, draft.value(withElement(type, floatType))), sixteen]);
  return bitcast(draft, draft.cast('trunc', high, i16), type);
}

function testBits(draft: Draft, type: Type): Value {
  const bits = floatBits(draft, draft.floatLike(type));
  const tested = draft.chance(55) ? draft.op('and', [bits, fieldMask(draft, bits.type)]) : bits;
  const against = draft.chance(60) ? fieldMask(draft, bits.type) : constant(bits.type, draft.pick([0n, 0n, -1n, 1n]));
  return compare(draft, tested, against, draft.chance(40) ? draft.pick(['eq', 'ne']) : undefined);
}

function readBits(draft: Draft, type: Type): Value {
  const bits = floatBits(draft, hasFloatWidth(type, draft) ? sameWidthFloat(draft, type) : draft.narrowLike(type));
  return convert(draft, draft.chance(60) ? alterBits(draft, bits) : bits, type);
}

export const bitPieces: readonly Piece[] = [
  { makes: floats, weight: 4, cost: 1, emit: (draft, type) => bitcast(draft, draft.rest(bitsLike(type)), type) },
  { makes: floats, weight: 18, cost: 3, emit: editBits },
  { makes: floats, weight: 4, cost: 5, emit: spliceSign },
  { makes: floats, weight: 30, cost: 2, needs: 'bfloat', fits: (type) => elementBits(type) === 16, emit: reinterpret },
  { makes: floats, weight: 3, cost: 4, fits: (type) => elementBits(type) <= 32, emit: topHalf },
  { makes: bools, weight: 30, cost: 3, emit: testBits },
  { makes: integers, weight: 50, cost: 2, emit: readBits },
];
