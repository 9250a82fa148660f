import { convertTo, fromBits, roundTo } from '../../interp/batch/carriers.ts';
import { copySign, isNan, magnitude, negated, quieted, sumToOdd } from '../../interp/batch/float-lanes.ts';
import {
  and,
  andNot,
  f64ToF32,
  floatConstant,
  i32ToF64,
  int,
  intConstant,
  isWide,
  type Mask,
  or,
  type Quad,
  real,
  select,
  toF64,
  u32ToF64,
  xor,
} from '../../interp/batch/simd.ts';
import type { FloatFormat } from '../../interp/float/format.ts';
import { double, float, formats, half } from '../../interp/float/format.ts';
import type { SmallFormat } from '../../interp/float/small-formats.ts';
import { decodeSmall } from '../../interp/float/small-formats.ts';
import type { FloatOperationName } from '../../interp/ir/operations.ts';
import { orderingCodes } from './definition.ts';
import { exactRemainder, floatQuotientRemainder, floatRemainder, ieeeRemainder } from './remainders.ts';
import { operandTypes, type SweepRow } from './rows.ts';

/** A row's two results: floats in f32 lanes, with one NaN. */
export type Sides = readonly [native: Quad, detoured: Quad];

type SweptBinary = (a: Quad, b: Quad) => Quad;

/** Takes the bits of two 16-bit operands. */
type PairFormula = (row: SweepRow, aBits: Quad, bBits: Quad) => Sides;

const roundBack = (format: FloatFormat, a: Quad): Quad =>
  isWide(a) ? roundTo(format, a) : quieted(roundTo(format, a));

const widened = ({ type, through }: SweepRow, bits: Quad): Quad =>
  through === 'double' ? toF64(fromBits(type.format, bits)) : fromBits(type.format, bits);

/**
 * For an operation that never rounds, the wide result is compared as it is. That is quicker than rounding it back, and
 * no weaker: a value that equals the native result also rounds to it.
 */
const inF32 = (a: Quad): Quad => (isWide(a) ? f64ToF32(a) : a);

/** `native` gives an f64 that is exact or rounded to odd, so the native side is rounded once. */
const arithmetic =
  (compute: SweptBinary, native: (format: FloatFormat, a: Quad, b: Quad) => Quad): PairFormula =>
  (row, aBits, bBits) => {
    const { format } = row.type;
    const [a, b] = [aBits, bBits].map((bits) => toF64(fromBits(format, bits)));
    return [
      roundTo(format, native(format, a, b)),
      roundBack(format, compute(widened(row, aBits), widened(row, bBits))),
    ];
  };

/** A sum of halves has at most 41 bits. */
const sum = (format: FloatFormat, a: Quad, b: Quad): Quad => (format === half ? real.add(a, b) : sumToOdd(a, b));

/** An estimate is cut until its product with the divisor is exact. The remainder then tells where the quotient lies. */
function quotientToOdd(format: FloatFormat, a: Quad, b: Quad): Quad {
  const estimate = andNot(real.div(a, b), 2 ** format.precision - 1);
  const rest = real.sub(magnitude(a), magnitude(real.mul(estimate, b)));
  // Where an operand or the quotient is not finite the rest is a NaN, and the estimate is right.
  const isInexact = real.gt(magnitude(rest), 0);
  return select(isInexact, or(int.sub(estimate, int.lshr(rest, 63)), 1), estimate);
}

const remainder: PairFormula = ({ type: { format }, through }, aBits, bBits) => {
  const [a, b] = [fromBits(format, aBits), fromBits(format, bBits)];
  const exact = exactRemainder(format, a, b);
  const detours: Record<string, Quad> = {
    float: floatRemainder(format, a, b),
    // The long division is itself the `fmod` of doubles.
    double: exact,
    'ieee-remainder': ieeeRemainder(a, b),
    'float-quotient': roundTo(format, floatQuotientRemainder(a, b)),
  };
  return [quieted(exact), quieted(detours[through])];
};

const isNanBits = (format: FloatFormat, bits: Quad): Mask => int.gt(and(bits, format.magnitudeMask), format.infinity);
const signMask = (bits: Quad): Mask => int.ashr(int.shl(bits, 16), 31);

/** Integers in the order of the values, with -0 just below +0. */
const rank = (format: FloatFormat, bits: Quad): Quad => xor(and(bits, format.magnitudeMask), signMask(bits));

const extreme =
  (which: 'minimum' | 'maximum', winner: 'nan' | 'number'): PairFormula =>
  (row, aBits, bBits) => {
    const { format } = row.type;
    const nanRank = intConstant((which === 'minimum') === (winner === 'nan') ? -(2 ** 16) : 2 ** 16);
    const [x, y] = [aBits, bBits].map((bits) => select(isNanBits(format, bits), nanRank, rank(format, bits)));
    const [a, b] = [aBits, bBits].map((bits) => quieted(fromBits(format, bits)));
    const native = select(which === 'minimum' ? int.lt(x, y) : int.gt(x, y), a, b);
    const [p, q] = [widened(row, aBits), widened(row, bBits)];
    if (winner === 'nan') return [native, quieted(inF32(real[which](p, q)))];
    const loser = floatConstant((which === 'minimum' ? 1 : -1) * Number.POSITIVE_INFINITY, isWide(p));
    const number = real[which](select(isNan(p), loser, p), select(isNan(q), loser, q));
    return [native, select(and(isNan(p), isNan(q)), intConstant(float.preferredNan), inF32(number))];
  };

const signCopy: PairFormula = (row, aBits, bBits) => {
  const { format } = row.type;
  const size = and(aBits, format.magnitudeMask);
  const [plus, minus] = [size, or(size, format.signBit)].map((bits) => quieted(fromBits(format, bits)));
  return [select(signMask(bBits), minus, plus), quieted(inF32(copySign(widened(row, aBits), widened(row, bBits))))];
};

function ordering(lanes: typeof int | typeof real, a: Quad, b: Quad, isUnordered: Mask): Quad {
  const { less, equal, greater, unordered } = orderingCodes;
  const ordered = [and(lanes.lt(a, b), less), and(lanes.eq(a, b), equal), and(lanes.gt(a, b), greater)].reduce(or);
  return select(isUnordered, intConstant(unordered), ordered);
}

const comparison: PairFormula = (row, aBits, bBits) => {
  const { format } = row.type;
  const [x, y] = [aBits, bBits].map((bits) => int.sub(rank(format, bits), signMask(bits)));
  const [a, b] = [widened(row, aBits), widened(row, bBits)];
  return [
    ordering(int, x, y, or(isNanBits(format, aBits), isNanBits(format, bBits))),
    ordering(real, a, b, or(isNan(a), isNan(b))),
  ];
};

const pairFormulas: Readonly<Partial<Record<FloatOperationName, PairFormula>>> = {
  fadd: arithmetic(real.add, sum),
  fsub: arithmetic(real.sub, (format, a, b) => sum(format, a, negated(b))),
  fmul: arithmetic(real.mul, (_, a, b) => real.mul(a, b)),
  fdiv: arithmetic(real.div, quotientToOdd),
  frem: remainder,
  minnum: extreme('minimum', 'number'),
  maxnum: extreme('maximum', 'number'),
  minimum: extreme('minimum', 'nan'),
  maximum: extreme('maximum', 'nan'),
  minimumnum: extreme('minimum', 'number'),
  maximumnum: extreme('maximum', 'number'),
  copysign: signCopy,
  fcmp: comparison,
};

/** Adding a double whose last place is that of the small format rounds once. The result is a value, not its bits. */
function roundToSmall(format: SmallFormat, a: Quad): Quad {
  const { significand, exponent } = decodeSmall(format, format.largest);
  const size = real.atMost(magnitude(toF64(a)), Number(significand) * 2 ** exponent);
  const binade = real.atLeast(and(size, double.infinity), 2 ** (format.minUlpExponent + format.fractionBits));
  const shifter = real.mul(binade, 2 ** (double.fractionBits - format.fractionBits));
  const value = copySign(f64ToF32(real.sub(real.add(size, shifter), shifter)), a);
  return quieted(format.specials === 'fnuz' ? andNot(value, real.eq(value, 0)) : value);
}

/** An f64 holds every float and every i32. */
function conversion(row: SweepRow, word: Quad): Sides {
  const { format } = row.type;
  if (row.small) {
    const between = convertTo(formats[row.through as 'half' | 'bfloat'], word);
    return [roundToSmall(row.small, word), roundToSmall(row.small, between)];
  }
  if (operandTypes(row)[0].kind === 'float') return [quieted(convertTo(format, word)), roundTo(format, toF64(word))];
  const exact = row.op === 'sitofp' ? i32ToF64(word) : u32ToF64(word);
  return [roundTo(format, exact), roundBack(format, row.through === 'float' ? f64ToF32(exact) : exact)];
}

/** For a row of 32 input bits. `low` and `high` are its two operands, or the halves of its only one. */
export function sidesOf(row: SweepRow, low: Quad, high: Quad): Sides {
  if (operandTypes(row).length === 1) return conversion(row, or(int.shl(high, 16), low));
  const formula = pairFormulas[row.op];
  if (!formula) throw new Error(`${row.op} has no formula for a sweep`);
  return formula(row, low, high);
}
