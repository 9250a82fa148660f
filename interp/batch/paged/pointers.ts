import { Unsupported } from '../../base/errors.ts';
import type { Flag } from '../../ir/flags.ts';
import { i64 } from '../../ir/types.ts';
import { giveUpWhere } from '../guards.ts';
import { signExtend } from '../integer-lanes.ts';
import { freedomMarks, mark, nanMarks } from '../marks.ts';
import type { BatchLane, Plan } from '../plan.ts';
import { gatherStep } from '../scalar-steps.ts';
import {
  and,
  andNot,
  hasBits,
  highWords,
  int,
  intConstant,
  isWide,
  lowWords,
  type Mask,
  not,
  or,
  type Quad,
  xor,
} from '../simd.ts';
import type { Words } from '../workspace.ts';
import type { Extent } from './given-memory.ts';
import { maxObjects, maxPositions, objectKind, provenance } from './regions.ts';

// Arithmetic on pointers, for all inputs at once.

/** An offset stays within twice this, and a step within it, so no address wraps round. */
const farBytes = 2 ** 26;

export const pointerInto = (plan: Plan, object: Extent | undefined): BatchLane =>
  plan.constant(i64, BigInt(object?.provenance ?? 0) << 32n);

const provenanceOf = ({ words }: BatchLane): Words => [words[1]];
const sizeIn = (high: Quad): Quad => int.lshr(high, provenance.sizeShift);
const isWithin = (value: Quad, limit: Quad): Mask => and(int.lt(value, limit), int.gt(value, int.neg(limit)));
const isKind = (high: Quad, kind: number): Mask => int.eq(and(high, provenance.kind), kind);

/** One index of a `getelementptr`. */
export function advance(
  plan: Plan,
  base: BatchLane,
  index: BatchLane,
  scale: number,
  flags: readonly Flag[],
): BatchLane {
  if (scale === 0 || scale > farBytes / 4) throw new Unsupported('the size of an element');
  const [inbounds, nuw] = [flags.includes('inbounds'), flags.includes('nuw')];
  const { widthBits } = index.type;
  const numbers = [scale, Math.floor(farBytes / scale)].map((word) => [plan.constantWord(word)]);
  const operands = [
    [base.words[0]],
    provenanceOf(base),
    index.words,
    ...numbers,
    plan.marksOf(base),
    plan.marksOf(index),
  ];
  const [[offset], marks, lost] = plan.compute(
    `step ${widthBits} ${inbounds} ${nuw}`,
    operands,
    (from, high, given, size, limit, fromMarks, givenMarks) => {
      const whole = signExtend(widthBits, given);
      const count = lowWords(whole);
      const sign = isWide(whole) ? highWords(whole) : int.ashr(count, 31);
      const isNear = and(int.eq(sign, int.ashr(count, 31)), isWithin(count, limit));
      const moves = int.ne(or(count, sign), 0);
      const to = int.add(from, int.mul(count, size));
      const isOutside = (at: Quad): Mask => or(int.lt(at, 0), int.gt(at, sizeIn(high)));
      const leaves = inbounds ? and(moves, [not(isNear), isOutside(from), isOutside(to)].reduce(or)) : intConstant(0);
      const poison = and(nuw ? or(leaves, int.lt(sign, 0)) : leaves, mark.poison);
      const marks = or(andNot(or(fromMarks, givenMarks), nanMarks), poison);
      if (inbounds) return [to, marks];
      const isHeld = andNot(and(isNear, isWithin(to, intConstant(2 * farBytes))), int.eq(high, 0));
      return [to, marks, andNot(andNot(moves, isHeld), hasBits(marks, mark.poison))];
    },
  );
  if (lost) giveUpWhere(plan, 'given', [lost], (mask) => mask);
  return { type: i64, words: [offset, base.words[1]], marks: { always: 0, columns: marks } };
}

/** The address of each object by its number. Only a buffer's is the reference's; the others merely differ. */
export function addressTable(buffers: readonly Extent[]): Uint32Array {
  const table = new Uint32Array(maxObjects).map((_, object) => (object === 0 ? 0 : 2 ** 29 + object * maxPositions));
  for (const [at, { address }] of buffers.entries()) if (address !== 0) table[at + 1] = address;
  return table;
}

export function addressOf(plan: Plan, pointer: BatchLane, table: Uint32Array): BatchLane {
  const [[object]] = plan.compute('object', [provenanceOf(pointer)], (high) => [and(high, provenance.object)]);
  const base = plan.column(true);
  plan.add(gatherStep(table, object, base));
  const [[low]] = plan.compute('address', [[base], [pointer.words[0]]], (start, offset) => [int.add(start, offset)]);
  return { type: i64, words: [low, plan.constantWord(0)], marks: pointer.marks };
}

/** Gives up where the test holds of a pointer's provenance, or might in another behaviour. Poison points nowhere. */
function giveUpOn(plan: Plan, key: string, pointers: readonly BatchLane[], test: (...words: Quad[]) => Mask): void {
  const marks = plan.marksOf({ ...pointers[0], marks: plan.union(pointers) });
  const words = [...pointers.map(provenanceOf), ...pointers.map(({ words }) => [words[0]])];
  giveUpWhere(plan, key, [marks, ...words], (all, ...given) =>
    or(hasBits(all, freedomMarks), andNot(test(...given), hasBits(all, mark.poison))),
  );
}

/** Where anything but a buffer lies is the compiler's choice. */
export const requireKnownAddress = (plan: Plan, pointer: BatchLane): void =>
  giveUpOn(plan, 'placed', [pointer], (high) => hasBits(high, provenance.kind));

/** Pointers into distinct objects differ, but the end of one may be the start of another, and constants may be merged. */
export function requireComparable(plan: Plan, a: BatchLane, b: BatchLane, isEquality: boolean): void {
  giveUpOn(plan, `comparable ${isEquality}`, [a, b], (first, second, x, y) => {
    const isOpen = and(int.ne(first, second), hasBits(or(first, second), provenance.kind));
    if (!isEquality) return isOpen;
    const isInside = (high: Quad, offset: Quad): Mask =>
      or(int.eq(offset, 0), and(int.gt(offset, 0), int.lt(offset, sizeIn(high))));
    const areGlobal = and(isKind(first, objectKind.global), isKind(second, objectKind.global));
    return andNot(isOpen, andNot(and(isInside(first, x), isInside(second, y)), areGlobal));
  });
}

export const requireNotNull = (plan: Plan, pointer: BatchLane): void =>
  giveUpOn(plan, 'null', [pointer], (high) => int.eq(high, 0));

export const requireOtherObjects = (plan: Plan, a: BatchLane, b: BatchLane): void =>
  giveUpOn(plan, 'shared', [a, b], (first, second) => andNot(int.eq(xor(first, second), 0), int.eq(first, 0)));

/** A callee's object has the same number in each call, so a pointer to it must not get out. */
export const requireOutliving = (plan: Plan, pointer: BatchLane): void =>
  giveUpOn(plan, 'outliving', [pointer], (high) => isKind(high, objectKind.calleeStack));

/** The screen does not compare pointers that the caller can read. */
export const requireOnStack = (plan: Plan, pointer: BatchLane): void =>
  giveUpOn(plan, 'on stack', [pointer], (high) => not(hasBits(high, objectKind.stack)));
