import type { InputBatch } from '../../signature/inputs.ts';
import type { InputObject } from '../../signature/shape.ts';
import { workspace } from '../workspace.ts';
import type { GivenMemory } from './given-memory.ts';
import type { PagedObject } from './objects.ts';
import { pageField, pageLength, useField, usesAt } from './regions.ts';

/** What each input took for granted about an object that the caller gives. */
export interface ObjectUses {
  /** For a variable, of which only the alignment is in question: that of its declaration. */
  readonly declaredAlignBytes: number | undefined;
  /** The first three fields of `useField` for each input. */
  readonly records: Int32Array;
}

export const usesPerInput = 3;

/** The pages that the caller can see and that each input of a batch wrote to, and what it used of the caller's memory. */
export class MemoryImage {
  readonly uses = new Map<string, ObjectUses>();
  /** An input's pages are a list: the number of its first copy, or -1. */
  readonly firstCopies: Int32Array;
  readonly nextCopies: number[] = [];
  /** The page that each copy is of, and the `pageLength` words of each. */
  readonly pages: number[] = [];
  words = new Int32Array(0);
  readonly given: GivenMemory;
  private readonly batch: InputBatch;
  private readonly callers: readonly PagedObject[];

  constructor(given: GivenMemory, objects: readonly PagedObject[], batch: InputBatch) {
    this.given = given;
    this.batch = batch;
    this.firstCopies = new Int32Array(batch.count).fill(-1);
    this.callers = objects.filter(({ callersAs }) => callersAs !== undefined);
    for (const { callersAs = '', address, alignLimit } of this.callers) {
      const records = new Int32Array(usesPerInput * batch.count);
      this.uses.set(callersAs, { declaredAlignBytes: address === 0 ? alignLimit : undefined, records });
    }
  }

  /** The object that inputs fill in which a page lies, if there is one. */
  objectAt(page: number): InputObject | undefined {
    const { extents, shape } = this.given;
    let at = 0;
    while (at < extents.length && page >= extents[at].firstPage + extents[at].pageCount) at++;
    return shape.objects[at];
  }

  initialWord(input: number, position: number): number {
    return this.given.initialWord(this.batch, input, position);
  }

  /** Keeps the copy of a page that lies at this address of the workspace. */
  addPage(input: number, address: number): void {
    const held = workspace().words;
    const page = held[(address + pageField.page) >> 2];
    if (!this.objectAt(page)?.visible) return;
    const copy = this.pages.push(page) - 1;
    this.nextCopies.push(this.firstCopies[input]);
    this.firstCopies[input] = copy;
    if (this.words.length === copy * pageLength) {
      const longer = new Int32Array(Math.max(this.batch.count, 2 * copy) * pageLength);
      longer.set(this.words);
      this.words = longer;
    }
    const { words } = this;
    const [from, to] = [(address + pageField.bytes) >> 2, copy * pageLength];
    for (let byte = 0; byte < pageLength; byte++) words[to + byte] = held[from + 2 * byte];
  }

  /** Keeps the records of a chunk of these inputs. */
  addUses(inputs: Uint32Array): void {
    const { words } = workspace();
    for (const { number, callersAs = '' } of this.callers) {
      const { records } = this.uses.get(callersAs) as ObjectUses;
      for (let lane = 0, from = usesAt(number) >> 2; lane < inputs.length; lane++, from += useField.sizeBytes >> 2)
        for (let field = 0; field < usesPerInput; field++)
          records[usesPerInput * inputs[lane] + field] = words[from + field];
    }
  }
}
