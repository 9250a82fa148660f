import { appendFileSync } from 'node:fs';
import type { InferredOptionTypes } from 'yargs';
import { gateDefaults, gateModules } from '../api/gate.ts';
import { gateTests } from '../api/lit-gate.ts';
import { fileOf } from '../api/user-files.ts';
import type { GateOutcome } from '../campaign/gate.ts';
import { readTests } from '../lit/plan.ts';
import { describeOutcome, newGroups } from '../report/gate.ts';
import { annotations, stepSummary } from '../report/github.ts';
import { junitKind, junitReport } from '../report/junit.ts';
import { outputFile } from '../system/outputs.ts';
import { type Command, command } from './command.ts';
import { bisectOption, exitCodeOf } from './exit-code.ts';
import { generatorOptions } from './generator-options.ts';
import { baselineOptions, jobsOption, judgeOptions, settingsFrom } from './judge-options.ts';
import { isLit, litOptions } from './lit.ts';
import { flag, text, texts, wholeNumber } from './option-values.ts';
import { listener, print, printJson, printWorkflowCommand, showProgress } from './output.ts';
import { programsFrom, sourceOptions } from './source-options.ts';
import { subjectOptions } from './subject-options.ts';

// One input cannot fit every function of the corpus.
const { args: _args, inputs: _inputs, block: _block, grid: _grid, ...judgingOptions } = judgeOptions;

const gateOptions = {
  ...subjectOptions,
  ...sourceOptions,
  ...baselineOptions,
  'require-pass': texts('Exit with 3 unless this pass changes a function; may be given several times'),
  programs: wholeNumber('programs', 0, `How many programs to generate [default: ${gateDefaults.programs}]`),
  distilled: wholeNumber(
    'distilled',
    0,
    `How many distilled programs to check [default: by the subject, or --programs if that is under ${gateDefaults.programs}]`,
  ),
  seed: wholeNumber('seed', 0, `Determines the generated programs [default: ${gateDefaults.seed}]`),
  without: generatorOptions.without,
  ...jobsOption,
  'skip-corpus': flag('Leave out the corpus and the distilled programs that come with halfcheck'),
  junit: text('Write JUnit XML to this file'),
  out: text('Write a folder for each group into this one'),
  ...judgingOptions,
  ...bisectOption,
  ...litOptions,
} as const;

type GateArgs = InferredOptionTypes<typeof gateOptions>;

function report(outcome: GateOutcome, { json }: GateArgs): void {
  const { GITHUB_ACTIONS, GITHUB_STEP_SUMMARY, GITHUB_WORKSPACE = '.' } = process.env;
  const isOnGitHub = GITHUB_ACTIONS === 'true';
  const groups = outcome.groups.map(({ files, size, explanation, subject, ...rest }) => ({
    ...rest,
    program: files['before.ll'],
  }));
  if (json) printJson({ ...outcome, groups });
  else print(describeOutcome(outcome));
  if (!isOnGitHub) return;
  for (const line of annotations(outcome, GITHUB_WORKSPACE)) printWorkflowCommand(line, json ? 'stderr' : 'stdout');
  if (GITHUB_STEP_SUMMARY) appendFileSync(GITHUB_STEP_SUMMARY, stepSummary(outcome));
}

export const gate: Command = command(
  (parser) =>
    parser
      .positional('files', {
        type: 'string',
        array: true,
        describe: 'IR files, source files or folders to check as well',
      })
      .options(gateOptions)
      .example(
        '$0 gate --opt opt-22 --passes instcombine --baseline known.json --update-baseline',
        'Accept what is wrong today',
      )
      .example('$0 gate tests/ --opt opt-22 --passes instcombine --baseline known.json', 'Fail on anything else')
      .example('$0 gate --lit llvm/test/CodeGen/X86 --llc llc-22', 'Judge what the RUN lines of lit tests compile'),
  async (args) => {
    const { baseline, seed, programs, distilled, jobs, without, out } = args;
    const tests = isLit(args) ? await readTests(args.files ?? []) : undefined;
    const { modules, subject } = await programsFrom(tests ? [] : (args.files ?? []), args);
    const inputs = tests?.map(({ file }) => file) ?? modules.map(fileOf);
    const others = { 'an input': inputs, '--lib': args.lib, '--baseline': baseline, '--out': out };
    const junit = args.junit === undefined ? undefined : outputFile('--junit', args.junit, junitKind, others);
    const settings = {
      ...(await settingsFrom({ ...args, args: undefined, inputs: undefined })),
      ...{ baseline, seed, programs, distilled, jobs, without, out },
      updateBaseline: args['update-baseline'],
      minDecided: args['min-decided'],
      skipCorpus: args['skip-corpus'],
      requiredPasses: args['require-pass'],
    };
    const outcome = tests
      ? await gateTests(tests, subject, { ...settings, runLine: args['run-line'] }, listener)
      : await gateModules(modules, subject, settings, listener);
    showProgress('');
    report(outcome, args);
    junit?.write(junitReport(outcome));
    return exitCodeOf(args, newGroups(outcome).length + outcome.changed.length, outcome.shortfalls);
  },
);
