import { parentPort, workerData } from 'node:worker_threads';
import { openSubject } from '../subjects/open.ts';
import { runChunk } from './chunk.ts';
import type { CampaignOptions } from './options.ts';
import type { Tally } from './tally.ts';

export type WorkerMessage = { readonly tally: Tally } | { readonly warning: string };

const send = (message: WorkerMessage): void => parentPort?.postMessage(message);
const options: CampaignOptions = workerData;
const subject = await openSubject(options.subject, (warning) => send({ warning }));
parentPort?.on('message', async (indices: number[]) => send({ tally: await runChunk(subject, options, indices) }));
