import { elementOf, type FloatType, type Type } from '../../../interp/ir/types.ts';
import { constant, numberConstant, type Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import {
  anyZero,
  bitsLike,
  changeSign,
  compare,
  convert,
  extend,
  floatOrders,
  floatUnary,
  logic,
  negate,
  otherFloat,
  roundings,
} from '../draft/emit.ts';
import { bools, type Piece } from '../draft/piece.ts';
import { boundedInteger, truncate } from './conversions.ts';
import { classTest } from './table.ts';

/** Whether a float is negative, by its sign bit or by its value. */
export function signTest(draft: Draft, value: Value): Value {
  const { type } = value;
  if (draft.chance(50)) return compare(draft, value, anyZero(draft, type), draft.pick(floatOrders));
  const bits = draft.op('bitcast', [value], { type: bitsLike(type) });
  return draft.chance(50)
    ? compare(draft, bits, constant(bits.type, 0n), 'slt')
    : compare(draft, bits, constant(bits.type, -1n), 'sgt');
}

/** A zero, an infinity or the smallest normal number: comparing with one is a test of class. */
function classBoundary(draft: Draft, type: Type): Value {
  const minNormal = 2 ** (1 - draft.profile.narrow.format.maxExponent);
  return numberConstant(type, draft.pick([0, 0, -0, Infinity, Infinity, -Infinity, minNormal]));
}

/** Some question about one float. */
export function testOf(draft: Draft, value: Value): Value {
  const { type } = value;
  const roll = draft.between(0, 19);
  if (roll < 2 && draft.profile.llvmVersion >= 15) return classTest(draft, value);
  if (roll < 4) return compare(draft, value, draft.pick([value, anyZero(draft, type)]), draft.pick(['ord', 'uno']));
  if (roll < 8)
    return compare(draft, draft.op('fabs', [value]), roll < 7 ? classBoundary(draft, type) : draft.constant(type));
  if (roll < 9) return signTest(draft, value);
  return compare(draft, value, roll < 12 ? classBoundary(draft, type) : draft.operand(type));
}

/** Each order with the one that looks the other way. */
const opposites = floatOrders.map((predicate, at) => [predicate, floatOrders[at ^ 1]] as const);

/** `and` or `or`, plain or as the `select` that stops poison. */
function connect(draft: Draft, a: Value, b: Value): Value {
  if (draft.chance(55)) return draft.op(draft.pick([...logic, 'and', 'or']), [a, b]);
  const { type } = a;
  return draft.op('select', draft.chance(50) ? [a, b, constant(type, 0n)] : [a, constant(type, 1n), b]);
}

function twoTests(draft: Draft, type: Type): Value {
  const x = draft.value(draft.floatLike(type));
  const roll = draft.between(0, 9);
  const other = roll < 6 ? x : roll < 8 ? changeSign(draft, x) : draft.value(x.type);
  return connect(draft, ...draft.eitherOrder(testOf(draft, x), testOf(draft, other)));
}

/** Whether a float lies between two bounds, or outside them. Bounds that mirror each other make it a test of `fabs`. */
function rangeTest(draft: Draft, type: Type): Value {
  const x = draft.value(draft.floatLike(type));
  const bound = draft.operand(x.type);
  const { format } = elementOf(x.type) as FloatType;
  let other = draft.constant(x.type);
  if (draft.chance(65))
    other = bound.kind === 'bits' ? constant(x.type, bound.bits ^ format.signBit) : negate(draft, bound);
  const [first, second] = draft.pick(opposites);
  return connect(
    draft,
    compare(draft, x, bound, first),
    compare(draft, x, other, draft.chance(75) ? second : undefined),
  );
}

function twoComparesOfAPair(draft: Draft, type: Type): Value {
  const x = draft.value(draft.floatLike(type));
  const y = draft.operand(x.type);
  return connect(draft, compare(draft, x, y), compare(draft, ...draft.eitherOrder(x, y)));
}

/** `f(x)` against a constant or against `x`. */
function compareResult(draft: Draft, type: Type): Value {
  const x = draft.value(draft.floatLike(type));
  const roll = draft.between(0, 9);
  const result = roll < 2 ? changeSign(draft, x) : roll < 3 ? draft.op(draft.pick(roundings), [x]) : extend(draft, x);
  if (draft.chance(50)) return testOf(draft, result);
  return compare(draft, result, draft.chance(45) ? x : draft.constant(x.type));
}

function compareAlike(draft: Draft, type: Type): Value {
  const operand = draft.floatLike(type);
  const unary = floatUnary(draft);
  return compare(draft, draft.op(unary, [draft.value(operand)]), draft.op(unary, [draft.value(operand)]));
}

/** A converted float or integer against a constant or against another such. */
function compareConverted(draft: Draft, type: Type): Value {
  const compared = draft.floatLike(type);
  const fromInteger = draft.chance(45);
  const source = fromInteger ? draft.integerLike(type) : otherFloat(draft, compared);
  const side = (): Value => convert(draft, fromInteger ? boundedInteger(draft, source) : draft.value(source), compared);
  const left = side();
  if (draft.chance(25)) return compare(draft, left, side());
  return draft.chance(35) ? testOf(draft, left) : compare(draft, left, draft.constant(compared));
}

function compareTruncated(draft: Draft, type: Type): Value {
  const integer = draft.integerLike(type);
  const whole = truncate(draft, draft.value(draft.floatLike(type)), integer);
  return compare(draft, whole, draft.constant(integer));
}

function invert(draft: Draft, type: Type): Value {
  return draft.op('xor', [draft.rest(type), constant(type, 1n)]);
}

export const comparePieces: readonly Piece[] = [
  { makes: bools, weight: 20, cost: 1, emit: (draft, type) => testOf(draft, draft.rest(draft.floatLike(type))) },
  { makes: bools, weight: 50, cost: 3, emit: twoTests },
  { makes: bools, weight: 14, cost: 3, emit: rangeTest },
  { makes: bools, weight: 12, cost: 3, emit: twoComparesOfAPair },
  { makes: bools, weight: 55, cost: 2, emit: compareResult },
  { makes: bools, weight: 8, cost: 3, emit: compareAlike },
  { makes: bools, weight: 55, cost: 2, emit: compareConverted },
  { makes: bools, weight: 8, cost: 2, emit: compareTruncated },
  { makes: bools, weight: 6, cost: 2, emit: invert },
  // Rare, as it is poison for all but the floats between two neighbours of zero.
  { makes: bools, weight: 6, cost: 1, emit: (draft, type) => truncate(draft, draft.rest(draft.floatLike(type)), type) },
];
