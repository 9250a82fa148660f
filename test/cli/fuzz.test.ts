import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { beforeAll, expect, test } from 'vitest';
import { halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';

const file = scratchFiles();
const fuzz = (folder, ...more) => halfcheckJson(['fuzz', '--seed', '1', '--out', file(folder), ...more]);
const read = (...parts) => readFileSync(file(join(...parts)), 'utf8');

const run = {};
beforeAll(async () => {
  Object.assign(run, await fuzz('run', '--programs', '500', '--jobs', '2'));
});

test('500 programs show double rounding in fma and in fptrunc, and in no basic operation', () => {
  const operations = run.findings.filter((found) => found.class === 'double-rounding').map((found) => found.operation);
  expect(run.code).toBe(1);
  expect(operations).toContainEqual(expect.stringMatching(/\bfma\b.*\bhalf/));
  expect(operations).toContain('fptrunc double to half');
  expect(operations).not.toContainEqual(expect.stringMatching(/\b(?:fadd|fsub|fmul|fdiv|sqrt)\b/));
  const { programs, proved, passed, unchanged, mismatch, undecided, unsupported, crash } = run.totals;
  expect([programs, proved + passed + unchanged + mismatch + undecided + unsupported + crash]).toEqual([500, 500]);
});

test('the run folder holds the summary, the table and each finding', () => {
  expect(JSON.parse(read('run', 'summary.json'))).toMatchObject({ totals: run.totals, findings: run.findings });
  const rows = parse(read('run', 'findings.csv'), { columns: true });
  expect(rows.map(({ id }) => id)).toEqual(run.findings.map(({ id }) => id));
  for (const { dir } of run.findings) {
    const names = ['after.ll', 'before.ll', 'finding.json', 'original.ll'];
    expect(readdirSync(file(join('run', dir)))).toEqual(expect.arrayContaining(names));
  }
});

test('a finding replays from its files and its input', async () => {
  for (const { dir, args, expected, actual } of run.findings.slice(0, 3)) {
    const files = ['before.ll', 'after.ll'].map((name) => file(join('run', dir, name)));
    const { results } = await halfcheckJson(['compare', ...files, '--args', JSON.stringify(args).slice(1, -1)]);
    expect(results).toMatchObject([{ verdict: 'mismatch', args, expected, actual }]);
  }
});

test('one worker finds what two find', async () => {
  const { totals, findings } = await fuzz('alone', '--programs', '500', '--jobs', '1');
  expect({ totals, findings }).toEqual({ totals: run.totals, findings: run.findings });
});

test('--mode excess shows excess precision, on standard output', async () => {
  const words = ['fuzz', '--mode', 'excess', '--programs', '40', '--seed', '1', '--out', file('excess'), '--exit-zero'];
  const { code, stdout, stderr } = await halfcheck(words);
  expect(code).toBe(0);
  expect(stdout).toMatch(/excess-precision.*input.*expected.*actual.*files/s);
  expect(stderr).toContain('seed 1');
});

test('gen prints its random seed, which gives the same module again', async () => {
  const first = await halfcheck(['gen', '--programs', '5', '--without', 'bfloat,vectors']);
  const [, seed] = /seed (\d+)/.exec(first.stderr);
  const again = await halfcheck(['gen', '--programs', '5', '--without', 'bfloat,vectors', '--seed', seed]);
  expect(again).toEqual({ code: 0, stdout: first.stdout, stderr: '' });
  expect(first.stdout.match(/^define (?!internal|private)/gm), `seed ${seed}`).toHaveLength(5);
  expect(first.stdout, `seed ${seed}`).not.toMatch(/bfloat|<\d+ x /);
});
