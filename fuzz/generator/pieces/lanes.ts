import { isFloatOperation, type ReductionName, reductions } from '../../../interp/ir/operations.ts';
import { elementBits, elementOf, i32, intType, laneCount, type Type, vectorType } from '../../../interp/ir/types.ts';
import { aggregate, constant, numberConstant, type Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import {
  binaryFor,
  blank,
  compare,
  convert,
  extend,
  floatOrders,
  floatUnary,
  isFloat,
  otherFloat,
} from '../draft/emit.ts';
import { floats, isScalar, isVector, kindOf, lanewise, numbers, type Piece } from '../draft/piece.ts';
import { times } from '../draft/weights.ts';

const laneIndex = (lane: number): Value => constant(i32, BigInt(lane));
const extractLane = (draft: Draft, vector: Value, lane: number): Value =>
  draft.op('extractelement', [vector, laneIndex(lane)]);
const vectorOf = (draft: Draft, element: Type): Type => vectorType(draft.profile.lanes, element);

/** A constant, or an input masked so that it stays below `length`. */
export function indexBelow(draft: Draft, length: number, constantPercent: number): Value {
  if (length === 1 || draft.chance(constantPercent)) return laneIndex(draft.between(0, length - 1));
  return draft.op('and', [draft.source(i32), laneIndex(2 ** Math.floor(Math.log2(length)) - 1)]);
}

function shuffle(draft: Draft, a: Value, b: Value, lanes: readonly number[]): Value {
  const mask = lanes.map(laneIndex);
  // Before 19 a poison lane of the mask means undef.
  const mayHaveHole = lanes.length > 1 && (draft.profile.llvmVersion >= 19 || draft.has('undef'));
  const hole = mayHaveHole ? draft.unit.constants.hole(i32) : undefined;
  if (hole) mask[draft.between(0, mask.length - 1)] = hole;
  return draft.op('shufflevector', [a, b, aggregate(vectorType(mask.length, i32), mask)]);
}

/** A splat, a reversal, a rotation or any other order of one vector's lanes. */
function permutation(draft: Draft, length: number, sourceLength: number): number[] {
  const offset = draft.between(0, sourceLength - 1);
  const orders = [
    (): number => offset,
    (lane: number): number => length - 1 - lane,
    (lane: number): number => lane + offset,
    (): number => draft.between(0, sourceLength - 1),
  ];
  return times(length, draft.pick(orders)).map((lane) => lane % sourceLength);
}

function shuffleAny(draft: Draft, type: Type): Value {
  const length = laneCount(type);
  const source = draft.chance(75) ? type : vectorType(draft.pick([2, 4, 8]), elementOf(type));
  const count = laneCount(source);
  if (draft.chance(45))
    return shuffle(draft, draft.rest(source), blank(draft, source), permutation(draft, length, count));
  return shuffle(draft, draft.value(source), draft.operand(source), permutation(draft, length, 2 * count));
}

/** Takes each lane from one of two operations, or from an operation and its operand. */
function blend(draft: Draft, type: Type): Value {
  const length = laneCount(type);
  const x = draft.value(type);
  const op = binaryFor(draft, type);
  const a = draft.chance(25) ? extend(draft, x) : draft.op(op, [x, draft.operand(type)]);
  const b = draft.chance(40) ? x : draft.op(draft.chance(60) ? op : binaryFor(draft, type), [x, draft.operand(type)]);
  const first = draft.between(0, 1);
  return shuffle(
    draft,
    a,
    b,
    times(length, (lane) => lane + length * (lane < 2 ? lane ^ first : draft.between(0, 1))),
  );
}

/** An operation on operands that are shuffled alike, which LLVM may do before the shuffle. */
function onShuffled(draft: Draft, type: Type): Value {
  const lanes = permutation(draft, laneCount(type), laneCount(type));
  const shuffled = (): Value => shuffle(draft, draft.value(type), blank(draft, type), lanes);
  const a = shuffled();
  return draft.chance(50) ? extend(draft, a) : draft.op(binaryFor(draft, type), [a, shuffled()]);
}

function insert(draft: Draft, type: Type): Value {
  const element = draft.value(elementOf(type));
  const vector = draft.op('insertelement', [draft.operand(type), element, indexBelow(draft, laneCount(type), 85)]);
  return draft.chance(40) ? extend(draft, vector) : vector;
}

function extract(draft: Draft, type: Type): Value {
  const vector = draft.rest(vectorOf(draft, type));
  return draft.op('extractelement', [vector, indexBelow(draft, draft.profile.lanes, 85)]);
}

type LaneRecipe = (a: Value, b: Value, lane: number) => Value;

/** One small computation, to be repeated for each lane as the vectorisers hope to find it. It uses both operands. */
export function laneRecipe(draft: Draft, type: Type): LaneRecipe {
  const even = binaryFor(draft, type);
  const odd = draft.chance(25) ? binaryFor(draft, type) : even;
  const binary: LaneRecipe = (a, b, lane) => draft.op(lane % 2 === 0 ? even : odd, [a, b]);
  const roll = isFloat(type) ? draft.between(0, 9) : 9;
  if (roll < 1) {
    const predicate = draft.pick(floatOrders);
    return (a, b) => draft.op('select', [compare(draft, a, b, predicate), a, b]);
  }
  if (roll < 2) return (a, b) => draft.op('fma', [a, b, draft.constant(type)]);
  if (roll < 4) {
    const wide = otherFloat(draft, type);
    return (a, b, lane) => convert(draft, binary(convert(draft, a, wide), convert(draft, b, wide), lane), type);
  }
  if (roll < 6) {
    const unary = floatUnary(draft);
    return (a, b, lane) => draft.op(unary, [binary(a, b, lane)]);
  }
  return binary;
}

function isomorphicLanes(draft: Draft, source: Type): Value[] {
  const element = elementOf(source);
  const recipe = laneRecipe(draft, element);
  const a = draft.value(source);
  const b = draft.chance(65) ? draft.leaf(source) : undefined;
  return times(laneCount(source), (lane) =>
    recipe(extractLane(draft, a, lane), b ? extractLane(draft, b, lane) : draft.constant(element), lane),
  );
}

function gather(draft: Draft, type: Type, elements: readonly Value[]): Value {
  return elements.reduce(
    (vector, element, lane) => draft.op('insertelement', [vector, element, laneIndex(lane)]),
    blank(draft, type),
  );
}

export const laneByLane = (draft: Draft, type: Type): Value => gather(draft, type, isomorphicLanes(draft, type));

/** Any small expression, once for each lane, on other inputs and constants. */
export function copiedLanes(draft: Draft, type: Type): Value {
  const vary = (operand: Value): Value => {
    const isFloatConstant = operand.kind === 'bits' && isFloat(operand.type);
    // An integer constant may be a shift, a divisor or a lane number.
    if (operand.kind !== 'local') return isFloatConstant && draft.chance(50) ? draft.constant(operand.type) : operand;
    if (draft.chance(15)) return draft.constant(operand.type);
    return draft.chance(50) ? draft.input(operand.type) : draft.source(operand.type);
  };
  const lanes = draft.withCopies(() => draft.rest(elementOf(type)), laneCount(type) - 1, vary);
  return gather(draft, type, lanes);
}

/** The same operation on two lanes of a vector, and then one that joins the two results. */
function acrossLanes(draft: Draft, type: Type): Value {
  const { lanes } = draft.profile;
  const element = kindOf(type) === 'bool' ? draft.floatLike(type) : type;
  const vector = draft.value(vectorOf(draft, element));
  const op = binaryFor(draft, element);
  const predicate = draft.pick(floatOrders);
  const side = (): Value => {
    const lane = extractLane(draft, vector, draft.between(0, lanes - 1));
    if (element !== type) return compare(draft, lane, draft.constant(element), predicate);
    return draft.chance(50) ? lane : draft.op(op, [lane, draft.constant(element)]);
  };
  // Only an operation that does not commute shows whether the lanes were swapped.
  const joins =
    isFloat(type) || draft.chance(50) ? binaryFor(draft, type) : draft.pick(['sub', 'shl', 'lshr', 'ashr'] as const);
  return draft.op(joins, [side(), side()]);
}

/** A reduction written out in scalars. */
export function horizontal(draft: Draft, type: Type): Value {
  const source = vectorOf(draft, type);
  const vector = draft.chance(60) ? draft.value(source) : undefined;
  const terms = vector
    ? times(laneCount(source), (lane) => extractLane(draft, vector, lane))
    : isomorphicLanes(draft, source);
  const op = binaryFor(draft, type);
  return terms.reduce((total, term) => draft.op(op, [total, term]));
}

/** The same bits in lanes of another width. */
function regroup(draft: Draft, type: Type): Value {
  const bits = laneCount(type) * elementBits(type);
  const { narrow, floats: formats } = draft.profile;
  const element = elementBits(type) === 16 ? draft.pick([...formats, intType(8), i32, intType(64)]) : narrow;
  const length = bits / element.widthBits;
  if (!Number.isInteger(length) || length > 8 || element === elementOf(type)) draft.decline();
  return draft.op('bitcast', [draft.rest(length === 1 ? element : vectorType(length, element))], { type });
}

function reductionPiece(op: ReductionName): Piece {
  const { step, operands } = reductions[op];
  return {
    makes: isFloatOperation(step) ? floats : ['int', 'bool'],
    weight: operands.length === 2 ? 12 : 6,
    cost: 1,
    needs: 'vectors',
    fits: isScalar,
    emit: (draft, type) => {
      const vector = draft.rest(vectorOf(draft, type));
      if (operands.length === 1) return draft.op(op, [vector]);
      const start = draft.chance(50) ? numberConstant(type, step === 'fadd' ? -0 : 1) : draft.operand(type);
      return draft.op(op, [start, vector]);
    },
  };
}

export const reductionPieces: readonly Piece[] = (Object.keys(reductions) as ReductionName[]).map(reductionPiece);

export const lanePieces: readonly Piece[] = [
  { makes: lanewise, weight: 35, cost: 1, fits: isVector, emit: shuffleAny },
  { makes: numbers, weight: 35, cost: 3, fits: isVector, emit: blend },
  { makes: numbers, weight: 25, cost: 3, fits: isVector, emit: onShuffled },
  { makes: lanewise, weight: 25, cost: 2, fits: isVector, emit: insert },
  { makes: lanewise, weight: 70, cost: 1, needs: 'vectors', fits: isScalar, emit: extract },
  { makes: numbers, weight: 8, cost: 10, fits: isVector, emit: laneByLane },
  { makes: numbers, weight: 12, cost: 5, needs: 'vectors', fits: isScalar, emit: horizontal },
  { makes: lanewise, weight: 25, cost: 3, needs: 'vectors', fits: isScalar, emit: acrossLanes },
  { makes: numbers, weight: 15, cost: 1, needs: 'vectors', emit: regroup },
];
