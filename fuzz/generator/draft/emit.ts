import { floatPredicates, intPredicates, type Predicate } from '../../../interp/ir/flags.ts';
import type { OperationName } from '../../../interp/ir/operations.ts';
import {
  elementBits,
  elementOf,
  type FloatType,
  floatType,
  i1,
  intType,
  type Type,
  withElement,
} from '../../../interp/ir/types.ts';
import { constant, numberConstant, poison, type Value, zero } from '../../../interp/ir/values.ts';
import type { Draft } from './draft.ts';
import { kindOf } from './piece.ts';
import { weighted } from './weights.ts';

export const arithmetic = weighted<OperationName>([
  ['fadd', 5],
  ['fsub', 4],
  ['fmul', 5],
  ['fdiv', 3],
  ['frem', 1],
]);
export const floatExtremes: readonly OperationName[] = [
  'minnum',
  'maxnum',
  'minnum',
  'maxnum',
  'minimum',
  'maximum',
  'minimumnum',
  'maximumnum',
];
export const integerExtremes: readonly OperationName[] = ['smin', 'smax', 'umin', 'umax'];
export const roundings: readonly OperationName[] = [
  'floor',
  'ceil',
  'ftrunc',
  'round',
  'roundeven',
  'rint',
  'nearbyint',
];
export const logic: readonly OperationName[] = ['and', 'or', 'xor'];

const floatBinaries: readonly OperationName[] = [
  ...arithmetic,
  ...arithmetic,
  ...floatExtremes,
  'copysign',
  'copysign',
];
const integerBinaries: readonly OperationName[] = [
  'add',
  'add',
  'sub',
  'sub',
  'mul',
  ...logic,
  ...logic,
  ...integerExtremes,
];
const floatUnaries = [
  ...weighted<OperationName>([
    ['fneg', 6],
    ['fabs', 6],
    ['sqrt', 2],
    ['canonicalize', 1],
  ]),
  ...roundings,
];

export const floatOrders: readonly Predicate[] = ['olt', 'ogt', 'ole', 'oge', 'ult', 'ugt', 'ule', 'uge'];
export const floatEqualities: readonly Predicate[] = ['oeq', 'une', 'oeq', 'une', 'ueq', 'one'];
const floatTests = [...floatPredicates.slice(1, -1), ...floatOrders, ...floatEqualities];

export const isFloat = (type: Type): boolean => kindOf(type) === 'float';
export const boolLike = (shape: Type): Type => withElement(shape, i1);
export const bitsLike = (type: Type): Type => withElement(type, intType(elementBits(type)));

/** An operation of two operands of this type that is defined for all of them. */
export function binaryFor(draft: Draft, type: Type): OperationName {
  const kind = kindOf(type);
  return draft.pick(kind === 'float' ? floatBinaries : kind === 'int' ? integerBinaries : logic);
}

export const floatUnary = (draft: Draft): OperationName => draft.pick(floatUnaries);

export function compare(draft: Draft, a: Value, b: Value, predicate?: Predicate): Value {
  if (isFloat(a.type)) return draft.op('fcmp', [a, b], { predicate: predicate ?? draft.pick(floatTests) });
  return draft.op('icmp', [a, b], { predicate: predicate ?? draft.pick(intPredicates) });
}

export function selectEither(draft: Draft, condition: Value, a: Value, b: Value): Value {
  return draft.op('select', [condition, ...draft.eitherOrder(a, b)]);
}

export const anyZero = (draft: Draft, type: Type): Value => numberConstant(type, draft.chance(65) ? 0 : -0);

/** What to insert lanes or fields into, when all of them will be replaced. */
export const blank = (draft: Draft, type: Type): Value => (draft.has('poison') ? poison(type) : zero(type));

/** One of the spellings of minus. They differ on zeros and NaNs. */
export function negate(draft: Draft, value: Value): Value {
  if (!isFloat(value.type)) return draft.op('sub', [constant(value.type, 0n), value]);
  if (draft.chance(65)) return draft.op('fneg', [value]);
  if (draft.chance(75)) return draft.op('fsub', [anyZero(draft, value.type), value]);
  return draft.op('fmul', [value, numberConstant(value.type, -1)]);
}

export function changeSign(draft: Draft, value: Value): Value {
  const roll = draft.between(0, 9);
  if (roll < 5) return negate(draft, value);
  return roll < 8 ? draft.op('fabs', [value]) : draft.op('copysign', [value, draft.operand(value.type)]);
}

/** Converts a number to a type of the same shape, by value, and never makes poison of it but through a flag. */
export function convert(draft: Draft, value: Value, type: Type): Value {
  const [from, to] = [elementOf(value.type), elementOf(type)];
  if (from === to) return value;
  const widens = elementBits(to) > elementBits(from);
  if (from.kind === 'float' && to.kind === 'float') {
    if (from.widthBits === to.widthBits) return convert(draft, draft.cast('fpext', value, floatType), type);
    return draft.cast(widens ? 'fpext' : 'fptrunc', value, to);
  }
  const signed = draft.chance(55);
  if (from.kind === 'float') return draft.cast(signed ? 'fptosi.sat' : 'fptoui.sat', value, to);
  if (to.kind === 'float') return draft.cast(signed ? 'sitofp' : 'uitofp', value, to);
  return draft.cast(widens ? (signed ? 'sext' : 'zext') : 'trunc', value, to);
}

/** A format in play that passes the test, in the shape of `type`. Declines if there is none. */
export function floatWhere(draft: Draft, type: Type, test: (candidate: FloatType) => boolean): Type {
  return withElement(type, draft.pick(draft.profile.floats.filter(test)));
}

export const otherFloat = (draft: Draft, type: Type): Type =>
  floatWhere(draft, type, (candidate) => candidate !== elementOf(type));
export const widerFloat = (draft: Draft, type: Type): Type =>
  floatWhere(draft, type, ({ widthBits }) => widthBits > elementBits(type));
export const narrowerFloat = (draft: Draft, type: Type): Type =>
  floatWhere(draft, type, ({ widthBits }) => widthBits < elementBits(type));

/** One more operation on a value, of the same type. */
export function extend(draft: Draft, value: Value): Value {
  const { type } = value;
  if (isFloat(type) && draft.chance(35)) return draft.op(floatUnary(draft), [value]);
  const other = draft.operand(type);
  return draft.op(binaryFor(draft, type), draft.chance(70) ? [value, other] : [other, value]);
}
