import * as arithmetic from '../float/arithmetic.ts';
import { type ElementaryFunction, elementary, standIn } from '../float/elementary.ts';
import * as exact from '../float/exact.ts';
import { classOf, type FloatFormat, isNan, isSignalling, isZero } from '../float/format.ts';
import { decode, type RoundingMode, round, roundToIntegral, toInteger } from '../float/round.ts';
import { decodeSmall, roundSmall, type SmallFormat } from '../float/small-formats.ts';
import { floatPredicateHolds } from '../ir/flags.ts';
import type { FloatOperationName } from '../ir/operations.ts';
import { saturate } from './integer-semantics.ts';
import { ARBITRARY, type LaneContext, type LaneFunction, type LaneSemantics, POISON } from './lane-semantics.ts';

/** `whole` is the integer operand, if there is one. */
type ExactFormula = (floats: readonly exact.Exact[], context: LaneContext, whole: bigint) => exact.Exact;

/** Scaling by more than this overflows or underflows every format. */
const scaleLimit = 40_000;

const scaled = (a: exact.Exact, { secondBits }: LaneContext, n: bigint): exact.Exact =>
  exact.scale(a, Math.max(-scaleLimit, Math.min(scaleLimit, Number(BigInt.asIntN(secondBits, n)))));

const productSum: ExactFormula = ([a, b, c], { rounding }) =>
  exact.sum(exact.product(a, b), c, rounding === 'downward');

/** The unrounded results of the operations whose rounding `contract` may drop. */
export const contractible: Readonly<Partial<Record<FloatOperationName, ExactFormula>>> = {
  fadd: ([a, b], { rounding }) => exact.sum(a, b, rounding === 'downward'),
  fsub: ([a, b], { rounding }) => exact.sum(a, exact.negate(b), rounding === 'downward'),
  fmul: ([a, b]) => exact.product(a, b),
  fdiv: ([a, b], { to }) => exact.quotient(a, b, to.precision),
  fma: productSum,
  fmuladd: productSum,
  sqrt: ([a], { to }) => exact.squareRoot(a, to.precision),
  ldexp: ([a], context, n) => scaled(a, context, n),
  fpext: ([a]) => a,
  fptrunc: ([a]) => a,
};

const binary = (compute: typeof arithmetic.add): LaneSemantics => ({
  evaluate: ({ to, rounding }, a, b) => compute(to, a, b, rounding),
});
/** Without a mode of its own, it takes the instruction's. */
const integral = (mode?: RoundingMode): LaneSemantics => ({
  evaluate: ({ to, rounding }, a) => arithmetic.integral(to, a, mode ?? rounding),
});
const conversion: LaneSemantics = {
  evaluate: ({ from, to, rounding }, a) => arithmetic.convert(from, to, a, rounding),
};
const fused: LaneFunction = ({ to, rounding }, a, b, c) => arithmetic.fusedMultiplyAdd(to, a, b, c, rounding);

const toSmall: LaneFunction = ({ from, small, rounding }, a, saturates) =>
  roundSmall(small as SmallFormat, decode(from, a), rounding, saturates === 1n) ?? POISON;

/** The smaller or larger of two numbers, with -0 below +0. */
function extreme(format: FloatFormat, which: 'less' | 'greater', a: bigint, b: bigint): bigint {
  const ordering = arithmetic.compare(format, a, b);
  if (ordering === 'equal') return which === 'less' ? a | b : a & b;
  return ordering === which ? a : b;
}

const nanPropagating = (which: 'less' | 'greater'): LaneSemantics => ({
  evaluate: ({ to }, a, b) => (isNan(to, a) || isNan(to, b) ? to.preferredNan : extreme(to, which, a, b)),
});

const numberPreferring = (which: 'less' | 'greater'): LaneSemantics => ({
  evaluate: ({ to }, a, b) => (isNan(to, a) ? b : isNan(to, b) ? a : extreme(to, which, a, b)),
});

/** LLVM's versions disagree on the zeros and signalling NaNs of minnum and maxnum, so the other answer is an alternative. */
function looselySpecified(which: 'less' | 'greater'): LaneSemantics {
  const { evaluate } = numberPreferring(which);
  const alternative: LaneFunction = (context, a, b, c) => {
    const { to } = context;
    if (isSignalling(to, a) || isSignalling(to, b)) return to.preferredNan;
    if (isZero(to, a) && isZero(to, b)) return extreme(to, which === 'less' ? 'greater' : 'less', a, b);
    return evaluate(context, a, b, c);
  };
  return { evaluate, alternative };
}

const toWhole = (
  mode: RoundingMode | undefined,
  isSigned: boolean,
  outOfRange: typeof POISON | typeof ARBITRARY,
): LaneSemantics => ({
  evaluate: ({ from, resultBits, rounding }, a) => {
    const whole = toInteger(decode(from, a), mode ?? rounding);
    if (whole === undefined) return outOfRange;
    const bits = BigInt.asUintN(resultBits, whole);
    return (isSigned ? BigInt.asIntN(resultBits, bits) : bits) === whole ? bits : outOfRange;
  },
});

const toSaturated = (isSigned: boolean): LaneSemantics => ({
  evaluate: ({ from, resultBits }, a) => {
    const value = decode(from, a);
    if (value.kind === 'nan') return 0n;
    const beyondRange = (value.negative ? -1n : 1n) << BigInt(resultBits);
    return saturate(toInteger(value, 'towardzero') ?? beyondRange, resultBits, isSigned);
  },
});

/** The power of two that `frexp` splits off. */
const binade = ({ significand, exponent }: exact.Exact): number =>
  significand === 0n ? 0 : exact.bitLength(significand) + exponent;

type OnDoubles = (a: number, b: number) => number;

/** Whether Annex F of C fixes this result. The numbers may be stand-ins. */
export function isFixedByC(operands: readonly number[], result: number): boolean {
  const isSpecial = (value: number): boolean => value === 0 || !Number.isFinite(value);
  const isFixing = operands.some(isSpecial) || Math.abs(operands[0]) === 1;
  return Number.isNaN(result) || (isFixing && (isSpecial(result) || Math.abs(result) === 1));
}

function beyondDouble(
  format: FloatFormat,
  name: ElementaryFunction,
  compute: OnDoubles,
  a: exact.Exact,
  b: exact.Exact,
): bigint {
  const [x, y] = [standIn(a), standIn(b)];
  const result = compute(x, y);
  const isFixed = isFixedByC(name === 'pow' || name === 'atan2' ? [x, y] : [x], result);
  return isFixed ? arithmetic.fromNumber(format, result) : round(format, elementary(name, a, b));
}

/** One plausible result. The interpreter marks it as approximate, and judges a different one by its bounds. */
const approximately = (name: ElementaryFunction, compute: OnDoubles): LaneSemantics => ({
  evaluate: ({ to }, a, b) =>
    to.exceedsDouble
      ? beyondDouble(to, name, compute, decode(to, a), decode(to, b))
      : arithmetic.fromNumber(to, compute(arithmetic.toNumber(to, a), arithmetic.toNumber(to, b))),
  onDoubles: compute,
});

/** C's `pow`, which unlike JavaScript's gives 1 for a base of 1, and of -1 with an infinite exponent. */
export const power = (base: number, exponent: number): number =>
  base === 1 || (base === -1 && Math.abs(exponent) === Number.POSITIVE_INFINITY) ? 1 : base ** exponent;

export const floatSemantics: Readonly<Record<FloatOperationName, LaneSemantics>> = {
  fadd: binary(arithmetic.add),
  fsub: binary(arithmetic.subtract),
  fmul: binary(arithmetic.multiply),
  fdiv: binary(arithmetic.divide),
  frem: binary(arithmetic.truncatedRemainder),
  fma: { evaluate: fused },
  fmuladd: {
    evaluate: fused,
    alternative: ({ to, rounding }, a, b, c) =>
      arithmetic.add(to, arithmetic.multiply(to, a, b, rounding), c, rounding),
  },
  sqrt: { evaluate: ({ to, rounding }, a) => arithmetic.squareRoot(to, a, rounding) },
  floor: integral('downward'),
  ceil: integral('upward'),
  ftrunc: integral('towardzero'),
  round: integral('tonearestaway'),
  roundeven: integral('tonearest'),
  rint: integral(),
  nearbyint: integral(),
  minnum: looselySpecified('less'),
  maxnum: looselySpecified('greater'),
  minimum: nanPropagating('less'),
  maximum: nanPropagating('greater'),
  minimumnum: numberPreferring('less'),
  maximumnum: numberPreferring('greater'),
  canonicalize: conversion,
  ldexp: {
    evaluate: (context, a, n) => round(context.to, scaled(decode(context.to, a), context, n), context.rounding),
  },
  frexp: {
    evaluate: ({ to }, a) => round(to, exact.scale(decode(to, a), -binade(decode(to, a)))),
    second: ({ from, resultBits }, a) => {
      const value = decode(from, a);
      return value.kind === 'finite' ? BigInt.asUintN(resultBits, BigInt(binade(value))) : ARBITRARY;
    },
  },
  modf: {
    evaluate: ({ to }, a) => {
      const value = decode(to, a);
      const fraction =
        value.kind === 'infinite' ? 0n : round(to, exact.difference(value, roundToIntegral(value, 'towardzero')));
      return fraction | (a & to.signBit);
    },
    second: integral('towardzero').evaluate,
  },

  fneg: { evaluate: ({ to }, a) => a ^ to.signBit },
  fabs: { evaluate: ({ to }, a) => a & to.magnitudeMask },
  copysign: { evaluate: ({ to }, a, b) => (a & to.magnitudeMask) | (b & to.signBit) },
  'arithmetic.fence': { evaluate: (_, a) => a },

  fpext: conversion,
  fptrunc: conversion,
  'fptrunc.round': conversion,
  'convert.to.fp16': conversion,
  'convert.from.fp16': conversion,
  'convert.to.arbitrary.fp': {
    evaluate: toSmall,
    alternative: (context, a, b, c) =>
      (isNan(context.from, a) ? context.small?.nans[1] : undefined) ?? toSmall(context, a, b, c),
  },
  'convert.from.arbitrary.fp': { evaluate: ({ to, small }, a) => round(to, decodeSmall(small as SmallFormat, a)) },
  sitofp: {
    evaluate: ({ to, widthBits, rounding }, a) => arithmetic.fromInteger(to, BigInt.asIntN(widthBits, a), rounding),
  },
  uitofp: {
    evaluate: ({ to, widthBits, flags, rounding }, a) =>
      flags.includes('nneg') && BigInt.asIntN(widthBits, a) < 0n ? POISON : arithmetic.fromInteger(to, a, rounding),
  },

  fcmp: {
    evaluate: ({ from, predicate }, a, b) => (floatPredicateHolds(predicate, arithmetic.compare(from, a, b)) ? 1n : 0n),
  },
  fptosi: toWhole('towardzero', true, POISON),
  fptoui: toWhole('towardzero', false, POISON),
  'fptosi.sat': toSaturated(true),
  'fptoui.sat': toSaturated(false),
  lround: toWhole('tonearestaway', true, ARBITRARY),
  llround: toWhole('tonearestaway', true, ARBITRARY),
  lrint: toWhole(undefined, true, ARBITRARY),
  llrint: toWhole(undefined, true, ARBITRARY),
  'is.fpclass': { evaluate: ({ from }, a, mask) => (classOf(from, a) & Number(mask) ? 1n : 0n) },

  powi: {
    evaluate: ({ to, secondBits }, a, n) =>
      to.exceedsDouble
        ? beyondDouble(to, 'pow', power, decode(to, a), exact.fromInteger(BigInt.asIntN(secondBits, n)))
        : arithmetic.fromNumber(to, power(arithmetic.toNumber(to, a), Number(BigInt.asIntN(secondBits, n)))),
  },
  pow: approximately('pow', power),
  sin: approximately('sin', Math.sin),
  cos: approximately('cos', Math.cos),
  tan: approximately('tan', Math.tan),
  asin: approximately('asin', Math.asin),
  acos: approximately('acos', Math.acos),
  atan: approximately('atan', Math.atan),
  atan2: approximately('atan2', Math.atan2),
  sinh: approximately('sinh', Math.sinh),
  cosh: approximately('cosh', Math.cosh),
  tanh: approximately('tanh', Math.tanh),
  sincos: { ...approximately('sin', Math.sin), second: approximately('cos', Math.cos).evaluate },
  exp: approximately('exp', Math.exp),
  exp2: approximately('exp2', (a) => 2 ** a),
  exp10: approximately('exp10', (a) => 10 ** a),
  log: approximately('log', Math.log),
  log2: approximately('log2', Math.log2),
  log10: approximately('log10', Math.log10),
};
