import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { expectRefusal, halfcheck, halfcheckJson, main, scratchFiles } from '../support/cli.ts';
import { cheap, contentsOf, outcomeOf, programsDone, readJson, start, until } from './support.ts';

const file = scratchFiles();
const programs = 900;
const campaign = (folder, ...more) => ['fuzz', ...cheap, '--programs', `${programs}`, '--out', file(folder), ...more];
const merge = (out, ...folders) => ['merge', ...folders.map((name) => file(name)), '--out', file(out)];

let plain: unknown;
beforeAll(async () => {
  const summary = await halfcheckJson(campaign('plain'));
  expect(summary.totals.mismatch).toBeGreaterThan(summary.findings.length);
  plain = outcomeOf(summary);
  for (const index of [0, 1, 2]) await halfcheck(campaign(`shard${index}`, '--shard', `${index}/3`));
});

test('three merged shards give what one run gives', async () => {
  const merged = await halfcheckJson(merge('merged', 'shard2', 'shard0', 'shard1'));
  expect(merged).toMatchObject({ code: 0, missing: [], unfinished: [] });
  expect(outcomeOf(merged)).toEqual(plain);
  expectRefusal(await halfcheck(campaign('merged', '--resume')), 2, /merged from shards/);
});

test('a partial merge names what it lacks, and can be completed', async () => {
  expect(await halfcheckJson([...merge('part', 'shard0', 'shard2'), '--partial'])).toMatchObject({ missing: ['1/3'] });
  expect(outcomeOf(await halfcheckJson(merge('whole', 'shard1', 'part')))).toEqual(plain);
});

test('merge refuses missing, repeated and foreign shards, and writes nothing', async () => {
  await halfcheck(campaign('foreign', '--shard', '2/3', '--seed', '2', '--programs', '3'));
  expectRefusal(await halfcheck(merge('none', 'shard1')), 2, /missing shards 0\/3, 2\/3/);
  expectRefusal(await halfcheck(merge('none', 'shard0', 'shard1', 'shard1')), 2, /shard 1\/3 is repeated/);
  expectRefusal(await halfcheck(merge('none', 'shard0', 'shard1', 'foreign')), 2, /seed differs: 1 and 2/);
  expectRefusal(await halfcheck(merge('plain', 'shard0', 'shard1', 'shard2')), 2, /already holds a run/);
  expect(existsSync(file('none'))).toBe(false);
});

test('a run that is killed five times gives what one run gives', async () => {
  for (const delay of fc.sample(fc.nat(150), { seed: 1, numRuns: 5 })) {
    const before = programsDone(file('killed'));
    const { child, ended } = start(campaign('killed', '--resume'));
    await until(() => programsDone(file('killed')) > before || child.exitCode !== null);
    await sleep(delay);
    child.kill('SIGKILL');
    await ended;
  }
  expect(outcomeOf(await halfcheckJson(['fuzz', '--resume', '--out', file('killed')]))).toEqual(plain);
  // A kill in the middle of a write leaves its draft, which no record shows to be ours to delete.
  const written = Object.keys(contentsOf(file('killed'))).filter((name) => !/\.\d+$/.test(name));
  expect(written.sort()).toEqual(Object.keys(contentsOf(file('plain'))).sort());
});

test('a run whose files cannot grow says so, and is resumed without loss', async () => {
  const limited = ['-c', 'ulimit -f 4 && exec "$@"', 'sh', process.execPath, main, ...campaign('full')];
  const { status, stderr } = spawnSync('/bin/sh', limited, { encoding: 'utf8' });
  expect(stderr).toMatch(/halfcheck: cannot write .*file too large.*--resume\n$/);
  expect(status).toBe(3);
  expect(outcomeOf(await halfcheckJson(campaign('full', '--resume')))).toEqual(plain);
  expect(outcomeOf(readJson(file('full'), 'summary.json'))).toEqual(plain);
});

test('a folder that holds a run is refused, unless that very run is resumed', async () => {
  const before = contentsOf(file('plain'));
  expectRefusal(await halfcheck(campaign('plain')), 2, /already holds a run/);
  expectRefusal(await halfcheck(campaign('plain', '--resume', '--without', 'bfloat')), 2, /--without differs/);
  expectRefusal(await halfcheck(campaign('plain', '--resume', '--programs', '5')), 2, /more programs than/);
  expectRefusal(await halfcheck(campaign('shard0', '--resume', '--shard', '1/3')), 2, /another shard/);
  expect(contentsOf(file('plain'))).toEqual(before);
});
