import { add, divide, fusedMultiplyAdd, multiply, squareRoot, subtract } from '../float/arithmetic.ts';
import { type FloatFormat, isNan } from '../float/format.ts';
import type { RoundingMode } from '../float/round.ts';
import type { Call } from '../ir/instructions.ts';
import type { FloatType } from '../ir/types.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import { combine } from './combine.ts';
import { indeterminacyOf, type Pending, rounded, type Settled, sampleOf, Undef } from './lanes.ts';
import type { Builtin } from './memory-actions.ts';
import { nanPatterns } from './nan.ts';
import { guess } from './undef.ts';

type Formula = (format: FloatFormat, operands: readonly bigint[], mode: RoundingMode) => bigint;

const formulas: Readonly<Record<string, Formula>> = {
  fadd: (format, [a, b], mode) => add(format, a, b, mode),
  fsub: (format, [a, b], mode) => subtract(format, a, b, mode),
  fmul: (format, [a, b], mode) => multiply(format, a, b, mode),
  fdiv: (format, [a, b], mode) => divide(format, a, b, mode),
  fma: (format, [a, b, c], mode) => fusedMultiplyAdd(format, a, b, c, mode),
  sqrt: (format, [a], mode) => squareRoot(format, a, mode),
};

/** A call of a `directedPrimitive`, on scalars. */
export function directedArithmetic(call: Call, op: string, mode: RoundingMode): Builtin {
  const type = call.type as FloatType;
  const { format } = type;
  return (machine, given) => {
    const lanes = given.map(([lane]) => {
      const sample = sampleOf(lane);
      return sample instanceof Undef ? guess(machine, sample, type, 'undef') : lane;
    });
    if (lanes.includes(POISON)) return [POISON];
    const results = (options: readonly Settled[]): bigint[] => {
      const operands = options.map(rounded) as bigint[];
      const result = formulas[op](format, operands, mode);
      return isNan(format, result) ? nanPatterns(format, format, operands, false, machine.settings) : [result];
    };
    const result = combine(machine, call, lanes.map(sampleOf) as (Settled | Pending)[], results, format);
    return [machine.markIndeterminate(result, indeterminacyOf(lanes))];
  };
}
