import type { FloatFormat } from '../../interp/float/format.ts';
import type { OperationName } from '../../interp/ir/operations.ts';
import { doubleType, type FloatType, floatType, vectorType } from '../../interp/ir/types.ts';
import { aggregate, numberConstant, type Value } from '../../interp/ir/values.ts';
import type { Draft } from './draft/draft.ts';
import { times, weighted } from './draft/weights.ts';

// LLVM folds constants with its own software arithmetic, whose rare paths lie at the ends of a format's range.

const rounding = weighted<OperationName>([
  ['fma', 8],
  ['fptrunc', 5],
  ['fadd', 1],
  ['fsub', 1],
  ['fmul', 1],
  ['fdiv', 1],
  ['frem', 1],
]);

/** From 1 up to 2: any bits, nearly all of them, or very few. */
function significand(draft: Draft, { fractionBits }: FloatFormat): number {
  const bit = (): number => 2 ** -draft.between(1, fractionBits);
  const roll = draft.between(0, 9);
  if (roll < 3) return 2 - 2 ** -fractionBits - (roll === 0 ? bit() / 2 : 0);
  if (roll < 6) return 1 + bit() / 2 + bit() / 2;
  return 1 + draft.between(0, 2 ** 26 - 1) / 2 ** 26 + draft.between(0, 2 ** 26 - 1) / 2 ** 52;
}

/** Among the subnormals, just above them, at the top, or in the middle. */
function edgeExponent(draft: Draft, { minUlpExponent, maxExponent, precision }: FloatFormat): number {
  const roll = draft.between(0, 9);
  if (roll < 6) return minUlpExponent + draft.between(-1, precision + 2);
  return roll < 8 ? maxExponent - draft.between(0, 1) : draft.between(-4, precision);
}

/** The exponents of operands whose result has about this one. */
function operandExponents(draft: Draft, op: OperationName, result: number, { precision }: FloatFormat): number[] {
  const smaller = result - draft.between(0, precision + 2);
  const part = Math.trunc(result / 2) + draft.between(-6, 6);
  if (op === 'fmul') return [part, result - part];
  if (op === 'fdiv') return [part, part - result];
  if (op === 'frem') return [result + draft.between(0, 2 * precision), result];
  if (op !== 'fma') return draft.chance(50) ? [result, smaller] : [smaller, result];
  return draft.chance(65) ? [part, result - part, smaller] : [part, smaller - part, result];
}

/** One operation on constants that are hard to round. With vectors, each lane is a case of its own. */
export function hardConstantOperation(draft: Draft): Value {
  const op = draft.pick(rounding);
  const result = draft.chance(75) ? draft.profile.narrow : draft.pick(draft.profile.floats);
  const wider = [floatType, ...(draft.has('double') ? [doubleType, doubleType] : [])];
  const source: FloatType =
    op === 'fptrunc' ? draft.pick(wider.filter(({ widthBits }) => widthBits > result.widthBits)) : result;
  const { format } = source;
  const operandsOfLane = (): Value[] => {
    const exponent = edgeExponent(draft, draft.chance(70) ? result.format : format);
    return (op === 'fptrunc' ? [exponent] : operandExponents(draft, op, exponent, format)).map((each) =>
      numberConstant(source, draft.pick([1, -1]) * significand(draft, format) * 2 ** each),
    );
  };
  if (!draft.has('vectors')) return draft.op(op, operandsOfLane(), { type: result, flags: [] });
  const lanes = times(8, operandsOfLane);
  const operands = lanes[0].map((_, at) =>
    aggregate(
      vectorType(lanes.length, source),
      lanes.map((lane) => lane[at]),
    ),
  );
  return draft.op(op, operands, { type: vectorType(lanes.length, result), flags: [] });
}
