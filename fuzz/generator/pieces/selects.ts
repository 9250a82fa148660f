import { intPredicates } from '../../../interp/ir/flags.ts';
import { i1, type Type } from '../../../interp/ir/types.ts';
import { numberConstant, type Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import {
  anyZero,
  binaryFor,
  boolLike,
  changeSign,
  compare,
  convert,
  extend,
  floatEqualities,
  floatExtremes,
  floatOrders,
  floatUnary,
  integerExtremes,
  isFloat,
  negate,
  otherFloat,
  selectEither,
} from '../draft/emit.ts';
import { anyKind, floats, integers, isVector, numbers, type Piece } from '../draft/piece.ts';
import { signTest, testOf } from './compares.ts';
import { truncate } from './conversions.ts';

const integerOrders = intPredicates.slice(2);

const condition = (draft: Draft, type: Type): Value =>
  draft.value(isVector(type) && draft.chance(75) ? boolLike(type) : i1);

const order = (draft: Draft, a: Value, b: Value): Value =>
  compare(draft, a, b, draft.pick(isFloat(a.type) ? floatOrders : integerOrders));

function plain(draft: Draft, type: Type): Value {
  const test = condition(draft, type);
  const other = (draft.chance(30) && draft.unit.constants.hole(type)) || draft.operand(type);
  return selectEither(draft, test, draft.operand(type), other);
}

/** A minimum or maximum by compare and select. A constant bound may differ between the two, as 0 from -0. */
export function extreme(draft: Draft, x: Value, bound: Value): Value {
  const chosen = bound.kind !== 'local' && draft.chance(25) ? draft.constant(x.type) : bound;
  return selectEither(draft, order(draft, x, bound), x, chosen);
}

function clamp(draft: Draft, x: Value): Value {
  const { type } = x;
  const limit = (value: Value): Value => {
    const bound = draft.constant(type);
    if (draft.chance(55)) return extreme(draft, value, bound);
    return draft.op(draft.pick(isFloat(type) ? floatExtremes : integerExtremes), [value, bound]);
  };
  const once = limit(x);
  if (draft.chance(65)) return limit(once);
  const bound = draft.constant(type);
  return selectEither(draft, order(draft, x, bound), bound, once);
}

/** Compares in one type and selects in another. */
function extremeAcrossCast(draft: Draft, type: Type): Value {
  let compared = draft.floatLike(type);
  if (isFloat(type)) compared = draft.chance(40) ? draft.integerLike(type) : otherFloat(draft, type);
  const x = draft.value(isFloat(type) && isFloat(compared) && draft.chance(40) ? type : compared);
  const bound = draft.pick([0, -0, 1, -1, 2, 127, 255, 2049]);
  const boundIn = (wanted: Type): Value => (draft.chance(60) ? numberConstant(wanted, bound) : draft.constant(wanted));
  const test = order(draft, convert(draft, x, compared), boundIn(compared));
  return selectEither(draft, test, (isFloat(type) ? convert : truncate)(draft, x, type), boundIn(type));
}

function absolute(draft: Draft, type: Type): Value {
  const x = draft.value(type);
  const test = isFloat(type) && draft.chance(25) ? signTest(draft, x) : order(draft, x, anyZero(draft, type));
  return selectEither(draft, test, x, negate(draft, x));
}

/** `x < 0 ? -y : y`, which is near to `copysign`. */
function transferSign(draft: Draft, type: Type): Value {
  const test = signTest(draft, draft.value(draft.chance(75) ? type : draft.floatLike(type)));
  if (draft.chance(50)) {
    const magnitude = draft.pick([1, 1, 0, 2, 0.5, Infinity]);
    const signed = selectEither(draft, test, numberConstant(type, magnitude), numberConstant(type, -magnitude));
    return draft.chance(50) ? signed : extend(draft, signed);
  }
  const y = draft.value(type);
  return selectEither(draft, test, y, changeSign(draft, y));
}

/** `c ? x op y : x`, where `c` may ask about `x` or `y`. */
function operationOrOperand(draft: Draft, type: Type): Value {
  const [x, y] = [draft.value(type), draft.operand(type)];
  const result = draft.op(binaryFor(draft, type), draft.chance(75) ? [x, y] : [y, x]);
  const asked = y.kind === 'local' ? draft.pick([x, y]) : x;
  const roll = isFloat(type) ? draft.between(0, 9) : 9;
  const identity = (): Value => numberConstant(type, draft.pick([0, -0, 1]));
  if (roll < 3) return selectEither(draft, compare(draft, asked, identity(), draft.pick(floatEqualities)), result, x);
  return selectEither(draft, roll < 5 ? testOf(draft, asked) : condition(draft, type), result, x);
}

/** Both arms are the same operation, which LLVM may move past the select. */
function matchingArms(draft: Draft, type: Type): Value {
  const test = condition(draft, type);
  const roll = isFloat(type) ? draft.between(0, 9) : 9;
  if (roll < 3) {
    const unary = floatUnary(draft);
    return selectEither(draft, test, draft.op(unary, [draft.value(type)]), draft.op(unary, [draft.value(type)]));
  }
  if (roll < 5) {
    const source = draft.chance(60) ? otherFloat(draft, type) : draft.integerLike(type);
    const arm = (): Value => convert(draft, draft.value(source), type);
    return selectEither(draft, test, arm(), draft.chance(50) ? arm() : draft.constant(type));
  }
  const [op, shared] = [binaryFor(draft, type), draft.value(type)];
  const arm = (): Value => draft.op(op, draft.eitherOrder(shared, draft.operand(type)));
  return selectEither(draft, test, arm(), arm());
}

/** An operation on a select with a constant arm, which LLVM may fold into the arms. */
function ofSelect(draft: Draft, type: Type): Value {
  const selected = isFloat(type) && draft.chance(25) ? otherFloat(draft, type) : type;
  const value = selectEither(draft, condition(draft, type), draft.constant(selected), draft.operand(selected));
  return selected === type ? extend(draft, value) : convert(draft, value, type);
}

/** `x == c ? c : f(x)` and `isnan(x) ? c : x`: the condition tells something about an arm. */
function guarded(draft: Draft, type: Type): Value {
  const x = draft.value(type);
  const known = draft.operand(type);
  const test = draft.chance(55) ? compare(draft, x, known, draft.pick(floatEqualities)) : testOf(draft, x);
  const value = selectEither(draft, test, known, draft.chance(50) ? x : extend(draft, x));
  return draft.chance(25) ? changeSign(draft, value) : value;
}

export const selectPieces: readonly Piece[] = [
  { makes: anyKind, weight: 8, cost: 2, emit: plain },
  {
    makes: numbers,
    weight: 14,
    cost: 2,
    emit: (draft, type) => extreme(draft, draft.value(type), draft.operand(type)),
  },
  { makes: numbers, weight: 10, cost: 3, emit: (draft, type) => clamp(draft, draft.value(type)) },
  { makes: numbers, weight: 9, cost: 3, emit: extremeAcrossCast },
  { makes: floats, weight: 14, cost: 3, emit: absolute },
  { makes: integers, weight: 3, cost: 3, emit: absolute },
  { makes: floats, weight: 10, cost: 3, emit: transferSign },
  { makes: numbers, weight: 16, cost: 3, emit: operationOrOperand },
  { makes: numbers, weight: 10, cost: 4, emit: matchingArms },
  { makes: numbers, weight: 14, cost: 3, emit: ofSelect },
  { makes: floats, weight: 14, cost: 3, emit: guarded },
];
