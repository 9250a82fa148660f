import { statfsSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { parentPort, workerData } from 'node:worker_threads';
import type { Parent } from '../../fuzz/feedback/parents.ts';
import { InputError } from '../../interp/base/errors.ts';
import { openSubject } from '../subjects/open.ts';
import { shareActivity } from '../system/activity.ts';
import { SetupError } from '../system/errors.ts';
import { useStarter } from '../system/tool.ts';
import { ChunkRunner } from './chunk.ts';
import type { CampaignPlan } from './source.ts';
import type { ChunkResult, Rank } from './tally.ts';

export interface Order {
  readonly indices: readonly number[];
  /** The keys that were found since this worker's last order, each with its program. */
  readonly keys: readonly (readonly [key: string, program: number])[];
  /** The same for the programs that were added to the pool. */
  readonly learned: readonly Parent[];
  /** Of the example that each group of the run has so far. */
  readonly ranks: readonly Rank[];
}

/** `refusal` is for what no other worker would do better: a tool is gone, or the disk is full. */
export type Reply =
  | { readonly result: ChunkResult }
  | { readonly warning: string }
  | { readonly refusal: string; readonly isBadInput: boolean };

const send = (reply: Reply): void => parentPort?.postMessage(reply);
const warn = (warning: string): void => send({ warning });
const plan: CampaignPlan = workerData.plan;
shareActivity(workerData.activity);
useStarter(workerData.starter);
const { options } = plan;
let runner: ChunkRunner | undefined;

const leastRoomBytes = 8 * 2 ** 20;
const outOfRoom = ['ENOSPC', 'EDQUOT', 'EFBIG'];

/** A tool that cannot write its output looks just like one that crashed. */
function insistOnRoom(): void {
  let room: number;
  try {
    const { bavail, bsize, blocks } = statfsSync(tmpdir());
    room = blocks > 0 ? bavail * bsize : leastRoomBytes;
  } catch {
    return;
  }
  if (room < leastRoomBytes)
    throw new SetupError(`${tmpdir()} is full; make room there or set TMPDIR, and go on with --resume`);
}

parentPort?.on('message', async ({ indices, keys, learned, ranks }: Order) => {
  try {
    for (const parent of learned) plan.learned?.push(parent);
    runner ??= new ChunkRunner(await openSubject(options.subject, warn), plan, warn);
    for (const [key, program] of keys) runner.learn(key, program);
    const result = await runner.run(indices, ranks).finally(() => options.subject.kind === 'passes' || insistOnRoom());
    send({ result });
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    if (!(error instanceof SetupError || error instanceof InputError || outOfRoom.includes(code))) throw error;
    send({ refusal: message, isBadInput: error instanceof InputError });
  }
});
