import { type Dim3, launchProblem } from '../../interp/base/dimensions.ts';
import { InputError } from '../../interp/base/errors.ts';
import type { Module } from '../../interp/ir/module.ts';
import { judgedFunctions } from '../../interp/ir/module.ts';
import type { Feature } from '../../interp/ir/needs.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { verifyModule } from '../../interp/ir/verify/verifier.ts';
import { asHex } from '../../interp/reference/shown-values.ts';
import { type Summary, summaryOf } from '../campaign/summary.ts';
import { type RunResult, showExecution } from '../check/execution.ts';
import { rowOfArgs } from '../check/input-rows.ts';
import type { DecidedShare } from '../check/shortfall.ts';
import type { SubjectOptions } from '../subjects/choice.ts';
import type { MismatchClass } from '../triage/cause.ts';
import type { FunctionResult } from '../triage/evidence.ts';
import type { Reduced } from './check.ts';
import { checkModules, reduceWorst } from './check.ts';
import { compareModules } from './compare.ts';
import { runFuzzer } from './fuzz.ts';
import type { CheckSettings, Listener, Report } from './options.ts';
import { reportOf } from './options.ts';
import { runFunction } from './run.ts';

/** A module, or its text. */
type Ir = Module | string;

export interface RunOptions {
  /** Needed if the module defines several. */
  readonly function?: string;
  /** One input, as `--args` takes it: `'0x3c00, -1.5, [1, 2]'`. */
  readonly args?: string;
  readonly mode?: 'native' | 'promoted' | 'excess';
  /** Modules that give bodies to declared functions. */
  readonly libraries?: readonly Ir[];
  /** As `--block` and `--grid`: one to three sizes. */
  readonly block?: readonly number[];
  readonly grid?: readonly number[];
}

export interface CompareOptions extends Omit<RunOptions, 'mode'>, DecidedShare {
  /** `quick` tries about a thousand inputs, as a campaign does, and suits property tests. The default is `thorough`. */
  readonly effort?: 'quick' | 'thorough' | 'exhaustive';
  readonly ignore?: readonly MismatchClass[];
  /** As `--max-ulp`. */
  readonly maxUlp?: number;
}

export interface CheckOptions extends CompareOptions {
  /** As `--jobs`. */
  readonly jobs?: number;
}

export interface FuzzOptions extends DecidedShare {
  readonly seed: number;
  readonly programs: number;
  readonly timeMs?: number;
  readonly jobs?: number;
  readonly without?: readonly Feature[];
  readonly ignore?: readonly MismatchClass[];
  /** As `--max-ulp`. */
  readonly maxUlp?: number;
  /** The run folder. Without one, nothing is written. */
  readonly out?: string;
}

const listener: Listener = { onWarning: (message) => process.emitWarning(message, 'HalfcheckWarning') };

function verified(ir: Ir): Module {
  if (typeof ir === 'string') return readModule(ir);
  // A caller may have changed the module since it was read, so its text no longer stands for it.
  const module = { ...ir, source: undefined };
  verifyModule(module);
  return module;
}

function minDecidedOf({ minDecided }: DecidedShare): number | undefined {
  if (minDecided === undefined || (minDecided >= 0 && minDecided <= 100)) return minDecided;
  throw new InputError('minDecided must be a percentage from 0 to 100');
}

function maxUlpOf({ maxUlp }: Pick<CompareOptions, 'maxUlp'>): number | undefined {
  if (maxUlp === undefined || (Number.isFinite(maxUlp) && maxUlp >= 0)) return maxUlp;
  throw new InputError('maxUlp must be a number of at least 0');
}

function sizesOf(kind: 'block' | 'grid', given: readonly number[] | undefined): Dim3 | undefined {
  const [x, y = 1, z = 1, ...rest] = given ?? [1];
  const problem = rest.length > 0 ? 'at most three sizes' : launchProblem(kind, [x, y, z]);
  if (problem) throw new InputError(`${kind} must have ${problem}`);
  return given && [x, y, z];
}

function settingsOf({
  function: name,
  args,
  libraries = [],
  effort,
  ignore,
  maxUlp,
  block,
  grid,
}: CompareOptions): CheckSettings {
  return {
    launch: block || grid ? { block: sizesOf('block', block), grid: sizesOf('grid', grid) } : undefined,
    maxUlp: maxUlpOf({ maxUlp }),
    effort,
    ignore,
    functions: name === undefined ? undefined : [name],
    rows: args === undefined ? undefined : [rowOfArgs(args)],
    libraries: libraries
      .map(verified)
      .filter((module) => judgedFunctions(module).length > 0)
      .map((module) => ({ file: '<input>', text: printModule(module) })),
  };
}

/** Runs one function on one input in the reference interpreter. */
export function run(ir: Ir, options: RunOptions = {}): RunResult {
  return showExecution(
    runFunction(verified(ir), { ...settingsOf(options), function: options.function, mode: options.mode })[0],
    asHex,
  );
}

/** Compares same-named functions of two modules; in one module, each `@srcX` with its `@tgtX`. */
export function compare(before: Ir, after?: Ir, options: CompareOptions = {}): Report {
  const all = compareModules(
    [verified(before)],
    after === undefined ? undefined : verified(after),
    settingsOf(options),
  );
  return reportOf([...all], minDecidedOf(options));
}

/** Runs every function before and after every pass of a subject, or on a back end. */
export async function check(ir: Ir, subject: SubjectOptions = {}, options: CheckOptions = {}): Promise<Report> {
  const { jobs } = options;
  if (jobs !== undefined && !(Number.isSafeInteger(jobs) && jobs >= 1))
    throw new InputError('jobs must be a whole number of at least 1');
  const results: FunctionResult[] = [];
  for await (const result of checkModules([verified(ir)], subject, { ...settingsOf(options), jobs }, listener))
    results.push(result);
  return reportOf(results, minDecidedOf(options));
}

/** Cuts the worst failure of a module down. It throws an `InputError` if nothing fails. */
export async function reduce(ir: Ir, subject: SubjectOptions = {}, options: CompareOptions = {}): Promise<Reduced> {
  return (await reduceWorst(verified(ir), subject, settingsOf(options), listener)).reduced;
}

/** Runs a campaign on worker threads. */
export async function fuzz(subject: SubjectOptions, options: FuzzOptions): Promise<Summary> {
  const { seed, programs, jobs = 1 } = options;
  if (![seed, programs - 1, jobs - 1].every((number) => Number.isSafeInteger(number) && number >= 0))
    throw new InputError('seed must be a whole number, and programs and jobs at least 1');
  const { run, shortfalls } = await runFuzzer(
    subject,
    { ...options, minDecided: minDecidedOf(options), maxUlp: maxUlpOf(options) },
    listener,
  );
  return { ...summaryOf(run), shortfalls };
}
