import { Arena } from '../../interp/batch/arena.ts';
import { emitKernel, type Runnable } from '../../interp/batch/emitter.ts';
import { hoist } from '../../interp/batch/hoist.ts';
import { column, int, type Vector } from '../../interp/batch/simd.ts';
import { sidesOf } from './formulas.ts';
import type { SweepRow } from './rows.ts';

export const valueCount = 2 ** 16;

/** The parts of the high operand are repeated this many times, which keeps them in the first-level cache. */
const tileInputs = 1024;

/** Runs a row of 32 input bits as one SIMD loop, on all 65,536 low halves for each high half that it is given. */
export class Scanner {
  private readonly arena = new Arena();
  private readonly counts = this.arena.allocate(valueCount);
  private readonly high = this.arena.allocate(tileInputs);
  private readonly prepareHigh: () => void;
  private readonly tiles: (() => void)[] = [];

  constructor(row: SweepRow) {
    const [differs] = int.ne(...sidesOf(row, [column(0)], [column(1)]));
    const { parts, rest } = hoist(differs);
    const lowParts = parts[0].map(() => this.arena.allocate(valueCount));
    const highParts = parts[1].map(() => this.arena.allocate(tileInputs));
    const low = this.arena.counting(valueCount);
    this.arena.setLength(valueCount);
    this.compile(2, parts[0])(low, low, ...lowParts);
    this.arena.setLength(tileInputs);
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
    const counts = this.arena.view(this.counts, valueCount).fill(0);
    const highs = this.arena.view(this.high, tileInputs);
    for (let high = firstHigh; high < firstHigh + highCount; high++) {
      highs.fill(high);
      this.prepareHigh();
      for (const tile of this.tiles) tile();
    }
    return counts;
  }

  private compile(inputCount: number, outputs: readonly Vector[]): Runnable {
    return this.arena.instantiate(emitKernel(inputCount, outputs));
  }
}
