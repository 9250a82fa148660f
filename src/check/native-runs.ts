import type { Executable, RowBlock } from '../subjects/native/machine.ts';
import { failureSearch, splitOrFindCompany } from '../system/company.ts';
import { ToolFailure } from '../system/errors.ts';
import { type BatchFailure, failedBatch } from '../system/split-batch.ts';
import type { NativeTest, Round } from './native-test.ts';
import { unlessUnsupported } from './verdict.ts';

/** Beyond this, the start of a program no longer shows. */
const bytesAtOnce = 32 * 2 ** 20;

interface Job extends RowBlock {
  readonly test: NativeTest;
  readonly round: Round;
}

/** The reference meets some things that it does not model only as it runs. */
function step(test: NativeTest, action: () => void): void {
  test.ending = unlessUnsupported(() => void action()) ?? test.ending;
}

/** Runs the jobs in one process, and in one more after each that does not finish. */
async function runJobs(executable: Executable, jobs: readonly Job[]): Promise<void> {
  const attempt = async (some: readonly Job[]): Promise<readonly (Job | ToolFailure)[] | BatchFailure> => {
    const run = await executable(some.map((job) => ({ ...job, expectsHang: job.test.expectsHang })));
    if (run instanceof ToolFailure) return failedBatch(some, run);
    let start = 0;
    for (const [at, { test, round, rows, outputBytes }] of some.entries()) {
      const output = run.output.subarray(start, start + rows * outputBytes);
      start += rows * outputBytes;
      const stop = start > run.output.length ? run.stop : undefined;
      step(test, () => test.receive(round, output, stop));
      if (!stop) continue;
      const rest = some.slice(at + 1);
      const parts = [true, false].map((expects) => rest.filter((job) => job.test.expectsHang === expects));
      for (const part of parts) await runJobs(executable, part);
      break;
    }
    return some;
  };
  const nameOf = ({ test }: Job): string => test.entry.layout.program.fn.name;
  const outputs = await splitOrFindCompany(jobs, attempt, failureSearch(executable, nameOf));
  for (const [at, output] of outputs.entries()) if (output instanceof ToolFailure) jobs[at].test.fail(output);
}

/** Runs the rounds that `nextOf` gives, with as many in one start of a program as fit. Tells whether there was any. */
async function runRounds(
  executable: Executable,
  tests: readonly NativeTest[],
  nextOf: (test: NativeTest, taken: number) => Round | undefined,
): Promise<boolean> {
  let jobs: Job[] = [];
  let bytes = 0;
  let hasRun = false;
  for (const test of tests) {
    const { index, layout } = test.entry;
    const { inputBytes, outputBytes } = layout;
    for (let taken = 0; ; taken++) {
      const round = unlessUnsupported(() => nextOf(test, taken));
      if (round && 'verdict' in round) test.ending = round;
      if (!round || 'verdict' in round) break;
      hasRun = true;
      const rows = round.chosen.length;
      if (rows === 0) step(test, () => test.receive(round, new Uint8Array(0)));
      else jobs.push({ test, round, index, rows, inputBytes, outputBytes, data: round.data });
      bytes += round.batch.count * (inputBytes + outputBytes);
      if (bytes < bytesAtOnce) continue;
      await runJobs(executable, jobs);
      [jobs, bytes] = [[], 0];
    }
  }
  await runJobs(executable, jobs);
  return hasRun;
}

/** Runs each test to its end. */
export async function runNativeTests(tests: readonly NativeTest[]): Promise<void> {
  for (const executable of new Set(tests.map(({ entry }) => entry.executable))) {
    const own = tests.filter(({ entry }) => entry.executable === executable);
    await runRounds(executable, own, (test) => test.nextRound());
    // Whether a test needs another extra round shows only once the last is judged.
    while (await runRounds(executable, own, (test, taken) => (taken === 0 ? test.extraRound() : undefined)));
  }
}
