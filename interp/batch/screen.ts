import { type FloatFormat, half } from '../float/format.ts';
import { freedomMarks, inexactMarks, mark, rewriteMarks } from './marks.ts';
import type { BatchResult, ResultLane } from './result.ts';
import { screening } from './screening.ts';

const unknowable = inexactMarks | mark.undef | mark.arbitrary;

/** What the new program's freedoms make of an input on which the two behaviours agree. */
function judgeFreedoms(before: number, after: number): number {
  if ((after & freedomMarks) === 0) return screening.agree;
  let excused = before & (rewriteMarks | mark.undef);
  if (before & freedomMarks) excused |= mark.chosen;
  if (before & inexactMarks) excused |= mark.library;
  if (before & (mark.undef | mark.arbitrary)) excused |= mark.arbitrary;
  return after & freedomMarks & ~excused ? screening.suspect : screening.chosen;
}

function isNanAt(format: FloatFormat, { low, high }: ResultLane, input: number): boolean {
  if (!high) return (low[input] & Number(format.magnitudeMask)) > Number(format.infinity);
  return (high[input] & 0x7fffffff) + (low[input] === 0 ? 0 : 1) > 0x7ff00000;
}

/** Judges a lane that is not poison in the old program. The marks include those of the paths. */
function judgeLane(before: ResultLane, after: ResultLane, input: number, oldMarks: number, newMarks: number): number {
  if (newMarks & mark.poison) return screening.suspect;
  let [had, has] = [oldMarks, newMarks];
  let same = before.low[input] === after.low[input] && before.high?.[input] === after.high?.[input];
  if (!(had & mark.computed)) same &&= !(has & mark.computed);
  else if (before.type.kind === 'float') {
    const { format } = before.type;
    const madeAs = after.type.kind === 'float' ? after.type.format : half;
    same = isNanAt(format, after, input) && (!(has & mark.computed) || madeAs === format);
  } else {
    // As an integer, a computed NaN is one of a few patterns, not any NaN.
    had |= mark.chosen;
    if (has & mark.computed) has |= mark.chosen;
  }
  const difference = same ? screening.agree : had & unknowable ? screening.approximate : screening.suspect;
  return Math.max(difference, judgeFreedoms(had, has));
}

function judgeInput(before: BatchResult, after: BatchResult, input: number): number {
  const [oldStatus, newStatus] = [before.status[input], after.status[input]];
  if (oldStatus & mark.ub) return screening.vacuous;
  if ((oldStatus | newStatus) & mark.gaveUp) return screening.unknown;
  if (newStatus & mark.ub) return screening.suspect;
  let code: number = screening.agree;
  let oldFreedoms = oldStatus;
  let onlyPoison = before.lanes.length > 0;
  for (let at = 0; at < before.lanes.length; at++) {
    const oldMarks = before.lanes[at].marks[input] | before.pathMarks[input];
    oldFreedoms |= oldMarks;
    if (oldMarks & mark.poison) continue;
    onlyPoison = false;
    const newMarks = after.lanes[at].marks[input] | after.pathMarks[input];
    code = Math.max(code, judgeLane(before.lanes[at], after.lanes[at], input, oldMarks, newMarks));
  }
  // Not even poison permits UB, which another behaviour of the new program might have.
  code = Math.max(code, judgeFreedoms(oldFreedoms, newStatus));
  return onlyPoison && code === screening.agree ? screening.vacuous : code;
}

/** Sets `doubts` for the inputs on which the lanes are not plainly the same. */
function findDoubts(before: ResultLane, after: ResultLane, doubts: Uint8Array): void {
  const { low, high, marks } = before;
  const { low: newLow, high: newHigh, marks: newMarks } = after;
  const anyNanMatches = before.type.kind === 'float' && before.type.text === after.type.text;
  const harmless = anyNanMatches ? mark.computed : 0;
  for (let input = 0; input < doubts.length; input++) {
    const had = marks[input];
    if ((low[input] ^ newLow[input]) | (had & mark.poison) | (newMarks[input] & ~(had & harmless))) doubts[input] = 1;
  }
  if (!high || !newHigh) return;
  for (let input = 0; input < doubts.length; input++) if (high[input] !== newHigh[input]) doubts[input] = 1;
}

/** One of the codes of `screening` for each input of the batch that both programs ran. */
export function screen(before: BatchResult, after: BatchResult): Uint8Array {
  const codes = new Uint8Array(before.count);
  const comparable =
    before.count === after.count &&
    before.lanes.length === after.lanes.length &&
    before.lanes.every(({ type }, at) => type.widthBits === after.lanes[at].type.widthBits);
  if (!comparable) return codes.fill(screening.unknown);
  for (const [at, lane] of before.lanes.entries()) findDoubts(lane, after.lanes[at], codes);
  const [oldStatus, newStatus] = [before.status, after.status];
  for (let input = 0; input < codes.length; input++) {
    if (codes[input] | oldStatus[input] | newStatus[input]) codes[input] = judgeInput(before, after, input);
  }
  return codes;
}
