import { join } from 'node:path';
import { defaultPrograms, runFuzzer } from '../api/fuzz.ts';
import { summaryOf } from '../campaign/summary.ts';
import { describeComparison } from '../report/gate.ts';
import { describeRun } from '../report/run.ts';
import { type Command, command } from './command.ts';
import { exitCodeOf } from './exit-code.ts';
import { generatorOptions } from './generator-options.ts';
import { baselineOptions, endToEndOption, findingOptions, jobsOption, jsonOption } from './judge-options.ts';
import { duration, flag, shard, text, texts, wholeNumber } from './option-values.ts';
import { listener, note, print, printJson, showProgress } from './output.ts';
import { subjectFrom, subjectOptions } from './subject-options.ts';

const fuzzOptions = {
  ...subjectOptions,
  ...generatorOptions,
  programs: wholeNumber(
    'programs',
    1,
    `How many programs, in all shards together [default: ${defaultPrograms}, or with --time no limit]`,
  ),
  time: duration('time', 'How long to run: 90s, 10m, 8h'),
  ...jobsOption,
  shard: shard('Run only part I of N, counted from 0: 2/8. Needs --seed'),
  out: text('The run folder [default: a new one under reports/runs]'),
  corpus: texts(
    'Mutate the functions of these files or folders, float ones rewritten into half and bfloat, in place of generating. With --learn, they seed the pool',
  ),
  lit: texts('As --corpus, for lit tests'),
  distilled: flag(
    "Mix the gate's distilled programs, and their mutants, with generated ones [default: for --opt and --llc, without --corpus]",
  ),
  'no-distilled': { ...flag('Leave the distilled programs out'), conflicts: 'distilled' },
  learn: text('Keep the programs that show new rewrites in this folder, from run to run, and mutate them'),
  resume: flag('Go on with the run in --out, or start it if there is none'),
  ...baselineOptions,
  ...endToEndOption,
  ...findingOptions,
  ...jsonOption,
} as const;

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
  (parser) =>
    parser
      .options(fuzzOptions)
      .example('$0 fuzz', 'Native f16 against f32 that is rounded back')
      .example("$0 fuzz --opt opt-22 --passes 'default<O2>' --time 8h", 'Every pass of -O2, for a night')
      .example(
        '$0 fuzz --opt opt-22 --passes instcombine --time 8h --learn pool',
        'Go on from what earlier nights learned',
      )
      .example('$0 fuzz --llc llc-22 --target aarch64 --seed 7 --shard 0/4 --out run0', 'A quarter of a campaign'),
  async (args) => {
    const settings = {
      ...args,
      corpus: (args.corpus || args.lit) && [...(args.corpus ?? []), ...(args.lit ?? [])],
      distilled: args['no-distilled'] ? false : args.distilled,
      timeMs: args.time,
      minDecided: args['min-decided'],
      maxUlp: args['max-ulp'],
      endToEnd: args['end-to-end'],
      updateBaseline: args['update-baseline'],
    };
    const {
      run,
      folder = '',
      comparison,
      shortfalls,
    } = await untilInterrupted((signal) =>
      runFuzzer(subjectFrom(args), { ...settings, outUnder: join('reports', 'runs'), signal }, listener),
    );
    showProgress('');
    const summary = summaryOf(run);
    const { known, fixed, changed } = comparison ?? { known: new Map(), fixed: [], changed: [] };
    const fresh = summary.findings.map(({ id }) => id).filter((id) => !known.has(id));
    const ids = {
      new: fresh,
      known: [...known.keys()],
      fixed: fixed.map(({ id }) => id),
      changed: changed.map(({ id }) => id),
    };
    if (args.json) printJson({ ...summary, shortfalls, baseline: comparison && ids });
    else print(describeRun(folder, run, ({ id }) => (known.has(id) ? undefined : [])));
    if (args.json) note(`the run folder is ${folder}`);
    else if (comparison) print(describeComparison(comparison, fresh.length));
    return exitCodeOf(args, fresh.length + changed.length, shortfalls);
  },
);
