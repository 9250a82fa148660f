import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { expectRefusal, halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';

const file = scratchFiles();

test('prints rows as JSON, and writes them as CSV', async () => {
  const out = file('new folder/table.csv');
  const words = ['sweep', '--op', 'trunc,is.fpclass', '--type', 'half', '--through', 'float', '--out', out];
  const { code, rows } = await halfcheckJson(words);
  const common = { type: 'half', through: 'float', tried: 65536, exhaustive: true };
  // Each of the 2 × 1,023 subnormal halves is a normal float.
  const example = { args: ['0x0001'], expected: 'psub', actual: 'pnorm' };
  expect(code).toBe(0);
  expect(rows).toEqual([
    { op: 'trunc', ...common, differing: 0, example: null },
    { op: 'is.fpclass', ...common, differing: 2046, example },
  ]);
  expect(readFileSync(out, 'utf8').split('\n')[2]).toBe(
    'is.fpclass,half,,,float,65536,true,2046,0x0001 gives pnorm instead of psub',
  );
});

test('prints a table', async () => {
  const { stdout } = await halfcheck([
    'sweep',
    '--op',
    'sqrt',
    '--type',
    'bfloat',
    '--through',
    'float',
    '--jobs',
    '1',
  ]);
  expect(stdout).toMatch(/^sqrt +bfloat +float +65,536 +yes +0$/m);
});

test.for([
  [['--op', 'sin'], /--op has no value 'sin'; it takes fadd/],
  [['--op', 'fadd', '--through', 'ieee-remainder'], /no row has that combination/],
  [['--op', 'sqrt', '--plot', file('plot.svg')], /--plot needs an operation with two/],
  [['--out', file('')], /directory/],
])('refuses %s before any work', async ([words, cause]) => {
  expectRefusal(await halfcheck(['sweep', ...words]), 2, cause);
});
