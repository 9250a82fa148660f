import { freedomMarks, mark, nanMarks } from '../batch/marks.ts';
import { type MemoryImage, wordsPerUse } from '../batch/paged/image.ts';
import { byteWord, keptField, pageLength, sizeOf, taggedFormats, tagOf } from '../batch/paged/regions.ts';
import type { BatchResult, ResultLane } from '../batch/result.ts';
import { floatTypes, i8, type NumberType } from '../ir/types.ts';

// Most of two programs' memory is plainly the same. This finds the rest, for the screen to judge as it does lanes.

type Images = readonly [before: MemoryImage, after: MemoryImage];

/** Numbers of one type on which the programs differ: each one's input, and its low word, high word and marks in both. */
class Differences {
  readonly inputs: number[] = [];
  readonly fields: number[][] = [[], [], [], [], [], []];

  lanes(type: NumberType): [ResultLane, ResultLane] {
    const columns = this.fields.map((field) => Uint32Array.from(field));
    const laneAt = (first: number): ResultLane => ({
      type,
      low: columns[first],
      high: type.widthBits > 32 ? columns[first + 1] : undefined,
      marks: columns[first + 2],
    });
    return [laneAt(0), laneAt(3)];
  }
}

const data = 255 << byteWord.dataShift;
const floats = taggedFormats.map((name) => floatTypes[name]);
/** What kind of lane a byte is part of matters only if its bits do not tell all. */
const essence = (word: number): number =>
  word & (word & (mark.computed | byteWord.pointer) ? ~byteWord.written : data | byteWord.numberMarks);

/** Whether these bytes are one whole lane of the type, as it was stored. */
function holds(words: Int32Array, at: number, type: NumberType): boolean {
  const marks = words[at] & byteWord.marks;
  for (let byte = 0; byte < sizeOf(type); byte++)
    if ((words[at + byte] & (byteWord.tag | byteWord.marks)) !== (tagOf(type, byte) | marks)) return false;
  return true;
}

/** Adds what a load of the type would give, as a result holds it. */
function addLane(fields: number[][], first: number, words: Int32Array, at: number, type: NumberType): void {
  let [low, high, marks] = [0, 0, 0];
  for (let byte = 0; byte < sizeOf(type); byte++) {
    const bits = ((words[at + byte] & data) >>> byteWord.dataShift) << (8 * (byte & 3));
    if (byte < 4) low |= bits;
    else high |= bits;
    marks |= words[at + byte] & byteWord.marks;
  }
  if (!(marks & mark.computed)) marks &= ~nanMarks;
  else if (!holds(words, at, type)) marks = (marks & ~nanMarks) | mark.chosen;
  fields[first].push(low >>> 0);
  fields[first + 1].push(high >>> 0);
  fields[first + 2].push(marks);
}

function areEqual(a: Int32Array, b: Int32Array): boolean {
  if (a.length !== b.length) return false;
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return false;
  return true;
}

export class ImageComparison {
  /** For each input, the marks of all that the old program left, and of all that is the same in the new one. */
  readonly oldMarks: Uint32Array;
  readonly sharedMarks: Uint32Array;
  readonly differences = new Map<NumberType, Differences>();
  /** The inputs on which the new program counts on more of the caller's memory, or changes a pointer there. */
  readonly suspects: number[] = [];
  private readonly images: Images;
  private readonly spare = new Int32Array(keptField.size);

  constructor(before: BatchResult, after: BatchResult, images: Images) {
    const [old, made] = images;
    this.images = images;
    this.oldMarks = new Uint32Array(before.count);
    this.sharedMarks = new Uint32Array(before.count);
    // Most passes leave even the order of the stores as it was.
    if (areEqual(old.pages, made.pages))
      for (let input = 0; input < before.count; input++) this.share(input, old.summaries[input]);
    else this.comparePages(before.status, after.status);
    this.compareUses(before.count);
  }

  private comparePages(oldStatus: Uint32Array, newStatus: Uint32Array): void {
    const [old, made] = this.images;
    const [olds, news] = [old.lists(), made.lists()];
    const places = new Int32Array(old.given.pageCount).fill(-1);
    for (let input = 0; input < oldStatus.length; input++) {
      if ((oldStatus[input] | newStatus[input]) & (mark.ub | mark.gaveUp)) continue;
      for (let at = news.firsts[input]; at >= 0; at = news.nexts[at / keptField.size])
        places[made.pages[at + keptField.page]] = at;
      for (let at = olds.firsts[input]; at >= 0; at = olds.nexts[at / keptField.size]) {
        const page = old.pages[at + keptField.page];
        if (places[page] < 0) this.comparePage(input, page, old.pages, at, this.untouched(old.pages, at), 0);
        else this.comparePage(input, page, old.pages, at, made.pages, places[page]);
        places[page] = -1;
      }
      for (let at = news.firsts[input]; at >= 0; at = news.nexts[at / keptField.size]) {
        const page = made.pages[at + keptField.page];
        if (places[page] >= 0) this.comparePage(input, page, this.untouched(made.pages, at), 0, made.pages, at);
        places[page] = -1;
      }
    }
  }

  /** The page of a record as the other program left it, which wrote nothing there. */
  private untouched(pages: Int32Array, at: number): Int32Array {
    const [input, position] = [pages[at + keptField.input], pages[at + keptField.page] * pageLength];
    for (let byte = 0; byte < pageLength; byte++) {
      const word = pages[at + keptField.bytes + byte];
      this.spare[keptField.bytes + byte] =
        word & byteWord.written ? this.images[0].initialWord(input, position + byte) : word;
    }
    return this.spare;
  }

  private comparePage(
    input: number,
    page: number,
    was: Int32Array,
    oldAt: number,
    is: Int32Array,
    newAt: number,
  ): void {
    const a = oldAt + keptField.bytes;
    const b = newAt + keptField.bytes;
    let changes = 0;
    let marks = 0;
    for (let byte = 0; byte < pageLength; byte++) {
      changes |= was[a + byte] ^ is[b + byte];
      marks |= was[a + byte];
    }
    if (changes === 0) this.share(input, marks);
    else if (this.images[0].objectAt(page).visible) this.compareBytes(input, page, was, a, is, b);
  }

  private share(input: number, word: number): void {
    const marks = word & freedomMarks;
    this.oldMarks[input] |= marks;
    this.sharedMarks[input] |= marks;
  }

  private compareBytes(input: number, page: number, was: Int32Array, a: number, is: Int32Array, b: number): void {
    let [isSuspect, judgedUntil] = [false, 0];
    for (let byte = 0; byte < pageLength; byte++) {
      const [old, made] = [was[a + byte], is[b + byte]];
      if (made & ~old & byteWord.written && this.images[0].objectAt(page).role === 'buffer') isSuspect = true;
      if (byte < judgedUntil || old & mark.poison) continue;
      if (essence(old) === essence(made)) this.share(input, old);
      else if ((old | made) & byteWord.pointer) isSuspect = true;
      else {
        const float = floats[((old >>> byteWord.formatShift) & 7) - 1];
        const start = byte - ((old & byteWord.place) >>> byteWord.placeShift);
        const isWhole = float && start >= 0 && start + sizeOf(float) <= pageLength && holds(was, a + start, float);
        const [type, first] = isWhole ? [float, start] : [i8, byte];
        const list = this.differences.get(type) ?? new Differences();
        this.differences.set(type, list);
        list.inputs.push(input);
        addLane(list.fields, 0, was, a + first, type);
        addLane(list.fields, 3, is, b + first, type);
        this.oldMarks[input] |= old & freedomMarks;
        judgedUntil = first + sizeOf(type);
      }
    }
    if (isSuspect) this.suspects.push(input);
  }

  private compareUses(count: number): void {
    const [old, made] = this.images;
    for (const [name, { declaredAlignBytes, records }] of made.uses) {
      const granted = old.uses.get(name);
      const [had, alignBytes] = [granted?.records ?? new Int32Array(records.length), granted?.declaredAlignBytes ?? 1];
      const isSized = declaredAlignBytes === undefined;
      let promised: ((input: number) => number) | undefined;
      for (let input = 0, at = 0; input < count; input++, at += wordsPerUse) {
        const isWider = isSized && (records[at] > had[at] || records[at + 1] > had[at + 1]);
        if (!isWider && records[at + 2] <= Math.max(had[at + 2], alignBytes)) continue;
        promised ??= old.promisedAlignments(name);
        if (isWider || records[at + 2] > promised(input)) this.suspects.push(input);
      }
    }
  }
}
