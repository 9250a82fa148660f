import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { InputError } from '../../interp/base/errors.ts';
import type { Feature } from '../../interp/ir/needs.ts';
import type { Baseline } from '../campaign/baseline.ts';
import type { Comparison } from '../campaign/baseline-comparison.ts';
import { campaignComparison, holdEntries } from '../campaign/baseline-comparison.ts';
import { updatedBaseline, updatedEntries } from '../campaign/baseline-update.ts';
import { runCampaign } from '../campaign/campaign.ts';
import { corpusAt } from '../campaign/corpus.ts';
import { beginLearning, type Learning } from '../campaign/learning.ts';
import type { CampaignOptions } from '../campaign/options.ts';
import { openPoolFolder, whileKeepingPool } from '../campaign/pool-folder.ts';
import { changeOfSubject, noteSample } from '../campaign/recheck.ts';
import type { Shard } from '../campaign/run.ts';
import { conflictBetween, isUnfinished, newRun, programsIn, type Run } from '../campaign/run.ts';
import { shortfallsOfRun } from '../campaign/shortfall.ts';
import { openSource } from '../campaign/source.ts';
import { type ChunkResult, groupsOf } from '../campaign/tally.ts';
import { judgeOptionsOf } from '../check/options.ts';
import type { DecidedShare } from '../check/shortfall.ts';
import { describeTotals } from '../report/results.ts';
import { holdsRun, insistOnRunFolder, RunFolder, readRun } from '../report/run-folder.ts';
import type { SubjectOptions } from '../subjects/choice.ts';
import { subjectSpec, tripleOf } from '../subjects/choice.ts';
import type { Subject, SubjectIdentity } from '../subjects/common/subject.ts';
import { openSubject } from '../subjects/open.ts';
import { lockFolder } from '../system/lock.ts';
import { version } from '../system/version.ts';
import { plural } from '../system/words.ts';
import type { MismatchClass } from '../triage/cause.ts';
import type { BaselineSettings } from './baseline.ts';
import { baselineFrom, noteOldFormat, saveBaseline } from './baseline.ts';
import { randomSeed } from './generate.ts';
import type { Listener } from './options.ts';
import { runIntoFolder } from './recording.ts';

export const defaultPrograms = 2000;

export interface FuzzSettings extends BaselineSettings, DecidedShare {
  readonly seed?: number;
  readonly programs?: number;
  readonly timeMs?: number;
  readonly jobs?: number;
  readonly shard?: Omit<Shard, 'done'>;
  readonly without?: readonly Feature[];
  readonly ignore?: readonly MismatchClass[];
  readonly maxUlp?: number;
  readonly corpus?: readonly string[];
  /** By default for `opt` and `llc`, unless there is a corpus. */
  readonly distilled?: boolean;
  /** The folder in which the pool is kept from run to run. */
  readonly learn?: string;
  readonly endToEnd?: boolean;
  readonly resume?: boolean;
  /** The run folder; else a new one under `outUnder`; else nothing is written. */
  readonly out?: string;
  readonly outUnder?: string;
  /** Stops the campaign in good order. */
  readonly signal?: AbortSignal;
}

export interface FuzzOutcome {
  readonly run: Run;
  readonly folder: string | undefined;
  readonly comparison?: Comparison;
  readonly shortfalls: readonly string[];
}

/** What is not given is as in the run that is resumed. */
function campaignOptions(
  choice: SubjectOptions,
  args: FuzzSettings,
  stored: CampaignOptions | undefined,
): CampaignOptions {
  const namesSubject = Object.entries(choice).some(([name, value]) => name !== 'timeoutMs' && value !== undefined);
  const subject = stored && !namesSubject ? stored.subject : subjectSpec(choice, false);
  // The set was distilled from LLVM's own rewrites, and a corpus says which programs the user wants.
  const startsFromSet = (subject.kind === 'opt' || subject.kind === 'llc') && !args.corpus;
  return {
    seed: args.seed ?? stored?.seed ?? randomSeed(),
    subject: { ...subject, timeoutMs: choice.timeoutMs ?? (stored?.subject ?? subject).timeoutMs },
    detail: args.endToEnd ? 'end-to-end' : (stored?.detail ?? 'each-pass'),
    triple: tripleOf(choice) ?? stored?.triple,
    corpus: args.corpus ? corpusAt(args.corpus.map((path) => resolve(path))) : stored?.corpus,
    distilled: (args.distilled ?? (stored ? stored.distilled : startsFromSet)) || undefined,
    learns: args.learn === undefined ? stored?.learns : true,
    without: args.without ?? stored?.without ?? [],
    ignore: args.ignore ?? stored?.ignore ?? [],
    maxUlp: args.maxUlp ?? stored?.maxUlp,
  };
}

function storedRun({ out, resume }: FuzzSettings): Run | undefined {
  if (resume && out === undefined) throw new InputError('--resume needs --out, the folder of the run');
  if (out === undefined || !holdsRun(out)) return undefined;
  if (!resume) throw new InputError(`${out} already holds a run; give --resume to go on with it, or another --out`);
  const run = readRun(out);
  if (run.shards.length > 1) throw new InputError(`${out} was merged from shards; resume those, and merge them again`);
  return run;
}

/** A run that was cut short keeps its limits, so that a scheduler can repeat one command line. A finished one gets new ones. */
function limitsFor(
  { programs, timeMs: time }: FuzzSettings,
  stored: Run | undefined,
): Pick<Run, 'programs' | 'timeMs'> {
  const givesNone = programs === undefined && time === undefined;
  const kept = stored && (givesNone || isUnfinished(stored, stored.shards[0])) ? stored : undefined;
  return {
    programs: programs ?? (givesNone && !stored ? defaultPrograms : kept?.programs),
    timeMs: time === undefined || time === kept?.timeMs ? kept?.timeMs : (stored?.elapsedMs ?? 0) + time,
  };
}

/** A run that is resumed goes on from the pool that it holds, whatever has been added to the folder since. */
function learningFor({ learn, out, baseline }: FuzzSettings, stored: Run | undefined): Learning | undefined {
  const folder = learn ?? stored?.learning?.folder;
  if (folder === undefined) return undefined;
  if (holdsRun(folder)) throw new InputError(`--learn ${folder} is a run folder; give the pool a folder of its own`);
  const pool = openPoolFolder(folder, out, { '--baseline': baseline });
  return { ...(stored?.learning ?? beginLearning(folder, pool)), folder: resolve(folder) };
}

function runFor(args: FuzzSettings, options: CampaignOptions, subject: SubjectIdentity, stored: Run | undefined): Run {
  const wanted = newRun(options, subject, args.shard ?? stored?.shards[0]);
  const sameShard = !stored || stored.shards[0].index === wanted.shards[0].index;
  const begun = { ...wanted, halfcheck: (stored ?? wanted).halfcheck };
  const conflict = stored && (conflictBetween(stored, begun) ?? (sameShard ? undefined : 'it is another shard'));
  if (conflict)
    throw new InputError(`${args.out} holds another run, which cannot be resumed with these options: ${conflict}`);
  const run = {
    ...(stored ?? wanted),
    options,
    subject: wanted.subject,
    ...limitsFor(args, stored),
    learning: learningFor(args, stored),
    minDecided: args.minDecided ?? stored?.minDecided,
    excused: undefined,
  };
  if (programsIn(run, run.shards[0]) < run.shards[0].done)
    throw new InputError(`${args.out} already holds more programs than --programs ${run.programs} allows`);
  return run;
}

/** Compares a run that has ended with the baseline, notes in its folder what is known, and updates the baseline. */
async function heldAgainst(
  baseline: Baseline,
  outcome: FuzzOutcome,
  subject: Subject,
  args: FuzzSettings,
  listener: Listener,
): Promise<FuzzOutcome> {
  const { run, folder, shortfalls } = outcome;
  const { options, tally } = run;
  const { onWarning } = listener;
  const context = {
    opened: { spec: options.subject, subject },
    judging: judgeOptionsOf({ maxUlp: options.maxUlp }),
    activePasses: [...tally.coverage.changed.keys()],
    onWarning,
    onProgress: listener.onProgress,
  };
  const groups = groupsOf(tally, options.ignore);
  const held = await holdEntries(baseline, groups, context);
  noteOldFormat(args, held, listener);
  const comparison = campaignComparison(held);
  run.excused = [...comparison.known.keys()].sort();
  if (folder !== undefined) new RunFolder(folder, run, onWarning).saveOverview();
  const updated = async (): Promise<Baseline> =>
    updatedBaseline(baseline, (await updatedEntries(held, groups, context)).values(), context);
  await saveBaseline(args, updated, shortfalls, listener);
  return { ...outcome, comparison };
}

/** Begins or resumes a campaign, and holds its groups against the baseline if there is one. */
export async function runFuzzer(choice: SubjectOptions, args: FuzzSettings, listener: Listener): Promise<FuzzOutcome> {
  const { onWarning } = listener;
  const { shard, outUnder, signal, jobs = availableParallelism() } = args;
  if (args.out !== undefined) insistOnRunFolder(args.out, args.baseline);
  const stored = storedRun(args);
  if (shard && args.seed === undefined && !stored)
    throw new InputError('--shard needs --seed, so that all shards share one campaign');
  const options = campaignOptions(choice, args, stored?.options);
  const baseline = baselineFrom(args, options.subject);
  const subject = await openSubject(options.subject, onWarning);
  // A corpus that cannot be used is refused before anything is written.
  openSource(subject, { options }, onWarning);
  const run = runFor(args, options, { ...subject, files: await subject.watched?.hashes() }, stored);
  if (run.halfcheck !== version)
    onWarning(`the run was begun by halfcheck ${run.halfcheck}; from here on its programs are those of ${version}`);
  if (programsIn(run, run.shards[0]) === 0)
    throw new InputError(`with --programs ${run.programs}, this shard has no programs`);

  const { tally } = run;
  const name = `${new Date().toISOString().slice(0, 19).replaceAll(':', '')}-${options.seed}${shard ? `-${shard.index}` : ''}`;
  const folder = args.out ?? (outUnder && join(outUnder, name));
  const timeMs = (run.timeMs ?? Number.POSITIVE_INFINITY) - run.elapsedMs;
  const onProgress = (): void =>
    listener.onProgress?.(`${plural(tally.groups.size, 'group')}; ${describeTotals(tally.totals, 'program')}`);
  const onChunk = (chunk: ChunkResult): void => noteSample(run, chunk);
  const schedule = { timeMs, jobs, signal, onProgress, onChunk, onWarning };
  const unlock = folder === undefined ? undefined : await lockFolder(folder);
  try {
    // Another run may have come and gone while the subject was being opened.
    if (!stored && folder !== undefined && holdsRun(folder))
      throw new InputError(`${folder} already holds a run; give another --out`);
    const change = stored && (await changeOfSubject(run, signal));
    if (change) throw new InputError(`${folder} cannot be resumed, as the subject has changed: ${change}`);
    listener.onNote?.(
      `fuzzing ${subject.description} with seed ${options.seed}${stored ? `, after ${plural(tally.totals.programs, 'program')}` : ''}`,
    );
    await whileKeepingPool(run.learning, onWarning, () =>
      folder === undefined ? runCampaign(run, subject, schedule) : runIntoFolder(folder, run, subject, schedule),
    );
    const outcome = { run, folder, shortfalls: shortfallsOfRun(run) };
    return baseline ? await heldAgainst(baseline, outcome, subject, args, listener) : outcome;
  } finally {
    await unlock?.();
  }
}
