import { bfloat, type FloatFormat, float, half } from '../float/format.ts';
import type { LaneOperationName } from '../ir/operations.ts';
import type { InputSlot } from '../signature/inputs.ts';
import { isNan } from './float-lanes.ts';
import { mark, nanMarks, nanOriginMarks, payloadMarks } from './marks.ts';
import type { BatchLane, Plan } from './plan.ts';
import { and, andNot, hasBits, int, intConstant, type Mask, not, or, type Quad, select, xor } from './simd.ts';

// The engine gives every computed NaN the same bits, and keeps in marks which NaNs it stands for.

/** These may give a number although an operand is a NaN. */
const absorbing: ReadonlySet<LaneOperationName> = new Set([
  'minnum',
  'maxnum',
  'minimumnum',
  'maximumnum',
  'pow',
  'powi',
]);

/** Each mark of a payload that is too long for the format, and that of what is left of it. */
const cuts = new Map<FloatFormat, readonly (readonly [whole: number, cut: number])[]>([
  [half, [[payloadMarks.float[0], payloadMarks.floatInHalf[0]]]],
  [
    bfloat,
    [
      [payloadMarks.float[0] | payloadMarks.floatInHalf[0], payloadMarks.floatInBfloat[0]],
      ...payloadMarks.half.map((whole, field) => [whole, payloadMarks.halfInBfloat[field]] as const),
    ],
  ],
]);

const inputMarks = new Map<FloatFormat, readonly number[]>([
  [half, payloadMarks.half],
  [bfloat, payloadMarks.bfloat],
  [float, payloadMarks.float],
]);

/** The mark for the payload of the input's part number `field` among those as wide as the format. */
const payloadMark = (format: FloatFormat, field: number): number =>
  inputMarks.get(format)?.[field] ?? mark.otherPayload;

/** Changes the marks in columns and leaves the constant ones constant, so that the fused loop can fold them away. */
function remarked(plan: Plan, lane: BatchLane, always: number, key: string, change: (marks: Quad) => Quad): BatchLane {
  const { columns } = lane.marks;
  if (columns.length === 0) return { ...lane, marks: { always, columns } };
  const operands = columns.map((column) => [column]);
  const [changed] = plan.compute(`${key} ${columns.length}`, operands, (...all) => [change(all.reduce(or))]);
  return { ...lane, marks: { always, columns: changed } };
}

export const withoutMarks = (plan: Plan, lane: BatchLane, dropped: number): BatchLane =>
  remarked(plan, lane, lane.marks.always & ~dropped, `without ${dropped}`, (marks) => andNot(marks, dropped));

function narrowed(plan: Plan, lane: BatchLane, to: FloatFormat): BatchLane {
  const wider = plan.nanSources?.some(({ type }) => type.widthBits > 16) || to === bfloat;
  const moves = plan.nanSources && wider ? cuts.get(to) : undefined;
  if (!moves) return lane;
  const always = moves.reduce((bits, [whole, cut]) => (bits & whole ? (bits & ~whole) | cut : bits), lane.marks.always);
  return remarked(plan, lane, always, `cut to ${to.name}`, (marks) =>
    moves.reduce((bits, [whole, cut]) => or(andNot(bits, whole), and(hasBits(marks, whole), cut)), marks),
  );
}

/** The operands of an operation that gives a float, with only those of their NaN marks that hold for its result. */
export function passedNanMarks(
  plan: Plan,
  op: LaneOperationName,
  result: Pick<BatchLane, 'type' | 'words'>,
  given: readonly BatchLane[],
): readonly BatchLane[] {
  const operands = given.map((lane) => (lane.type.kind === 'int' ? withoutMarks(plan, lane, nanMarks) : lane));
  const [first] = operands;
  if (op === 'fabs') return [withoutMarks(plan, first, mark.eitherSign)];
  if (op === 'canonicalize') return [withoutMarks(plan, first, mark.signalling)];
  if (op.startsWith('fptrunc') && result.type.kind === 'float') return [narrowed(plan, first, result.type.format)];
  if (!absorbing.has(op)) return operands;
  const all = { ...result, marks: plan.union(operands) };
  const [columns] = plan.compute(`absorb ${result.words.length}`, [result.words, plan.marksOf(all)], (value, marks) => [
    select(isNan(value), marks, andNot(marks, nanOriginMarks)),
  ]);
  return [{ ...result, marks: { always: all.marks.always & ~nanOriginMarks, columns } }];
}

/** The marks of a NaN that is made from bits: those of the `parts` of the input whose payload it has. */
export function originOfBits(format: FloatFormat, bits: Quad, parts: readonly Quad[]): Quad {
  const has = (other: Quad | bigint): Mask => int.eq(and(xor(bits, other), format.magnitudeMask), 0);
  const unnamed = and(not(has(format.preferredNan)), mark.otherPayload);
  return parts.reduceRight(
    (found, part, field) => select(has(part), intConstant(payloadMark(format, field)), found),
    unnamed,
  );
}

/** Not zero unless every NaN that the marks `has` stand for is one of those of `had`, but for its sign. */
export const newNanOrigins = (had: Quad, has: Quad): Quad =>
  and(andNot(has, andNot(had, mark.otherPayload)), nanOriginMarks);

/** Whether a new NaN has no sign that the old one, which was computed, cannot have. */
export const keepsNanSign = (had: Quad, has: Quad, hasSameSign: Mask): Mask =>
  or(hasBits(had, mark.eitherSign), andNot(hasSameSign, hasBits(has, mark.eitherSign)));

/** The parameters' lanes, each marked as the source of its payload if the inputs are few enough for a proof. */
export function withPayloadsFollowed(
  plan: Plan,
  slots: readonly InputSlot[],
  parameters: readonly (readonly BatchLane[])[],
): readonly (readonly BatchLane[])[] {
  if (slots.reduce((bits, { type }) => bits + type.widthBits, 0) > 32) return parameters;
  const sources = parameters.flat().filter(({ type, target }) => !target && type.widthBits % 16 === 0);
  plan.nanSources = sources;
  const marked = (lane: BatchLane): BatchLane =>
    lane.type.kind === 'float' ? plan.marked(lane, payloadMark(lane.type.format, sources.indexOf(lane))) : lane;
  return parameters.map((lanes) => lanes.map(marked));
}
