import { toNumber } from '../../interp/float/arithmetic.ts';
import { difference, type Exact, product, quotient, sum } from '../../interp/float/exact.ts';
import { double, fp128 } from '../../interp/float/format.ts';
import { round } from '../../interp/float/round.ts';
import type { NodeKind } from './graph.ts';
import { exactSum } from './numbers.ts';

const over = (a: Exact, b: Exact): Exact => quotient(a, b, fp128.precision);
const nearestNumber = (a: Exact): number => toNumber(double, round(double, a));

const inverses: Partial<Record<NodeKind, (result: Exact, other: Exact, isFirst: boolean) => Exact>> = {
  add: difference,
  sub: (result, other, isFirst) => (isFirst ? sum(result, other) : difference(other, result)),
  mul: over,
  div: (result, other, isFirst) => (isFirst ? product(result, other) : over(other, result)),
};

/** The operand, as a number and a rest, that makes arithmetic wider than double give `wanted + rest`. */
export function wideOperand(
  kind: NodeKind,
  isFirst: boolean,
  other: number,
  wanted: number,
  rest: number,
): [value: number, rest: number] | undefined {
  const operand = inverses[kind]?.(exactSum(wanted, rest), exactSum(other, 0), isFirst);
  if (!operand) return undefined;
  // No operand helps where the other is zero or infinite, and a NaN asks for none.
  if (operand.kind !== 'finite' || !Number.isFinite(other)) return [Number.NaN, 0];
  const value = nearestNumber(operand);
  return [value, nearestNumber(difference(operand, exactSum(value, 0))) || 0];
}
