import { double, type FloatFormat, half } from '../float/format.ts';
import { floatPredicateHolds } from '../ir/flags.ts';
import type { FloatOperationName } from '../ir/operations.ts';
import { convertTo, roundSumTo, roundTo } from './carriers.ts';
import {
  classOf,
  copySign,
  exactSum,
  isFiniteLane,
  isInfinite,
  isNan,
  magnitude,
  negated,
  quieted,
  signOf,
  sumToOdd,
} from './float-lanes.ts';
import type { Formula, FormulaResult } from './formula.ts';
import {
  allOnes,
  boolOf,
  f64Terms,
  fromWholeF64,
  isNegative,
  literal,
  resize,
  signBit,
  signExtend,
  widen,
} from './integer-lanes.ts';
import {
  and,
  andNot,
  f64ToF32,
  floatConstant,
  hasBits,
  highWords,
  int,
  intConstant,
  isWide,
  not,
  or,
  type Quad,
  real,
  select,
  toF64,
} from './simd.ts';

type Unary = (a: Quad) => Quad;
type QuadBinary = (a: Quad, b: Quad) => Quad;

/** An f32 has over twice the precision of half and bfloat, so for `+ - * /` and `sqrt` rounding twice is harmless. */
const rounded =
  (compute: QuadBinary, round = roundTo): Formula =>
  ({ to }, a, b) => ({ value: round(to, compute(a, b)) });

const exactly =
  (compute: QuadBinary): Formula =>
  (_, a, b) => ({ value: compute(a, b) });

const preferringNumbers = (pick: QuadBinary): Formula =>
  exactly((a, b) => pick(select(isNan(a), b, a), select(isNan(b), a, b)));

/** Adds the number just below one half, since adding a half would round that very number up to 1. */
function roundTiesAway(a: Quad): Quad {
  const nearlyHalf = floatConstant(0.5 - 2 ** (isWide(a) ? -54 : -25), isWide(a));
  return real.trunc(real.add(a, or(nearlyHalf, signOf(a))));
}

/** Dekker's product: the rounded product and its exact error. */
function exactProduct(a: Quad, b: Quad): [product: Quad, error: Quad] {
  const [[aHigh, aLow], [bHigh, bLow]] = [a, b].map((x) => {
    const scaled = real.mul(x, 2 ** 27 + 1);
    const high = real.sub(scaled, real.sub(scaled, x));
    return [high, real.sub(x, high)];
  });
  const product = real.mul(a, b);
  const terms = [real.mul(aHigh, bLow), real.mul(aLow, bHigh), real.mul(aLow, bLow)];
  return [product, terms.reduce(real.add, real.sub(real.mul(aHigh, bHigh), product))];
}

/** Boldo and Melquiond's emulation, which holds while nothing overflows and the product does not underflow. */
function fusedDouble(a: Quad, b: Quad, c: Quad): FormulaResult {
  const [product, productError] = exactProduct(a, b);
  const [sum, sumError] = exactSum(c, product);
  const hasRealProduct = [isFiniteLane(a), isFiniteLane(b), real.ne(a, 0), real.ne(b, 0)].reduce(and);
  const inRange = [a, b, c, product]
    .map((x) => real.lt(magnitude(x), 2 ** 990))
    .reduce(and, real.gt(magnitude(product), 2 ** -900));
  const general = select(isFiniteLane(c), real.add(sum, sumToOdd(sumError, productError)), c);
  return {
    value: select(hasRealProduct, general, sum),
    deferred: andNot(and(hasRealProduct, isFiniteLane(c)), inRange),
  };
}

function fused(format: FloatFormat, a: Quad, b: Quad, c: Quad): FormulaResult {
  if (format === double) return fusedDouble(a, b, c);
  return { value: roundTo(format, sumToOdd(real.mul(toF64(a), toF64(b)), toF64(c))) };
}

/** The product of a quotient and a divisor is exact in an f64 while the quotient is small, as any of halves is. */
const remainder: Formula = ({ to }, a, b) => {
  if (to === double) return undefined;
  const [x, y] = [toF64(a), toF64(b)];
  const quotient = real.trunc(real.div(x, y));
  const rest = f64ToF32(real.sub(x, real.mul(quotient, y)));
  return {
    value: quieted(select(and(isInfinite(b), isFiniteLane(a)), a, copySign(rest, a))),
    deferred: to === half ? undefined : real.ge(magnitude(quotient), 2 ** (52 - to.precision)),
  };
};

const powerOfTwo = (exponent: Quad): Quad => int.shl(widen(int.add(exponent, double.maxExponent), false), 52);

/** Only the last factor may round: the steps down stop 53 binades short of making a normal number subnormal. */
const scale: Formula = ({ to, secondBits }, a, n) => {
  if (isWide(n)) return undefined;
  const within = (x: Quad, low: number, high: number): Quad => int.max(int.min(x, high), low);
  let exponent = signExtend(secondBits, n);
  if (to !== double) return { value: roundTo(to, real.mul(toF64(a), powerOfTwo(within(exponent, -400, 400)))) };
  let value = a;
  for (let round = 0; round < 2; round++) {
    const step = or(and(int.gt(exponent, 1023), 1023), and(int.lt(exponent, -1022), -969));
    value = real.mul(value, powerOfTwo(step));
    exponent = int.sub(exponent, step);
  }
  return { value: real.mul(value, powerOfTwo(within(exponent, -1022, 1023))) };
};

/** In an f64 only a subnormal double lacks its leading bit. */
const splitBinade: Formula = ({ from, resultBits }, a) => {
  const wide = toF64(a);
  const isPlain = and(isFiniteLane(a), real.ne(a, 0));
  const fraction = or(andNot(wide, double.infinity), floatConstant(0.5, true));
  const field = and(int.lshr(highWords(wide), double.fractionBits - 32), 2 * double.maxExponent + 1);
  return {
    value: select(isPlain, isWide(a) ? fraction : f64ToF32(fraction), a),
    second: resize(resultBits, and(int.sub(field, double.maxExponent - 1), isPlain), true),
    secondArbitrary: not(isFiniteLane(a)),
    deferred: from === double ? and(isPlain, int.eq(field, 0)) : undefined,
  };
};

const conversion: Formula = ({ to, rounding }, a) => {
  if (rounding !== 'tonearest') return undefined;
  return { value: convertTo(to, a) };
};

const fromInteger =
  (isSigned: boolean): Formula =>
  ({ to, widthBits, flags }, a) => ({
    value: roundTo(to, f64Terms(widthBits, a, isSigned).reduce(to === double ? real.add : sumToOdd)),
    poison: flags.includes('nneg') ? isNegative(widthBits, a) : undefined,
  });

const toInteger =
  (round: Unary, isSigned: boolean, outOfRange: 'poison' | 'arbitrary' | 'saturate'): Formula =>
  ({ resultBits: width }, a) => {
    const whole = toF64(round(a));
    const end = 2 ** (isSigned ? width - 1 : width);
    const [tooLow, tooHigh] = [real.lt(whole, isSigned ? -end : 0), real.ge(whole, end)];
    const fits = not([tooLow, tooHigh, isNan(a)].reduce(or));
    const value = select(fits, fromWholeF64(width, whole), 0);
    if (outOfRange !== 'saturate') return { value, [outOfRange]: not(fits) };
    const [min, max] = isSigned ? [signBit(width), signBit(width) - 1n] : [0n, allOnes(width)];
    return { value: select(tooLow, literal(width, min), select(tooHigh, literal(width, max), value)) };
  };

const compare: Formula = ({ predicate }, a, b) => {
  const orderings = [
    ['less', real.lt(a, b)],
    ['equal', real.eq(a, b)],
    ['greater', real.gt(a, b)],
    ['unordered', or(isNan(a), isNan(b))],
  ] as const;
  const holding = orderings.filter(([ordering]) => floatPredicateHolds(predicate, ordering)).map(([, mask]) => mask);
  return { value: boolOf(holding.reduce(or, intConstant(0))) };
};

/** The operations that are left out run one input at a time. */
export const floatFormulas: Readonly<Partial<Record<FloatOperationName, Formula>>> = {
  fadd: rounded(real.add, roundSumTo),
  fsub: rounded(real.sub, roundSumTo),
  fmul: rounded(real.mul),
  fdiv: rounded(real.div),
  frem: remainder,
  fma: ({ to }, a, b, c) => fused(to, a, b, c),
  fmuladd: ({ to }, a, b, c) => {
    const outcome = fused(to, a, b, c);
    const unfused = roundTo(to, real.add(roundTo(to, real.mul(a, b)), c));
    return { ...outcome, chosen: int.ne(quieted(outcome.value), quieted(unfused)) };
  },
  sqrt: rounded(real.sqrt),
  floor: exactly(real.floor),
  ceil: exactly(real.ceil),
  ftrunc: exactly(real.trunc),
  round: exactly(roundTiesAway),
  roundeven: exactly(real.nearest),
  rint: exactly(real.nearest),
  nearbyint: exactly(real.nearest),
  minnum: preferringNumbers(real.minimum),
  maxnum: preferringNumbers(real.maximum),
  minimum: exactly(real.minimum),
  maximum: exactly(real.maximum),
  minimumnum: preferringNumbers(real.minimum),
  maximumnum: preferringNumbers(real.maximum),
  canonicalize: exactly((a) => a),
  ldexp: scale,
  frexp: splitBinade,
  modf: (_, a) => ({
    value: copySign(select(not(isInfinite(a)), real.sub(a, real.trunc(a)), 0), a),
    second: real.trunc(a),
  }),

  fneg: exactly(negated),
  fabs: exactly(magnitude),
  copysign: exactly(copySign),
  'arithmetic.fence': exactly((a) => a),

  fpext: conversion,
  fptrunc: conversion,
  'fptrunc.round': conversion,
  sitofp: fromInteger(true),
  uitofp: fromInteger(false),

  fcmp: compare,
  fptosi: toInteger(real.trunc, true, 'poison'),
  fptoui: toInteger(real.trunc, false, 'poison'),
  'fptosi.sat': toInteger(real.trunc, true, 'saturate'),
  'fptoui.sat': toInteger(real.trunc, false, 'saturate'),
  lround: toInteger(roundTiesAway, true, 'arbitrary'),
  llround: toInteger(roundTiesAway, true, 'arbitrary'),
  lrint: toInteger(real.nearest, true, 'arbitrary'),
  llrint: toInteger(real.nearest, true, 'arbitrary'),
  'is.fpclass': ({ from }, a, classes) => ({ value: boolOf(hasBits(classOf(from, a), classes)) }),
};
