import { existsSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runCampaign } from '../../src/campaign/campaign.ts';
import { mergeRuns } from '../../src/campaign/merge.ts';
import { newRun } from '../../src/campaign/run.ts';
import { summaryOf } from '../../src/campaign/summary.ts';
import { reportPage } from '../../src/report/html/page.ts';
import { describeRun } from '../../src/report/run.ts';
import { RunFolder, readRun } from '../../src/report/run-folder.ts';
import { openSubject } from '../../src/subjects/open.ts';
import { halfcheckJson, scratchFiles } from '../support/cli.ts';

const file = scratchFiles();
const fuzz = (name, ...words) => halfcheckJson(['fuzz', '--seed', '1', '--jobs', '1', '--out', file(name), ...words]);

test.concurrent.each([
  ['copied', 'cat'],
  ['commented on', "sed 's/^ *ret .*/& ; seen/'"],
])('a campaign whose programs are only %s runs no input', async (name, cmd) => {
  const { code, shortfalls } = await fuzz(name, '--cmd', cmd, '--programs', '4', '--min-decided', '0', '--exit-zero');
  expect([code, shortfalls]).toEqual([3, ['nothing was checked: no pass changed any function']]);
  expect(readFileSync(file(`${name}/report.html`), 'utf8')).toContain('no pass changed any function');
});

/** A campaign on a right compiler, which stalls on program 4, the first of the second chunk. Its time is then long past. */
async function stalledRun(name, stall, timeoutMs) {
  const command = `grep -q '@f4(' {in} && touch '${file(name)}' && ${stall}; sed 's/^ *ret /  %unused = fneg half 0.0\\n&/' {in}`;
  const subject = await openSubject({ kind: 'command', command, timeoutMs }, expect.fail);
  const options = {
    seed: 1,
    subject: { kind: 'command', command, timeoutMs },
    detail: 'each-pass',
    without: [],
    ignore: [],
  };
  const run = { ...newRun(options, subject), timeMs: 1, minDecided: 0 };
  const schedule = {
    jobs: 1,
    onProgress: () => {},
    onWarning: () => {},
    get timeMs() {
      return existsSync(file(name)) ? -60_000 : Number.POSITIVE_INFINITY;
    },
  };
  await runCampaign(run, subject, schedule);
  // As a resumed run that has no time left.
  await runCampaign(run, subject, schedule);
  return summaryOf(run);
}

test.concurrent.each([
  ['a hang that reaches its time-out', 'sleep 600', 5000, [expect.stringContaining('hung on program 4')]],
  ['a hang far short of its time-out', 'sleep 600', 600_000, [expect.stringContaining('hung on program 4')]],
  ['a call that is only slow', 'sleep 2', 600_000, []],
])('the time limit cuts off %s', async (name, stall, timeoutMs, shortfalls) => {
  expect(await stalledRun(name, stall, timeoutMs)).toMatchObject({ shortfalls });
});

function shardWith(index, { totals, shard, ...rest }) {
  const subject = { kind: 'passes', passes: 'fold', timeoutMs: 1000 };
  const options = { seed: 1, subject, detail: 'each-pass', without: [], ignore: [] };
  const run = { ...newRun(options, { description: 'fold' }, { index, of: 2 }), timeMs: 1000, elapsedMs: 1000, ...rest };
  Object.assign(run.tally.totals, { programs: 10, passed: 10, inputs: 10, ...totals });
  Object.assign(run.shards[0], { done: 10, ...shard });
  return run;
}

test.each([
  ['was cut short', { elapsedMs: 10 }, /shard 1\/2 was cut short after 10 programs/],
  ['had more time, and was cut short', { timeMs: 9000, elapsedMs: 5000 }, /shard 1\/2 was cut short/],
  ['hung', { shard: { hungAt: 10 } }, /hung on program 21/],
  ['lost a program', { totals: { passed: 9, undecided: 1, blamed: 1 } }, /1 function could not be judged/],
  ['asked for more decisions', { totals: { passed: 9, undecided: 1 }, minDecided: 100 }, /only 95% of 20/],
])('a merged run says that a shard %s', (name, traits, cause) => {
  const { run } = mergeRuns([
    ['a', shardWith(0, {})],
    ['b', shardWith(1, traits)],
  ]);
  new RunFolder(file(name), run).save(true);
  const stored = readRun(file(name));
  expect(summaryOf(stored).shortfalls).toEqual([expect.stringMatching(cause)]);
  expect(summaryOf(stored).cutShort ?? false).toBe(name.includes('cut short'));
  expect(describeRun('run', stored)).toMatch(cause);
  expect(reportPage(stored, 'run')).toMatch(cause);
  expect(reportPage(stored, 'run')).toContain('Too little was checked');
});

test('shards that each used their own time merge into a green run', () => {
  const long = shardWith(0, { timeMs: 9000, elapsedMs: 9000 });
  const { run } = mergeRuns([
    ['a', long],
    ['b', shardWith(1, {})],
  ]);
  expect(summaryOf(run).shortfalls).toEqual([]);
});
