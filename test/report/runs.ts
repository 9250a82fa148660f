import { expect } from 'vitest';
import { emptyTally } from '../../src/campaign/tally.ts';
import { readRun } from '../../src/report/run-folder.ts';
import { halfcheck } from '../support/cli.ts';

/** A short campaign that finds one double rounding. */
export async function fuzzInto(folder) {
  const words = 'fuzz --passes legalize-f16:fma-via-float --seed 1 --programs 100 --jobs 1 --out'.split(' ');
  const { code, stdout, stderr } = await halfcheck([...words, folder]);
  expect(code, stderr).toBe(1);
  return { run: readRun(folder), stdout };
}

export const exampleIn = (run) => [...run.tally.groups.values()][0].example;

/** The run with other findings. Example `i` is seen `i + 1` times. */
export function withExamples(run, examples, totals = {}) {
  const tally = { ...run.tally, keys: new Map(), groups: new Map(), totals: { ...run.tally.totals, ...totals } };
  for (const [index, example] of examples.entries()) {
    const id = `id${index}x`;
    tally.keys.set(id, { id, program: index, count: index + 1 });
    tally.groups.set(id, { example: { ...example, id }, seconds: index * 60 });
  }
  return { ...run, tally, elapsedMs: 4 * 3_600_000 };
}

export function withOnly(run, totals) {
  const tally = emptyTally();
  Object.assign(tally.totals, totals);
  return { ...run, tally };
}

export function crashIn(run, pass, reason) {
  const { subject, size, files } = exampleIn(run);
  return { verdict: 'crash', pass, reason, subject, size, instructions: 1, files: { 'before.ll': files['before.ll'] } };
}
