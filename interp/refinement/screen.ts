import { isKnownZero } from '../batch/collector.ts';
import { freedomMarks, inexactMarks, mark, nanMarks, rewriteMarks } from '../batch/marks.ts';
import { keepsNanSign, newNanOrigins } from '../batch/nan-marks.ts';
import type { MemoryImage } from '../batch/paged/image.ts';
import { BatchResult, type ResultLane } from '../batch/result.ts';
import { and, andNot, hasBits, int, intConstant, type Mask, not, or, type Quad, select, xor } from '../batch/simd.ts';
import { chunkInputs, columnAt, type Recipe, type Units, workspace } from '../batch/workspace.ts';
import { half } from '../float/format.ts';
import { i8, type NumberType } from '../ir/types.ts';
import { ImageComparison } from './screen-images.ts';
import { screenUses } from './screen-uses.ts';
import { countCodes, screening } from './screening.ts';

// The codes are computed by kernels too. `agree` is 0, and of two codes the higher one holds.

const unknowable = inexactMarks | mark.undef | mark.arbitrary;

const codeIf = (where: Mask, code: number, otherwise: Quad | number): Quad =>
  select(where, intConstant(code), otherwise);

/** What the new program's freedoms make of an input on which the two behaviours agree. One that agrees clears a model. */
function judgeFreedoms(before: Quad, after: Quad, isModel: boolean): Quad {
  const excused = [
    intConstant(isModel ? mark.chosen | mark.arbitrary : 0),
    and(before, rewriteMarks | mark.undef),
    and(hasBits(before, freedomMarks), mark.chosen),
    and(hasBits(before, inexactMarks), mark.library),
    and(hasBits(before, mark.undef | mark.arbitrary), mark.arbitrary),
  ].reduce(or);
  const chosen = and(hasBits(after, freedomMarks), screening.chosen);
  return codeIf(hasBits(andNot(after, excused), freedomMarks), screening.suspect, chosen);
}

const nearUlps = 2;

/** A zero, a one or an infinity may be a special case that must be exact, so nothing is near a power of two. */
function isNear(type: NumberType, a: Quad, b: Quad): Mask {
  if (type.kind !== 'float') return intConstant(0);
  const isWithin = (first: Quad, second: Quad): Mask => int.gt(int.sub(first, second), -nearUlps - 1);
  return [isWithin(a, b), isWithin(b, a), hasBits(a, type.format.fractionMask)].reduce(and);
}

/** Judges a lane that is not poison in the old program. The marks include those of the paths. */
function judgeLane(
  before: NumberType,
  after: NumberType,
  [a, b]: Quad[],
  oldMarks: Quad,
  newMarks: Quad,
  isModel: boolean,
): Quad {
  const [wasComputed, isComputed] = [hasBits(oldMarks, mark.computed), hasBits(newMarks, mark.computed)];
  let [had, has] = [oldMarks, newMarks];
  let matchesNan = int.eq(a, b);
  let unproved = intConstant(0);
  if (before.kind === 'float') {
    const isNan = int.gt(and(b, before.format.magnitudeMask), before.format.infinity);
    const madeAs = after.kind === 'float' ? after.format : half;
    const isQuiet = hasBits(b, before.format.quietBit);
    const hasSameSign = not(hasBits(xor(a, b), before.format.signBit));
    const fits = [isNan, or(isQuiet, hasBits(had, mark.signalling)), keepsNanSign(had, has, hasSameSign)].reduce(and);
    matchesNan = madeAs === before.format ? fits : andNot(fits, isComputed);
    unproved = and(and(wasComputed, int.ne(newNanOrigins(had, has), 0)), screening.chosen);
  } else {
    // As an integer, a computed NaN is one of a few patterns, not any NaN.
    had = or(had, and(wasComputed, mark.chosen));
    has = or(has, and(and(wasComputed, isComputed), mark.chosen));
  }
  const same = select(wasComputed, matchesNan, andNot(int.eq(a, b), isComputed));
  const exactCode = codeIf(hasBits(had, mark.chosen | mark.contract), screening.excusable, screening.suspect);
  const isClose = andNot(isNear(before, a, b), or(wasComputed, hasBits(had, mark.undef | mark.arbitrary)));
  const inexactCode = codeIf(isClose, screening.near, screening.approximate);
  const difference = andNot(select(hasBits(had, unknowable), inexactCode, exactCode), same);
  return codeIf(
    hasBits(newMarks, mark.poison),
    screening.suspect,
    [difference, unproved, judgeFreedoms(had, has, isModel)].reduce(int.max),
  );
}

/** Adds one lane to what is known so far: the code, the old program's marks, and whether it gave more than poison. */
const addLane =
  (before: NumberType, after: NumberType, isModel: boolean): Recipe =>
  (code, freedoms, defined, oldPath, newPath, oldMarks, newMarks, ...bits) => {
    const had = or(oldMarks, oldPath);
    const counts = not(hasBits(had, mark.poison));
    const judged = judgeLane(before, after, bits, had, or(newMarks, newPath), isModel);
    return [int.max(code, and(judged, counts)), or(freedoms, had), or(defined, counts)];
  };

/** Not zero where the lanes are not plainly the same. */
const findDoubts =
  (anyNanMatches: boolean): Recipe =>
  (had, has, a, b) => [
    [
      int.ne(a, b),
      and(had, mark.poison),
      anyNanMatches ? andNot(has, and(had, nanMarks & ~mark.otherPayload)) : has,
    ].reduce(or),
  ];

const conclude =
  (isModel: boolean): Recipe =>
  (lanesCode, freedoms, defined, oldStatus, newStatus) => {
    // Not even poison permits UB, which another behaviour of the new program might have.
    let code = int.max(lanesCode, judgeFreedoms(or(freedoms, oldStatus), newStatus, isModel));
    code = int.max(code, andNot(intConstant(screening.vacuous), defined));
    code = codeIf(hasBits(newStatus, mark.ub), screening.suspect, code);
    code = codeIf(hasBits(newStatus, mark.gaveUp), screening.unfinished, code);
    code = codeIf(hasBits(oldStatus, mark.gaveUp), screening.unknown, code);
    code = codeIf(and(hasBits(oldStatus, mark.late), hasBits(newStatus, mark.gaveUp)), screening.long, code);
    return [codeIf(hasBits(oldStatus, mark.ub), screening.vacuous, code)];
  };

/** The lanes of the results, and of the memory that either program may have written. */
export function pairLanes(before: BatchResult, after: BatchResult): [ResultLane, ResultLane][] {
  const pairs = before.lanes.map((lane, at): [ResultLane, ResultLane] => [lane, after.lanes[at]]);
  for (const [place, { final, initial }] of before.stored)
    pairs.push([final, after.stored.get(place)?.final ?? initial()]);
  for (const [place, { final, initial }] of after.stored) if (!before.stored.has(place)) pairs.push([initial(), final]);
  return pairs;
}

const columns = Array.from({ length: 11 }, (_, index) => columnAt(index));
const known = columns.slice(0, 3);
const single = (count: number): number[][] => columns.slice(0, count).map((column) => [column]);

function screenLanes(
  before: BatchResult,
  after: BatchResult,
  pairs: readonly [ResultLane, ResultLane][],
  isModel: boolean,
): Uint8Array {
  const codes = new Uint8Array(before.count);
  const memory = workspace();
  const lanes = pairs.map(([a, b]) => {
    const bits = a.high && b.high ? [a.low, a.high, b.low, b.high] : [a.low, b.low];
    const value = columns.slice(0, bits.length / 2);
    const key = `screen ${a.type.text} ${b.type.text} ${isModel}`;
    const { run } = memory.kernel(key, [...single(7), value, value], addLane(a.type, b.type, isModel));
    const anyNanMatches = a.type.kind === 'float' && a.type.text === b.type.text;
    const doubt = memory.kernel(
      `doubt ${bits.length} ${anyNanMatches}`,
      [...single(2), value, value],
      findDoubts(anyNanMatches),
    ).run;
    const doubtAddresses = [...columns.slice(5, 7 + bits.length), columns[0]];
    return {
      run,
      doubt,
      doubtAddresses,
      sources: [a.marks, b.marks, ...bits],
      addresses: [...columns.slice(0, 7 + bits.length), ...known],
    };
  });
  const finish = memory.kernel(`screen ${isModel}`, single(5), conclude(isModel)).run;
  const [code, freedoms, defined, oldColumn, newColumn] = columns;
  const put = (sources: readonly Units[], first: number): void => {
    for (let at = 0; at < sources.length; at++) memory.put(columns[5 + at], sources[at], first);
  };
  const plainlyAgrees = (first: number): boolean =>
    lanes.every(({ doubt, doubtAddresses, sources }) => {
      put(sources, first);
      doubt(...doubtAddresses);
      return memory.isClear(code);
    });
  const uneventful = [before.status, after.status, before.pathMarks, after.pathMarks].every(isKnownZero);
  // A chunk is mostly like the one before it, so the quick test is tried only after one that agreed.
  let agreed = true;
  for (let first = 0; first < codes.length; first += chunkInputs) {
    memory.beginChunk(Math.min(chunkInputs, codes.length - first));
    if (uneventful && agreed && plainlyAgrees(first)) continue;
    memory.fill(code, screening.agree);
    memory.fill(freedoms, 0);
    memory.fill(defined, lanes.length === 0 ? -1 : 0);
    memory.put(oldColumn, before.pathMarks, first);
    memory.put(newColumn, after.pathMarks, first);
    for (const { run, sources, addresses } of lanes) {
      put(sources, first);
      run(...addresses);
    }
    memory.put(oldColumn, before.status, first);
    memory.put(newColumn, after.status, first);
    finish(code, freedoms, defined, oldColumn, newColumn, code);
    agreed = memory.isClear(code);
    if (!agreed) codes.set(memory.view(code), first);
  }
  return codes;
}

/** Screens two runs with paged memory. All that they leave alike counts as one more lane, with the marks of it all. */
function screenPaged(
  before: BatchResult,
  after: BatchResult,
  old: MemoryImage,
  made: MemoryImage,
  isModel: boolean,
): Uint8Array {
  const { oldMarks, sharedMarks, differences, suspects } = new ImageComparison(before, after, [old, made]);
  const low = new Uint32Array(before.count);
  const laneOf = (marks: Uint32Array): ResultLane => ({ type: i8, low, high: undefined, marks });
  // Beside a result that is poison, only a store makes an input test something.
  for (let input = 0; before.lanes.length > 0 && input < before.count; input++)
    if ((old.summaries[input] | made.summaries[input]) === 0) oldMarks[input] = mark.poison;
  const pairs = pairLanes(before, after);
  pairs.push([laneOf(oldMarks), laneOf(sharedMarks)]);
  // On another path the new program might store anywhere, also where the old one has no freedom to excuse it.
  if (!isKnownZero(after.pathMarks)) {
    const unwritten = after.pathMarks.map((marks) => (marks === 0 ? mark.poison : 0));
    pairs.push([laneOf(unwritten), laneOf(unwritten)]);
  }
  const codes = screenLanes(before, after, pairs, isModel);
  const raise = (input: number, code: number): void => {
    if (code > codes[input] && !(before.status[input] & mark.ub)) codes[input] = code;
  };
  for (const [type, list] of differences) {
    const { inputs } = list;
    const status = new Uint32Array(inputs.length);
    const [was, is] = [before, after].map(
      ({ pathMarks }) =>
        new BatchResult(
          status,
          status.map((_, at) => pathMarks[inputs[at]]),
          [],
        ),
    );
    const found = screenLanes(was, is, [list.lanes(type)], isModel);
    for (let at = 0; at < inputs.length; at++) raise(inputs[at], found[at]);
  }
  for (const input of suspects) raise(input, screening.suspect);
  return codes;
}

function screenOneBehaviour(before: BatchResult, after: BatchResult, isModel: boolean): Uint8Array {
  const unknown = (): Uint8Array => new Uint8Array(before.count).fill(screening.unknown);
  const comparable =
    before.count === after.count &&
    before.lanes.length === after.lanes.length &&
    before.lanes.every(({ type }, at) => type.widthBits === after.lanes[at].type.widthBits);
  if (!comparable) return unknown();
  if (before.image || after.image) {
    const [old, made] = [before, after].map((result) => (result.image ? result : result.asPaged?.()));
    return old?.image && made?.image ? screenPaged(old, made, old.image, made.image, isModel) : unknown();
  }
  const codes = screenLanes(before, after, pairLanes(before, after), isModel);
  screenUses(before, after, codes);
  return codes;
}

/** The reference judges fewer inputs than this sooner than the old program is planned and run again. */
const worthAnotherRun = 16;

/** One of the codes of `screening` for each input of the batch that both programs ran. */
export function screen(before: BatchResult, after: BatchResult, isModel = false): Uint8Array {
  const codes = screenOneBehaviour(before, after, isModel);
  if (!before.otherBehaviours || after.image || !codes.includes(screening.excusable)) return codes;
  let left = countCodes(codes)[screening.excusable];
  for (const other of left < worthAnotherRun ? [] : before.otherBehaviours()) {
    const again = screenOneBehaviour(other, after, isModel);
    for (let input = 0; input < codes.length; input++) {
      if (codes[input] !== screening.excusable || again[input] !== screening.agree) continue;
      codes[input] = screening.agree;
      left--;
    }
    if (left < worthAnotherRun) break;
  }
  return codes;
}
