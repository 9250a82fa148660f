import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import type { InferredOptionTypes } from 'yargs';
import { InputError } from '../../interp/base/errors.ts';
import { gateDefaults, gateModules } from '../api/gate.ts';
import { readModules } from '../api/user-files.ts';
import type { GateOutcome } from '../campaign/gate.ts';
import { describeOutcome, newGroups } from '../report/gate.ts';
import { annotations, stepSummary } from '../report/github.ts';
import { junitReport } from '../report/junit.ts';
import { type Command, command } from './command.ts';
import { exitCodeOf } from './exit-code.ts';
import { generatorOptions } from './generator-options.ts';
import { baselineOptions, jobsOption, judgeOptions, settingsFrom } from './judge-options.ts';
import { flag, text, texts, wholeNumber } from './option-values.ts';
import { listener, note, print, printJson, showProgress } from './output.ts';
import { subjectFrom, subjectOptions } from './subject-options.ts';

// One input cannot fit every function of the corpus.
const { args: _args, inputs: _inputs, ...judgingOptions } = judgeOptions;

const gateOptions = {
  ...subjectOptions,
  ...baselineOptions,
  'require-pass': texts('Exit with 3 unless this pass changes a function; may be given several times'),
  programs: wholeNumber('programs', 0, `How many programs to generate [default: ${gateDefaults.programs}]`),
  seed: wholeNumber('seed', 0, `Determines the generated programs [default: ${gateDefaults.seed}]`),
  without: generatorOptions.without,
  ...jobsOption,
  'skip-corpus': flag('Leave out the corpus that comes with halfcheck'),
  junit: text('Write JUnit XML to this file'),
  out: text('Write a folder for each group into this one'),
  ...judgingOptions,
} as const;

type GateArgs = InferredOptionTypes<typeof gateOptions>;

function writeText(path: string, contents: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents);
}

function report(outcome: GateOutcome, { json, junit }: GateArgs): void {
  const { GITHUB_ACTIONS, GITHUB_STEP_SUMMARY, GITHUB_WORKSPACE = '.' } = process.env;
  const isOnGitHub = GITHUB_ACTIONS === 'true';
  const groups = outcome.groups.map(({ files, size, explanation, subject, ...rest }) => ({
    ...rest,
    program: files['before.ll'],
  }));
  if (json) printJson({ ...outcome, groups });
  else print(describeOutcome(outcome));
  if (junit !== undefined) writeText(junit, junitReport(outcome));
  if (!isOnGitHub) return;
  for (const line of annotations(outcome, GITHUB_WORKSPACE)) (json ? note : print)(line);
  if (GITHUB_STEP_SUMMARY) appendFileSync(GITHUB_STEP_SUMMARY, stepSummary(outcome));
}

export const gate: Command = command(
  'gate [files..]',
  'Check a fixed set of programs, and fail only on groups that a baseline lacks',
  (parser) =>
    parser
      .positional('files', { type: 'string', array: true, describe: 'IR files or folders to check as well' })
      .options(gateOptions)
      .example(
        '$0 gate --opt opt-22 --passes instcombine --baseline known.json --update-baseline',
        'Accept what is wrong today',
      )
      .example('$0 gate tests/ --opt opt-22 --passes instcombine --baseline known.json', 'Fail on anything else'),
  async (args) => {
    if (args.junit !== undefined && args.baseline !== undefined && resolve(args.junit) === resolve(args.baseline))
      throw new InputError('--junit and --baseline name the same file');
    const { baseline, seed, programs, jobs, without, out } = args;
    const outcome = await gateModules(
      await readModules(args.files ?? []),
      subjectFrom(args),
      {
        ...(await settingsFrom({ ...args, args: undefined, inputs: undefined })),
        ...{ baseline, seed, programs, jobs, without, out },
        updateBaseline: args['update-baseline'],
        minDecided: args['min-decided'],
        skipCorpus: args['skip-corpus'],
        requiredPasses: args['require-pass'],
      },
      listener,
    );
    showProgress('');
    report(outcome, args);
    return exitCodeOf(args, newGroups(outcome).length + outcome.changed.length, outcome.shortfalls);
  },
);
