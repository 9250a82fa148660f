import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { expectRefusal, halfcheck, scratchFiles } from '../support/cli.ts';
import { contentsOf, readJson } from './support.ts';

const file = scratchFiles();
const commute = String.raw`s/(= f(add|mul) half) (%\w+), (%\w+)/\1 \4, \3/`;

/** Runs a campaign whose script halfcheck cannot find by reading the command. */
async function begin(name) {
  const cwd = file(`${name}/rules.sed`, commute).replace('/rules.sed', '');
  const command = 'sed -E -f "$(echo RULES | tr A-Z a-z).sed"';
  const programs = ['--seed', '1', '--programs', '60', '--without', 'loops,fast-math'];
  await halfcheck(['fuzz', '--cmd', command, ...programs, '--jobs', '1', '--out', 'run'], { cwd });
  const resume = () => halfcheck(['fuzz', '--resume', '--out', 'run'], { cwd });
  expect((await resume()).code).toBe(0);
  return resume;
}

test('--resume refuses a subject whose output has changed, even to a right one', async () => {
  const resume = await begin('output');
  const stored = contentsOf(file('output/run'));
  file('output/rules.sed', '');
  expectRefusal(await resume(), 2, /subject has changed: it no longer gives what it gave for programs/);
  expect(contentsOf(file('output/run'))).toEqual(stored);
});

test('a run without samples is held to its verdicts', async () => {
  const resume = await begin('older');
  const path = file('older/run/run.json');
  writeFileSync(path, JSON.stringify({ ...readJson(path), samples: undefined }));
  expect((await resume()).code).toBe(0);
  file('older/rules.sed', 's/= fadd /= fsub /');
  expectRefusal(await resume(), 2, /subject has changed: the verdict on program \d+ is now mismatch/);
});
