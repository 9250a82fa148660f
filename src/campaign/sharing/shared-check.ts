import { setImmediate } from 'node:timers/promises';
import type { Worker } from 'node:worker_threads';
import { chunks } from '../../../interp/base/lists.ts';
import type { Module } from '../../../interp/ir/module.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { functionsAtOnce } from '../../check/check.ts';
import type { Subject } from '../../subjects/common/subject.ts';
import { openSubject } from '../../subjects/open.ts';
import { SetupError } from '../../system/errors.ts';
import { startThread } from '../../system/thread.ts';
import type { FunctionResult } from '../../triage/evidence.ts';
import { Claims } from './claims.ts';
import type { Done, Message, WorkerData } from './messages.ts';
import { type Batch, type CheckPlan, PartRunner, type Place } from './part-runner.ts';

export interface UserFile {
  readonly file: string;
  readonly module: Module;
  /** The functions to check. */
  readonly names: readonly string[];
}

export interface Sharing extends Pick<CheckPlan, 'subject' | 'settings'> {
  readonly jobs: number;
  readonly onWarning: (message: string) => void;
  /** Hears how many functions are done, in any order, and which ones this thread turns to. */
  readonly onProgress: (done: number, next?: readonly string[]) => void;
}

/** Enough to keep the threads busy. The functions of a part share what is learnt about a failure in company. */
const mostParts = 32;

/** They do not depend on the number of threads, so neither does any result. */
function batchesOf(files: readonly UserFile[], { runsTogether }: Subject): Batch[] {
  return files.flatMap(({ names }, file) =>
    chunks(names, functionsAtOnce).map((some) => ({
      file,
      parts: runsTogether ? [some] : chunks(some, Math.ceil(some.length / mostParts)),
    })),
  );
}

/** What the threads have done, until it is handed on in order. */
class Inbox {
  finished = 0;
  private readonly waiting = new Map<string, Done>();
  private death: string | undefined;
  private wake: () => void = () => {};

  add(message: Message): void {
    if (message.kind === 'died') this.death ??= message.cause;
    if (message.kind === 'done') {
      this.waiting.set(`${message.batch} ${message.part}`, message);
      this.finished += message.results?.length ?? 0;
    }
    this.wake();
  }

  take({ batch, part }: Place): Done | undefined {
    const done = this.waiting.get(`${batch} ${part}`);
    this.waiting.delete(`${batch} ${part}`);
    if (!done) this.insistAlive();
    return done;
  }

  insistAlive(): void {
    if (this.death)
      throw new SetupError(`a worker died, perhaps through a plugin or for lack of memory: ${this.death}`);
  }

  /** Settles with the next message. */
  change(): Promise<void> {
    return new Promise((resolve) => {
      this.wake = resolve;
    });
  }
}

function startWorkers(files: readonly UserFile[], data: Omit<WorkerData, 'sources'>, inbox: Inbox): Worker {
  const sources = files.map(({ module }) => ({
    text: module.source?.text ?? printModule(module),
    isPrinted: !module.source,
  }));
  let isHeardFrom = false;
  const onEnd = (cause: string): void => void (isHeardFrom && inbox.add({ kind: 'died', cause }));
  const workerData: WorkerData = { ...data, sources };
  return startThread(new URL('./starter.js', import.meta.url), { workerData }, onEnd).on('message', (message) => {
    isHeardFrom = true;
    inbox.add(message);
  });
}

/** The result of each function, in order. This thread is one of the jobs, and the only one if the check is short. */
export async function* checkFiles(files: readonly UserFile[], sharing: Sharing): AsyncGenerator<FunctionResult> {
  const { jobs, settings, onProgress } = sharing;
  const warned = new Set<string>();
  const warn = (message: string): void => {
    if (!warned.has(message)) sharing.onWarning(message);
    warned.add(message);
  };
  // A warning waits for its part's turn, as a worker's does.
  let held: string[] | undefined;
  const hold = (message: string): void => (held ? void held.push(message) : warn(message));
  const subject = await openSubject(sharing.subject, hold);
  const batches = batchesOf(files, subject);
  const plan: CheckPlan = { subject: sharing.subject, settings, files: files.map(({ file }) => file), batches };
  const runner = new PartRunner(plan, subject, (file) => files[file].module, hold);
  const parts = batches.map((batch) => batch.parts.length);
  const claims = new Claims(parts);
  const inbox = new Inbox();
  const workers = Math.min(jobs, claims.left) - 1;
  const starter = workers > 0 ? startWorkers(files, { plan, parts, claims: claims.buffer, workers }, inbox) : undefined;

  const errors = new Map<Done, unknown>();
  const runHere = async (place: Place): Promise<Done> => {
    onProgress(inbox.finished, batches[place.batch].parts[place.part]);
    held ??= [];
    const done: Done = { kind: 'done', ...place, results: undefined, warnings: [] };
    const results = await runner.run(place).catch((error) => void errors.set(done, error));
    return Object.assign(done, { results, warnings: held.splice(0) });
  };
  const turnOf = async (place: Place): Promise<Done> => {
    for (;;) {
      const change = inbox.change();
      const done = inbox.take(place);
      if (done) return done.results || errors.has(done) ? done : runHere(place);
      const next = await runner.take(claims);
      if (next) inbox.add(await runHere(next));
      else onProgress(inbox.finished);
      await (next ? setImmediate() : change);
    }
  };
  try {
    for (const [batch, count] of parts.entries()) {
      for (let part = 0; part < count; part++) {
        const done = await turnOf({ batch, part });
        done.warnings.forEach(warn);
        if (!done.results) throw errors.get(done);
        // A worker that began after a change cannot notice it.
        subject.watched?.insistUnchanged();
        yield* done.results;
      }
    }
    inbox.insistAlive();
  } finally {
    await starter?.terminate();
  }
}
