import { i32, type Type, withElement } from '../../../interp/ir/types.ts';
import { numberConstant, type Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import {
  anyZero,
  binaryFor,
  boolLike,
  compare,
  convert,
  floatExtremes,
  floatOrders,
  floatUnary,
  negate,
  otherFloat,
  selectEither,
} from '../draft/emit.ts';
import { bools, floats, integers, type Piece } from '../draft/piece.ts';
import { alterBits, bitsOf } from './bits.ts';
import { testOf } from './compares.ts';
import { boundedInteger, truncate } from './conversions.ts';
import { exponent } from './table.ts';

// LLVM works out which classes a float can be in, operation by operation, and folds the questions that this answers.

const edgeOfClass = (draft: Draft, type: Type): Value =>
  draft.chance(70)
    ? numberConstant(type, draft.pick([0, -0, -0, 1, -1, 3, Infinity, -Infinity]))
    : draft.constant(type);

/** A float of which something is known: its sign, or that it is no NaN, no infinity or no zero. */
function partlyKnown(draft: Draft, type: Type): Value {
  const roll = draft.between(0, 15);
  if (roll < 5) return convert(draft, boundedInteger(draft, draft.integerLike(type)), type);
  if (roll < 6) return convert(draft, draft.leaf(otherFloat(draft, type)), type);
  if (roll < 7)
    return selectEither(draft, draft.leaf(boolLike(type)), edgeOfClass(draft, type), edgeOfClass(draft, type));
  const x = draft.leaf(type);
  if (roll < 10) return draft.op('fabs', [x]);
  if (roll < 11) return negate(draft, draft.op('fabs', [x]));
  if (roll < 12) return draft.op('sqrt', [x]);
  if (roll < 13) return draft.op(draft.pick(['fmul', 'fmul', 'fdiv', 'fsub', 'fadd', 'frem']), [x, x]);
  if (roll < 14) return selectEither(draft, testOf(draft, x), x, edgeOfClass(draft, type));
  return draft.op(draft.pick(floatExtremes), [x, edgeOfClass(draft, type)]);
}

/** Such a float after a few operations, through which the knowledge has to be carried. */
function carried(draft: Draft, type: Type, steps: number): Value {
  if (steps === 0) return partlyKnown(draft, type);
  const roll = draft.between(0, 19);
  if (roll < 3) return convert(draft, carried(draft, otherFloat(draft, type), steps - 1), type);
  const value = carried(draft, type, steps - 1);
  const other = (): Value => (draft.chance(65) ? edgeOfClass(draft, type) : partlyKnown(draft, type));
  if (roll < 6) return draft.op(floatUnary(draft), [value]);
  if (roll < 7) return draft.op('fma', [value, draft.chance(40) ? value : other(), other()]);
  if (roll < 8) return draft.op('ldexp', [value, exponent(draft, withElement(type, i32))]);
  return draft.op(binaryFor(draft, type), draft.eitherOrder(value, other()));
}

const known = (draft: Draft, type: Type): Value => carried(draft, type, draft.pick([1, 1, 1, 2, 2]));

function askOfClass(draft: Draft, type: Type): Value {
  const value = known(draft, draft.floatLike(type));
  if (draft.chance(40)) return testOf(draft, value);
  return compare(draft, value, anyZero(draft, value.type), draft.chance(70) ? draft.pick(floatOrders) : undefined);
}

/** An operation that does nothing for some classes. */
function relyOnClass(draft: Draft, type: Type): Value {
  const value = known(draft, type);
  const roll = draft.between(0, 5);
  if (roll < 2) return draft.op('fabs', [value]);
  if (roll < 3) return draft.op('copysign', [draft.operand(type), value]);
  return draft.op(draft.pick(['fadd', 'fsub', 'fmul']), draft.eitherOrder(value, anyZero(draft, type)));
}

/** What is known of a float's class tells something of its integer part, and of its bits. */
function integerOfClass(draft: Draft, type: Type): Value {
  const value = known(draft, draft.floatLike(type));
  if (draft.chance(50)) return truncate(draft, value, type);
  return convert(draft, alterBits(draft, bitsOf(draft, value)), type);
}

export const classPieces: readonly Piece[] = [
  { makes: bools, weight: 25, cost: 4, emit: askOfClass },
  { makes: integers, weight: 10, cost: 4, emit: integerOfClass },
  { makes: floats, weight: 8, cost: 4, emit: relyOnClass },
];
