import { toNumber } from '../../interp/float/arithmetic.ts';
import * as exact from '../../interp/float/exact.ts';
import { classOf, floatClasses, isInfinite, isNegative } from '../../interp/float/format.ts';
import { decode, round } from '../../interp/float/round.ts';
import { isOperation } from '../../interp/ir/instructions.ts';
import { formatOf, type ScalarType } from '../../interp/ir/types.ts';
import { type Lane, peek } from '../../interp/reference/lanes.ts';
import type { Event } from '../../interp/reference/trace.ts';
import { POISON } from '../../interp/semantics/lane-semantics.ts';
import { exactResult } from './exact-result.ts';

/** The facts about one lane are bits of a number. The lowest ten are those of `llvm.is.fpclass`. */
const names = [
  ...['poison', 'signSet', 'signClear', 'fraction', 'inexact', 'tie', 'overflow', 'belowHalf', 'beyondHalf'],
  ...['beyond16', 'beyond32', 'true', 'false', 'zero', 'nonzero', 'negative', 'nonnegative', 'odd', 'even'],
] as const;
const fact = Object.fromEntries(names.map((name, at) => [name, 1 << (10 + at)])) as Record<
  (typeof names)[number],
  number
>;

const { nan, snan, qnan, inf, pinf, ninf, zero, pzero, nzero, sub, norm, nnorm, nsub, pnorm, psub } = floatClasses;

/** The words, and the facts of which a value needs one. */
type Rows = readonly (readonly [words: string, wanted: number])[];

const special: Rows = [
  ['is poison', fact.poison],
  ['is a NaN', nan],
  ['is a signalling NaN', snan],
  ['is a quiet NaN', qnan],
  ['is zero', zero | fact.zero],
  ['is -0', nzero],
  ['is +0', pzero],
  ['overflows', fact.overflow],
  ['is infinite', inf],
  ['is +inf', pinf],
  ['is -inf', ninf],
  ['is true', fact.true],
  ['is false', fact.false],
  ['is a tie', fact.tie],
  ['is infinite or a NaN', inf | nan],
];

const common: Rows = [
  ['is negative', ninf | nnorm | nsub | fact.negative],
  ['is positive', pinf | pnorm | psub],
  ['is not negative', fact.nonnegative],
  ['is not zero', nan | inf | norm | sub | fact.nonzero],
  ['is not a NaN', inf | norm | sub | zero],
  ['is finite', norm | sub | zero],
  ['is finite and not zero', norm | sub],
  ['is zero or a NaN', zero | nan],
  ['is subnormal', sub],
  ['is zero or subnormal', zero | sub],
  ['is zero or infinite', zero | inf],
  ['is zero, infinite or a NaN', zero | inf | nan],
  ['has its sign bit set', fact.signSet],
  ['has its sign bit clear', fact.signClear],
  ['is inexact', fact.inexact],
  ['is not a whole number', fact.fraction],
  ['is too large for half', fact.beyondHalf],
  ["is below half's normal range", fact.belowHalf],
  ['is outside the range of i16', fact.beyond16],
  ['is outside the range of i32', fact.beyond32],
  ['is odd', fact.odd],
  ['is even', fact.even],
];

/** What may be said of a value. A few inputs share a common property by chance. Of two that tell as much, the first is used. */
export const properties = [special, common].flatMap((rows) =>
  rows.map(([words, wanted]) => ({ words, wanted, isSpecial: rows === special })),
);

const factsOfSize = (value: number): number =>
  (Math.abs(value) >= 65520 ? fact.beyondHalf : 0) |
  (value < -(2 ** 15) || value >= 2 ** 15 ? fact.beyond16 : 0) |
  (value < -(2 ** 31) || value >= 2 ** 31 ? fact.beyond32 : 0);

export function factsOf(type: ScalarType, lane: Lane): number {
  const bits = peek(lane);
  if (bits === POISON) return fact.poison;
  if (typeof bits !== 'bigint' || type.kind === 'pointer') return 0;
  if (type.kind === 'int') {
    if (type.widthBits === 1) return bits ? fact.true : fact.false;
    const value = Number(BigInt.asIntN(type.widthBits, bits));
    const sign = (value < 0 ? fact.negative : fact.nonnegative) | (value === 0 ? fact.zero : fact.nonzero);
    return sign | (bits & 1n ? fact.odd : fact.even) | factsOfSize(value);
  }
  const value = toNumber(type.format, bits);
  return (
    classOf(type.format, bits) |
    (isNegative(type.format, bits) ? fact.signSet : fact.signClear) |
    (Number.isFinite(value) && !Number.isInteger(value) ? fact.fraction : 0) |
    (Math.abs(value) < 2 ** -14 ? fact.belowHalf : 0) |
    factsOfSize(value)
  );
}

/** How one lane of an operation was rounded. */
export function roundingFacts({ instruction, operands }: Event, lane: number): number {
  const format = formatOf(instruction.type);
  const bits = operands.map((lanes) => (lanes.length > 0 ? peek(lanes[lane] ?? lanes[0]) : undefined));
  if (!format || !isOperation(instruction) || !bits.every((one) => typeof one === 'bigint')) return 0;
  const value = exactResult(instruction, bits);
  if (value?.kind !== 'finite') return 0;
  const [lower, upper] = [round(format, value, 'downward'), round(format, value, 'upward')];
  if (lower === upper || value.significand === 0n) return 0;
  if (isInfinite(format, round(format, value))) return fact.inexact | fact.overflow;
  const offset = exact.difference(exact.sum(decode(format, lower), decode(format, upper)), exact.scale(value, 1));
  return fact.inexact | (offset.kind === 'finite' && offset.significand === 0n ? fact.tie : 0);
}
