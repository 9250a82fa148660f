import { Worker } from 'node:worker_threads';
import { SetupError } from '../system/errors.ts';
import type { CampaignOptions } from './options.ts';
import type { ChunkResult } from './tally.ts';
import type { Order, Reply } from './worker.ts';

/** A worker's heap may not grow past this, so that a night's memory stays level. */
const resourceLimits = { maxOldGenerationSizeMb: 1024, maxYoungGenerationSizeMb: 48 };

/** One worker thread, which is started anew whenever it has died. */
export class HiredWorker {
  private thread: Worker | undefined;
  private keysSent = 0;
  private readonly options: CampaignOptions;
  private readonly onWarning: (message: string) => void;

  constructor(options: CampaignOptions, onWarning: (message: string) => void) {
    this.options = options;
    this.onWarning = onWarning;
  }

  /** Gives the result, or why the thread died. `keys` are all that are known, in the order in which they were found. */
  run(indices: readonly number[], keys: Order['keys']): Promise<ChunkResult | string> {
    const thread = this.thread ?? this.start();
    return new Promise<ChunkResult | string>((resolve, reject) => {
      thread.removeAllListeners('message');
      thread.on('message', (reply: Reply) => {
        if ('warning' in reply) this.onWarning(reply.warning);
        else if ('refusal' in reply) reject(new SetupError(reply.refusal));
        else resolve(reply.result);
      });
      this.onDeath = resolve;
      thread.postMessage({ indices, keys: keys.slice(this.keysSent) } satisfies Order);
      this.keysSent = keys.length;
    });
  }

  async dismiss(): Promise<void> {
    await this.thread?.terminate();
  }

  private onDeath: (reason: string) => void = () => {};

  private start(): Worker {
    let failure: Error | undefined;
    this.keysSent = 0;
    this.thread = new Worker(new URL('./worker.js', import.meta.url), { workerData: this.options, resourceLimits });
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
