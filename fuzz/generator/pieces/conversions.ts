import {
  elementBits,
  elementOf,
  type FloatType,
  i32,
  intType,
  type Type,
  withElement,
} from '../../../interp/ir/types.ts';
import { constant, numberConstant, type Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import { binaryFor, boolLike, convert, extend, floatUnary, otherFloat, roundings, widerFloat } from '../draft/emit.ts';
import { floats, integers, numbers, type Piece } from '../draft/piece.ts';
import { exponent } from './table.ts';

/** An integer whose range LLVM can often tell, with about as many bits as a format in play holds exactly. */
export function boundedInteger(draft: Draft, type: Type): Value {
  const width = elementBits(type);
  const { precision, maxExponent } = draft.pick(draft.profile.floats).format;
  const wanted = draft.pick([precision, precision, maxExponent + 1, draft.between(1, width)]) + draft.between(-1, 1);
  const bits = BigInt(Math.max(1, Math.min(wanted, width - 1)));
  const roll = draft.between(0, 15);
  if (roll < 2) return convert(draft, draft.value(draft.integerLike(type)), type);
  const x = draft.value(type);
  const [mask, spare] = [(1n << bits) - 1n, BigInt(width) - bits];
  if (roll < 6) return draft.op('and', [x, constant(type, mask)]);
  if (roll < 7) return draft.op('and', [x, constant(type, mask << BigInt(draft.between(0, Number(spare))))]);
  if (roll < 9) return draft.op(draft.pick(['lshr', 'ashr', 'ashr', 'shl']), [x, constant(type, spare)]);
  if (roll < 10) return draft.op('or', [x, constant(type, draft.pick([1n, ~mask]))]);
  return x;
}

export const truncate = (draft: Draft, value: Value, type: Type): Value =>
  draft.cast(draft.pick(['fptosi', 'fptosi', 'fptoui']), value, elementOf(type));

/** Brings operands into a wider format, from any other, operates there, and rounds the result to the type. */
function widenOperateNarrow(draft: Draft, type: Type): Value {
  const wide = elementBits(type) === 16 ? widerFloat(draft, type) : draft.floatLike(type);
  const widened = (): Value => {
    const source = draft.chance(70)
      ? draft.narrowLike(type)
      : draft.chance(70)
        ? draft.floatLike(type)
        : draft.integerLike(type);
    return convert(draft, draft.value(source), wide);
  };
  const other = (): Value => {
    if (draft.chance(65)) return widened();
    return draft.chance(50) ? draft.constant(wide) : numberConstant(wide, draft.between(-64, 64) / 8);
  };
  const roll = draft.between(0, 19);
  const x = widened();
  let result: Value;
  if (roll < 4) result = draft.op(floatUnary(draft), [x]);
  else if (roll < 6) result = draft.op('fma', [x, other(), other()]);
  else if (roll < 7) result = draft.op('ldexp', [x, exponent(draft, withElement(type, i32))]);
  else result = draft.op(binaryFor(draft, wide), draft.eitherOrder(x, other()));
  return convert(draft, draft.chance(15) ? extend(draft, result) : result, type);
}

function castChain(draft: Draft, type: Type): Value {
  const middle = otherFloat(draft, type);
  const source = draft.chance(30)
    ? boundedInteger(draft, draft.integerLike(type))
    : draft.value(otherFloat(draft, middle));
  return convert(draft, convert(draft, source, middle), type);
}

/** Arithmetic on converted integers, which LLVM may do on the integers instead. */
function convertedArithmetic(draft: Draft, type: Type): Value {
  const integer = draft.integerLike(type);
  const side = (): Value => convert(draft, boundedInteger(draft, integer), type);
  const x = side();
  if (draft.chance(15)) return extend(draft, x);
  const whole = (): number => draft.pick([draft.between(-4, 4), draft.between(-300, 300), 2 ** draft.between(3, 15)]);
  const y = draft.chance(50) ? side() : draft.chance(70) ? numberConstant(type, whole()) : draft.constant(type);
  return draft.op(draft.pick(['fadd', 'fsub', 'fmul']), draft.eitherOrder(x, y));
}

function throughInteger(draft: Draft, type: Type): Value {
  const source = draft.value(draft.chance(60) ? type : draft.floatLike(type));
  return convert(draft, truncate(draft, source, draft.integerLike(type)), type);
}

function throughFloat(draft: Draft, type: Type): Value {
  const middle = draft.floatLike(type);
  if (draft.chance(35)) return truncate(draft, convertedArithmetic(draft, middle), type);
  const source = boundedInteger(draft, draft.chance(50) ? type : draft.integerLike(type));
  const converted = convert(draft, source, middle);
  if (!draft.has('odd-widths') || draft.chance(40)) return truncate(draft, converted, type);
  // A round trip is dropped if the integer is thought to fit, so its width lies beside the format's precision.
  const { precision } = (elementOf(middle) as FloatType).format;
  return convert(draft, truncate(draft, converted, intType(precision + draft.between(0, 2))), type);
}

/** An integer from a float that was just rounded, scaled or converted. */
function truncateResult(draft: Draft, type: Type): Value {
  const source = draft.floatLike(type);
  const x = draft.value(source);
  const roll = draft.between(0, 2);
  if (roll === 0) return truncate(draft, draft.op(draft.pick(roundings), [x]), type);
  return truncate(draft, roll === 1 ? convert(draft, x, otherFloat(draft, source)) : extend(draft, x), type);
}

/** An integer from a float, then resized, masked or tested. */
function useTruncated(draft: Draft, type: Type): Value {
  const whole = truncate(draft, draft.value(draft.floatLike(type)), draft.integerLike(type));
  return elementOf(whole.type) === elementOf(type) ? extend(draft, whole) : convert(draft, whole, type);
}

/** Clamps to the range of a narrower integer, before or after the conversion. */
function saturate(draft: Draft, type: Type): Value {
  const bits = Math.min(draft.pick([4, 7, 8, 15, 16, 31]), elementBits(type) - 1);
  const [low, high] = [draft.pick([0, -(2 ** bits)]), 2 ** bits - 1];
  const x = draft.value(draft.floatLike(type));
  if (draft.chance(50)) {
    const raised = draft.op('smax', [truncate(draft, x, type), numberConstant(type, low)]);
    return draft.op('smin', [raised, numberConstant(type, high)]);
  }
  const raised = draft.op(draft.pick(['maxnum', 'maximum']), [x, numberConstant(x.type, low)]);
  return truncate(draft, draft.op(draft.pick(['minnum', 'minimum']), [raised, numberConstant(x.type, high)]), type);
}

function fromBool(draft: Draft, type: Type): Value {
  const number = convert(draft, draft.value(boolLike(type)), type);
  return draft.chance(70) ? extend(draft, number) : number;
}

export const conversionPieces: readonly Piece[] = [
  { makes: floats, weight: 44, cost: 3, emit: widenOperateNarrow },
  { makes: floats, weight: 16, cost: 2, emit: castChain },
  {
    makes: floats,
    weight: 8,
    cost: 2,
    emit: (draft, type) => convert(draft, boundedInteger(draft, draft.integerLike(type)), type),
  },
  { makes: floats, weight: 24, cost: 3, emit: convertedArithmetic },
  { makes: floats, weight: 7, cost: 2, emit: throughInteger },
  { makes: integers, weight: 60, cost: 2, emit: throughFloat },
  { makes: integers, weight: 25, cost: 2, emit: truncateResult },
  { makes: integers, weight: 20, cost: 2, emit: useTruncated },
  { makes: integers, weight: 12, cost: 3, emit: saturate },
  { makes: numbers, weight: 6, cost: 3, emit: fromBool },
];
