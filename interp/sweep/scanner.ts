import { emitKernel } from '../batch/emitter.ts';
import { int, type Vector } from '../batch/simd.ts';
import { sidesOf } from './formulas.ts';
import { column, hoist } from './hoist.ts';
import type { Row } from './rows.ts';

export const valueCount = 2 ** 16;

/** The parts of the high operand are repeated this many times, which keeps them in the first-level cache. */
const tileInputs = 1024;
const pageBytes = 65_536;

/** Runs a row of 32 input bits as one SIMD loop, on all 65,536 low halves for each high half that it is given. */
export class Scanner {
  private readonly memory = new WebAssembly.Memory({ initial: 1 });
  private end = 64;
  private readonly counts = this.allocate(valueCount);
  private readonly high = this.allocate(tileInputs);
  private readonly prepareHigh: () => void;
  private readonly tiles: (() => void)[] = [];

  constructor(row: Row) {
    const [differs] = int.ne(...sidesOf(row, [column(0)], [column(1)]));
    const { parts, rest } = hoist(differs);
    const lowParts = parts[0].map(() => this.allocate(valueCount));
    const highParts = parts[1].map(() => this.allocate(tileInputs));
    const low = this.allocate(valueCount);
    const lows = this.view(low, valueCount);
    for (let value = 0; value < valueCount; value++) lows[value] = value;
    this.setLength(valueCount);
    this.compile(2, parts[0])(low, low, ...lowParts);
    this.setLength(tileInputs);
    this.prepareHigh = this.compile(2, parts[1]).bind(undefined, this.high, this.high, ...highParts);

    // A mask is -1, so taking it away counts it.
    const partCount = lowParts.length + highParts.length;
    const count = this.compile(partCount + 1, int.sub([column(partCount)], [rest]));
    for (let offset = 0; offset < 4 * valueCount; offset += 4 * tileInputs) {
      const counts = this.counts + offset;
      this.tiles.push(count.bind(undefined, ...lowParts.map((part) => part + offset), ...highParts, counts, counts));
    }
  }

  /** For each low half, with how many of these high halves the two sides differ. Valid until the next call. */
  scan(firstHigh: number, highCount: number): Uint32Array {
    const counts = this.view(this.counts, valueCount).fill(0);
    const highs = this.view(this.high, tileInputs);
    for (let high = firstHigh; high < firstHigh + highCount; high++) {
      highs.fill(high);
      this.prepareHigh();
      for (const tile of this.tiles) tile();
    }
    return counts;
  }

  /** The extra cache lines keep the same input of different columns out of the same cache set. */
  private allocate(words: number): number {
    const start = this.end;
    this.end += 4 * words + 192;
    this.memory.grow(Math.ceil(this.end / pageBytes) - this.memory.buffer.byteLength / pageBytes);
    return start;
  }

  private view(address: number, words: number): Uint32Array {
    return new Uint32Array(this.memory.buffer, address, words);
  }

  private setLength(inputs: number): void {
    this.view(0, 1)[0] = 4 * inputs;
  }

  private compile(inputCount: number, outputs: readonly Vector[]): (...columns: number[]) => void {
    const module = new WebAssembly.Module(emitKernel(inputCount, outputs));
    return new WebAssembly.Instance(module, { batch: { memory: this.memory } }).exports.run as () => void;
  }
}
