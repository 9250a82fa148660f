import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { Unsupported } from '../../interp/base/errors.ts';
import { type Module, type Program, programOf } from '../../interp/ir/module.ts';
import { requireSupport } from '../../interp/semantics/support.ts';
import { dispatchingModule, entrySymbol, prefixAt } from '../subjects/native/dispatcher.ts';
import type { Block, Executable, Machine } from '../subjects/native/machine.ts';
import { requireRunnable, retarget } from '../subjects/native/retarget.ts';
import { chunks, Failure, isolate } from '../system/split-batch.ts';
import { withTemporaryFolder } from '../system/temporary-folder.ts';
import { listedInputs } from './input-source.ts';
import { FunctionTest, type Round } from './native-test.ts';
import { type JudgeOptions, mergeRulings } from './pipeline.ts';
import type { Ruling } from './verdict.ts';

/** Beyond these, the start of a compiler or of a program no longer shows. */
const functionsAtOnce = 500;
const bytesAtOnce = 32 * 2 ** 20;

interface Job extends Block {
  readonly test: FunctionTest;
  readonly round: Round;
}

function unsupported(error: unknown): Ruling {
  if (error instanceof Unsupported) return { verdict: 'unsupported', inputs: 0, reason: error.message };
  throw error;
}

/** The reference meets some things that it does not model only as it runs. */
function step<T>(test: FunctionTest, action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    test.ending = unsupported(error);
    return undefined;
  }
}

function fail(test: FunctionTest, { verdict, reason, symbol }: Failure, { pipeline }: Machine): void {
  test.ending = symbol?.startsWith(entrySymbol)
    ? { verdict: 'unsupported', inputs: 0, reason: `a call of it cannot be compiled: ${reason}` }
    : { verdict, inputs: 0, reason, pass: verdict === 'crash' ? pipeline : undefined };
}

/** Runs the jobs in one process, and in one more after each that does not finish. */
async function runJobs(executable: Executable, jobs: readonly Job[], machine: Machine): Promise<void> {
  if (jobs.length === 0) return;
  const run = await executable(jobs);
  if (run instanceof Failure) {
    if (jobs.length === 1) return fail(jobs[0].test, run, machine);
    for (const part of chunks(jobs, Math.ceil(jobs.length / 4))) await runJobs(executable, part, machine);
    return;
  }
  let start = 0;
  for (const [at, { test, round, rows, outputBytes }] of jobs.entries()) {
    const output = run.output.subarray(start, start + rows * outputBytes);
    start += rows * outputBytes;
    const stop = start > run.output.length ? run.stop : undefined;
    step(test, () => test.receive(round, output, stop));
    if (stop) return runJobs(executable, jobs.slice(at + 1), machine);
  }
}

/** Feeds each test's batches to the program, as many at a time as fit. */
async function runTests(executable: Executable, tests: readonly FunctionTest[], machine: Machine): Promise<void> {
  let jobs: Job[] = [];
  let bytes = 0;
  for (const [index, test] of tests.entries()) {
    const { inputBytes, outputBytes } = test.crossing;
    for (let round = step(test, () => test.nextRound()); round; round = step(test, () => test.nextRound())) {
      const [sent, rows] = [round, round.chosen.length];
      if (rows === 0) step(test, () => test.receive(sent, new Uint8Array(0)));
      else jobs.push({ test, round, index, rows, inputBytes, outputBytes, data: round.rows.bytes });
      bytes += round.batch.count * (inputBytes + outputBytes);
      if (bytes < bytesAtOnce) continue;
      await runJobs(executable, jobs, machine);
      [jobs, bytes] = [[], 0];
    }
  }
  await runJobs(executable, jobs, machine);
}

/** Compiles the tests' functions together, and runs each test to its end. */
export function compileAndRun(machine: Machine, tests: readonly FunctionTest[]): Promise<void> {
  return withTemporaryFolder(async (folder) => {
    let latest: readonly FunctionTest[] = [];
    const load = (some: readonly FunctionTest[]): Promise<Executable | Failure> => {
      latest = some;
      const crossings = some.map(({ crossing }) => crossing);
      return machine.load(dispatchingModule(crossings, machine), mkdtempSync(join(folder, 'part')));
    };
    const owns = (test: FunctionTest, symbol: string): boolean => symbol.startsWith(prefixAt(latest.indexOf(test)));
    const { parts, failures } = await isolate(tests, load, owns);
    for (const [test, failure] of failures) fail(test, failure, machine);
    for (const { items, output } of parts) await runTests(output, items, machine);
  });
}

/** A mismatch stands if the function shows it when it is compiled alone, and run on that input alone. */
async function confirmed(test: FunctionTest, machine: Machine, options: JudgeOptions): Promise<Ruling> {
  const { ruling } = test;
  const [finding] = ruling.findings ?? [];
  if (!finding || options.unconfirmed) return ruling;
  const { before, shape, input } = finding;
  const alone = new FunctionTest(before, machine, options.effort, listedInputs(shape, [input]));
  await compileAndRun(machine, [alone]);
  if (alone.ruling.verdict === 'mismatch') return { ...alone.ruling, inputs: ruling.inputs };
  const reason = 'they differ only when other functions or inputs are run as well';
  return { verdict: 'undecided', inputs: ruling.inputs, pass: machine.pipeline, reason };
}

function testsOf(original: Program, machine: Machine, options: JudgeOptions): FunctionTest[] | Ruling {
  const { effort, givenInputs, link = (program): Program => program } = options;
  try {
    const linked = link(original);
    requireSupport(linked);
    const program = retarget(linked, machine);
    requireRunnable(program, machine);
    return (givenInputs?.(program) ?? [undefined]).map((given) => new FunctionTest(program, machine, effort, given));
  } catch (error) {
    return unsupported(error);
  }
}

/** One ruling for each name, in order, on what the machine makes of that function. */
export async function checkOnMachine(
  machine: Machine,
  module: Module,
  names: readonly string[],
  options: JudgeOptions,
): Promise<Ruling[]> {
  const rulings: Ruling[] = [];
  for (const some of chunks(names, functionsAtOnce)) {
    const prepared = some.map((name) => testsOf(programOf(module, name) as Program, machine, options));
    await compileAndRun(machine, prepared.filter((each) => Array.isArray(each)).flat());
    for (const each of prepared) {
      const own = Array.isArray(each) ? [] : [each];
      for (const test of Array.isArray(each) ? each : []) own.push(await confirmed(test, machine, options));
      rulings.push(own.find(({ verdict }) => verdict === 'crash' || verdict === 'unsupported') ?? mergeRulings(own));
    }
  }
  return rulings;
}
