import { availableParallelism } from 'node:os';
import { InputError } from '../../interp/base/errors.ts';
import { runLimits } from '../../interp/base/limits.ts';
import { judgedFunctions, type Module } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { verifyModule } from '../../interp/ir/verify/verifier.ts';
import { linker } from '../builtins/linker.ts';
import { runCampaign } from '../campaign/campaign.ts';
import { newRun } from '../campaign/run.ts';
import { type Summary, summaryOf } from '../campaign/summary.ts';
import { checkFunctions } from '../check/check.ts';
import { functionFilter, noFunctionIn } from '../check/chosen-functions.ts';
import { comparePrograms, pairFunctions } from '../check/compare.ts';
import { exhaustive, quick, thorough } from '../check/effort.ts';
import { execute, programToRun, type RunResult, showExecution } from '../check/execution.ts';
import { givenInputs } from '../check/given-inputs.ts';
import { rowOfArgs } from '../check/input-rows.ts';
import type { JudgeOptions } from '../check/pipeline.ts';
import { asHex } from '../check/shown-values.ts';
import { count, emptyTotals } from '../check/verdict.ts';
import { holdsRun } from '../report/run-folder.ts';
import { subjectSpec, tripleOf } from '../subjects/choice.ts';
import { openSubject, type SubjectSpec } from '../subjects/open.ts';
import { type FunctionResult, resultOf } from '../triage/evidence.ts';
import type { Example } from '../triage/group.ts';
import { reduceModule } from '../triage/reduce-program.ts';
import type { CompareOptions, FuzzOptions, Ir, Report, RunOptions, SubjectOptions } from './options.ts';
import { runIntoFolder } from './recording.ts';

const warn = (message: string): void => process.emitWarning(message, 'HalfcheckWarning');

function moduleOf(ir: Ir): Module {
  if (typeof ir === 'string') return readModule(ir);
  // A caller may have changed the module since it was read, so its text no longer stands for it.
  const module = { ...ir, source: undefined };
  verifyModule(module);
  return module;
}

function specOf(
  { plugins, optFlags, llcFlags, runCmd, timeoutMs, ...rest }: SubjectOptions,
  retargets = true,
): SubjectSpec {
  const args = {
    ...rest,
    plugin: plugins,
    'opt-flags': optFlags,
    'llc-flags': llcFlags,
    'run-cmd': runCmd,
    timeout: timeoutMs,
  };
  return subjectSpec(args, retargets);
}

function judging({ args, libraries = [], effort = 'thorough' }: CompareOptions): JudgeOptions {
  return {
    effort: { quick, thorough, exhaustive }[effort],
    link: linker(libraries.map(moduleOf)),
    givenInputs: args === undefined ? undefined : (program) => givenInputs([rowOfArgs(args)], program),
  };
}

const wanted = ({ function: name }: RunOptions, names: readonly string[]): ((name: string) => boolean) =>
  functionFilter(name === undefined ? undefined : [name], names);

function namesIn(module: Module, options: RunOptions): string[] {
  const names = judgedFunctions(module).map(({ name }) => name);
  if (names.length === 0) throw new InputError(noFunctionIn('the module', module));
  return names.filter(wanted(options, names));
}

const reportOf = (results: readonly FunctionResult[]): Report => ({
  format: 1,
  totals: results.reduce(count, emptyTotals()),
  results,
});

/** Runs one function on one input in the reference interpreter. */
export function run(ir: Ir, options: RunOptions = {}): RunResult {
  const program = linker((options.libraries ?? []).map(moduleOf))(programToRun('the module', moduleOf(ir), options));
  const [execution] = execute(program, () => givenInputs([rowOfArgs(options.args ?? '')], program), runLimits.steps);
  return showExecution(execution, asHex);
}

/** Compares same-named functions of two modules; in one module, each `@srcX` with its `@tgtX`. */
export function compare(before: Ir, after?: Ir, options: CompareOptions = {}): Report {
  const pairs = pairFunctions(moduleOf(before), after === undefined ? undefined : moduleOf(after));
  const isWanted = wanted(
    options,
    pairs.map((pair) => pair.before.fn.name),
  );
  const judgeOptions = judging(options);
  const chosen = pairs.filter((pair) => isWanted(pair.before.fn.name));
  return reportOf(
    chosen.map((pair) =>
      resultOf('<input>', pair.before.fn.name, comparePrograms(pair, judgeOptions), options.ignore ?? []),
    ),
  );
}

/** Runs every function before and after every pass of a subject, or on a back end. */
export async function check(ir: Ir, subject: SubjectOptions = {}, options: CompareOptions = {}): Promise<Report> {
  const module = moduleOf(ir);
  const names = namesIn(module, options);
  const rulings = await checkFunctions(await openSubject(specOf(subject), warn), module, names, {
    ...judging(options),
    detail: 'each-pass',
  });
  return reportOf(names.map((name, index) => resultOf('<input>', name, rulings[index], options.ignore ?? [])));
}

export interface Reduced extends Omit<Example, 'files' | 'size'> {
  readonly ir: string;
}

/** Cuts the worst failure of a module down. It throws an `InputError` if nothing fails. */
export async function reduce(ir: Ir, subject: SubjectOptions = {}, options: CompareOptions = {}): Promise<Reduced> {
  const module = moduleOf(ir);
  const spec = specOf(subject);
  const opened = { spec, subject: await openSubject(spec, warn) };
  const { files, size, ...example } = await reduceModule(opened, module, namesIn(module, options), {
    ...judging(options),
    ignore: options.ignore,
  });
  return { ...example, ir: files['before.ll'] };
}

/** Runs a campaign on worker threads. */
export async function fuzz(subject: SubjectOptions, options: FuzzOptions): Promise<Summary> {
  const { seed, programs, out, without = [], ignore = [], timeMs, jobs = availableParallelism() } = options;
  if (![seed, programs - 1, jobs - 1].every((number) => Number.isSafeInteger(number) && number >= 0)) {
    throw new InputError('seed must be a whole number, and programs and jobs at least 1');
  }
  if (out !== undefined && holdsRun(out)) throw new InputError(`${out} already holds a run`);
  const spec = specOf(subject, false);
  const opened = await openSubject(spec, warn);
  const campaign = {
    seed,
    subject: spec,
    detail: 'each-pass',
    triple: tripleOf({ target: subject.target }),
    without,
    ignore,
  } as const;
  const state = { ...newRun(campaign, opened), programs, timeMs };
  const schedule = { timeMs: timeMs ?? Number.POSITIVE_INFINITY, jobs, onProgress: (): void => {}, onWarning: warn };
  if (out !== undefined) return runIntoFolder(out, state, opened, schedule);
  await runCampaign(state, opened, schedule);
  return summaryOf(state);
}
