import type { OperationName } from '../../../interp/ir/operations.ts';
import { i32, type Type, withElement } from '../../../interp/ir/types.ts';
import { numberConstant, undef, type Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import { arithmetic, binaryFor, changeSign, floatExtremes, floatUnary, isFloat, roundings } from '../draft/emit.ts';
import { floats, lanewise, numbers, type Piece } from '../draft/piece.ts';
import { exponent } from './table.ts';

const families: readonly (readonly OperationName[])[] = [['fadd', 'fsub'], ['fmul', 'fdiv'], floatExtremes];

/** The operation itself, or its inverse or dual. */
function kindred(draft: Draft, op: OperationName): OperationName {
  const family = families.find((members) => members.includes(op));
  return family && draft.chance(50) ? draft.pick(family) : op;
}

/** `(x op y) op z`, where `z` may be `x` or `y` again. */
function nested(draft: Draft, type: Type): Value {
  const op = binaryFor(draft, type);
  const [x, y] = [draft.value(type), draft.operand(type)];
  const inner = draft.op(op, draft.chance(70) ? [x, y] : [y, x]);
  const z = draft.chance(45) ? draft.pick([x, y]) : draft.operand(type);
  return draft.op(kindred(draft, op), draft.chance(65) ? [inner, z] : [z, inner]);
}

/** `(x * z) + (y * z)`, for any two operations. */
function commonFactor(draft: Draft, type: Type): Value {
  const inner = binaryFor(draft, type);
  const shared = draft.value(type);
  const term = (op: OperationName): Value => draft.op(op, draft.eitherOrder(draft.operand(type), shared));
  return draft.op(binaryFor(draft, type), [term(inner), term(kindred(draft, inner))]);
}

/** Sign changes on the operands of an operation, on its result, or on both. */
function aroundSigns(draft: Draft, type: Type): Value {
  const places = draft.pick([1, 2, 3, 3, 4, 4, 4, 5, 6]);
  const at = (place: number, value: Value): Value => (places & place ? changeSign(draft, value) : value);
  const a = at(1, draft.value(type));
  if (places !== 2 && draft.chance(15)) return at(4, draft.op(floatUnary(draft), [a]));
  const b = at(2, places & 2 ? draft.value(type) : draft.operand(type));
  if (draft.chance(15)) return at(4, draft.op(draft.pick(['fma', 'fma', 'fmuladd']), [a, b, draft.operand(type)]));
  return at(4, draft.op(binaryFor(draft, type), draft.eitherOrder(a, b)));
}

/** `f(x) op f(y)`, `f(x) op f(x)` or `f(x) op x`. */
function matchingUnaries(draft: Draft, type: Type): Value {
  const unary = floatUnary(draft);
  const x = draft.value(type);
  const a = draft.op(unary, [x]);
  const b = draft.chance(45) ? draft.op(unary, [draft.value(type)]) : draft.pick([x, x, a]);
  return draft.op(binaryFor(draft, type), draft.eitherOrder(a, b));
}

function unaryChain(draft: Draft, type: Type): Value {
  const inner = draft.op(floatUnary(draft), [draft.rest(type)]);
  return draft.op(draft.chance(30) ? draft.pick(roundings) : floatUnary(draft), [inner]);
}

/** An operand that is, or nearly is, an identity or a zero of the operation. */
function nearIdentity(draft: Draft, type: Type): Value {
  const special = (): Value => numberConstant(type, draft.pick([0, -0, 1, -1, 1, -1, 2, 0.5, Infinity, -Infinity]));
  const x = draft.rest(type);
  if (draft.chance(75)) return draft.op(binaryFor(draft, type), draft.eitherOrder(x, special()));
  const others = draft.eitherOrder(special(), draft.operand(type));
  return draft.op(draft.pick(['fma', 'fma', 'fmuladd']), draft.chance(80) ? [x, ...others] : [...others, x]);
}

function multiplyAdd(draft: Draft, type: Type): Value {
  const product = draft.op('fmul', [draft.value(type), draft.operand(type)]);
  return draft.op(draft.pick(['fadd', 'fsub']), draft.eitherOrder(product, draft.value(type)));
}

/** Two scalings in a row, which round twice if the first leaves the normal range. */
function rescale(draft: Draft, type: Type): Value {
  const scale = (value: Value): Value =>
    draft.chance(50)
      ? draft.op('ldexp', [value, exponent(draft, withElement(type, i32))])
      : draft.op(draft.pick(['fmul', 'fdiv']), [value, numberConstant(type, 2 ** draft.between(-15, 15))]);
  return scale(scale(draft.value(type)));
}

function withUndefined(draft: Draft, type: Type): Value {
  const hole = draft.unit.constants.hole(type) ?? undef(type);
  const operand = hole.kind === 'poison' || draft.chance(25) ? draft.op('freeze', [hole]) : hole;
  return draft.op(binaryFor(draft, type), draft.eitherOrder(draft.rest(type), operand));
}

/** An input combined with an expression of constants, which LLVM must fold. */
function withFolded(draft: Draft, type: Type): Value {
  const folded = draft.folded(1, () => draft.rest(type));
  return draft.op(isFloat(type) ? draft.pick(arithmetic) : binaryFor(draft, type), [draft.rest(type), folded]);
}

export const algebraPieces: readonly Piece[] = [
  { makes: numbers, weight: 18, cost: 2, emit: nested },
  { makes: numbers, weight: 6, cost: 3, emit: commonFactor },
  { makes: floats, weight: 34, cost: 3, emit: aroundSigns },
  { makes: floats, weight: 12, cost: 2, emit: matchingUnaries },
  { makes: floats, weight: 8, cost: 2, emit: unaryChain },
  { makes: floats, weight: 14, cost: 1, fits: (_, draft) => !draft.profile.long, emit: nearIdentity },
  { makes: floats, weight: 5, cost: 2, emit: multiplyAdd },
  { makes: floats, weight: 5, cost: 2, emit: rescale },
  { makes: numbers, weight: 4, cost: 2, emit: withFolded },
  { makes: lanewise, weight: 60, cost: 1, needs: 'undef', emit: withUndefined },
  {
    makes: lanewise,
    weight: 50,
    cost: 1,
    needs: 'undef',
    emit: (draft, type) => draft.op('freeze', [draft.rest(type)]),
  },
];
