import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { InferredOptionTypes } from 'yargs';
import type { GeneratorOptions } from '../../fuzz/generator/draft/features.ts';
import { InputError } from '../../interp/base/errors.ts';
import { readUserFiles } from '../api/user-files.ts';
import { compareGroups } from '../campaign/baseline-comparison.ts';
import { corpusSources, generatedSources, type Source } from '../campaign/fixed-source.ts';
import { runGate } from '../campaign/gate.ts';
import { generatorOptions as limitsOf } from '../campaign/programs.ts';
import { shortfallsOf } from '../campaign/shortfall.ts';
import { functionFilter } from '../check/chosen-functions.ts';
import { bugReport } from '../report/bug-report.ts';
import { describeOutcome, judgedGroup, newGroups, type Outcome } from '../report/gate.ts';
import { annotations, stepSummary } from '../report/github.ts';
import { junitReport } from '../report/junit.ts';
import { describeTotals } from '../report/results.ts';
import { subjectSpec, tripleOf } from '../subjects/choice.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { openSubject, type SubjectSpec } from '../subjects/open.ts';
import { toJson } from '../system/stored.ts';
import { plural } from '../system/words.ts';
import { baselineFrom, baselineOptions, gateExitCode, updateBaseline } from './baseline.ts';
import { type Command, command } from './command.ts';
import { generatorOptions } from './generator-options.ts';
import { judgeOptions, judgeOptionsFrom } from './judge-options.ts';
import { flag, text, texts, wholeNumber } from './option-values.ts';
import { note, print, printJson, showProgress, warn } from './output.ts';
import { subjectOptions } from './subject-options.ts';

const defaults = { seed: 1, programs: 300 } as const;

// One input cannot fit every function of the corpus.
const { args: _args, inputs: _inputs, ...judgingOptions } = judgeOptions;

const gateOptions = {
  ...subjectOptions,
  ...baselineOptions,
  'require-pass': texts('Exit with 3 unless this pass changes a function; may be given several times'),
  programs: wholeNumber('programs', 0, `How many programs to generate [default: ${defaults.programs}]`),
  seed: wholeNumber('seed', 0, `Determines the generated programs [default: ${defaults.seed}]`),
  without: generatorOptions.without,
  'skip-corpus': flag('Leave out the corpus that comes with halfcheck'),
  junit: text('Write JUnit XML to this file'),
  out: text('Write a folder for each group into this one'),
  ...judgingOptions,
} as const;

type GateArgs = InferredOptionTypes<typeof gateOptions>;

/** The user's files come last, so that adding one never changes which program stands for a group. */
async function sourcesFor(args: GateArgs, own: readonly Source[], limits: GeneratorOptions): Promise<Iterable<Source>> {
  const { seed = defaults.seed, programs = defaults.programs } = args;
  const corpus = args['skip-corpus'] ? [] : await corpusSources(limits);
  function* all(): Generator<Source> {
    yield* corpus;
    yield* generatedSources(seed, programs, limits);
    yield* own;
  }
  if (args.function) {
    const sources = [...all()];
    const isWanted = functionFilter(
      args.function,
      sources.toReversed().flatMap(({ names }) => names),
    );
    return sources.map((source) => ({ ...source, names: source.names.filter(isWanted) }));
  }
  const obstacles = corpus.flatMap((source) => [...(source.obstacles?.values() ?? [])]);
  if (obstacles.length > 0)
    note(`leaving out ${plural(obstacles.length, 'corpus program')} with ${[...new Set(obstacles)].join(', ')}`);
  return all();
}

function writeText(path: string, contents: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents);
}

function writeFindings({ groups }: Outcome, subject: Subject): void {
  for (const group of groups) {
    const { files, size, ...finding } = group;
    if (group.dir === undefined) continue;
    const report = bugReport(group, subject, group.replay);
    const all = { ...files, 'report.md': report, 'finding.json': toJson({ format: 1, ...finding }) };
    for (const [name, contents] of Object.entries(all)) writeText(join(group.dir, name), contents);
  }
}

function report(outcome: Outcome, { json, junit }: GateArgs): void {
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
    const given = subjectSpec(args);
    const spec: SubjectSpec = given.kind === 'llc' ? { ...given, onlyUserModules: false } : given;
    const baseline = baselineFrom(args);
    if (args.junit !== undefined && args.baseline !== undefined && resolve(args.junit) === resolve(args.baseline))
      throw new InputError('--junit and --baseline name the same file');
    const own = (await readUserFiles(args.files ?? [], undefined)).map((file): Source => ({ ...file, origin: 'user' }));
    const judging = await judgeOptionsFrom({ ...args, args: undefined, inputs: undefined });
    const subject = await openSubject(spec, warn);
    const limits = limitsOf(subject, { triple: tripleOf(args), without: args.without ?? [] });
    const run = await runGate({ spec, subject }, await sourcesFor(args, own, limits), {
      judging,
      ignore: args.ignore ?? [],
      onProgress: (totals) => showProgress(describeTotals(totals, 'function')),
      onWarning: warn,
    });
    const settings = { link: judging.link, activePasses: run.passes.map(({ pass }) => pass), onWarning: warn };
    const comparison = await compareGroups(run.groups, baseline?.groups ?? [], { spec, subject }, settings);
    showProgress('');
    const shortfalls = shortfallsOf(run.totals, run.passes, args['require-pass'] ?? []);
    const written = updateBaseline(args, baseline, comparison, shortfalls);
    const groups = run.groups.map((group) => judgedGroup(group, comparison, written, args.out));
    const outcome = { subject: subject.description, shortfalls, fixed: comparison.fixed, ...run, groups };
    writeFindings(outcome, subject);
    report(outcome, args);
    return gateExitCode(args, newGroups(outcome).length, shortfalls);
  },
);
