import { parentPort, workerData } from 'node:worker_threads';
import { InputError } from '../../interp/errors.ts';
import { openSubject } from '../subjects/open.ts';
import { SetupError } from '../subjects/subject.ts';
import { ChunkRunner } from './chunk.ts';
import type { CampaignOptions } from './options.ts';
import type { ChunkResult } from './tally.ts';

export interface Order {
  readonly indices: readonly number[];
  /** The keys that were found since this worker's last order, each with its program. */
  readonly keys: readonly (readonly [key: string, program: number])[];
}

/** `refusal` is for what no other worker would do better: a tool is gone, or the disk is full. */
export type Reply = { readonly result: ChunkResult } | { readonly warning: string } | { readonly refusal: string };

const send = (reply: Reply): void => parentPort?.postMessage(reply);
const warn = (warning: string): void => send({ warning });
const options: CampaignOptions = workerData;
let runner: ChunkRunner | undefined;

parentPort?.on('message', async ({ indices, keys }: Order) => {
  try {
    runner ??= new ChunkRunner(await openSubject(options.subject, warn), options, warn);
    for (const [key, program] of keys) runner.learn(key, program);
    send({ result: await runner.run(indices) });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!(error instanceof SetupError || error instanceof InputError || code === 'ENOSPC' || code === 'EDQUOT'))
      throw error;
    send({ refusal: message });
  }
});
