import { elementBits, elementOf, i1, i32, type Type, vectorType } from '../types.ts';
import { poison, type Value, zero } from '../values.ts';
import { type Expansion, type LaneBuilder, lengthOf, listOf, numberIn, signedIn } from './lane-builder.ts';

/** An index is in units of vscale if the part that it places is scalable. */
const startOf = ({ unit }: LaneBuilder, index: Value, part: Type): number =>
  numberIn(index) * (part.kind === 'vector' && part.scalable ? unit.vscale : 1);

function splice(builder: LaneBuilder, [first, second]: readonly Value[], start: number): Value {
  const length = lengthOf(first);
  return start < 0 || start > length ? poison(first.type) : builder.pick(first, length, (at) => start + at, second);
}

/** The value for the first lane that is on, in this order. What the later lanes hold does not matter. */
function firstOn(
  builder: LaneBuilder,
  mask: Value,
  order: readonly number[],
  valueAt: (lane: number) => Value,
  otherwise: Value,
): Value {
  return order.reduceRight(
    (later, lane) => builder.select(builder.extractElement(mask, lane), valueAt(lane), later),
    otherwise,
  );
}

/** The number of the first lane that is on, or `count`. */
export function trailingZeros(builder: LaneBuilder, mask: Value, zeroIsPoison: Value, count: Value): Value {
  const { type } = builder.given;
  const length = lengthOf(mask);
  if (type.kind !== 'int') builder.malformed();
  if (length >= 2 ** type.widthBits) builder.demand(zero(i1));
  const otherwise = numberIn(zeroIsPoison) ? poison(type) : builder.resized(count, type);
  const order = listOf(length, (lane) => lane);
  return firstOn(builder, mask, order, (lane) => builder.integer(type, lane), otherwise);
}

export const nonZero = (builder: LaneBuilder, vector: Value): Value => builder.compare('ne', vector, zero(vector.type));

export const interleave: Expansion = (builder, parts) => {
  const length = lengthOf(parts[0]);
  const all = parts.reduce((whole, part) => builder.concatenate(whole, part));
  return builder.pick(all, lengthOf(all), (at) => (at % parts.length) * length + Math.floor(at / parts.length));
};

export function deinterleave(builder: LaneBuilder, whole: Value, factor: number): Value {
  const { type } = builder.given;
  if (type.kind !== 'struct' || type.fields.length !== factor || lengthOf(whole) % factor !== 0) builder.malformed();
  const parts = listOf(factor, (part) => builder.pick(whole, lengthOf(whole) / factor, (at) => at * factor + part));
  return parts.reduce((struct, part, at) => builder.insertValue(struct, part, [at]), poison(type));
}

/** Which lane takes which term is open. `requireOnlySums` sees to it that no program can tell. */
function partialSum(builder: LaneBuilder, [start, terms]: readonly Value[], op: 'add' | 'fadd'): Value {
  const length = lengthOf(start);
  if (lengthOf(terms) % length !== 0) builder.malformed();
  const flags = op === 'fadd' ? [...new Set([...builder.given.flags, 'reassoc', 'contract'] as const)] : [];
  const parts = listOf(lengthOf(terms) / length, (part) => builder.pick(terms, length, (at) => part * length + at));
  return parts.reduce((sum, part) => builder.operation(op, [sum, part], { flags }), start);
}

const vectorLength: Expansion = (builder, [given, factor, isScalable]) => {
  const { vscale, splitsEvenly } = builder.unit;
  const type = elementBits(given.type) > 32 ? given.type : i32;
  const count = builder.resized(given, type);
  const [most, one] = [numberIn(factor) * (numberIn(isScalable) ? vscale : 1), 1].map((n) => builder.integer(type, n));
  if (!splitsEvenly) return builder.resized(builder.operation('umin', [count, most]), i32);
  const dividedUp = (by: Value): Value =>
    builder.operation('add', [builder.operation('udiv', [builder.operation('usub.sat', [count, one]), by]), one]);
  return builder.resized(builder.operation('umin', [count, dividedUp(dividedUp(most))]), i32);
};

const activeLanes: Expansion = (builder, [base, count]) => {
  const length = builder.resultLanes;
  // The sum of the base and the lane's number does not wrap.
  const left = builder.operation('usub.sat', [count, base]);
  const wide = builder.resized(left, elementBits(left.type) > 32 ? left.type : i32);
  return builder.below(
    builder.resized(builder.operation('umin', [wide, builder.integer(wide.type, length)]), i32),
    length,
  );
};

const compress: Expansion = (builder, [vector, mask, rest]) => {
  const length = lengthOf(vector);
  const packed = listOf(length, (lane) => lane).reduceRight((later: Value, lane) => {
    const pushed = builder.pick(vector, length, (at) => (at === 0 ? lane : length + at - 1), later);
    return builder.select(builder.extractElement(mask, lane), pushed, later);
  }, poison(vector.type));
  const count = builder.operation('vector.reduce.add', [builder.cast('zext', mask, i32)]);
  return builder.select(builder.below(count, length), packed, rest);
};

/** The intrinsics that count, move or search lanes. */
export const rearrangements = {
  vscale: (builder) => {
    const [{ type }, { vscale }] = [builder.given, builder.unit];
    return vscale < 2 ** elementBits(type) ? builder.integer(type, vscale) : poison(type);
  },
  stepvector: (builder) => builder.steps(builder.resultLanes, elementOf(builder.given.type)),
  'get.active.lane.mask': activeLanes,
  'get.vector.length': vectorLength,
  'cttz.elts': (builder, [vector, zeroIsPoison]) =>
    trailingZeros(builder, nonZero(builder, vector), zeroIsPoison, builder.integer(i32, lengthOf(vector))),
  'vector.reverse': (builder, [vector]) => builder.pick(vector, lengthOf(vector), (at) => lengthOf(vector) - 1 - at),
  'vector.extract': (builder, [whole, index]) => {
    const [start, length] = [startOf(builder, index, builder.written.type), builder.resultLanes];
    if (start + length <= lengthOf(whole)) return builder.pick(whole, length, (at) => start + at);
    return poison(vectorType(length, elementOf(whole.type)));
  },
  'vector.insert': (builder, [whole, part, index]) => {
    const [start, length] = [startOf(builder, index, builder.written.operands[1].type), lengthOf(whole)];
    if (start + lengthOf(part) > length) return poison(whole.type);
    const isPart = (lane: number): boolean => lane >= start && lane < start + lengthOf(part);
    const placed = builder.pick(part, length, (at) => (isPart(at) ? at - start : undefined));
    return builder.pick(whole, length, (at) => (isPart(at) ? length + at : at), placed);
  },
  'vector.splice': (builder, operands) => {
    const offset = signedIn(operands[2]);
    return splice(builder, operands, offset < 0 ? lengthOf(operands[0]) + offset : offset);
  },
  'vector.splice.left': (builder, operands) => splice(builder, operands, numberIn(operands[2])),
  'vector.splice.right': (builder, operands) =>
    splice(builder, operands, lengthOf(operands[0]) - numberIn(operands[2])),
  'vector.compress': compress,
  'vector.extract.last.active': (builder, [vector, mask, otherwise]) => {
    const order = listOf(lengthOf(vector), (lane) => lane).reverse();
    return firstOn(builder, mask, order, (lane) => builder.extractElement(vector, lane), otherwise);
  },
  'vector.match': (builder, [vector, needles, mask]) => {
    const needle = (lane: number): Value => builder.pick(needles, lengthOf(vector), () => lane);
    const found = listOf(lengthOf(needles), (lane) => builder.compare('eq', vector, needle(lane)));
    return builder.select(
      mask,
      found.reduce((a, b) => builder.operation('or', [a, b])),
      zero(mask.type),
    );
  },
  'vector.partial.reduce.add': (builder, operands) => partialSum(builder, operands, 'add'),
  'vector.partial.reduce.fadd': (builder, operands) => partialSum(builder, operands, 'fadd'),
} satisfies Record<string, Expansion>;
