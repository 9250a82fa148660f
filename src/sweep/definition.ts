import * as arithmetic from '../../interp/float/arithmetic.ts';
import { classOf, float, floatClasses, isInfinite, isNan } from '../../interp/float/format.ts';
import { type FloatType, floatTypes, formatOf, type NumberType } from '../../interp/ir/types.ts';
import { floatSemantics } from '../../interp/semantics/float-semantics.ts';
import type { LaneContext, LaneFunction, LaneResult } from '../../interp/semantics/lane-semantics.ts';
import { type SweepRow, signatureOf, typesAt } from './rows.ts';

/** Gives one result for each field. Every NaN is the preferred one. */
export type Evaluator = (operands: readonly bigint[]) => LaneResult[];

/** What a row compares, in exact integer arithmetic. */
export interface RowDefinition {
  readonly native: Evaluator;
  readonly detoured: Evaluator;
}

/** What an `fcmp` row gives, as in the encoding of LLVM's predicates. */
export const orderingCodes = { equal: 1, greater: 2, less: 4, unordered: 8 } as const;

function fieldsOf({ op }: SweepRow): LaneFunction[] {
  if (op === 'fcmp') return [({ from }, a, b) => BigInt(orderingCodes[arithmetic.compare(from, a, b)])];
  if (op === 'is.fpclass') return [({ from }, a) => BigInt(isNan(from, a) ? floatClasses.nan : classOf(from, a))];
  const { evaluate, second } = floatSemantics[op];
  if (op === 'convert.to.arbitrary.fp') return [(context, a) => evaluate(context, a, 1n, 0n)];
  return second ? [evaluate, second] : [evaluate];
}

const withOneNan = (type: NumberType, result: LaneResult): LaneResult =>
  type.kind === 'float' && typeof result === 'bigint' && isNan(type.format, result) ? type.format.preferredNan : result;

function computedIn(row: SweepRow, own: FloatType): Evaluator {
  const { operands, results } = signatureOf(row);
  const [first, second = first] = typesAt(operands, own);
  const types = typesAt(results, own);
  const fields = fieldsOf(row);
  const contexts = types.map(
    (type): LaneContext => ({
      from: formatOf(first) ?? own.format,
      to: formatOf(type) ?? own.format,
      widthBits: first.widthBits,
      secondBits: second.widthBits,
      resultBits: type.widthBits,
      flags: [],
      predicate: 'false',
      rounding: row.rounding ?? 'tonearest',
      small: row.small,
    }),
  );
  return ([a, b = 0n, c = 0n]) => fields.map((field, at) => withOneNan(types[at], field(contexts[at], a, b, c)));
}

function promotedTo(row: SweepRow, wide: FloatType): Evaluator {
  const { operands, results } = signatureOf(row);
  const { format } = row.type;
  const compute = computedIn(row, wide);
  // A NaN keeps its sign, as it does in hardware, for `copysign` to read.
  const widen = (bits: bigint): bigint =>
    arithmetic.convert(format, wide.format, bits) | (bits >= format.signBit ? wide.format.signBit : 0n);
  return (given) =>
    compute(given.map((bits, at) => (operands[at] === 'own' ? widen(bits) : bits))).map((result, at) =>
      results[at] === 'own' ? arithmetic.convert(wide.format, format, result as bigint, row.rounding) : result,
    );
}

function detourOf(row: SweepRow): Evaluator {
  const { format } = row.type;
  if (row.through === 'ieee-remainder') return ([a, b]) => [arithmetic.ieeeRemainder(format, a, b)];
  if (row.through !== 'float-quotient') return promotedTo(row, floatTypes[row.through]);
  return (operands) => {
    const [x, y] = operands.map((bits) => arithmetic.convert(format, float, bits));
    const whole = arithmetic.integral(float, arithmetic.divide(float, x, y), 'towardzero');
    const rest = isInfinite(float, y) ? x : arithmetic.fusedMultiplyAdd(float, whole ^ float.signBit, y, x);
    return [arithmetic.convert(float, format, rest)];
  };
}

export const definitionOf = (row: SweepRow): RowDefinition => ({
  native: computedIn(row, row.type),
  detoured: detourOf(row),
});

export function differsOn({ native, detoured }: RowDefinition, operands: readonly bigint[]): boolean {
  const expected = native(operands);
  return detoured(operands).some((result, field) => result !== expected[field]);
}
