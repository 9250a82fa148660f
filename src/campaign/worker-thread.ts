import { Worker } from 'node:worker_threads';
import { InputError } from '../../interp/base/errors.ts';
import { SetupError } from '../system/errors.ts';
import type { CampaignPlan } from './source.ts';
import type { ChunkResult } from './tally.ts';
import type { Order, Reply } from './worker.ts';

/** A worker's heap may not grow past this, so that a night's memory stays level. A user's own files may need more. */
const resourceLimits = { maxOldGenerationSizeMb: 1024, maxYoungGenerationSizeMb: 48 };

/** One worker thread, which is started anew whenever it has died. */
export class WorkerThread {
  private thread: Worker | undefined;
  private keysSent = 0;
  private readonly plan: CampaignPlan;
  private readonly onWarning: (message: string) => void;

  constructor(plan: CampaignPlan, onWarning: (message: string) => void) {
    this.plan = plan;
    this.onWarning = onWarning;
  }

  /** Gives the result, or why the thread died. `keys` are all that are known, in the order in which they were found. */
  run(indices: readonly number[], keys: Order['keys']): Promise<ChunkResult | string> {
    const thread = this.thread ?? this.start();
    return new Promise<ChunkResult | string>((resolve, reject) => {
      thread.removeAllListeners('message');
      thread.on('message', (reply: Reply) => {
        if ('warning' in reply) this.onWarning(reply.warning);
        else if ('refusal' in reply) reject(new (reply.isBadInput ? InputError : SetupError)(reply.refusal));
        else resolve(reply.result);
      });
      this.onDeath = resolve;
      thread.postMessage({ indices, keys: keys.slice(this.keysSent) } satisfies Order);
      this.keysSent = keys.length;
    });
  }

  async stop(): Promise<void> {
    await this.thread?.terminate();
  }

  private onDeath: (reason: string) => void = () => {};

  private start(): Worker {
    let failure: Error | undefined;
    this.keysSent = 0;
    this.thread = new Worker(new URL('./worker.js', import.meta.url), {
      workerData: this.plan,
      resourceLimits: this.plan.fixed ? undefined : resourceLimits,
    });
    this.thread.on('error', (error) => {
      failure = error;
    });
    return this.thread.on('exit', (code) => {
      this.thread = undefined;
      const cause = process.env.HALFCHECK_DEBUG ? failure?.stack : failure && String(failure).split('\n')[0];
      this.onDeath(`its worker died: ${cause ?? `exit code ${code}`}`);
    });
  }
}
