import { parentPort, workerData } from 'node:worker_threads';
import type { Module } from '../../../interp/ir/module.ts';
import { readModule } from '../../../interp/ir/parse/parser.ts';
import { openSubject } from '../../subjects/open.ts';
import { Claims } from './claims.ts';
import type { Message, WorkerData } from './messages.ts';
import { PartRunner } from './part-runner.ts';

const { plan, sources, parts, claims: buffer }: WorkerData = workerData;
const send = (message: Message): void => parentPort?.postMessage(message);
const warnings: string[] = [];
const warn = (message: string): void => void warnings.push(message);

function moduleOf(file: number): Module {
  const { text, isPrinted } = sources[file];
  const module = readModule(text, plan.files[file]);
  return isPrinted ? { ...module, source: undefined } : module;
}

const runner = new PartRunner(plan, await openSubject(plan.subject, warn), moduleOf, warn);
const claims = new Claims(parts, buffer);
send({ kind: 'ready' });
for (let place = await runner.take(claims); place; place = await runner.take(claims)) {
  const results = await runner.run(place).catch(() => undefined);
  send({ kind: 'done', ...place, results, warnings: warnings.splice(0) });
}
// It is the main thread that ends a worker, so any other end is a death.
parentPort?.on('message', () => {});
