import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import { allRows, type SweepRow } from './rows.ts';
import { type SliceResult, sliceCount } from './slices.ts';
import type { Task } from './worker.ts';

export interface SweptRow {
  readonly row: SweepRow;
  /** In the order of the inputs, whichever worker ran them. */
  readonly slices: readonly SliceResult[];
}

/** `onProgress` gets the row in hand and the share of all slices that is done. */
export async function sweepRows(
  rows: readonly SweepRow[],
  jobs: number,
  onProgress: (row: SweepRow, share: number) => void,
): Promise<SweptRow[]> {
  const swept = rows.map((row) => ({ row, slices: new Array<SliceResult>(sliceCount(row)) }));
  const work = swept.flatMap((entry) => [...entry.slices.keys()].map((slice) => ({ ...entry, slice })));
  const queue = work.values();
  let done = 0;
  const feed = async (worker: Worker): Promise<void> => {
    for (const { row, slices, slice } of queue) {
      worker.postMessage({ row: allRows.indexOf(row), slice } satisfies Task);
      [slices[slice]] = await once(worker, 'message');
      onProgress(row, ++done / work.length);
    }
  };
  const workers = Array.from(
    { length: Math.min(jobs, work.length) },
    () => new Worker(new URL('./worker.js', import.meta.url)),
  );
  try {
    await Promise.all(workers.map(feed));
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
  return swept;
}
