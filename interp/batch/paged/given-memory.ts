import { Unsupported } from '../../base/errors.ts';
import { bufferAddresses } from '../../signature/addresses.ts';
import { elementBytes, fillerByte } from '../../signature/buffer-plan.ts';
import { type InputBatch, wordsPerValue } from '../../signature/inputs.ts';
import { hostOwner, placement } from '../../signature/placement.ts';
import { repeatedOffset } from '../../signature/repetition.ts';
import type { InputObject } from '../../signature/shape.ts';
import type { BatchShape } from '../memory-model.ts';
import { workspace } from '../workspace.ts';
import {
  byteWord,
  maxObjects,
  maxPositions,
  maxRows,
  objectKind,
  pageLength,
  provenance,
  region,
  tagOf,
} from './regions.ts';

/** An object's place among the positions. */
export interface Extent {
  readonly firstPage: number;
  readonly pageCount: number;
  /** That of its first byte, which lies in its page as its address does. */
  readonly position: number;
  readonly address: number;
  readonly sizeBytes: number;
  /** The high word of a pointer to it. */
  readonly provenance: number;
}

export function pagesIn(extents: readonly Extent[]): number {
  const last = extents.at(-1);
  return last ? last.firstPage + last.pageCount : 0;
}

/** The extent after the given ones. */
export function nextExtent(earlier: readonly Extent[], kind: number, sizeBytes: number, address = 0): Extent {
  const firstPage = pagesIn(earlier);
  const position = firstPage * pageLength + (address % pageLength);
  if (!(position + sizeBytes + pageLength < maxPositions) || earlier.length + 1 === maxObjects)
    throw new Unsupported('too much memory for the batch engine');
  const pageCount = Math.max(1, Math.ceil((position + sizeBytes) / pageLength) - firstPage);
  const high = ((sizeBytes << provenance.sizeShift) | kind | (earlier.length + 1)) >>> 0;
  return { firstPage, pageCount, position, address, sizeBytes, provenance: high };
}

/** What `region.map` holds for so many positions that all start as one word. */
export function uniformMap(positions: number, word: number): Int32Array {
  const map = new Int32Array(2 * positions).fill(region.sources);
  for (let at = 0; at < map.length; at += 2) map[at] = word;
  return map;
}

/** What a placement means: the two words of a pointer, unless its host's placements say that it lies elsewhere too. */
interface Place {
  readonly pointer: readonly number[];
  readonly hostPlaces?: Uint32Array;
  readonly isInGlobal?: boolean;
}

const byShape = new WeakMap<BatchShape['objects'], GivenMemory>();
/** What the workspace holds. All the programs of a pipeline run on one batch in turn. */
const held: { memory?: GivenMemory; batch?: InputBatch; first?: number } = {};

/** The objects that inputs fill. They come first among the positions, so every program of one shape has them alike. */
export class GivenMemory {
  readonly shape: BatchShape;
  readonly extents: Extent[] = [];
  /** A batch is brought into the workspace in slices of this many inputs. */
  readonly sliceInputs: number;
  /** For each pointer, the rows of the slice in hand on which it is not in its own buffer, and those on which it is in a variable. */
  displaced: { readonly slot: number; readonly moved: number[]; readonly inGlobals: number[] }[] = [];
  /** The address in `region.sources` of each slot's first column. A placement has two, for the pointer that it makes. */
  private readonly sources = new Map<number, number>();
  private readonly slotsByAddress = new Map<number, readonly [slot: number, word: number]>();
  private readonly placements = new Map<number | string, number>();
  private readonly columnBytes: number;
  private readonly map: Int32Array;

  static of(shape: BatchShape): GivenMemory {
    const known = byShape.get(shape.objects);
    const memory = known?.shape.slots === shape.slots ? known : new GivenMemory(shape);
    byShape.set(shape.objects, memory);
    return memory;
  }

  private constructor(shape: BatchShape) {
    const { slots, objects } = shape;
    this.shape = shape;
    const addresses = bufferAddresses(objects);
    for (const [at, { role, sizeBytes }] of objects.entries())
      this.extents.push(nextExtent(this.extents, objectKind[role], sizeBytes, role === 'buffer' ? addresses[at] : 0));
    const widths = slots.map(({ role, type }) =>
      role === 'placement' ? 2 : role === 'buffer' || role === 'global' ? wordsPerValue(type) : 0,
    );
    const columnCount = widths.reduce((total, width) => total + width, 1);
    this.sliceInputs = Math.min(maxRows, Math.floor((region.table - region.sources) / columnCount / 4) - 16);
    if (this.sliceInputs < 1) throw new Unsupported('too much memory for the batch engine');
    this.columnBytes = 4 * this.sliceInputs + 64;
    let address = region.sources + this.columnBytes;
    for (const [slot, width] of widths.entries()) {
      if (width > 0) this.sources.set(slot, address);
      if (slots[slot].role === 'placement') this.placements.set(slots[slot].owner, slot);
      for (let word = 0; word < width; word++, address += this.columnBytes)
        this.slotsByAddress.set(address, [slot, word]);
    }
    this.map = uniformMap(this.pageCount * pageLength, fillerByte << byteWord.dataShift);
    for (const [at, object] of objects.entries())
      this.mapObject(object, this.extents[at].position + object.originBytes);
  }

  /** The addresses of the columns that hold the two words of the pointer with this owner. */
  pointerColumns(owner: number | string): [offsets: number, provenances: number] {
    const address = this.sources.get(this.placements.get(owner) ?? -1);
    if (address === undefined) throw new Unsupported('a pointer that the inputs do not fit');
    return [address, address + this.columnBytes];
  }

  get pageCount(): number {
    return pagesIn(this.extents);
  }

  get pointerOwners(): (number | string)[] {
    return [...this.placements.keys()];
  }

  /** The word that a position starts as. The bytes of a pointer are left out. */
  initialWord({ columns, slots }: InputBatch, input: number, position: number): number {
    const [word, address] = [this.map[2 * position], this.map[2 * position + 1]];
    const source = word & byteWord.pointer ? undefined : this.slotsByAddress.get(address & ~3);
    if (!source) return word;
    const bits = columns[source[0]][input * wordsPerValue(slots[source[0]].type) + source[1]];
    return word | (((bits >>> (8 * (address & 3))) & 255) << byteWord.dataShift);
  }

  /** Puts the slice that starts at `first` in the workspace. */
  bringIn(batch: InputBatch, first: number): void {
    const { words } = workspace();
    if (held.memory === this && held.batch === batch && held.first === first) return;
    if (held.memory !== this) words.set(this.map, region.map >> 2);
    words.fill(0, region.sources >> 2, (region.sources + this.columnBytes) >> 2);
    Object.assign(held, { memory: this, batch, first });
    this.displaced = [];
    const count = Math.min(this.sliceInputs, batch.count - first);
    for (const [slot, address] of this.sources) {
      const { role, type, owner } = batch.slots[slot];
      const [column, width] = [batch.columns[slot], wordsPerValue(type)];
      if (role === 'placement') this.placePointers(batch, owner, first, count);
      else if (width === 1) words.set(column.subarray(first, first + count), address >> 2);
      else {
        for (let word = 0, to = address >> 2; word < width; word++, to += this.columnBytes >> 2)
          for (let at = 0; at < count; at++) words[to + at] = column[(first + at) * width + word];
      }
    }
  }

  private placePointers({ columns }: InputBatch, owner: number | string, first: number, count: number): void {
    const { words } = workspace();
    const { objects } = this.shape;
    const placesOf = (whose: number | string): Uint32Array | undefined => columns[this.placements.get(whose) ?? -1];
    const into = (whose: number | string, offsetBytes: number): readonly number[] => {
      const at = objects.findIndex(({ role, owner }) => role === 'buffer' && owner === whose);
      return at < 0 ? [0, 0] : [objects[at].originBytes + offsetBytes, this.extents[at].provenance];
    };
    const [own, values] = [into(owner, 0), placesOf(owner) as Uint32Array];
    const decoded = new Map<number, Place>();
    const decode = (value: bigint): Place => {
      const host = hostOwner(objects, value);
      if (value === placement.null) return { pointer: [0, 0] };
      if (host === undefined) return { pointer: own, isInGlobal: true };
      return { pointer: into(host, placement.offsetOf(value)), hostPlaces: placesOf(host) };
    };
    const [offsets, provenances] = this.pointerColumns(owner).map((address) => address >> 2);
    const rows = { slot: this.placements.get(owner) as number, moved: [] as number[], inGlobals: [] as number[] };
    this.displaced.push(rows);
    for (let at = 0; at < count; at++) {
      const value = values[first + at];
      let pointer = own;
      if (value !== 0) {
        const place = decoded.get(value) ?? decode(BigInt(value));
        decoded.set(value, place);
        (place.isInGlobal ? rows.inGlobals : rows.moved).push(at);
        // A pointer does not lie in the buffer of one that lies elsewhere itself.
        if (!place.hostPlaces?.[first + at]) pointer = place.pointer;
      }
      words[offsets + at] = pointer[0];
      words[provenances + at] = pointer[1];
    }
  }

  private mapObject(
    { role, owner, name, originBytes, sizeBytes, repetition, pointers }: InputObject,
    origin: number,
  ): void {
    const { map } = this;
    if (role === 'global' && originBytes > 0) throw new Unsupported(`the layout of ${name}`);
    const put = (offset: number, word: number, address: number, byte: number): void => {
      map[2 * (origin + offset + byte)] = word;
      map[2 * (origin + offset + byte) + 1] = address + (byte >> 2) * this.columnBytes + (byte & 3);
    };
    const putSlots = (): void => {
      for (const [slot, { role: its, owner: whose, index, type }] of this.shape.slots.entries()) {
        if (its !== role || whose !== owner) continue;
        for (let byte = 0; byte < elementBytes(type); byte++) put(index, 0, this.sources.get(slot) as number, byte);
      }
    };
    putSlots();
    if (repetition) {
      const { periodBytes } = repetition;
      const end = sizeBytes - originBytes;
      for (let offset = -originBytes; offset < end; ) {
        const from = repeatedOffset(repetition, offset);
        const toNextPeriod = periodBytes - (((offset % periodBytes) + periodBytes) % periodBytes);
        const length = Math.min(periodBytes - from, toNextPeriod, end - offset);
        map.copyWithin(2 * (origin + offset), 2 * (origin + from), 2 * (origin + from + length));
        offset += length;
      }
      putSlots();
    }
    for (const pointer of pointers) {
      if (pointer.sizeBytes !== 8) throw new Unsupported('a short pointer');
      const [address] = this.pointerColumns(pointer.owner);
      for (let byte = 0; byte < 8; byte++) put(pointer.offsetBytes, tagOf('pointer', byte), address, byte);
    }
  }
}
