import type { Worker } from 'node:worker_threads';
import { InputError } from '../../interp/base/errors.ts';
import { Activity, clockMs } from '../system/activity.ts';
import { SetupError } from '../system/errors.ts';
import { openStarter } from '../system/starter-link.ts';
import { startThread } from '../system/thread.ts';
import type { CampaignPlan } from './source.ts';
import type { ChunkResult } from './tally.ts';
import type { Order, Reply } from './worker.ts';

/** A worker's heap may not grow past this, so that a night's memory stays level. A user's own files may need more. */
const resourceLimits = { maxOldGenerationSizeMb: 1024, maxYoungGenerationSizeMb: 96 };

/** A call of the subject that the time limit is waiting for counts as hung once it is this much longer than any other. */
const hang = { leastMs: 15_000, timesLongest: 10 } as const;

/** One worker thread, which is started anew whenever it has died. */
export class WorkerThread {
  private thread: Worker | undefined;
  private keysSent = 0;
  private parentsSent = 0;
  private activity = new Activity();
  private earlierTimeouts = 0;
  private readonly plan: CampaignPlan;
  private readonly onWarning: (message: string) => void;

  constructor(plan: CampaignPlan, onWarning: (message: string) => void) {
    this.plan = plan;
    this.onWarning = onWarning;
  }

  /** Gives the result, or why the thread died. `keys` are all that are known, in the order in which they were found. */
  run(indices: readonly number[], keys: Order['keys'], ranks: Order['ranks'] = []): Promise<ChunkResult | string> {
    const thread = this.thread ?? this.start();
    this.earlierTimeouts = this.activity.read('timeouts');
    return new Promise<ChunkResult | string>((resolve, reject) => {
      thread.removeAllListeners('message');
      thread.on('message', (reply: Reply) => {
        if ('warning' in reply) this.onWarning(reply.warning);
        else if ('refusal' in reply) reject(new (reply.isBadInput ? InputError : SetupError)(reply.refusal));
        else resolve(reply.result);
      });
      this.onDeath = resolve;
      const learned = this.plan.learned?.slice(this.parentsSent) ?? [];
      thread.postMessage({ indices, keys: keys.slice(this.keysSent), learned, ranks } satisfies Order);
      this.parentsSent += learned.length;
      this.keysSent = keys.length;
    });
  }

  /** Whether a call of a tool or plugin that began by this time is still going on. */
  isInCallSince(timeMs: number): boolean {
    const since = this.activity.read('since');
    return this.thread !== undefined && since > 0 && since <= timeMs;
  }

  /** Whether a call for the latest chunk has timed out, or has gone on for far too long. */
  get hangs(): boolean {
    const limitMs = Math.max(hang.leastMs, hang.timesLongest * this.activity.read('longest'));
    return this.activity.read('timeouts') > this.earlierTimeouts || this.isInCallSince(clockMs() - limitMs);
  }

  async stop(): Promise<void> {
    await this.thread?.terminate();
  }

  private onDeath: (reason: string) => void = () => {};

  private start(): Worker {
    this.keysSent = 0;
    this.parentsSent = this.plan.learned?.length ?? 0;
    this.activity = new Activity();
    const starter = openStarter();
    const options = {
      workerData: { plan: this.plan, activity: this.activity.buffer, starter },
      transferList: [starter],
      resourceLimits: this.plan.fixed ? undefined : resourceLimits,
    };
    this.thread = startThread(new URL('./worker.js', import.meta.url), options, (cause) => {
      this.thread = undefined;
      this.onDeath(`its worker died: ${cause}`);
    });
    return this.thread;
  }
}
