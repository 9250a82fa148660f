import { emitAnyBitTest, emitKernel, emitMove, instantiate } from './emitter.ts';
import { column, type Quad, quadOf, wordsOf } from './simd.ts';

/** One 32-bit word for each input of a chunk: in a plan its number, and in the workspace its byte address. */
export type Column = number;

/** A value's columns: one, or for more than 32 bits the low words and the high words. */
export type Words = readonly Column[];

/** One number of up to 32 bits for each input. */
export type Units = Uint8Array | Uint16Array | Uint32Array;

/** The inputs of a batch that are run together: those from a given one on, or those of a list. */
export type Chunk = number | Uint32Array;

export const chunkInputs = 1024;
/** The fewest inputs of a chunk that is not the last. Kernels may run this far past a column's end. */
export const leastChunkInputs = 16;
/** Columns lie below this address, and paged memory from there on. */
export const columnsEnd = 2 ** 27;
const workspaceBytes = 2 ** 29;
const pageBytes = 65_536;

/** The extra cache line keeps the same input of different columns out of the same cache set. */
export const columnAt = (index: number, inputs = chunkInputs): Column => 64 + index * (4 * inputs + 64);

/** Says what a kernel computes. An output may be absent. */
export type Recipe = (...operands: Quad[]) => readonly (Quad | undefined)[];

export type KernelKey = string | number;

interface Kernel {
  readonly run: (...columns: Column[]) => void;
  /** How many columns each output takes. */
  readonly outputWords: readonly number[];
}

/** The memory that every program runs in, one at a time, and the kernels that they share. */
class Workspace {
  // Pages cost nothing until they are touched, and a memory that never grows keeps its views valid.
  readonly memory = new WebAssembly.Memory({ initial: workspaceBytes / pageBytes });
  private readonly kernels = new Map<KernelKey, Kernel>();
  private readonly hasAnyBit = instantiate(emitAnyBitTest(), this.memory);
  /** Moves a mask from one column to another, and tells whether any input is in it. */
  readonly move = instantiate(emitMove(), this.memory);
  readonly words = new Uint32Array(this.memory.buffer);
  readonly integers = new Int32Array(this.memory.buffer);
  readonly floats = new Float32Array(this.memory.buffer);
  /** The number of inputs in the chunk being run. */
  count = 0;

  beginChunk(count: number): void {
    this.count = count;
    this.words[0] = 4 * count;
  }

  fill(column: Column, word: number): void {
    this.words.fill(word, column >> 2, (column >> 2) + this.count);
  }

  /** Also past the last input, where kernels may run, so that a mask never comes to hold more than the chunk. */
  setMask(column: Column, word: number): void {
    this.words.fill(0, (column >> 2) + (word === 0 ? 0 : this.count), (column >> 2) + this.count + leastChunkInputs);
    if (word !== 0) this.fill(column, word);
  }

  copyMask(from: Column, to: Column): void {
    this.words.copyWithin(to >> 2, from >> 2, (from >> 2) + this.count + leastChunkInputs);
  }

  /** Copies in the part of a longer column that belongs to the chunk: one `word` of each input's `width`. */
  put(column: Column, source: Units, chunk: Chunk, width = 1, word = 0): void {
    const { words, count } = this;
    const to = column >> 2;
    if (typeof chunk !== 'number') for (let at = 0; at < count; at++) words[to + at] = source[chunk[at] * width + word];
    else if (width > 1) for (let at = 0; at < count; at++) words[to + at] = source[(chunk + at) * width + word];
    else words.set(source.length === count ? source : source.subarray(chunk, chunk + count), to);
  }

  view(column: Column): Uint32Array {
    return this.words.subarray(column >> 2, (column >> 2) + this.count);
  }

  isClear(column: Column): boolean {
    const { words, count } = this;
    const inBulk = count & ~15;
    if (inBulk > 0 && this.hasAnyBit(column, column + 4 * inBulk)) return false;
    for (let input = inBulk; input < count; input++) if (words[(column >> 2) + input] !== 0) return false;
    return true;
  }

  /** Compiled on first use. The key must determine the recipe and the operands' sizes. */
  kernel(key: KernelKey, operands: readonly Words[], recipe: Recipe): Kernel {
    let kernel = this.kernels.get(key);
    if (!kernel) {
      kernel = this.compile(operands, recipe);
      this.kernels.set(key, kernel);
    }
    return kernel;
  }

  private compile(operands: readonly Words[], recipe: Recipe): Kernel {
    let inputCount = 0;
    const outputs = recipe(...operands.map((words) => quadOf(words.map(() => column(inputCount++)))));
    const stored = outputs.flatMap((quad = []) => wordsOf(quad));
    const run = instantiate(emitKernel(inputCount, stored), this.memory);
    return { run, outputWords: outputs.map((quad) => quad?.length ?? 0) };
  }
}

let shared: Workspace | undefined;

export function workspace(): Workspace {
  shared ??= new Workspace();
  return shared;
}
