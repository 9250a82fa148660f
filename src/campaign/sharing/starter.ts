// Starts the workers once a check has proved long enough to repay that. The main thread cannot, as one function may keep
// it busy for minutes. This thread imports next to nothing, so that it costs a short check next to nothing.
import { setTimeout } from 'node:timers/promises';
import { parentPort, workerData } from 'node:worker_threads';
import { startThread } from '../../system/thread.ts';
import { Claims } from './claims.ts';
import type { Message, WorkerData } from './messages.ts';

const shortCheckMs = 1000;

const { workers, parts, claims }: WorkerData = workerData;
const send = (message: Message): void => parentPort?.postMessage(message);

await setTimeout(shortCheckMs);
for (let count = Math.min(workers, new Claims(parts, claims).left); count > 0; count--) {
  // One that cannot start has taken nothing, and the others do its share.
  let isReady = false;
  const onEnd = (cause: string): void => void (isReady && send({ kind: 'died', cause }));
  startThread(new URL('./worker.js', import.meta.url), { workerData }, onEnd).on('message', (message: Message) => {
    isReady = true;
    send(message);
  });
}
