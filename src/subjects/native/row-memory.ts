import { Unsupported } from '../../../interp/base/errors.ts';
import { alignUp, layoutOf } from '../../../interp/ir/layout.ts';
import type { NumberType } from '../../../interp/ir/types.ts';
import type { Allocation } from '../../../interp/reference/allocation.ts';
import type { Interpreter } from '../../../interp/reference/interpreter.ts';
import type { Pointer } from '../../../interp/reference/lanes.ts';
import type { Memory } from '../../../interp/reference/memory.ts';
import { elementBytes, fillerByte } from '../../../interp/signature/buffer-plan.ts';
import { pageBytes } from '../../../interp/signature/buffer-promises.ts';
import type { InputSlot } from '../../../interp/signature/inputs.ts';
import { type Input, type InputBatch, wordsPerValue } from '../../../interp/signature/inputs.ts';
import type { RowField, RowLayout, Rows } from './row-layout.ts';

/** On each side of a buffer, so that a store that is too wide shows. */
const guardBytes = 32;
export const nullOffset = 0xffff_ffff;
/** No slot is wider than this. */
const slotBytes = 128;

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
  /** What it holds if every input is zero. */
  readonly template: Uint8Array;
  /** For each byte that is an input: its offset in the row, its slot, and which byte of the slot it is. */
  readonly sources: readonly (readonly [number, number, number])[];
}

/** Asks the reference which input each byte comes from, with inputs whose bytes spell out their own positions. */
function sourcesOf(slots: readonly InputSlot[], contents: (input: Input) => Uint8Array): [number, number, number][] {
  const spelled = (shift: number): Input =>
    slots.map(({ type }, slot) => {
      let bits = 0n;
      for (let byte = elementBytes(type) - 1; byte >= 0; byte--)
        bits = (bits << 8n) | BigInt(((1 + slot * slotBytes + byte) >> shift) & 0xff);
      return bits;
    });
  const [fixed, low, middle, high] = [31, 0, 8, 16].map((shift) => contents(spelled(shift)));
  return [...fixed.keys()].flatMap((at): [number, number, number][] => {
    const position = ((low[at] ^ fixed[at]) | ((middle[at] ^ fixed[at]) << 8) | ((high[at] ^ fixed[at]) << 16)) - 1;
    return position < 0 ? [] : [[at, Math.floor(position / slotBytes), position % slotBytes]];
  });
}

/** The memory of a function in its rows: the same bytes, alignment and overlaps that the reference gives it. */
export class RowMemory {
  readonly objects: Copied[] = [];
  arenaBytes = 0;
  private readonly interpreter: Interpreter;

  constructor(interpreter: Interpreter, input: RowLayout, output: RowLayout) {
    this.interpreter = interpreter;
    const { shape, program } = interpreter;
    const nested = shape.objects.find(({ pointers }) => pointers.length > 0);
    if (nested) throw new Unsupported(`a pointer that is loaded from ${nested.name}`);
    const zeros = interpreter.memoryFor(shape.slots.map(() => 0n));
    const variables = [...program.module.globals.values()].filter(({ constant }) => !constant);
    for (const name of new Set([
      ...shape.objects.map(({ name }) => name),
      ...variables.map(({ name }) => `@${name}`),
    ])) {
      const allocation = zeros.allocationNamed(name) as Allocation;
      const global = allocation.kind === 'global' ? program.module.globals.get(name.slice(1)) : undefined;
      const isOpaque = global?.type.kind === 'struct' && global.type.opaque;
      if (global && (isOpaque || layoutOf(program.module).allocSize(global.type) !== allocation.sizeBytes))
        throw new Unsupported(`${name}, whose size is not known`);
      const guard = global ? 0 : guardBytes;
      const sizeBytes = allocation.sizeBytes + 2 * guard;
      const arenaOffset = alignUp(this.arenaBytes + guard, pageBytes) + (Number(allocation.base) % pageBytes) - guard;
      if (!global) this.arenaBytes = arenaOffset + sizeBytes;
      const template = new Uint8Array(sizeBytes).fill(fillerByte);
      template.set(zeros.bytesOf(allocation).data, guard);
      const inputOffset = input.reserve(sizeBytes, 8);
      const sources = sourcesOf(shape.slots, (given) => interpreter.memoryFor(given).bytesOf(allocation).data);
      this.objects.push({
        allocation,
        arenaOffset: global ? undefined : arenaOffset,
        inputOffset,
        outputOffset: output.reserve(sizeBytes, 8),
        sizeBytes,
        guardBytes: guard,
        template,
        sources: sources.map(([at, slot, byte]) => [inputOffset + guard + at, slot, byte]),
      });
    }
  }

  putContents({ bytes, rowBytes }: Rows, { columns, slots }: InputBatch, chosen: Uint32Array): void {
    for (const { template, inputOffset, sources } of this.objects) {
      const offsets = Int32Array.from(sources, ([offsetBytes]) => offsetBytes);
      const from = sources.map(([, slot]) => columns[slot]);
      const strides = Int32Array.from(sources, ([, slot]) => wordsPerValue(slots[slot].type));
      const places = Int32Array.from(sources, ([, , byte]) => byte);
      for (let row = 0, start = 0; row < chosen.length; row++, start += rowBytes) {
        bytes.set(template, start + inputOffset);
        for (let at = 0, input = chosen[row]; at < offsets.length; at++)
          bytes[start + offsets[at]] = from[at][input * strides[at] + (places[at] >> 2)] >>> (places[at] << 3);
      }
    }
  }

  /** For each chosen input, where the pointer parameter at this position points in the arena. */
  pointerColumn(position: number, { slots, columns, count }: InputBatch, chosen: Uint32Array): Uint32Array {
    const placements = [...slots.keys()].filter((slot) => slots[slot].role === 'placement');
    const given = slots.map(() => 0n);
    const offsetFor = (): number => {
      const { address, allocation } = this.interpreter.inputMemory.pointerFor(position, given) as Pointer;
      const host = this.objects.find((object) => object.allocation === allocation);
      if (allocation?.kind === 'global') throw new Unsupported(`a pointer into ${allocation.name}, for machine code`);
      return host ? (host.arenaOffset ?? 0) + host.guardBytes + Number(address - host.allocation.base) : nullOffset;
    };
    const column = new Uint32Array(count).fill(offsetFor());
    for (const input of chosen) {
      if (placements.every((slot) => columns[slot][input] === 0)) continue;
      for (const slot of placements) given[slot] = BigInt(columns[slot][input]);
      column[input] = offsetFor();
    }
    return column;
  }

  /** The field of the results for a place that the batch engine names, such as `%p 8`. */
  fieldAt(place: string, type: NumberType): RowField {
    const split = place.lastIndexOf(' ');
    const object = this.objects.find(({ allocation }) => allocation.name === place.slice(0, split)) as Copied;
    return { type, offsetBytes: object.outputOffset + object.guardBytes + Number(place.slice(split + 1)) };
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

  /** Makes the row's changes in the reference's memory. Gives the name of a buffer if it wrote outside that. */
  replay(memory: Memory, inputs: Rows, results: Rows, row: number): string | undefined {
    for (const { allocation, inputOffset, outputOffset, sizeBytes, guardBytes, sources } of this.objects) {
      if (!allocation.visible) continue;
      const [was, is] = [inputs.slice(row, inputOffset, sizeBytes), results.slice(row, outputOffset, sizeBytes)];
      // A store may leave some of its bytes as they were, and they count as stored too.
      const unitBytes = sources.reduce((widest, [, , byte]) => Math.max(widest, byte + 1), 2);
      for (let at = 0; at < sizeBytes; at++) {
        if (was[at] === is[at]) continue;
        const offset = at - guardBytes;
        if (offset < 0 || offset >= allocation.sizeBytes) return allocation.name;
        const bytes = memory.writable(allocation);
        bytes.fill(offset, 1, BigInt(is[at]));
        const start = offset - (offset % unitBytes);
        bytes.written.fill(1, start, start + unitBytes);
      }
    }
    return undefined;
  }
}
