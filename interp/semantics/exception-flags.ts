import { compare } from '../float/arithmetic.ts';
import { type FloatFormat, isInfinite, isNan, isSignalling, isSubnormal, isZero } from '../float/format.ts';
import type { RoundingMode } from '../float/round.ts';
import type { FloatOperationName } from '../ir/operations.ts';
import { floatSemantics } from './float-semantics.ts';
import type { LaneContext } from './lane-semantics.ts';

// The exceptions of IEEE 754 that one operation raises.

/** By their bits, the gravest first. */
export const exceptionNames = ['invalid', 'divide-by-zero', 'overflow', 'underflow', 'inexact'] as const;
const [invalid, divideByZero, overflow, underflow, inexact] = exceptionNames.map((_, bit) => 1 << bit);

/** Two sets of bits. They differ where processors or versions of C do, or where the operation is not modelled. */
export interface Raised {
  readonly certain: number;
  readonly possible: number;
}

export const anyException: Raised = { certain: 0, possible: 2 ** exceptionNames.length - 1 };
const just = (certain: number, perhaps = 0): Raised => ({ certain, possible: certain | perhaps });

/** `context` has the current rounding mode. */
type Raising = (context: LaneContext, operands: readonly bigint[]) => Raised;

const resultOf = (op: FloatOperationName, context: LaneContext, [a, b, c]: readonly bigint[]): unknown =>
  floatSemantics[op].evaluate(context, a, b, c);

/** For an operation whose first `count` operands are floats. */
function unlessNan(count: number, raising: Raising): Raising {
  return (context, operands) => {
    const floats = operands.slice(0, count);
    if (floats.some((bits) => isSignalling(context.from, bits))) return just(invalid);
    // Whether `fma(0, inf, NaN)` is invalid is left open.
    return floats.some((bits) => isNan(context.from, bits))
      ? just(0, count > 2 ? invalid : 0)
      : raising(context, operands);
  };
}

const isTiny = (format: FloatFormat, bits: bigint): boolean => isZero(format, bits) || isSubnormal(format, bits);

/** A result is exact if it is the same upward and downward. */
function rounding(op: FloatOperationName, count: number): Raising {
  return unlessNan(count, (context, operands) => {
    const { to } = context;
    const inMode = (mode: RoundingMode): bigint => resultOf(op, { ...context, rounding: mode }, operands) as bigint;
    const ends = [inMode('downward'), inMode('upward')];
    const ordering = compare(to, ends[0], ends[1]);
    if (ordering === 'unordered') return just(invalid);
    if (ordering === 'equal')
      return just(op === 'fdiv' && isZero(to, operands[1]) && !isInfinite(to, operands[0]) ? divideByZero : 0);
    if (ends.some((end) => isInfinite(to, end)))
      return just(inexact | (isInfinite(to, inMode(context.rounding)) ? overflow : 0), overflow);
    // A processor may tell what is tiny before it rounds or after.
    const tiny = ends.filter((end) => isTiny(to, end)).length;
    return just(inexact | (tiny === 2 ? underflow : 0), tiny > 0 ? underflow : 0);
  });
}

/** Only `rint` and `lrint` must tell that they have rounded, and only `nearbyint` must not. */
const integral = (tells: 'must' | 'may' | 'never'): Raising =>
  unlessNan(1, (context, operands) => {
    const whole = resultOf('ftrunc', { ...context, to: context.from }, operands) as bigint;
    const flag = tells === 'never' || compare(context.from, whole, operands[0]) === 'equal' ? 0 : inexact;
    return tells === 'must' ? just(flag) : just(0, flag);
  });

/** Out of range, the result is poison or unspecified. */
const toInteger =
  (op: FloatOperationName, tells: 'must' | 'may'): Raising =>
  (context, operands) =>
    typeof resultOf(op, context, operands) === 'bigint' ? integral(tells)(context, operands) : anyException;

const [sum, product, fused] = [rounding('fadd', 2), rounding('fmul', 2), rounding('fma', 3)];

const fusedOrNot: Raising = (context, operands) => {
  const rounded = resultOf('fmul', context, operands) as bigint;
  const [whole, first] = [fused(context, operands), product(context, operands)];
  const second = sum(context, [isNan(context.to, rounded) ? context.to.preferredNan : rounded, operands[2]]);
  return {
    certain: whole.certain & (first.certain | second.certain),
    possible: whole.possible | first.possible | second.possible,
  };
};

const choosing: Raising = ({ from }, [a, b]) => just(0, isSignalling(from, a) || isSignalling(from, b) ? invalid : 0);

const raising: Partial<Record<string, Raising>> = {
  fadd: sum,
  fsub: rounding('fsub', 2),
  fmul: product,
  fdiv: rounding('fdiv', 2),
  frem: rounding('frem', 2),
  fma: fused,
  fmuladd: fusedOrNot,
  sqrt: rounding('sqrt', 1),
  ldexp: rounding('ldexp', 1),
  fpext: rounding('fpext', 1),
  fptrunc: rounding('fptrunc', 1),
  sitofp: rounding('sitofp', 0),
  uitofp: rounding('uitofp', 0),
  fcmp: unlessNan(2, () => just(0)),
  fcmps: ({ from }, [a, b]) => just(isNan(from, a) || isNan(from, b) ? invalid : 0),
  rint: integral('must'),
  nearbyint: integral('never'),
  lrint: toInteger('lrint', 'must'),
  llrint: toInteger('llrint', 'must'),
  ...Object.fromEntries([
    ...['floor', 'ceil', 'ftrunc', 'round', 'roundeven'].map((op) => [op, integral('may')]),
    ...(['fptosi', 'fptoui', 'lround', 'llround'] as const).map((op) => [op, toInteger(op, 'may')]),
    ...['minnum', 'maxnum', 'minimum', 'maximum'].map((op) => [op, choosing]),
  ]),
};

/** What the operation of this name raises. A signalling comparison is `fcmps`. */
export const raisedBy = (name: string, context: LaneContext, operands: readonly bigint[]): Raised =>
  raising[name]?.(context, operands) ?? anyException;
