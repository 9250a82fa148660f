import { parentPort } from 'node:worker_threads';
import { allRows } from './rows.ts';
import { runSlice } from './slices.ts';

export interface Task {
  /** An index into `allRows`. */
  readonly row: number;
  readonly slice: number;
}

parentPort?.on('message', ({ row, slice }: Task) => parentPort?.postMessage(runSlice(allRows[row], slice)));
