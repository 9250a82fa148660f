import { count, unfinished } from '../check/verdict.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { clockMs } from '../system/activity.ts';
import { SetupError } from '../system/errors.ts';
import { functionResultOf } from '../triage/evidence.ts';
import { programText } from '../triage/group.ts';
import type { FixedSet } from './fixed-source.ts';
import { fixedChunkSize, locate } from './fixed-source.ts';
import { firstDependent, Learner } from './learning.ts';
import { programsIn, type Run } from './run.ts';
import { type CampaignPlan, openSource } from './source.ts';
import { addChunk, type ChunkResult, emptyTally, noteUnjudged, ranksIn } from './tally.ts';
import { WorkerThread } from './worker-thread.ts';

export interface Schedule {
  readonly timeMs: number;
  readonly jobs: number;
  /** The programs, if they are not to be generated. */
  readonly fixed?: FixedSet;
  /** Called with each chunk that is taken in, in the order of the programs. */
  readonly onChunk?: (chunk: ChunkResult) => void;
  /** Stops the campaign at once. What the workers had in hand is done again on resuming. */
  readonly signal?: AbortSignal;
  /** Called each time that the run has taken in more programs. */
  readonly onProgress: () => void;
  readonly onWarning: (message: string) => void;
}

/** Chunks grow until they hide the start of a tool, and shrink if they take so long that a stop would lose much. */
const chunkSizes = { first: 4, growth: 4, most: 500, worthAWorker: 25 } as const;
const chunkAimMs = 4000;
/** After the time is up, the chunks in hand get this long to end; longer if the run would have nothing to show. */
const graceMs = { usual: 5000, emptyRun: 15_000 } as const;
/** So many deaths in a row cannot be the programs' doing. */
const deathsTolerated = 20;

const planOf = ({ options, learning }: Run, { fixed }: Schedule): CampaignPlan => ({
  options,
  fixed,
  learned: learning?.parents,
});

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
  /** The position of the first program of each worker's chunk, and of the chunks on which the subject timed out. */
  private readonly inHand = new Map<WorkerThread, number>();
  private readonly timedOut = new Set<number>();
  private readonly learner: Learner | undefined;
  /** Wakes each worker that waits for earlier results. */
  private readonly idle: (() => void)[] = [];
  private next: number;
  private size: number = chunkSizes.first;
  private quickestMs = Number.POSITIVE_INFINITY;
  private deaths = 0;
  stopped = false;

  constructor(run: Run, subject: Subject, schedule: Schedule) {
    this.run = run;
    this.subject = subject;
    this.schedule = schedule;
    this.earlierMs = run.elapsedMs;
    this.keys = [...run.tally.keys].map(([key, { program }]) => [key, program]);
    this.learner = run.learning && new Learner(run.learning, run.shards[0]);
    this.next = run.shards[0].done;
  }

  /** How many programs after those that are in the run can be made from the pool as it stands. */
  private get lead(): number {
    const { done } = this.run.shards[0];
    return this.learner ? firstDependent(done) - done : Number.POSITIVE_INFINITY;
  }

  wake(): void {
    for (const resolve of this.idle.splice(0)) resolve();
  }

  get left(): number {
    return programsIn(this.run, this.run.shards[0]) - this.next;
  }

  get overtimeMs(): number {
    return performance.now() - this.start - this.schedule.timeMs;
  }

  /** The first chunk on which the subject hung, of those that are not in the run yet. */
  get hungAt(): number | undefined {
    const hanging = [...this.inHand].filter(([worker]) => worker.hangs).map(([, first]) => first);
    const open = [...this.timedOut, ...hanging].filter((first) => first >= this.run.shards[0].done);
    return open.length > 0 ? Math.min(...open) : undefined;
  }

  noteTime(): void {
    this.run.elapsedMs = Math.round(this.earlierMs + performance.now() - this.start);
  }

  async keepBusy(worker: WorkerThread): Promise<void> {
    const hasTime = (): boolean => this.next === 0 || this.overtimeMs < 0;
    while (!this.stopped && this.left > 0 && hasTime()) {
      const { fixed, jobs } = this.schedule;
      const { left, lead } = this;
      const ready = Math.min(left, this.run.shards[0].done + lead - this.next);
      if (ready < Math.min(left, chunkSizes.worthAWorker)) {
        await new Promise<void>((resolve) => this.idle.push(resolve));
        continue;
      }
      // With half the lead in hand, the others can go on while one worker reduces a finding.
      const share = Math.max(chunkSizes.worthAWorker, Math.ceil(Math.min(left, jobs > 1 ? lead / 2 : lead) / jobs));
      const size = fixed ? fixedChunkSize(fixed, this.next) : Math.min(this.size, ready, share);
      this.next += size;
      await this.work(worker, this.next - size, size);
    }
  }

  private async work(worker: WorkerThread, first: number, size: number): Promise<void> {
    const { index, of } = this.run.shards[0];
    const indices = Array.from({ length: size }, (_, offset) => (first + offset) * of + index);
    this.inHand.set(worker, first);
    const result = await worker.run(indices, this.keys, ranksIn(this.run.tally));
    if (worker.hangs) this.timedOut.add(first);
    this.inHand.delete(worker);
    if (this.stopped) return;
    if (typeof result !== 'string') {
      this.deaths = 0;
      const { all, reducing } = result.tally.workMs;
      this.resize(size, all - reducing + 1);
      this.takeIn(first, size, result);
    } else if (size === 1) this.takeIn(first, 1, this.lose(indices[0], result));
    else {
      await this.work(worker, first, size >> 1);
      if (!this.stopped) await this.work(worker, first + (size >> 1), size - (size >> 1));
    }
  }

  private resize(size: number, tookMs: number): void {
    this.quickestMs = Math.min(this.quickestMs, tookMs);
    // A tool that is slow to start takes as long for few programs as for many.
    const aimMs = Math.max(chunkAimMs, 3 * this.quickestMs);
    this.size = Math.ceil(Math.min(chunkSizes.most, chunkSizes.growth * this.size, (size * aimMs) / tookMs));
  }

  private textOf(program: number): string {
    try {
      const source = openSource(this.subject, planOf(this.run, this.schedule));
      return programText(source([program]).programs[0]);
    } catch (error) {
      // What killed the worker must not end the campaign as well.
      return `; it cannot be generated: ${String(error).split('\n')[0]}\n`;
    }
  }

  private lose(program: number, reason: string): ChunkResult {
    if (++this.deaths > deathsTolerated)
      throw new SetupError(`${deathsTolerated} programs in a row could not be checked; of the last, ${reason}`);
    this.schedule.onWarning(`program ${program} is not checked: ${reason}`);
    const tally = emptyTally();
    const result = unfinished(reason);
    const place = this.schedule.fixed && locate(this.schedule.fixed, program);
    count(tally.totals, result);
    noteUnjudged(tally, program, `@${place ? place.file.names[place.offset] : `f${program}`}`, result);
    tally.lost.push({ program, reason, text: this.textOf(program) });
    const results = place ? [functionResultOf(place.file.file, place.file.names[place.offset], result)] : [];
    return { tally, failed: [], results };
  }

  private takeIn(first: number, size: number, result: ChunkResult): void {
    // A worker that began after a change cannot notice it.
    this.subject.watched?.insistUnchanged();
    const { run } = this;
    const [shard] = run.shards;
    for (const { program, keyed } of result.failed) {
      for (const { key, example } of keyed) if (example) this.keys.push([key, program]);
    }
    this.waiting.set(first, { size, result });
    this.noteTime();
    for (let ready = this.waiting.get(shard.done); ready; ready = this.waiting.get(shard.done)) {
      this.waiting.delete(shard.done);
      addChunk(run.tally, ready.result, run.elapsedMs / 1000);
      for (const sighting of ready.result.sightings ?? []) this.learner?.note(sighting, run.elapsedMs / 1000);
      shard.done += ready.size;
      this.schedule.onChunk?.(ready.result);
    }
    if (shard.hungAt !== undefined && shard.hungAt < shard.done) shard.hungAt = undefined;
    this.wake();
    this.schedule.onProgress();
  }
}

/** Carries the run on from where it stands, until its programs or the time are used up. */
export async function runCampaign(run: Run, subject: Subject, schedule: Schedule): Promise<void> {
  const campaign = new Campaign(run, subject, schedule);
  const jobs = Math.min(schedule.jobs, Math.ceil(campaign.left / chunkSizes.worthAWorker));
  const workers = Array.from(
    { length: Math.max(0, jobs) },
    () => new WorkerThread(planOf(run, schedule), schedule.onWarning),
  );
  const stop = async (): Promise<void> => {
    campaign.stopped = true;
    campaign.wake();
    await Promise.all(workers.map((worker) => worker.stop()));
  };
  const [shard] = run.shards;
  shard.cutShort = undefined;
  let cutOffAt: number | undefined;
  const watch = setInterval(() => {
    const { done, index, of } = shard;
    if (campaign.stopped || campaign.overtimeMs < (done > 0 ? graceMs.usual : graceMs.emptyRun)) return;
    cutOffAt ??= clockMs();
    // Only waiting tells a call that is slow, as on a busy machine, from one that hangs.
    const isWaiting = workers.some((worker) => worker.isInCallSince(cutOffAt as number));
    const hungAt = done > 0 ? campaign.hungAt : 0;
    if (hungAt === undefined && isWaiting) return;
    shard.hungAt = hungAt ?? shard.hungAt;
    schedule.onWarning(
      `the time ran out while program ${done * of + index} and later ones were being checked, so they are not counted`,
    );
    stop();
  }, 250);
  schedule.signal?.addEventListener('abort', stop);
  try {
    if (!schedule.signal?.aborted) await Promise.all(workers.map((worker) => campaign.keepBusy(worker)));
  } finally {
    clearInterval(watch);
    schedule.signal?.removeEventListener('abort', stop);
    await stop();
    if (workers.length > 0) campaign.noteTime();
    if (schedule.signal?.aborted && shard.done < programsIn(run, shard)) shard.cutShort = true;
  }
}
