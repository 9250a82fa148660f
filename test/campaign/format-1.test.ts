import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readRun } from '../../src/report/run-folder.ts';
import { expectRefusal, halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { projectPath } from '../support/environment.ts';
import { contentsOf, readJson } from './support.ts';

// Written by the first release, and never to be made anew: later ones must go on opening it.
const fixture = projectPath('test/fixtures/format-1/run');
const { totals, findings } = readJson(fixture, 'summary.json');
const file = scratchFiles();

function spoiltCopy(folder, name, spoil) {
  cpSync(fixture, file(folder), { recursive: true });
  const path = join(file(folder), name);
  writeFileSync(path, spoil(readFileSync(path, 'utf8')));
  return file(folder);
}

test('triage, explain, report and merge open a run folder of format 1', async () => {
  expect(await halfcheckJson(['triage', fixture])).toMatchObject({ code: 0, totals, findings });
  const [{ dir, id, args }] = findings;
  expect(await halfcheckJson(['explain', join(fixture, dir)])).toMatchObject({ code: 0, id, args });
  expect((await halfcheck(['report', fixture, '--out', file('page.html')])).code).toBe(0);
  expect(readFileSync(file('page.html'), 'utf8')).toContain(id);
  expect(await halfcheckJson(['merge', fixture, '--out', file('merged')])).toMatchObject({ code: 0, totals, findings });
});

test('a later release goes on with it, and says that the programs are now others', async () => {
  cpSync(fixture, file('resumed'), { recursive: true });
  const resumed = await halfcheckJson(['fuzz', '--resume', '--out', file('resumed'), '--programs', '70']);
  expect(resumed).toMatchObject({ code: 1, totals: { programs: 70 } });
  expect(resumed.findings.map(({ id }) => id)).toEqual(expect.arrayContaining(findings.map(({ id }) => id)));
  expect(resumed.stderr).toContain('was begun by halfcheck 0.1.0');
});

const newer = (text) => text.replace(/"format": ?1/, '"format":2');
const cutShort = (text) => text.slice(0, text.length / 2);

test.each([
  ['empty', 'run.json', () => '', /run\.json is damaged/],
  ['cut short', 'summary.json', cutShort, /summary\.json is damaged/],
  ['newer', 'summary.json', newer, /has format 2/],
  ['something else', 'run.json', () => '[]', /is not a run/],
  ['short of a key', 'run.json', (text) => text.replace('"keys"', '"keyz"'), /at tally\.keys/],
  ['miscounted', 'run.json', (text) => text.replace('"mismatch":3', '"mismatch":0'), /do not add up/],
  ['of no shard', 'run.json', (text) => text.replace('"index":0', '"index":1'), /at shards/],
  ['leading outside', 'run.json', (text) => text.replace('"after.ll"', '"../after.ll"'), /is damaged/],
])('a file that is %s is refused (%s)', (kind, name, spoil, cause) => {
  expect(() => readRun(spoiltCopy(kind, name, spoil))).toThrow(cause);
});

test.each([
  ['newer', newer, /run\.json has format 2.*use a newer halfcheck/],
  ['damaged', cutShort, /run\.json is damaged/],
])('every command refuses a %s run, and leaves it untouched', async (kind, spoil, cause) => {
  const folder = spoiltCopy(`${kind} run`, 'run.json', spoil);
  const before = contentsOf(folder);
  for (const words of [['triage'], ['report'], ['fuzz', '--resume', '--out'], ['merge', '--out', file('none')]])
    expectRefusal(await halfcheck([...words, folder]), 2, cause);
  expect(contentsOf(folder)).toEqual(before);
  expect(existsSync(file('none'))).toBe(false);
});
