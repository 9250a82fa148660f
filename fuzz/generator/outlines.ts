import type { Feature } from '../../interp/ir/needs.ts';
import type { OperationName } from '../../interp/ir/operations.ts';
import {
  bfloatType,
  doubleType,
  floatType,
  halfType,
  i1,
  i16,
  i32,
  i64,
  type Type,
  vectorType,
  withElement,
} from '../../interp/ir/types.ts';
import { numberConstant, type Value } from '../../interp/ir/values.ts';
import { promisedApart } from './aliasing.ts';
import type { Draft } from './draft/draft.ts';
import { arithmetic, compare, convert, extend } from './draft/emit.ts';
import { kindOf, type Piece } from './draft/piece.ts';
import { hardConstantOperation } from './hard-constants.ts';
import { bufferLoop, unrolledMap, updateInPlace } from './kernels.ts';
import { aggregateWith, assemble, fromFields, update } from './pieces/aggregates.ts';
import { algebraPieces } from './pieces/algebra.ts';
import { bitPieces } from './pieces/bits.ts';
import { conditional, multiway } from './pieces/branches.ts';
import { callHelper } from './pieces/calls.ts';
import { suits } from './pieces/catalogue.ts';
import { classPieces } from './pieces/classes.ts';
import { comparePieces } from './pieces/compares.ts';
import { conversionPieces } from './pieces/conversions.ts';
import { copiedLanes, horizontal, laneByLane, lanePieces, reductionPieces } from './pieces/lanes.ts';
import { accumulate } from './pieces/loops.ts';
import { lookUp, throughStack } from './pieces/memory.ts';
import { selectPieces } from './pieces/selects.ts';
import { floatTablePieces, integerTablePieces, repeatedPieces } from './pieces/table.ts';

/** A kind of program: what it is sure to hold, and how many instructions its pieces may add. */
export interface Outline {
  /** All of them add up to about a thousand. */
  readonly weight: number;
  readonly budget: readonly [least: number, most: number];
  readonly needs?: readonly Feature[];
  /** Gives the result, if there is one. */
  readonly write: (draft: Draft) => Value | undefined;
}

export function shaped(draft: Draft, element: Type): Type {
  return draft.has('vectors') && draft.chance(70) ? vectorType(draft.profile.lanes, element) : element;
}

function resultType(draft: Draft): Type {
  const { narrow, floats, integers, long } = draft.profile;
  // One bit would hide most of what a long program computes.
  const roll = draft.between(0, long ? 74 : 99);
  if (roll < 68) return shaped(draft, roll < 46 ? narrow : draft.pick(floats));
  return shaped(draft, roll < 80 ? draft.pick(integers) : i1);
}

export const expression = (draft: Draft): Value => draft.rest(resultType(draft));

/** The value itself, or one step on from it that hides little of it. */
function lightlyUsed(draft: Draft, value: Value): Value {
  const roll = draft.between(0, 9);
  if (roll < 5) return value;
  if (roll < 6) return draft.op(draft.pick(['fneg', 'fabs']), [value]);
  if (roll < 7) return convert(draft, value, draft.floatLike(value.type));
  return draft.op(draft.pick(['fadd', 'fsub', 'fmul']), draft.eitherOrder(value, draft.input(value.type)));
}

/** An operation on free inputs, which the input search can steer to the cases that are hard to round. */
function ofInputs(op: OperationName, operands: readonly Type[]): Outline['write'] {
  return (draft) => {
    const type = shaped(draft, halfType);
    const inputs = operands.map((element) =>
      draft.input(type.kind === 'vector' ? vectorType(type.length, element) : element),
    );
    return lightlyUsed(draft, draft.op(op, inputs, { type }));
  };
}

/** The same for bfloat, which back ends lower along other paths, and with the integers that it cannot hold. */
function bfloatOfInputs(draft: Draft): Value {
  const sources = [i32, i64, floatType, ...(draft.has('double') ? [doubleType] : [])];
  const type = shaped(draft, bfloatType);
  if (draft.chance(45)) return convert(draft, draft.input(withElement(type, draft.pick(sources))), type);
  const [a, b] = [draft.input(type), draft.input(type)];
  return draft.chance(60) ? draft.op('fma', [a, b, draft.input(type)]) : draft.op(draft.pick(arithmetic), [a, b]);
}

/** Plain arithmetic with an everyday constant, which is what the first rewrites of any new pass are about. */
function withEverydayConstant(draft: Draft): Value {
  const type = shaped(draft, halfType);
  const everyday = draft.chance(70) ? draft.pick([3, 5, 7, 10, 0.1, 1.5, 100]) : draft.pick([0, -0, 1, -1, 2, 0.5]);
  const operands = [draft.input(type), numberConstant(type, everyday)];
  const op = draft.pick(['fadd', 'fsub', 'fmul', 'fdiv'] as const);
  return lightlyUsed(draft, draft.op(op, draft.chance(85) ? operands : operands.toReversed()));
}

function constantRemainder(draft: Draft): Value {
  const operand = (leastShift: number): Value =>
    draft.chance(10)
      ? draft.constant(halfType)
      : numberConstant(
          halfType,
          (draft.between(1, 2047) * draft.pick([1, -1])) / 2 ** draft.between(leastShift, leastShift + 5),
        );
  // The kinds of remainder agree on a small quotient, so the divisor is mostly the smaller.
  return lightlyUsed(draft, draft.op('frem', [operand(0), operand(5)], { flags: [] }));
}

function constantTruncation(draft: Draft): Value {
  const signed = draft.chance(55);
  // An odd number of halves, quarters or eighths, below 128 so that it fits every usual integer type.
  const magnitude = (2 * draft.between(0, draft.pick([3, 127])) + 1) / 2 ** draft.between(1, 3);
  const negative = (signed || magnitude < 1) && draft.chance(50);
  const integer = draft.pick(draft.profile.integers.filter(({ widthBits }) => widthBits >= 8));
  const whole = draft.cast(
    signed ? 'fptosi' : 'fptoui',
    numberConstant(halfType, negative ? -magnitude : magnitude),
    integer,
  );
  return draft.chance(60) ? whole : draft.op(draft.pick(['add', 'xor']), [draft.input(integer), whole]);
}

/** Any of these pieces, whatever its weight, so that the rare operations are tried too. */
export function anyOf(draft: Draft, pieces: readonly Piece[]): Value {
  const piece = draft.pick(pieces);
  const { floats, integers } = draft.profile;
  const types = [...floats, ...floats, ...integers, i1, i16, i32, i64].map((element) => shaped(draft, element));
  return piece.emit(
    draft,
    draft.pick(types.filter((type) => piece.makes.includes(kindOf(type)) && suits(piece, draft, type))),
  );
}

/** What compilers have patterns for, other than single operations. */
const idioms = [...selectPieces, ...comparePieces, ...algebraPieces, ...conversionPieces, ...bitPieces];
/** A wrong flag does most harm where a select or a logical and hides an operand. */
export const flaggedIdioms = [...idioms, ...selectPieces, ...selectPieces, ...comparePieces];

function constantExpression(draft: Draft): Value {
  if (draft.chance(50)) return draft.folded(0, () => anyOf(draft, floatTablePieces));
  return draft.folded(draft.between(1, 2), () => expression(draft));
}

function tableLookup(draft: Draft): Value {
  const entry = lookUp(draft, draft.profile.narrow);
  return draft.chance(35) ? compare(draft, entry, draft.constant(entry.type)) : extend(draft, entry);
}

function structResult(draft: Draft): Value {
  return draft.pick([assemble, update])(draft, aggregateWith(draft, shaped(draft, draft.profile.narrow)));
}

/** Starts from the piece, at the program's 16-bit format. */
const around =
  (emit: (draft: Draft, type: Type) => Value): Outline['write'] =>
  (draft) =>
    emit(draft, shaped(draft, draft.profile.narrow));

export const outlines: readonly Outline[] = [
  { weight: 94, budget: [2, 4], write: expression },
  // Most wrong rewrites have a few instructions and one flag, and any more only keep them from matching.
  { weight: 150, budget: [0, 0], needs: ['fast-math'], write: (draft) => anyOf(draft, flaggedIdioms) },
  { weight: 35, budget: [1, 2], needs: ['fast-math'], write: (draft) => anyOf(draft, flaggedIdioms) },
  { weight: 40, budget: [0, 1], write: (draft) => anyOf(draft, idioms) },
  { weight: 34, budget: [0, 0], write: (draft) => anyOf(draft, classPieces) },
  { weight: 8, budget: [0, 0], needs: ['odd-widths'], write: (draft) => anyOf(draft, conversionPieces) },
  { weight: 20, budget: [0, 0], write: (draft) => anyOf(draft, repeatedPieces) },
  { weight: 22, budget: [0, 0], needs: ['vectors'], write: hardConstantOperation },
  { weight: 4, budget: [0, 0], write: hardConstantOperation },
  { weight: 30, budget: [5, 9], write: expression },
  { weight: 35, budget: [12, 40], write: expression },
  { weight: 35, budget: [0, 2], write: (draft) => anyOf(draft, floatTablePieces) },
  { weight: 8, budget: [0, 2], write: (draft) => anyOf(draft, integerTablePieces) },
  { weight: 10, budget: [0, 2], needs: ['vectors'], write: (draft) => anyOf(draft, reductionPieces) },
  { weight: 36, budget: [0, 0], write: withEverydayConstant },
  { weight: 30, budget: [0, 0], write: constantExpression },
  // Both tend to end undecided, so they are rare.
  { weight: 14, budget: [2, 5], needs: ['approximate'], write: expression },
  { weight: 15, budget: [2, 5], needs: ['undef'], write: expression },

  // Where implementations of half most often go wrong. A few hundred programs must be sure to hold each.
  { weight: 42, budget: [0, 0], write: ofInputs('fma', [halfType, halfType, halfType]) },
  { weight: 42, budget: [0, 0], needs: ['double'], write: ofInputs('fptrunc', [doubleType]) },
  { weight: 25, budget: [0, 0], write: ofInputs('frem', [halfType, halfType]) },
  { weight: 6, budget: [0, 0], needs: ['bfloat'], write: bfloatOfInputs },
  { weight: 34, budget: [0, 0], write: constantRemainder },
  { weight: 32, budget: [0, 0], write: constantTruncation },

  { weight: 28, budget: [0, 6], needs: ['branches'], write: (draft) => conditional(draft, resultType(draft)) },
  { weight: 8, budget: [0, 6], needs: ['branches'], write: around(multiway) },
  {
    weight: 35,
    budget: [0, 5],
    needs: ['loops'],
    write: (draft) =>
      accumulate(draft, shaped(draft, draft.pick([...draft.profile.floats, draft.profile.integers[0]]))),
  },
  {
    weight: 15,
    budget: [0, 2],
    needs: ['vectors'],
    write: (draft) => laneByLane(draft, vectorType(draft.profile.lanes, draft.profile.narrow)),
  },
  {
    weight: 20,
    budget: [1, 4],
    needs: ['vectors'],
    write: (draft) => copiedLanes(draft, vectorType(draft.pick([2, 4, 4]), draft.pick(draft.profile.floats))),
  },
  { weight: 16, budget: [0, 1], needs: ['vectors'], write: (draft) => anyOf(draft, lanePieces) },
  { weight: 8, budget: [0, 2], needs: ['vectors'], write: (draft) => horizontal(draft, draft.profile.narrow) },

  { weight: 22, budget: [0, 5], needs: ['structs'], write: structResult },
  { weight: 18, budget: [0, 5], needs: ['structs'], write: around(fromFields) },
  { weight: 6, budget: [0, 4], needs: ['structs', 'memory'], write: around(throughStack) },
  { weight: 8, budget: [0, 4], needs: ['memory'], write: around(throughStack) },
  { weight: 12, budget: [0, 3], needs: ['memory'], write: promisedApart },
  { weight: 8, budget: [0, 2], needs: ['memory'], write: tableLookup },
  { weight: 18, budget: [0, 4], needs: ['memory'], write: updateInPlace },
  { weight: 11, budget: [0, 0], needs: ['memory'], write: unrolledMap },
  { weight: 10, budget: [0, 0], needs: ['memory', 'loops'], write: bufferLoop },
  { weight: 12, budget: [0, 4], needs: ['calls'], write: around(callHelper) },
];
