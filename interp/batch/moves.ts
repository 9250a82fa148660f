import { half } from '../float/format.ts';
import { intType, type NumberType } from '../ir/types.ts';
import { fromBits, toBits } from './carriers.ts';
import { isNan, isSignalling } from './float-lanes.ts';
import { markedWhere } from './guards.ts';
import { isLess, literal, maskOf, resize, wrap } from './integer-lanes.ts';
import { mark, nanMarks } from './marks.ts';
import { originOfBits } from './nan-marks.ts';
import type { BatchLane, Plan } from './plan.ts';
import { and, andNot, hasBits, int, not, or, type Quad, select } from './simd.ts';
import type { Column, Words } from './workspace.ts';

// Operations that move lanes, or reinterpret them, and keep the bits of a NaN.

const withMarks = (type: NumberType, words: Words, columns: Words): BatchLane => ({
  type,
  words,
  marks: { always: 0, columns },
});

/** A lane whose value and marks are written from elsewhere, by `assign`. */
export const variable = (plan: Plan, type: NumberType): BatchLane =>
  withMarks(type, plan.columnsFor(type), [plan.column()]);

/** Copies a lane into a variable, for the inputs in the mask. */
export function assign(plan: Plan, target: BatchLane, source: BatchLane, mask: Column): void {
  const into = [target.words, target.marks.columns];
  const operands = [[mask], plan.settled(source).words, plan.marksOf(source), ...into];
  const recipe = (where: Quad, value: Quad, marks: Quad, old: Quad, oldMarks: Quad): Quad[] => [
    select(where, value, old),
    select(where, marks, oldMarks),
  ];
  plan.compute(`assign ${target.words.length}`, operands, recipe, into);
}

/** A variable's present value, which later assignments leave alone. */
export function snapshot(plan: Plan, lane: BatchLane): BatchLane {
  const [words, marks] = plan.compute(`copy ${lane.words.length}`, [lane.words, plan.marksOf(lane)], (...both) => both);
  return withMarks(lane.type, words, marks);
}

export function choose(plan: Plan, condition: BatchLane, whenTrue: BatchLane, whenFalse: BatchLane): BatchLane {
  const lanes = [condition, plan.settled(whenTrue), plan.settled(whenFalse)];
  const operands = [...lanes.map((lane) => lane.words), ...lanes.map((lane) => plan.marksOf(lane))];
  const [words, marks] = plan.compute(
    `select ${whenTrue.words.length}`,
    operands,
    (c, a, b, cMarks, aMarks, bMarks) => [
      select(maskOf(c), a, b),
      or(select(maskOf(c), aMarks, bMarks), andNot(cMarks, nanMarks)),
    ],
  );
  return withMarks(whenTrue.type, words, marks);
}

export function freeze(plan: Plan, lane: BatchLane): BatchLane {
  const unfrozen = mark.poison | mark.undef;
  const operands = [lane.words, plan.marksOf(lane)];
  const [words, marks] = plan.compute(`freeze ${lane.words.length}`, operands, (a, old) => [
    select(not(hasBits(old, mark.poison)), a, 0),
    or(andNot(old, unfrozen), and(hasBits(old, unfrozen), mark.arbitrary)),
  ]);
  return { ...withMarks(lane.type, words, marks), rawNans: lane.rawNans };
}

/** Where a vector's lane index is this one. It has no marks. */
export function indexIs(plan: Plan, index: BatchLane, position: number): BatchLane {
  const operands = [index.words, plan.constant(intType(index.words.length * 32), BigInt(position)).words];
  return withMarks(intType(1), [markedWhere(plan, `index ${index.words.length}`, operands, 1, int.eq)], []);
}

/** The marks that a lane index gives to the result: its own, and poison if it is too large. */
export function indexMarks(plan: Plan, index: BatchLane, length: number): Words {
  const type = intType(index.words.length * 32);
  const operands = [index.words, plan.constant(type, BigInt(length)).words, plan.marksOf(index)];
  return plan.compute(`index marks ${type.text}`, operands, (at, end, marks) => [
    or(andNot(marks, nanMarks), and(not(isLess(type.widthBits, at, end, false)), mark.poison)),
  ])[0];
}

/** The integer with the same bits. Those of a computed NaN are a choice. */
export function toInteger(plan: Plan, lane: BatchLane): BatchLane {
  const { type } = lane;
  if (type.kind === 'int') return lane;
  plan.openSigns.add('negative');
  const settled = plan.settled(lane);
  const [words, marks] = plan.compute(`to bits ${type.text}`, [settled.words, plan.marksOf(lane)], (a, old) => [
    toBits(type.format, a),
    or(old, and(and(isNan(a), hasBits(old, mark.computed)), mark.chosen)),
  ]);
  return { ...withMarks(intType(type.widthBits), words, marks), bitsOf: type.format === half ? settled : undefined };
}

/** The parts of the input that are this wide, as integers, in the order of `payloadMarks`. */
function inputParts(plan: Plan, widthBits: number): BatchLane[] {
  return (plan.nanSources ?? []).flatMap((source) => {
    const count = source.type.widthBits / widthBits;
    const bits = Number.isInteger(count) ? [toInteger(plan, source)] : [];
    return bits.flatMap(() =>
      Array.from({ length: count }, (_, at) => bitField(plan, bits, at * widthBits, widthBits)),
    );
  });
}

export function fromInteger(plan: Plan, type: NumberType, lane: BatchLane): BatchLane {
  if (type.kind === 'int') return lane;
  const parts = plan.nanSources && inputParts(plan, type.widthBits).map(({ words }) => words);
  const operands = [lane.words, plan.marksOf(lane), ...(parts ?? [])];
  const [words, marks] = plan.compute(`from bits ${type.text} ${parts?.length}`, operands, (bits, old, ...given) => {
    const value = fromBits(type.format, bits);
    const kept = or(andNot(old, nanMarks), and(isSignalling(value), mark.signalling));
    return [value, parts ? or(kept, and(isNan(value), originOfBits(type.format, bits, given))) : kept];
  });
  return withMarks(type, words, marks);
}

/** `widthBits` bits from `start` on, of lanes that lie end to end from the least significant. */
export function bitField(plan: Plan, lanes: readonly BatchLane[], start: number, widthBits: number): BatchLane {
  const sourceBits = lanes[0].type.widthBits;
  const first = Math.floor(start / sourceBits);
  const parts = lanes.slice(first, Math.ceil((start + widthBits) / sourceBits));
  if (sourceBits === widthBits) return parts[0];
  const skipped = start - first * sourceBits;
  const operands = parts.map((part) => part.words);
  const [words] = plan.compute(`bit field ${sourceBits} ${skipped} ${widthBits}`, operands, (...quads) => {
    const placed = quads.map((quad, at) =>
      at === 0
        ? resize(widthBits, int.lshr(quad, skipped))
        : int.shl(resize(widthBits, quad), at * sourceBits - skipped),
    );
    return [wrap(widthBits, placed.reduce(or, literal(widthBits, 0)))];
  });
  return { type: intType(widthBits), words, marks: plan.union(parts) };
}

/** Integers laid end to end from the least significant. */
export function joinBits(plan: Plan, parts: readonly BatchLane[]): BatchLane {
  return parts.reduce((low, high) => {
    const type = intType(low.type.widthBits + high.type.widthBits);
    const [words] = plan.compute(`join ${low.type.text} ${high.type.text}`, [low.words, high.words], (a, b) => [
      or(resize(type.widthBits, a), int.shl(resize(type.widthBits, b), low.type.widthBits)),
    ]);
    return { type, words, marks: plan.union([low, high]) };
  });
}

/** Little-endian. */
export function bitcast(plan: Plan, lanes: readonly BatchLane[], types: readonly NumberType[]): readonly BatchLane[] {
  if (lanes[0].type.text === types[0].text) return lanes;
  const integers = lanes.map((lane) => toInteger(plan, lane));
  return types.map((type, at) =>
    fromInteger(plan, type, bitField(plan, integers, at * type.widthBits, type.widthBits)),
  );
}

/** A result's bits, and marks in which `computed` says that it is a computed NaN. */
export function exported(plan: Plan, result: BatchLane): BatchLane {
  const lane = result.bitsOf ?? result;
  const { type } = lane;
  const operands = [plan.settled(lane).words, plan.marksOf(lane)];
  const [words, marks] = plan.compute(`export ${type.text}`, operands, (a, old) => {
    if (type.kind === 'int') return [a, andNot(old, nanMarks)];
    return [toBits(type.format, a), or(andNot(old, nanMarks), and(and(old, isNan(a)), nanMarks))];
  });
  return { ...withMarks(intType(type.widthBits), words, marks), exportOf: result };
}
