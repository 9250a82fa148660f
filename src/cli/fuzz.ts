import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import type { InferredOptionTypes } from 'yargs';
import { InputError } from '../../interp/base/errors.ts';
import { runIntoFolder } from '../api/recording.ts';
import { corpusAt } from '../campaign/corpus.ts';
import type { CampaignOptions } from '../campaign/options.ts';
import { programSource } from '../campaign/programs.ts';
import { conflictBetween, isUnfinished, newRun, programsIn, type Run } from '../campaign/run.ts';
import { describeTotals } from '../report/results.ts';
import { describeRun } from '../report/run.ts';
import { holdsRun, readRun } from '../report/run-folder.ts';
import { subjectSpec, tripleOf } from '../subjects/choice.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { openSubject } from '../subjects/open.ts';
import { lockFolder } from '../system/lock.ts';
import { plural } from '../system/words.ts';
import { baselineFrom, baselineOptions, campaignStanding } from './baseline.ts';
import { type Command, command } from './command.ts';
import { generatorOptions, randomSeed } from './generator-options.ts';
import { endToEndOption, findingOptions, jsonOption } from './judge-options.ts';
import { duration, flag, shard, text, texts, wholeNumber } from './option-values.ts';
import { exitCodeFor, note, print, printJson, showProgress, warn } from './output.ts';
import { subjectOptions } from './subject-options.ts';

const defaultPrograms = 2000;

const fuzzOptions = {
  ...subjectOptions,
  ...generatorOptions,
  programs: wholeNumber(
    'programs',
    1,
    `How many programs, in all shards together [default: ${defaultPrograms}, or with --time no limit]`,
  ),
  time: duration('time', 'How long to run: 90s, 10m, 8h'),
  jobs: wholeNumber('jobs', 1, 'How many workers [default: one a core]'),
  shard: shard('Run only part I of N, counted from 0: 2/8. Needs --seed'),
  out: text('The run folder [default: a new one under reports/runs]'),
  corpus: texts(
    'Mutate the functions of these files or folders, float ones rewritten into half and bfloat, in place of generating',
  ),
  resume: flag('Go on with the run in --out, or start it if there is none'),
  ...baselineOptions,
  ...endToEndOption,
  ...findingOptions,
  ...jsonOption,
} as const;

type FuzzArgs = InferredOptionTypes<typeof fuzzOptions>;

/** What is not given is as in the run that is resumed. */
function campaignOptions(args: FuzzArgs, stored: CampaignOptions | undefined): CampaignOptions {
  const namesSubject = Object.keys(subjectOptions).some((name) => name !== 'timeout' && name in args);
  const subject = stored && !namesSubject ? stored.subject : subjectSpec(args, false);
  return {
    seed: args.seed ?? stored?.seed ?? randomSeed(),
    subject: { ...subject, timeoutMs: args.timeout ?? (stored?.subject ?? subject).timeoutMs },
    detail: args['end-to-end'] ? 'end-to-end' : (stored?.detail ?? 'each-pass'),
    triple: tripleOf(args) ?? stored?.triple,
    corpus: args.corpus ? corpusAt(args.corpus.map((path) => resolve(path))) : stored?.corpus,
    without: args.without ?? stored?.without ?? [],
    ignore: args.ignore ?? stored?.ignore ?? [],
  };
}

function storedRun({ out, resume }: FuzzArgs): Run | undefined {
  if (resume && out === undefined) throw new InputError('--resume needs --out, the folder of the run');
  if (out === undefined || !holdsRun(out)) return undefined;
  if (!resume) throw new InputError(`${out} already holds a run; give --resume to go on with it, or another --out`);
  const run = readRun(out);
  if (run.shards.length > 1) throw new InputError(`${out} was merged from shards; resume those, and merge them again`);
  return run;
}

/** A run that was cut short keeps its limits, so that a scheduler can repeat one command line. A finished one gets new ones. */
function limitsFor({ programs, time }: FuzzArgs, stored: Run | undefined): Pick<Run, 'programs' | 'timeMs'> {
  const givesNone = programs === undefined && time === undefined;
  const kept = stored && (givesNone || isUnfinished(stored, stored.shards[0])) ? stored : undefined;
  return {
    programs: programs ?? (givesNone && !stored ? defaultPrograms : kept?.programs),
    timeMs: time === undefined || time === kept?.timeMs ? kept?.timeMs : (stored?.elapsedMs ?? 0) + time,
  };
}

function runFor(args: FuzzArgs, options: CampaignOptions, subject: Subject, stored: Run | undefined): Run {
  const wanted = newRun(options, subject, args.shard ?? stored?.shards[0]);
  const sameShard = !stored || stored.shards[0].index === wanted.shards[0].index;
  const begun = { ...wanted, halfcheck: (stored ?? wanted).halfcheck };
  const conflict = stored && (conflictBetween(stored, begun) ?? (sameShard ? undefined : 'it is another shard'));
  if (conflict)
    throw new InputError(`${args.out} holds another run, which cannot be resumed with these options: ${conflict}`);
  const run = { ...(stored ?? wanted), options, ...limitsFor(args, stored) };
  if (programsIn(run, run.shards[0]) < run.shards[0].done)
    throw new InputError(`${args.out} already holds more programs than --programs ${run.programs} allows`);
  if (run.halfcheck !== wanted.halfcheck)
    warn(`the run was begun by halfcheck ${run.halfcheck}; from here on its programs are those of ${wanted.halfcheck}`);
  return run;
}

/** `npm` and `timeout` pass on a signal that has reached us already, so one that comes this soon is no second one. */
const echoMs = 3000;

/** The first Ctrl-C or SIGTERM ends the campaign in good order. A second one ends the process. */
async function untilInterrupted<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
  const stopListening = (): void => {
    for (const signal of signals) process.off(signal, stop);
  };
  const stop = (): void => {
    if (controller.signal.aborted) return;
    note('stopping; --resume goes on from here');
    setTimeout(stopListening, echoMs).unref();
    controller.abort();
  };
  for (const signal of signals) process.on(signal, stop);
  try {
    return await work(controller.signal);
  } finally {
    if (!controller.signal.aborted) stopListening();
  }
}

export const fuzz: Command = command(
  'fuzz',
  'Generate programs, and run each before and after every pass',
  (parser) =>
    parser
      .options(fuzzOptions)
      .example('$0 fuzz', 'Native f16 against f32 that is rounded back')
      .example("$0 fuzz --opt opt-22 --passes 'default<O2>' --time 8h", 'Every pass of -O2, for a night')
      .example('$0 fuzz --llc llc-22 --target aarch64 --seed 7 --shard 0/4 --out run0', 'A quarter of a campaign'),
  async (args) => {
    const baseline = baselineFrom(args);
    const stored = storedRun(args);
    if (args.shard && args.seed === undefined && !stored)
      throw new InputError('--shard needs --seed, so that all shards share one campaign');
    const options = campaignOptions(args, stored?.options);
    const subject = await openSubject(options.subject, warn);
    // A corpus that cannot be used is refused before anything is written.
    programSource(subject, options, warn);
    const run = runFor(args, options, subject, stored);
    if (programsIn(run, run.shards[0]) === 0)
      throw new InputError(`with --programs ${run.programs}, this shard has no programs`);
    const folder =
      args.out ??
      join(
        'reports',
        'runs',
        `${new Date().toISOString().slice(0, 19).replaceAll(':', '')}-${options.seed}${args.shard ? `-${args.shard.index}` : ''}`,
      );
    const unlock = lockFolder(folder);
    const { tally } = run;
    const summary = await untilInterrupted((signal) => {
      // Another run may have come and gone while the subject was being opened.
      if (!stored && holdsRun(folder)) throw new InputError(`${folder} already holds a run; give another --out`);
      note(
        `fuzzing ${subject.description} with seed ${options.seed}${stored ? `, after ${plural(tally.totals.programs, 'program')}` : ''}`,
      );
      return runIntoFolder(folder, run, subject, {
        timeMs: (run.timeMs ?? Number.POSITIVE_INFINITY) - run.elapsedMs,
        jobs: args.jobs ?? availableParallelism(),
        signal,
        onProgress: () =>
          showProgress(`${plural(tally.groups.size, 'group')}; ${describeTotals(tally.totals, 'program')}`),
        onWarning: warn,
      });
    }).finally(unlock);
    showProgress('');
    const standing = baseline && (await campaignStanding(args, baseline, run, subject));
    const unlessKnown = ({ id }: { readonly id: string }): [] | undefined =>
      standing?.ids.known.includes(id) ? undefined : [];
    if (args.json) printJson({ ...summary, baseline: standing?.ids });
    else print([describeRun(folder, run, unlessKnown), ...(standing?.lines ?? [])].join('\n'));
    if (args.json) note(`the run folder is ${folder}`);
    return standing?.exitCode ?? exitCodeFor(summary.totals, args['exit-zero'] ?? false);
  },
);
