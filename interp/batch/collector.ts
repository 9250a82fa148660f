import { type Chunk, type Column, workspace } from './workspace.ts';

const slabWords = 16_384;
let slab = new Uint32Array(0);
let used = 0;
let sharedZeros = new Uint32Array(0);

/** Zeros. A buffer of its own for each short column would cost more than several kernels. */
function allocate(count: number): Uint32Array {
  if (count > slabWords / 4) return new Uint32Array(count);
  if (used + count > slab.length) [slab, used] = [new Uint32Array(slabWords), 0];
  used += count;
  return slab.subarray(used - count, used);
}

/** Whether a collector found the column to be all zero. */
export const isKnownZero = (column: Uint32Array): boolean => column.buffer === sharedZeros.buffer;

/** Copies columns out of the workspace, but for those that are all zero, as most marks are. */
export class Collector {
  private readonly zeros: Uint32Array;
  private readonly count: number;
  private readonly copies = new Map<Column, Uint32Array>();

  constructor(count: number) {
    this.count = count;
    if (sharedZeros.length < count) sharedZeros = new Uint32Array(count);
    this.zeros = sharedZeros.length === count ? sharedZeros : sharedZeros.subarray(0, count);
  }

  take(column: Column, chunk: Chunk): void {
    const memory = workspace();
    // An input of a list may have been run before.
    if (memory.isClear(column) && (typeof chunk === 'number' || !this.copies.has(column))) return;
    const copy = this.copyOf(column);
    if (typeof chunk === 'number') copy.set(memory.view(column), chunk);
    else for (let at = 0; at < chunk.length; at++) copy[chunk[at]] = memory.words[(column >> 2) + at];
  }

  put(column: Column, inputs: readonly number[], word: number): void {
    for (const input of inputs) this.copyOf(column)[input] = word;
  }

  get(column: Column): Uint32Array {
    return this.copies.get(column) ?? this.zeros;
  }

  private copyOf(column: Column): Uint32Array {
    const copy = this.copies.get(column) ?? allocate(this.count);
    this.copies.set(column, copy);
    return copy;
  }
}
