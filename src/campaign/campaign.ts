import { count } from '../harness/verdict.ts';
import { SetupError, type Subject } from '../subjects/subject.ts';
import { programText } from '../triage/group.ts';
import { addCount } from './coverage.ts';
import { HiredWorker } from './hired-worker.ts';
import { programSource } from './programs.ts';
import { programsIn, type Run } from './run.ts';
import { addChunk, type ChunkResult, emptyTally } from './tally.ts';

export interface Schedule {
  readonly timeMs: number;
  readonly jobs: number;
  /** Stops the campaign at once. What the workers had in hand is done again on resuming. */
  readonly signal?: AbortSignal;
  /** Called each time that the run has taken in more programs. */
  readonly onProgress: () => void;
  readonly onWarning: (message: string) => void;
}

/** Chunks grow until they hide the start of a tool, and shrink if they take so long that a stop would lose much. */
const chunkSizes = { first: 25, least: 5, most: 200 } as const;
const chunkAimMs = 4000;
/** After the time is up, the chunks in hand get this long to end. */
const graceMs = 10_000;
/** So many deaths in a row cannot be the programs' doing. */
const deathsTolerated = 20;

/** Shares out a run's programs, and takes in the results in order, so that the run always holds an unbroken prefix. */
class Campaign {
  private readonly run: Run;
  private readonly subject: Subject;
  private readonly schedule: Schedule;
  private readonly start = performance.now();
  private readonly earlierMs: number;
  private readonly keys: [string, number][];
  /** Results that wait for earlier ones, by the position of their first program. */
  private readonly waiting = new Map<number, { readonly size: number; readonly result: ChunkResult }>();
  private next: number;
  private size: number = chunkSizes.first;
  private deaths = 0;
  stopped = false;

  constructor(run: Run, subject: Subject, schedule: Schedule) {
    this.run = run;
    this.subject = subject;
    this.schedule = schedule;
    this.earlierMs = run.elapsedMs;
    this.keys = [...run.tally.keys].map(([key, { program }]) => [key, program]);
    this.next = run.shards[0].done;
  }

  get left(): number {
    return programsIn(this.run, this.run.shards[0]) - this.next;
  }

  async keepBusy(worker: HiredWorker): Promise<void> {
    const hasTime = (): boolean => this.next === 0 || performance.now() - this.start < this.schedule.timeMs;
    while (!this.stopped && this.left > 0 && hasTime()) {
      const size = Math.min(
        this.size,
        this.left,
        Math.max(chunkSizes.first, Math.ceil(this.left / this.schedule.jobs)),
      );
      this.next += size;
      await this.work(worker, this.next - size, size);
    }
  }

  private async work(worker: HiredWorker, first: number, size: number): Promise<void> {
    const { index, of } = this.run.shards[0];
    const indices = Array.from({ length: size }, (_, offset) => (first + offset) * of + index);
    const result = await worker.run(indices, this.keys);
    if (this.stopped) return;
    if (typeof result !== 'string') {
      this.deaths = 0;
      const { all, reducing } = result.tally.workMs;
      this.size = Math.round(
        Math.max(
          chunkSizes.least,
          Math.min(chunkSizes.most, 2 * this.size, (size * chunkAimMs) / (all - reducing + 1)),
        ),
      );
      this.takeIn(first, size, result);
    } else if (size === 1) this.takeIn(first, 1, this.lose(indices[0], result));
    else {
      await this.work(worker, first, size >> 1);
      if (!this.stopped) await this.work(worker, first + (size >> 1), size - (size >> 1));
    }
  }

  private lose(program: number, reason: string): ChunkResult {
    if (++this.deaths > deathsTolerated)
      throw new SetupError(`${deathsTolerated} programs in a row could not be checked; of the last, ${reason}`);
    this.schedule.onWarning(`program ${program} is not checked, and is kept in the run folder: ${reason}`);
    const tally = emptyTally();
    count(tally.totals, { verdict: 'undecided', inputs: 0 });
    addCount(tally.unchecked, `undecided: ${reason}`);
    tally.lost.push({ program, reason, text: programText(programSource(this.subject, this.run.options)(program)) });
    return { tally, failed: [] };
  }

  private takeIn(first: number, size: number, result: ChunkResult): void {
    const { run } = this;
    const [shard] = run.shards;
    for (const { program, sightings } of result.failed) {
      for (const { key, example } of sightings) if (example) this.keys.push([key, program]);
    }
    this.waiting.set(first, { size, result });
    run.elapsedMs = Math.round(this.earlierMs + performance.now() - this.start);
    for (let ready = this.waiting.get(shard.done); ready; ready = this.waiting.get(shard.done)) {
      this.waiting.delete(shard.done);
      addChunk(run.tally, ready.result, run.options.ignore, run.elapsedMs / 1000);
      shard.done += ready.size;
    }
    this.schedule.onProgress();
  }
}

/** Carries the run on from where it stands, until its programs or the time are used up. */
export async function runCampaign(run: Run, subject: Subject, schedule: Schedule): Promise<void> {
  const campaign = new Campaign(run, subject, schedule);
  const jobs = Math.min(schedule.jobs, Math.ceil(campaign.left / chunkSizes.first));
  const workers = Array.from({ length: Math.max(0, jobs) }, () => new HiredWorker(run.options, schedule.onWarning));
  const stop = async (): Promise<void> => {
    campaign.stopped = true;
    await Promise.all(workers.map((worker) => worker.dismiss()));
  };
  const deadline = performance.now() + schedule.timeMs + graceMs;
  const watch = setInterval(() => performance.now() > deadline && run.shards[0].done > 0 && stop(), 500);
  schedule.signal?.addEventListener('abort', stop);
  try {
    if (!schedule.signal?.aborted) await Promise.all(workers.map((worker) => campaign.keepBusy(worker)));
  } finally {
    clearInterval(watch);
    schedule.signal?.removeEventListener('abort', stop);
    await stop();
  }
}
