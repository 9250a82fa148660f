import { intComparison } from '../ir/flags.ts';
import type { IntegerOperationName } from '../ir/operations.ts';
import type { LaneContext } from '../semantics/lane-semantics.ts';
import type { Formula } from './formula.ts';
import {
  allOnes,
  boolOf,
  extend,
  f64Terms,
  fromWholeF64,
  isLess,
  isNegative,
  laneBits,
  literal,
  maskOf,
  resize,
  shiftBy,
  signBit,
  signExtend,
  widen,
  wrap,
} from './integer-lanes.ts';
import { and, hasBits, int, isWide, type Mask, not, or, type Quad, real, select, xor } from './simd.ts';

/** The low bits of a result, and where they are not all of it. */
interface Checked {
  readonly value: Quad;
  readonly overflows: (isSigned: boolean) => Mask;
  /** Where `overflows` cannot tell. */
  readonly unsure?: Mask;
}

type Arithmetic = (widthBits: number, a: Quad, b: Quad) => Checked;

const sum: Arithmetic = (width, a, b) => {
  const value = wrap(width, int.add(a, b));
  const overflows = (isSigned: boolean): Mask =>
    isSigned ? isNegative(width, and(xor(a, value), xor(b, value))) : isLess(width, value, a, false);
  return { value, overflows };
};

const difference: Arithmetic = (width, a, b) => {
  const value = wrap(width, int.sub(a, b));
  const overflows = (isSigned: boolean): Mask =>
    isSigned ? isNegative(width, and(xor(a, b), xor(a, value))) : isLess(width, a, b, false);
  return { value, overflows };
};

const product: Arithmetic = (width, a, b) => {
  const overflows = (isSigned: boolean): Mask => {
    const [x, y] = [a, b].map((n) => extend(width, n, isSigned)).map((n) => (width > 16 ? widen(n, isSigned) : n));
    const whole = int.mul(x, y);
    return int.ne(whole, isSigned ? signExtend(width, whole) : wrap(width, whole));
  };
  const unsure = isWide(a) ? hasBits(or(a, b), ~allOnes(31)) : undefined;
  return { value: wrap(width, int.mul(a, b)), overflows, unsure };
};

const leftShift: Arithmetic = (width, a, b) => {
  const value = wrap(width, shiftBy(width, int.shl, a, b));
  return { value, overflows: (isSigned) => int.ne(rightShift(width, value, b, isSigned), a) };
};

function rightShift(width: number, a: Quad, b: Quad, isSigned: boolean): Quad {
  return wrap(width, shiftBy(width, isSigned ? int.ashr : int.lshr, extend(width, a, isSigned), b));
}

function anyOf(...masks: (Mask | false | undefined)[]): Mask | undefined {
  const present = masks.filter((mask) => typeof mask === 'object');
  return present.length === 0 ? undefined : present.reduce(or);
}

const wrapsAgainstFlags = ({ flags }: LaneContext, overflows: Checked['overflows']): Mask | undefined =>
  anyOf(flags.includes('nuw') && overflows(false), flags.includes('nsw') && overflows(true));

const shiftsTooFar = (width: number, amount: Quad): Mask => isLess(width, literal(width, width - 1), amount, false);

const wrapping =
  (compute: Arithmetic): Formula =>
  (k, a, b) => {
    const { value, overflows, unsure } = compute(k.widthBits, a, b);
    const poison = wrapsAgainstFlags(k, overflows);
    return { value, poison, deferred: poison && unsure };
  };

const withOverflow =
  (compute: Arithmetic, isSigned: boolean): Formula =>
  ({ widthBits }, a, b) => {
    const { value, overflows, unsure } = compute(widthBits, a, b);
    return { value, second: boolOf(overflows(isSigned)), deferred: unsure };
  };

/** A signed result overflows on the side of the first operand's sign. */
const saturating =
  (compute: Arithmetic, isSigned: boolean): Formula =>
  ({ widthBits: width }, a, b) => {
    const { value, overflows } = compute(width, a, b);
    const limit = isSigned
      ? select(isNegative(width, a), literal(width, signBit(width)), signBit(width) - 1n)
      : literal(width, compute === difference ? 0n : allOnes(width));
    const poison = compute === leftShift ? shiftsTooFar(width, b) : undefined;
    return { value: select(overflows(isSigned), limit, value), poison };
  };

const shiftingRight =
  (isSigned: boolean): Formula =>
  ({ widthBits: width, flags }, a, b) => {
    const value = rightShift(width, a, b, isSigned);
    const inexact = flags.includes('exact') && int.ne(leftShift(width, value, b).value, a);
    return { value, poison: anyOf(shiftsTooFar(width, b), inexact) };
  };

/** An f64 quotient has the right whole part while the operands stay below 2^52. */
const dividing =
  (isSigned: boolean, part: 'quotient' | 'remainder'): Formula =>
  ({ widthBits: width, flags }, a, b) => {
    const [x, y] = [a, b].map((n) => f64Terms(width, n, isSigned).reduce(real.add));
    const quotient = fromWholeF64(width, real.trunc(real.div(x, y)));
    const remainder = wrap(width, int.sub(a, int.mul(quotient, b)));
    return {
      value: part === 'quotient' ? quotient : remainder,
      poison: flags.includes('exact') ? int.ne(remainder, 0) : undefined,
      deferred: width > 52 ? real.ge(real.atLeast(real.mul(x, x), real.mul(y, y)), 2 ** 104) : undefined,
    };
  };

const picking =
  (isSigned: boolean, which: 'min' | 'max'): Formula =>
  ({ widthBits }, a, b) => {
    const less = isLess(widthBits, a, b, isSigned);
    return { value: which === 'min' ? select(less, a, b) : select(less, b, a) };
  };

const ordering =
  (isSigned: boolean): Formula =>
  ({ widthBits, resultBits }, a, b) => ({
    value: resize(resultBits, int.sub(isLess(widthBits, a, b, isSigned), isLess(widthBits, b, a, isSigned)), true),
  });

function predicateHolds({ predicate, widthBits }: LaneContext, a: Quad, b: Quad): Mask {
  if (predicate === 'eq' || predicate === 'ne') return int[predicate](a, b);
  const { less, equal, signed } = intComparison(predicate);
  const [x, y] = less === equal ? [b, a] : [a, b];
  const strictly = isLess(widthBits, x, y, signed);
  return equal ? not(strictly) : strictly;
}

function countOnes(a: Quad): Quad {
  let counts: Quad = int.countBitsOfBytes(a);
  for (let step = 8; step < laneBits(a); step *= 2) counts = int.add(counts, int.lshr(counts, step));
  return and(counts, 0xff);
}

function countLeadingZeros(width: number, a: Quad): Quad {
  let smeared = a;
  for (let step = 1; step < width; step *= 2) smeared = or(smeared, int.lshr(smeared, step));
  return countOnes(wrap(width, not(smeared)));
}

/** Reverses the order of the groups of `groupBits` bits, by swapping ever larger neighbours. */
const reversing =
  (groupBits: number): Formula =>
  ({ widthBits }, a) => {
    let value = a;
    for (let step = groupBits; step < laneBits(a); step *= 2) {
      const lower = allOnes(laneBits(a)) / (allOnes(step) + 2n);
      value = or(int.shl(and(value, lower), step), and(int.lshr(value, step), lower));
    }
    return { value: int.lshr(value, laneBits(a) - widthBits) };
  };

const funnel =
  (direction: 'left' | 'right'): Formula =>
  ({ widthBits: width }, a, b, c) => {
    if ((width & (width - 1)) !== 0) return undefined;
    const amount = and(c, width - 1);
    const rest = xor(amount, width - 1);
    const high =
      direction === 'left' ? shiftBy(width, int.shl, a, amount) : shiftBy(width, int.shl, int.shl(a, 1), rest);
    const low =
      direction === 'left' ? shiftBy(width, int.lshr, int.lshr(b, 1), rest) : shiftBy(width, int.lshr, b, amount);
    return { value: wrap(width, or(high, low)) };
  };

export const integerFormulas: Readonly<Record<IntegerOperationName, Formula>> = {
  add: wrapping(sum),
  sub: wrapping(difference),
  mul: wrapping(product),
  udiv: dividing(false, 'quotient'),
  sdiv: dividing(true, 'quotient'),
  urem: dividing(false, 'remainder'),
  srem: dividing(true, 'remainder'),
  shl: (k, a, b) => {
    const { value, overflows } = leftShift(k.widthBits, a, b);
    return { value, poison: anyOf(shiftsTooFar(k.widthBits, b), wrapsAgainstFlags(k, overflows)) };
  },
  lshr: shiftingRight(false),
  ashr: shiftingRight(true),
  and: (_, a, b) => ({ value: and(a, b) }),
  or: ({ flags }, a, b) => ({ value: or(a, b), poison: anyOf(flags.includes('disjoint') && hasBits(a, b)) }),
  xor: (_, a, b) => ({ value: xor(a, b) }),
  icmp: (k, a, b) => ({
    value: boolOf(predicateHolds(k, a, b)),
    poison: anyOf(k.flags.includes('samesign') && isNegative(k.widthBits, xor(a, b))),
  }),
  trunc: (k, a) => ({
    value: resize(k.resultBits, a),
    poison: wrapsAgainstFlags(k, (isSigned) =>
      int.ne(extend(k.widthBits, a, isSigned), isSigned ? signExtend(k.resultBits, a) : wrap(k.resultBits, a)),
    ),
  }),
  zext: ({ widthBits, resultBits, flags }, a) => ({
    value: resize(resultBits, a),
    poison: anyOf(flags.includes('nneg') && isNegative(widthBits, a)),
  }),
  sext: ({ widthBits, resultBits }, a) => ({ value: resize(resultBits, signExtend(widthBits, a), true) }),
  abs: ({ widthBits }, a, poisonAtMin) => ({
    value: select(isNegative(widthBits, a), wrap(widthBits, int.neg(a)), a),
    poison: and(int.eq(a, signBit(widthBits)), maskOf(poisonAtMin)),
  }),
  smin: picking(true, 'min'),
  smax: picking(true, 'max'),
  umin: picking(false, 'min'),
  umax: picking(false, 'max'),
  scmp: ordering(true),
  ucmp: ordering(false),
  ctpop: (_, a) => ({ value: countOnes(a) }),
  ctlz: ({ widthBits }, a, poisonAtZero) => ({
    value: countLeadingZeros(widthBits, a),
    poison: and(int.eq(a, 0), maskOf(poisonAtZero)),
  }),
  cttz: ({ widthBits }, a, poisonAtZero) => ({
    value: countOnes(wrap(widthBits, and(not(a), int.sub(a, 1)))),
    poison: and(int.eq(a, 0), maskOf(poisonAtZero)),
  }),
  bswap: reversing(8),
  bitreverse: reversing(1),
  fshl: funnel('left'),
  fshr: funnel('right'),
  'sadd.sat': saturating(sum, true),
  'uadd.sat': saturating(sum, false),
  'ssub.sat': saturating(difference, true),
  'usub.sat': saturating(difference, false),
  'sshl.sat': saturating(leftShift, true),
  'ushl.sat': saturating(leftShift, false),
  'sadd.with.overflow': withOverflow(sum, true),
  'uadd.with.overflow': withOverflow(sum, false),
  'ssub.with.overflow': withOverflow(difference, true),
  'usub.with.overflow': withOverflow(difference, false),
  'smul.with.overflow': withOverflow(product, true),
  'umul.with.overflow': withOverflow(product, false),
  expect: (_, a) => ({ value: a }),
};
