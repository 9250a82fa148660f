import { Worker } from 'node:worker_threads';
import type { CampaignOptions } from './options.ts';
import { addTally, emptyTally, type Tally } from './tally.ts';
import type { WorkerMessage } from './worker.ts';

export interface Schedule {
  /** The campaign stops at whichever comes first. */
  readonly programs: number;
  readonly timeMs: number;
  readonly jobs: number;
  readonly onProgress: (tally: Tally) => void;
  readonly onWarning: (message: string) => void;
}

/** Large enough to hide the start of an external tool, and small enough to stop on time. */
const chunkPrograms = 100;

export async function runCampaign(options: CampaignOptions, schedule: Schedule): Promise<Tally> {
  const tally = emptyTally();
  const deadline = Date.now() + schedule.timeMs;
  let next = 0;
  const takeChunk = (): number[] => {
    const size = next > 0 && Date.now() >= deadline ? 0 : Math.min(chunkPrograms, schedule.programs - next);
    return Array.from({ length: size }, () => next++);
  };
  const jobs = Math.min(schedule.jobs, Math.ceil(schedule.programs / chunkPrograms));
  const workers = Array.from(
    { length: jobs },
    () => new Worker(new URL('./worker.js', import.meta.url), { workerData: options }),
  );
  const feed = (worker: Worker): Promise<void> =>
    new Promise((resolve, reject) => {
      const giveWork = (): void => {
        const indices = takeChunk();
        if (indices.length === 0) resolve();
        else worker.postMessage(indices);
      };
      worker.on('error', reject).on('message', (message: WorkerMessage) => {
        if ('warning' in message) return schedule.onWarning(message.warning);
        addTally(tally, message.tally);
        schedule.onProgress(tally);
        giveWork();
      });
      giveWork();
    });
  try {
    await Promise.all(workers.map(feed));
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
  return tally;
}
