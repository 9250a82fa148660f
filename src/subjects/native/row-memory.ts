import { Unsupported } from '../../../interp/base/errors.ts';
import type { MemoryImage } from '../../../interp/batch/paged/image.ts';
import { alignUp, layoutOf } from '../../../interp/ir/layout.ts';
import type { NumberType } from '../../../interp/ir/types.ts';
import type { Allocation } from '../../../interp/reference/allocation.ts';
import type { Interpreter } from '../../../interp/reference/interpreter.ts';
import type { Pointer } from '../../../interp/reference/lanes.ts';
import type { Memory } from '../../../interp/reference/memory.ts';
import { elementBytes, fillerByte } from '../../../interp/signature/buffer-plan.ts';
import { pageBytes } from '../../../interp/signature/buffer-promises.ts';
import type { Input, InputBatch } from '../../../interp/signature/inputs.ts';
import { pointerAt, pointersIn, RowAddresses, showsAddresses } from './row-addresses.ts';
import { RowContents, spellingInputs } from './row-contents.ts';
import { type RowField, type RowLayout, Rows } from './row-layout.ts';

/** On each side of a buffer, so that a store that is too wide shows. */
const guardBytes = 32;
export const nullOffset = 0xffff_ffff;
/** A relocation is three words: where the pointer lies in the copied bytes, and its base and offset. */
const relocationBytes = 12;

/** A buffer or a variable, which crosses whole in every row. */
export interface Copied {
  readonly allocation: Allocation;
  /** Where a buffer lies in the dispatcher's arena; undefined for a variable. */
  readonly arenaOffset: number | undefined;
  readonly inputOffset: number;
  readonly outputOffset: number;
  /** With the guards. */
  readonly sizeBytes: number;
  readonly guardBytes: number;
  readonly contents: RowContents;
  /** The offsets of the pointers that it starts with, and where their relocations lie in an input row. */
  readonly pointers: readonly number[];
  readonly relocationsOffset: number;
}

/** A guard stops short of the next buffer. */
function guardFor(own: Allocation, buffers: readonly Allocation[]): number {
  const gap = (from: Allocation, to: Allocation): number => Number(to.base - from.base) - from.sizeBytes;
  const gaps = buffers.flatMap((other) => (other === own ? [] : Math.max(gap(own, other), gap(other, own))));
  return Math.min(guardBytes, ...gaps);
}

/** The memory of a function in its rows: the same bytes, pointers, alignment and distances that the reference gives it. */
export class RowMemory {
  readonly objects: Copied[] = [];
  /** Undefined if no address can show. */
  readonly addresses: RowAddresses | undefined;
  arenaBytes = 0;
  private readonly interpreter: Interpreter;
  /** Where each buffer starts in the arena. */
  private readonly starts = new Map<Allocation, number>();

  constructor(interpreter: Interpreter, input: RowLayout, output: RowLayout) {
    this.interpreter = interpreter;
    const { shape, program } = interpreter;
    const layout = layoutOf(program.module);
    const spelled = spellingInputs(shape.slots).map((given) => interpreter.memoryFor(given));
    const [zeros] = spelled;
    const { buffers } = interpreter.inputMemory;
    const arenaBase = alignUp(Math.min(...buffers.map(({ base }) => Number(base))), pageBytes) - 2 * pageBytes;
    const variables = [...program.module.globals.values()].filter(({ constant }) => !constant);
    for (const name of new Set([
      ...shape.objects.map(({ name }) => name),
      ...variables.map(({ name }) => `@${name}`),
    ])) {
      const allocation = zeros.allocationNamed(name) as Allocation;
      const global = allocation.kind === 'global' ? program.module.globals.get(name.slice(1)) : undefined;
      const isOpaque = global?.type.kind === 'struct' && global.type.opaque;
      if (global && (isOpaque || layout.allocSize(global.type) !== allocation.sizeBytes))
        throw new Unsupported(`${name}, whose size is not known`);
      const guard = global ? 0 : guardFor(allocation, buffers);
      const sizeBytes = allocation.sizeBytes + 2 * guard;
      const arenaOffset = Number(allocation.base) - arenaBase - guard;
      if (!global) this.arenaBytes = Math.max(this.arenaBytes, arenaOffset + sizeBytes);
      if (!global) this.starts.set(allocation, arenaOffset + guard);
      const guarded = (memory: Memory): Uint8Array => {
        const bytes = new Uint8Array(sizeBytes).fill(fillerByte);
        bytes.set(memory.initialBytesOf(allocation).data, guard);
        return bytes;
      };
      const initial = zeros.initialBytesOf(allocation);
      const { offsets, hasPart } = pointersIn(initial);
      if (hasPart || offsets.some((offset) => 8 * initial.laneSizeAt(offset) !== layout.pointer(0).widthBits))
        throw new Unsupported(`pointers in ${name} that overlap or are not of the usual size, for machine code`);
      this.objects.push({
        allocation,
        arenaOffset: global ? undefined : arenaOffset,
        inputOffset: input.reserve(sizeBytes, 8),
        outputOffset: output.reserve(sizeBytes, 8),
        sizeBytes,
        guardBytes: guard,
        contents: new RowContents(spelled.map(guarded)),
        pointers: offsets,
        relocationsOffset: offsets.length > 0 ? input.reserveNumbers((relocationBytes / 4) * offsets.length, 4) : 0,
      });
    }
    this.addresses = showsAddresses(program, shape) ? new RowAddresses(program, zeros, this.starts, output) : undefined;
  }

  putContents(rows: Rows, batch: InputBatch, chosen: Uint32Array): void {
    for (const object of this.objects) {
      object.contents.put(rows, object.inputOffset, batch, chosen);
      if (object.pointers.length === 0) continue;
      const relocationsFor = byPlacements(batch, (given) => this.relocations(object, given));
      for (const [row, input] of chosen.entries())
        rows.bytes.set(relocationsFor(input), row * rows.rowBytes + object.relocationsOffset);
    }
  }

  /** For each chosen input, where the pointer parameter at this position points in the arena. */
  pointerColumn(position: number, batch: InputBatch, chosen: Uint32Array): Uint32Array {
    const offsetFor = byPlacements(batch, (given) => {
      const { address, allocation } = this.interpreter.inputMemory.pointerFor(position, given) as Pointer;
      if (allocation?.kind === 'global') throw new Unsupported(`a pointer into ${allocation.name}, for machine code`);
      return allocation ? (this.starts.get(allocation) as number) + Number(address - allocation.base) : nullOffset;
    });
    const column = new Uint32Array(batch.count);
    for (const input of chosen) column[input] = offsetFor(input);
    return column;
  }

  /** Gives the pointers in the input rows the real addresses that the code was given, so that a change shows as one. */
  relocate(inputs: Rows, results: Rows): void {
    const { addresses } = this;
    if (!addresses) return;
    for (const { pointers, relocationsOffset, inputOffset } of this.objects) {
      for (let row = 0; pointers.length > 0 && row < results.count; row++) {
        const view = new DataView(inputs.bytes.buffer, inputs.bytes.byteOffset + row * inputs.rowBytes);
        for (let at = relocationsOffset, left = pointers.length; left > 0; left--, at += relocationBytes) {
          const [place, base, offsetBytes] = [0, 4, 8].map((word) => view.getInt32(at + word, true));
          const bits = addresses.real({ base, offsetBytes }, results, row);
          addresses.write(inputs.slice(row, inputOffset + place, addresses.pointerBytes), bits);
        }
      }
    }
  }

  /** The field of the results for a place that the batch engine names, such as `%p 8`. */
  fieldAt(place: string, type: NumberType): RowField {
    const split = place.lastIndexOf(' ');
    const object = this.objects.find(({ allocation }) => allocation.name === place.slice(0, split)) as Copied;
    return { type, offsetBytes: object.outputOffset + object.guardBytes + Number(place.slice(split + 1)) };
  }

  /** What the rows hold where the batch engine saw stores, and the rows that changed any other visible byte. */
  imageLike(
    expected: MemoryImage,
    chosen: Uint32Array,
    inputs: Rows,
    results: Rows,
  ): { image: MemoryImage; strays: number[] } {
    const rowOf = new Map([...chosen.subarray(0, results.count)].map((input, row) => [input, row]));
    const copied = new Map(this.objects.map((object) => [object.allocation.name, object]));
    const stored = new Rows(new Uint8Array(inputs.bytes), inputs.rowBytes);
    const image = expected.withBytes((input, { name }) => {
      const row = rowOf.get(input);
      if (row === undefined) return undefined;
      const { inputOffset, outputOffset, guardBytes, pointers } = copied.get(name) as Copied;
      const [to, from] = [
        row * inputs.rowBytes + inputOffset + guardBytes,
        row * results.rowBytes + outputOffset + guardBytes,
      ];
      return (offset) => {
        // What becomes of a real address is for the reference to read, so a store over a pointer counts as stray.
        if (!pointers.some((start) => offset >= start && offset < start + 8))
          stored.bytes[to + offset] = results.bytes[from + offset];
        return results.bytes[from + offset];
      };
    });
    return { image, strays: this.rowsWithStrayStores([], stored, results) };
  }

  /** The rows that changed a visible byte outside these fields. */
  rowsWithStrayStores(fields: readonly RowField[], inputs: Rows, results: Rows): number[] {
    const watched = new Uint8Array(results.rowBytes);
    for (const { allocation, outputOffset, sizeBytes } of this.objects)
      if (allocation.visible) watched.fill(0xff, outputOffset, outputOffset + sizeBytes);
    for (const { type, offsetBytes } of fields) watched.fill(0, offsetBytes, offsetBytes + elementBytes(type));
    // Objects, and so rows that hold one, are aligned to whole words.
    const [mask, was, is] = [watched, inputs.bytes, results.bytes].map(
      ({ buffer, byteOffset, length }) => new Int32Array(buffer, byteOffset, length >> 2),
    );
    const strays: number[] = [];
    for (let row = 0; row < results.count; row++) {
      let changes = 0;
      for (const { inputOffset, outputOffset, sizeBytes } of this.objects) {
        const [from, to] = [(row * inputs.rowBytes + inputOffset) >> 2, (row * results.rowBytes + outputOffset) >> 2];
        for (let at = 0; 4 * at < sizeBytes; at++)
          changes |= (was[from + at] ^ is[to + at]) & mask[(outputOffset >> 2) + at];
      }
      if (changes !== 0) strays.push(row);
    }
    return strays;
  }

  /** Makes the row's changes in the reference's memory, as bits. Gives the name of a buffer if it wrote outside that. */
  replay(memory: Memory, inputs: Rows, results: Rows, row: number): string | undefined {
    for (const { allocation, inputOffset, outputOffset, sizeBytes, guardBytes, contents, pointers } of this.objects) {
      const [was, is] = [inputs.slice(row, inputOffset, sizeBytes), results.slice(row, outputOffset, sizeBytes)];
      if (!allocation.visible || Buffer.compare(was, is) === 0) continue;
      const bytes = memory.writable(allocation);
      for (let at = 0; at < sizeBytes; at++) {
        if (was[at] === is[at]) continue;
        const offset = at - guardBytes;
        if (offset < 0 || offset >= allocation.sizeBytes) return allocation.name;
        bytes.fill(offset, 1, BigInt(is[at]));
        // A store may leave some of its bytes as they were, and they count as stored too.
        const start = offset - (offset % contents.unitBytes);
        bytes.written.fill(1, start, start + contents.unitBytes);
      }
      // What is left of a changed pointer is part of a real address, and not of the reference's.
      for (const offset of pointers.filter((each) => !pointerAt(bytes, each))) {
        for (let at = offset; at < offset + (this.addresses as RowAddresses).pointerBytes; at++)
          bytes.fill(at, 1, BigInt(is[at + guardBytes]));
      }
    }
    return undefined;
  }

  /** After `replay`: reads the bits as a pointer wherever the old program leaves one, or has copied one as a number. */
  replayPointers(memory: Memory, old: Memory, results: Rows, row: number): void {
    const { addresses } = this;
    if (!addresses) return;
    const { pointerBytes } = addresses;
    for (const { allocation, outputOffset, guardBytes } of this.objects) {
      const counterpart = old.allocationNamed(allocation.name);
      if (!allocation.visible || !counterpart) continue;
      const [expected, actual] = [old.bytesOf(counterpart), memory.writable(allocation)];
      const read = (offset: number): Pointer => {
        const bits = addresses.read(results.slice(row, outputOffset + guardBytes + offset, pointerBytes));
        return addresses.pointerFor(bits, results, row, pointerAt(expected, offset));
      };
      for (const offset of pointersIn(expected).offsets) {
        const isUntouched = pointerAt(actual, offset) !== undefined;
        if (!isUntouched && expected.laneSizeAt(offset) === pointerBytes)
          actual.write(offset, pointerBytes, read(offset));
      }
      for (let offset = 0; old.readsAddressBits && offset + pointerBytes <= allocation.sizeBytes; offset++) {
        const bits = expected.written[offset] ? expected.readPlain(offset, pointerBytes) : undefined;
        if (bits && read(offset).address === bits) actual.write(offset, pointerBytes, bits);
      }
    }
  }

  private relocations({ allocation, pointers, guardBytes }: Copied, given: Input): Uint8Array {
    const bytes = this.interpreter.memoryFor(given).initialBytesOf(allocation);
    const words = pointers.flatMap((offset) => {
      const pointer = pointerAt(bytes, offset);
      const place = pointer && this.addresses?.relative(pointer);
      if (!place || place.offsetBytes !== (place.offsetBytes | 0))
        throw new Unsupported(`a pointer in ${allocation.name}, for machine code`);
      return [guardBytes + offset, place.base, place.offsetBytes];
    });
    return new Uint8Array(Int32Array.from(words).buffer);
  }
}

/** For what depends on an input's placements alone. It is worked out once for each combination of them. */
function byPlacements<T>({ slots, columns }: InputBatch, work: (given: Input) => T): (input: number) => T {
  const placements = columns.filter((_, slot) => slots[slot].role === 'placement');
  const known = new Map<string, T>();
  return (input) => {
    const key = placements.every((column) => column[input] === 0)
      ? ''
      : placements.map((column) => column[input]).join();
    if (!known.has(key))
      known.set(key, work(slots.map(({ role }, slot) => (role === 'placement' ? BigInt(columns[slot][input]) : 0n))));
    return known.get(key) as T;
  };
}
