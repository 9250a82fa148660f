import { type OperationName, operations } from '../operations.ts';
import { formatOf, i32 } from '../types.ts';
import { numberConstant, type Value, zero } from '../values.ts';
import { predicateIn } from '../vector-intrinsics.ts';
import { type Expansion, type LaneBuilder, lengthOf, signedIn } from './lane-builder.ts';
import { nonZero, trailingZeros } from './rearrangements.ts';

/** `llvm.vp.OP`: the operation on the enabled lanes, and poison on the others. */
export function predicatedOperation(builder: LaneBuilder, op: OperationName, given: readonly Value[]): Value {
  const { type, flags } = builder.given;
  const { operands: slots, predicates, divides, flags: permitted } = operations[op];
  const enabled = builder.enabled(given[given.length - 2], given[given.length - 1]);
  const operands = given.slice(0, slots.length);
  if (divides) operands[1] = builder.select(enabled, operands[1], builder.integer(operands[1].type, 1));
  const predicate = predicates && predicateIn(given[2]);
  const options = { type, predicate, flags: flags.filter((flag) => permitted.includes(flag)) };
  return builder.poisonUnless(enabled, builder.operation(op, operands, options));
}

/** The other steps take the start value any number of times without harm. */
const neutralValues: Partial<Record<string, number>> = { fadd: -0, fmul: 1, add: 0, mul: 1, xor: 0 };

/** `llvm.vp.reduce.OP`. */
export function predicatedReduction(builder: LaneBuilder, op: OperationName, operands: readonly Value[]): Value {
  const { flags } = builder.given;
  const [start, vector, mask, evl] = operands;
  const { step = '', operands: slots } = operations[op];
  if (start.type.kind !== 'int' && !formatOf(start.type)) builder.malformed();
  const neutral = neutralValues[step];
  const filler = builder.splat(neutral === undefined ? start : numberConstant(start.type, neutral), lengthOf(vector));
  const terms = builder.select(builder.enabled(mask, evl), vector, filler);
  const all = slots.length > 1 ? [start, terms] : [builder.concatenate(builder.splat(start, 1), terms)];
  return builder.operation(op, all, { flags });
}

const splice: Expansion = (builder, [first, second, offset, mask, firstLength, evl]) => {
  const [length, by] = [lengthOf(first), signedIn(offset)];
  builder.demandWithin(firstLength, length);
  const distance = builder.integer(i32, Math.abs(by));
  builder.demand(builder.compare(by < 0 ? 'ule' : 'ult', distance, firstLength));
  const rest = builder.operation('sub', [firstLength, distance]);
  const [start, kept] = by < 0 ? [rest, distance] : [distance, rest];
  const [head, tail] = [builder.slide(first, start, -1), builder.slide(second, kept, 1)];
  return builder.poisonUnless(builder.enabled(mask, evl), builder.select(builder.below(kept, length), head, tail));
};

/** The predicated intrinsics that stand for no single operation, and touch no memory. */
export const predicatedMoves = {
  'vp.select': (builder, [condition, ifTrue, ifFalse, evl]) => {
    builder.demandWithin(evl, lengthOf(condition));
    const chosen = builder.select(condition, ifTrue, ifFalse, builder.given.flags);
    return builder.poisonUnless(builder.below(evl, lengthOf(condition)), chosen);
  },
  'vp.merge': (builder, [condition, ifTrue, ifFalse, pivot]) =>
    builder.select(builder.masked(condition, pivot), ifTrue, ifFalse, builder.given.flags),
  'vp.splat': (builder, [scalar, mask, evl]) =>
    builder.poisonUnless(builder.enabled(mask, evl), builder.splat(scalar, builder.resultLanes)),
  'vp.reverse': (builder, [vector, mask, evl]) => {
    const length = lengthOf(vector);
    const reversed = builder.pick(vector, length, (at) => length - 1 - at);
    const unused = builder.operation('sub', [builder.integer(i32, length), evl]);
    return builder.poisonUnless(builder.enabled(mask, evl), builder.slide(reversed, unused, -1));
  },
  'vp.splice': splice,
  'vp.cttz.elts': (builder, [vector, zeroIsPoison, mask, evl]) => {
    const found = builder.select(builder.enabled(mask, evl), nonZero(builder, vector), zero(mask.type));
    return trailingZeros(builder, found, zeroIsPoison, evl);
  },
} satisfies Record<string, Expansion>;
