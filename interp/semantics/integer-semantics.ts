import { big, bitLength } from '../float/exact.ts';
import { intComparison, type Predicate } from '../ir/flags.ts';
import type { IntegerOperationName } from '../ir/operations.ts';
import {
  type LaneContext,
  type LaneFunction,
  type LaneResult,
  type LaneSemantics,
  POISON,
  UB,
} from './lane-semantics.ts';

type IntegerBinary = (a: bigint, b: bigint) => bigint;
type Reading = (widthBits: number, bits: bigint) => bigint;

const signed: Reading = (widthBits, bits) => BigInt.asIntN(widthBits, bits);
const unsigned: Reading = (widthBits, bits) => BigInt.asUintN(widthBits, bits);
const plus: IntegerBinary = (a, b) => a + b;
const minus: IntegerBinary = (a, b) => a - b;
const times: IntegerBinary = (a, b) => a * b;
const bit = (condition: boolean): bigint => (condition ? 1n : 0n);
const lowest = (widthBits: number): bigint => 1n << big(widthBits - 1);

/** Clamps to what `widthBits` bits can hold, and gives the bit pattern. */
export function saturate(value: bigint, widthBits: number, isSigned: boolean): bigint {
  const min = isSigned ? -lowest(widthBits) : 0n;
  const max = min + (1n << big(widthBits)) - 1n;
  return unsigned(widthBits, value < min ? min : value > max ? max : value);
}

function overflows(read: Reading, widthBits: number, compute: IntegerBinary, a: bigint, b: bigint): boolean {
  const result = compute(read(widthBits, a), read(widthBits, b));
  return read(widthBits, result) !== result;
}

/** The low bits of a result, or poison if `nuw` or `nsw` forbids losing the rest. */
function wrap({ flags, resultBits }: LaneContext, asUnsigned: bigint, asSigned: () => bigint): LaneResult {
  const result = unsigned(resultBits, asUnsigned);
  if (flags.length === 0) return result;
  if (flags.includes('nuw') && result !== asUnsigned) return POISON;
  return flags.includes('nsw') && signed(resultBits, result) !== asSigned() ? POISON : result;
}

const wrapping = (compute: IntegerBinary): LaneSemantics => ({
  evaluate: (k, a, b) => wrap(k, compute(a, b), () => compute(signed(k.widthBits, a), signed(k.widthBits, b))),
});

const dividing = (read: Reading, part: 'quotient' | 'remainder'): LaneSemantics => ({
  evaluate: ({ widthBits, flags }, a, b) => {
    if (b === 0n || overflows(read, widthBits, (x, y) => x / y, a, b)) return UB;
    const [x, y] = [read(widthBits, a), read(widthBits, b)];
    if (flags.includes('exact') && x % y !== 0n) return POISON;
    return unsigned(widthBits, part === 'quotient' ? x / y : x % y);
  },
});

const shifting = (shift: LaneFunction): LaneSemantics => ({
  evaluate: (k, a, b, c) => (b >= big(k.widthBits) ? POISON : shift(k, a, b, c)),
});

const shiftingRight = (read: Reading): LaneSemantics =>
  shifting(({ widthBits, flags }, a, b) =>
    flags.includes('exact') && (a >> b) << b !== a ? POISON : unsigned(widthBits, read(widthBits, a) >> b),
  );

const saturating = (read: Reading, compute: IntegerBinary): LaneSemantics => ({
  evaluate: ({ widthBits }, a, b) =>
    saturate(compute(read(widthBits, a), read(widthBits, b)), widthBits, read === signed),
});

const checked = (read: Reading, compute: IntegerBinary): LaneSemantics => ({
  evaluate: ({ widthBits }, a, b) => unsigned(widthBits, compute(a, b)),
  second: ({ widthBits }, a, b) => bit(overflows(read, widthBits, compute, a, b)),
});

const picking = (read: Reading, which: 'min' | 'max'): LaneSemantics => ({
  evaluate: ({ widthBits }, a, b) => (read(widthBits, a) < read(widthBits, b) === (which === 'min') ? a : b),
});

const ordering = (read: Reading): LaneSemantics => ({
  evaluate: ({ widthBits, resultBits }, a, b) =>
    a === b ? 0n : read(widthBits, a) > read(widthBits, b) ? 1n : unsigned(resultBits, -1n),
});

/** Reverses the order of the groups of `groupBits` bits. */
const reversing = (groupBits: number): LaneSemantics => ({
  evaluate: ({ widthBits }, a) => {
    let result = 0n;
    for (let at = 0; at < widthBits; at += groupBits)
      result = (result << big(groupBits)) | unsigned(groupBits, a >> big(at));
    return result;
  },
});

function integerPredicateHolds(predicate: Predicate, widthBits: number, a: bigint, b: bigint): boolean {
  const holds = intComparison(predicate);
  if (a === b) return holds.equal;
  const less = holds.signed ? signed(widthBits, a) < signed(widthBits, b) : a < b;
  return less ? holds.less : holds.greater;
}

export const integerSemantics: Readonly<Record<IntegerOperationName, LaneSemantics>> = {
  add: wrapping(plus),
  sub: wrapping(minus),
  mul: wrapping(times),
  udiv: dividing(unsigned, 'quotient'),
  sdiv: dividing(signed, 'quotient'),
  urem: dividing(unsigned, 'remainder'),
  srem: dividing(signed, 'remainder'),
  shl: shifting((k, a, b) => wrap(k, a << b, () => signed(k.widthBits, a) << b)),
  lshr: shiftingRight(unsigned),
  ashr: shiftingRight(signed),
  and: { evaluate: (_, a, b) => a & b },
  or: { evaluate: ({ flags }, a, b) => (flags.includes('disjoint') && (a & b) !== 0n ? POISON : a | b) },
  xor: { evaluate: (_, a, b) => a ^ b },
  icmp: {
    evaluate: ({ flags, predicate, widthBits }, a, b) =>
      flags.includes('samesign') && (a ^ b) >= lowest(widthBits)
        ? POISON
        : bit(integerPredicateHolds(predicate, widthBits, a, b)),
  },
  trunc: { evaluate: (k, a) => wrap(k, a, () => signed(k.widthBits, a)) },
  zext: { evaluate: ({ flags, widthBits }, a) => (flags.includes('nneg') && a >= lowest(widthBits) ? POISON : a) },
  sext: { evaluate: ({ widthBits, resultBits }, a) => unsigned(resultBits, signed(widthBits, a)) },
  abs: {
    evaluate: ({ widthBits }, a, poisonAtMin) => {
      if (a === lowest(widthBits) && poisonAtMin === 1n) return POISON;
      return a >= lowest(widthBits) ? unsigned(widthBits, -a) : a;
    },
  },
  smin: picking(signed, 'min'),
  smax: picking(signed, 'max'),
  umin: picking(unsigned, 'min'),
  umax: picking(unsigned, 'max'),
  scmp: ordering(signed),
  ucmp: ordering(unsigned),
  ctpop: { evaluate: (_, a) => big(a.toString(2).replaceAll('0', '').length) },
  ctlz: {
    evaluate: ({ widthBits }, a, poisonAtZero) =>
      a === 0n && poisonAtZero === 1n ? POISON : big(widthBits - bitLength(a)),
  },
  cttz: {
    evaluate: ({ widthBits }, a, poisonAtZero) => {
      if (a === 0n) return poisonAtZero === 1n ? POISON : big(widthBits);
      return big(bitLength(a & -a) - 1);
    },
  },
  bswap: reversing(8),
  bitreverse: reversing(1),
  fshl: {
    evaluate: ({ widthBits }, a, b, c) =>
      unsigned(widthBits, (((a << big(widthBits)) | b) << (c % big(widthBits))) >> big(widthBits)),
  },
  fshr: {
    evaluate: ({ widthBits }, a, b, c) => unsigned(widthBits, ((a << big(widthBits)) | b) >> (c % big(widthBits))),
  },
  'sadd.sat': saturating(signed, plus),
  'uadd.sat': saturating(unsigned, plus),
  'ssub.sat': saturating(signed, minus),
  'usub.sat': saturating(unsigned, minus),
  'sshl.sat': shifting(({ widthBits }, a, b) => saturate(signed(widthBits, a) << b, widthBits, true)),
  'ushl.sat': shifting(({ widthBits }, a, b) => saturate(a << b, widthBits, false)),
  'sadd.with.overflow': checked(signed, plus),
  'uadd.with.overflow': checked(unsigned, plus),
  'ssub.with.overflow': checked(signed, minus),
  'usub.with.overflow': checked(unsigned, minus),
  'smul.with.overflow': checked(signed, times),
  'umul.with.overflow': checked(unsigned, times),
  expect: { evaluate: (_, a) => a },
};
