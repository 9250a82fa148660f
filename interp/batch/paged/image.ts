import type { InputBatch } from '../../signature/inputs.ts';
import { placement } from '../../signature/placement.ts';
import type { InputObject } from '../../signature/shape.ts';
import { workspace } from '../workspace.ts';
import type { GivenMemory } from './given-memory.ts';
import type { PagedObject } from './objects.ts';
import { byteWord, keptField, pageLength, region, useField, usesAt } from './regions.ts';

/** What each input took for granted about an object that the caller gives. */
interface ObjectUses {
  /** For a variable, of which only the alignment is in question: that of its declaration. */
  readonly declaredAlignBytes: number | undefined;
  /** A `useField` record for each input. */
  readonly records: Int32Array;
}

export const wordsPerUse = useField.sizeBytes / 4;

/** The next program of a pipeline mostly writes as much as the last one did. */
const pageWordsBefore = new WeakMap<InputBatch, number>();

/** The caller's pages that each input of a batch wrote to, and what it used of the caller's memory. */
export class MemoryImage {
  readonly uses = new Map<string, ObjectUses>();
  /** For each input, all the bits of the words of its pages. */
  readonly summaries: Uint32Array;
  /** `keptField` records, in the order in which the inputs came to the pages. */
  pages = new Int32Array(0);
  readonly given: GivenMemory;
  /** By a pointer parameter's position: the alignment that the program promises for it, without any access. */
  promisedAlignment: (position: number) => number = () => 1;
  private readonly batch: InputBatch;
  private readonly callers: readonly PagedObject[];

  constructor(given: GivenMemory, objects: readonly PagedObject[], batch: InputBatch) {
    this.given = given;
    this.batch = batch;
    this.summaries = new Uint32Array(batch.count);
    this.callers = objects.filter(({ callersAs }) => callersAs !== undefined);
    for (const { callersAs = '', address, alignLimit } of this.callers) {
      const records = new Int32Array(wordsPerUse * batch.count);
      this.uses.set(callersAs, { declaredAlignBytes: address === 0 ? alignLimit : undefined, records });
    }
  }

  /** For each input, the alignment that is promised for this buffer. That is 1 where its parameter points elsewhere. */
  promisedAlignments(name: string): (input: number) => number {
    const { slots, columns, poison } = this.batch;
    const { role, owner } = this.given.shape.objects.find((object) => object.name === name) ?? {};
    const slot = slots.findIndex((each) => each.role === 'placement' && each.owner === owner);
    if (role !== 'buffer' || typeof owner !== 'number' || slot < 0) return () => 1;
    const [alignBytes, own] = [this.promisedAlignment(owner), Number(placement.own)];
    return (input) => (columns[slot][input] === own && !poison[slot]?.[input] ? alignBytes : 1);
  }

  objectAt(page: number): InputObject {
    const { extents, shape } = this.given;
    let at = 0;
    while (page >= extents[at].firstPage + extents[at].pageCount) at++;
    return shape.objects[at];
  }

  initialWord(input: number, position: number): number {
    return this.given.initialWord(this.batch, input, position);
  }

  /** Each input's records as a list: where its first lies in `pages`, and by a record's number the next; or -1. */
  lists(): { readonly firsts: Int32Array; readonly nexts: Int32Array } {
    const { pages } = this;
    const firsts = new Int32Array(this.batch.count).fill(-1);
    const nexts = new Int32Array(pages.length / keptField.size);
    for (let record = 0, at = 0; record < nexts.length; record++, at += keptField.size) {
      nexts[record] = firsts[pages[at + keptField.input]];
      firsts[pages[at + keptField.input]] = at;
    }
    return { firsts, nexts };
  }

  /** The same stores with the bytes that machine code left. `readerFor` is undefined for an input that was not run. */
  withBytes(
    readerFor: (input: number, object: InputObject) => ((offsetBytes: number) => number) | undefined,
  ): MemoryImage {
    const image = new MemoryImage(this.given, [], this.batch);
    const pages = this.pages.slice();
    for (let at = 0; at < pages.length; at += keptField.size) {
      const page = pages[at + keptField.page];
      const object = this.objectAt(page);
      const start = page * pageLength - this.given.extents[this.given.shape.objects.indexOf(object)].position;
      const read = readerFor(pages[at + keptField.input], object);
      for (let byte = 0, place = at + keptField.bytes; read && byte < pageLength; byte++, place++) {
        const kept = pages[place] & (byteWord.tag | byteWord.written);
        if (kept & byteWord.written) pages[place] = kept | (read(start + byte) << byteWord.dataShift);
      }
    }
    image.pages = pages;
    return image;
  }

  /** Takes what `region.kept` holds up to this address. */
  addPages(end: number): void {
    const added = workspace().integers.subarray(region.kept >> 2, end >> 2);
    const { length } = this.pages;
    let { buffer } = this.pages;
    if (buffer.byteLength < 4 * (length + added.length)) {
      buffer = new ArrayBuffer(4 * Math.max(2 * length + added.length, pageWordsBefore.get(this.batch) ?? 0));
      new Int32Array(buffer).set(this.pages);
    }
    this.pages = new Int32Array(buffer, 0, length + added.length);
    this.pages.set(added, length);
  }

  /** Takes the records of a slice that has been run. */
  addSlice(first: number, count: number): void {
    const { words, integers } = workspace();
    pageWordsBefore.set(this.batch, this.pages.length);
    this.summaries.set(words.subarray(region.summaries >> 2, (region.summaries >> 2) + count), first);
    for (const { number, callersAs = '' } of this.callers) {
      const from = usesAt(number) >> 2;
      this.uses.get(callersAs)?.records.set(integers.subarray(from, from + wordsPerUse * count), wordsPerUse * first);
    }
  }
}
