import { cpSync, existsSync, readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { joinPools } from '../../fuzz/feedback/pool.ts';
import { addToPoolFolder } from '../../src/campaign/pool-folder.ts';
import { lockFolder } from '../../src/system/lock.ts';
import { expectRefusal, halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { needTools } from '../support/environment.ts';
import { contentsOf, outcomeOf, programsDone, readJson, start, until } from './support.ts';

const file = scratchFiles();
const subject = ['--passes', 'fold', '--without', 'loops,memory,calls,approximate', '--seed', '1'];
const wordsFor = (name, programs, ...more) => [
  ...['fuzz', ...subject, '--programs', `${programs}`, '--learn', file(`${name} pool`), '--out', file(name)],
  ...(more.length > 0 ? more : ['--jobs', '1']),
];
const poolOf = (name) => readJson(file(`${name} pool`), 'pool.json');

/** Past the first 500 programs, so that some are made from what the run itself kept. */
const programs = 900;
const first = {};
beforeAll(async () => {
  Object.assign(first, await halfcheckJson(wordsFor('first', programs)));
});

test('a run keeps what it learns, and its page plots that', () => {
  const { format, programs: kept, seen } = poolOf('first');
  expect([first.code, format]).toEqual([0, 1]);
  expect(first.rewrites).toEqual({ known: Object.keys(seen).length, new: Object.keys(seen).length });
  expect(kept.length).toBeGreaterThan(10);
  expect(readFileSync(file('first/report.html'), 'utf8')).toContain(`${first.rewrites.new} rewrites; the last new one`);
});

test('other workers and a kill change neither the results nor the pool', async () => {
  const words = [...wordsFor('killed', programs, '--jobs', '2'), '--resume'];
  const { child, ended } = start(words);
  await until(() => programsDone(file('killed')) > 50);
  child.kill('SIGKILL');
  await ended;
  expect(outcomeOf(await halfcheckJson(words))).toEqual(outcomeOf(first));
  expect(poolOf('killed')).toEqual(poolOf('first'));
  const [a, b] = ['killed', 'first'].map((name) => readJson(file(name), 'run.json').learning.parents);
  expect(a).toEqual(b);
});

test("the next night's shards start from the pool, and merge joins theirs", async () => {
  for (const index of [0, 1]) {
    cpSync(file('first pool'), file(`shard${index} pool`), { recursive: true });
    const shard = ['--jobs', '1', '--seed', '2', '--shard', `${index}/2`];
    const { rewrites } = await halfcheckJson(wordsFor(`shard${index}`, 300, ...shard));
    expect(rewrites.known - rewrites.new).toBe(first.rewrites.known);
  }
  const merged = await halfcheckJson(['merge', file('shard0'), file('shard1'), '--out', file('merged')]);
  const { programs: kept, seen } = readJson(file('merged/pool/pool.json'));
  expect({ programs: kept, seen }).toEqual(joinPools([poolOf('shard0'), poolOf('shard1')]));
  expect(merged.rewrites.new).toBe(Object.keys(seen).length - first.rewrites.known);
  expect(merged.rewrites.new).toBeGreaterThan(0);
});

test("a user's tests seed the pool", async () => {
  const seed = file(
    'seed.ll',
    '; RUN: opt -S %s\ndefine float @t(float %odd) { %a = fadd float 1.0, 2.0  %r = frem float %odd, %a  ret float %r }',
  );
  await halfcheckJson([...wordsFor('seeded', 20), '--lit', seed]);
  expect(poolOf('seeded').programs.some(({ text }) => /frem (?:half|bfloat) %odd/.test(text))).toBe(true);
});

test('a shard waits for another that is writing the pool, and keeps what that wrote', async () => {
  const [mine, theirs] = ['a', 'b'].map((name) => ({ programs: [{ text: name, size: 1, rewrites: [name] }] }));
  const unlock = lockFolder(file('shared pool'));
  const adding = addToPoolFolder(file('shared pool'), mine);
  file('shared pool/pool.json', JSON.stringify({ format: 1, ...theirs }));
  unlock();
  await adding;
  expect(poolOf('shared').programs).toEqual([...mine.programs, ...theirs.programs]);
});

test.each([
  ['pool.json', '{"mine": 1}', /is not a pool of programs/],
  ['pool.json', '{"format": 2, "programs": []}', /use a newer halfcheck/],
  ['pool.json', '{"format": 1, "programs": [{"text": "?", "size": 1, "rewrites": []}]}', /damaged: at programs.0.text/],
  ['lock', 'mine', /give another --learn/],
])('no run begins over a %s that holds %s', async (name, text, cause) => {
  const run = `refused${text.length}`;
  file(`${run} pool/${name}`, text);
  expectRefusal(await halfcheck(wordsFor(run, 5)), 2, cause);
  expect([contentsOf(file(`${run} pool`)), existsSync(file(run))]).toEqual([{ [name]: text }, false]);
});

test('with the distilled programs and no learning, shards add up to the plain run', async () => {
  const words = ['fuzz', ...subject, '--programs', '80', '--jobs', '1'];
  const run = (name, ...more) => halfcheckJson([...words, ...more, '--out', file(name)]);
  const whole = await run('whole', '--distilled');
  for (const index of [0, 1]) await run(`part${index}`, '--distilled', '--shard', `${index}/2`);
  const merged = await halfcheckJson(['merge', file('part0'), file('part1'), '--out', file('parts')]);
  expect(outcomeOf(merged)).toEqual(outcomeOf(whole));
  expect((await run('generated')).totals).not.toEqual(whole.totals);
});

test('a campaign on opt starts from the distilled programs, unless it is told not to or was begun without', async (context) => {
  needTools(context, 'opt-22');
  const startsFromSet = async (name, ...more) => {
    await halfcheck([
      'fuzz',
      '--opt',
      'opt-22',
      '--passes',
      'instsimplify',
      '--programs',
      '3',
      '--jobs',
      '1',
      '--out',
      file(name),
      ...more,
    ]);
    return readJson(file(name), 'run.json').options.distilled;
  };
  expect(await startsFromSet('by default')).toBe(true);
  expect(await startsFromSet('without', '--no-distilled')).toBeUndefined();
  expect(await startsFromSet('without', '--resume', '--programs', '5')).toBeUndefined();
  expect(programsDone(file('without'))).toBe(5);
});
