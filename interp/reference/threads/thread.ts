import { type Dim3, volumeOf } from '../../base/dimensions.ts';
import type { BlockPlace, GridQuantity } from '../../semantics/work-items.ts';
import { type Launch, placeIn } from '../../signature/launch.ts';
import type { Stack } from '../memory.ts';
import type { PromiseLedger } from '../promises/ledger.ts';
import type { Suspension } from './suspension.ts';

/** For each thread of the block, the last of its phases that has certainly ended. */
export type Clock = Int32Array;

/** One thread of a block. */
export class Thread implements BlockPlace {
  readonly index: number;
  readonly lane: number;
  readonly warpSize: number;
  readonly threads: number;
  /** Its number in the whole run. */
  readonly serial: number;
  readonly ids: Readonly<Record<GridQuantity, Dim3>>;
  readonly promises: PromiseLedger;
  readonly stack: Stack;
  depth = 0;
  /** Undefined while it runs, and once it has ended. */
  waiting: Suspension | undefined;
  /** Each barrier that it passes starts a new phase. */
  phase = 1;
  /** OpenCL's barriers may order only one of the two kinds of memory. */
  readonly clocks: { shared: Clock; global: Clock };

  constructor(launch: Launch, block: number, index: number, own: Pick<Thread, 'promises' | 'stack'>, start: Clock) {
    this.index = index;
    this.lane = index % launch.warpSize;
    this.warpSize = launch.warpSize;
    this.threads = volumeOf(launch.block);
    this.serial = (block - launch.firstBlock) * this.threads + index;
    this.ids = {
      local_id: placeIn(launch.block, index),
      group_id: placeIn(launch.grid, block),
      local_size: launch.block,
      num_groups: launch.grid,
    };
    this.promises = own.promises;
    this.stack = own.stack;
    this.clocks = { shared: start, global: start };
  }
}

/** What each of these threads has done so far, in these kinds of memory, comes before all that any of them does next. */
export function synchronise(threads: readonly Thread[], spaces: readonly (keyof Thread['clocks'])[]): void {
  for (const space of spaces) {
    const [first, ...others] = new Set(threads.map(({ clocks }) => clocks[space]));
    const joined = first.slice();
    for (const clock of others) for (let at = 0; at < joined.length; at++) joined[at] = Math.max(joined[at], clock[at]);
    for (const thread of threads) {
      joined[thread.index] = thread.phase;
      thread.clocks[space] = joined;
    }
  }
  for (const thread of threads) thread.phase++;
}
