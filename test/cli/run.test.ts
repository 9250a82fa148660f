import { expect, test } from 'vitest';
import { expectRefusal, halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { fma, fmaInput, shapes, subtract } from './programs.ts';

const file = scratchFiles();
const shapesFile = file('shapes.ll', shapes);

test('run takes negative numbers, and IR from standard input', async () => {
  expect(await halfcheckJson(['run', '-', '--args', '-1.5, -2'], { input: subtract })).toEqual({
    code: 0,
    stderr: '',
    format: 1,
    results: [{ args: ['0xbe00', '0xc000'], value: '0x3800' }],
  });
});

test('run gives one result a row, and spells poison and UB', async () => {
  const input = 'a;b\r\n-6;2\r\n\r\n1;0\r\npoison;1\r\n';
  const { code, results } = await halfcheckJson(['run', shapesFile, '--function', 'divide', '--inputs', '-'], {
    input,
  });
  expect([code, ...results.map(({ value }) => value)]).toEqual([0, '0xfd', 'ub', 'poison']);
});

test.for([
  ['vector', '<1, -2>, 0', { value: ['0xbc00', '0x4000'] }],
  ['record', '{1, [2, 3]}', { value: ['0x3c00', ['0x02', '0x03']] }],
  ['twice', '[1, 0], %p + 2', { memory: { '%p': ['0x3c00', '0x4000'] } }],
])('run shows the result of @%s', async ([name, args, expected]) => {
  const { results } = await halfcheckJson(['run', shapesFile, '--function', name, '--args', args]);
  expect(results).toMatchObject([expected]);
});

test('run exits with 3 if it could run nothing', async () => {
  const endless = await halfcheckJson(['run', shapesFile, '--function', 'spin', '--max-steps', '1000']);
  expect(endless).toMatchObject({ code: 3, results: [{ value: 'undecided' }] });
  expectRefusal(await halfcheck(['run', shapesFile, '--function', 'wide', '--args', '1']), 3, 'ppc_fp128');
});

test('run --mode promoted, and the IR that apply prints, both round twice', async () => {
  const resultOf = async (input, ...more) =>
    (await halfcheckJson(['run', '-', '--args', fmaInput.join(), ...more], { input })).results[0].value;
  expect(await resultOf(fma)).toBe('0x3001');
  expect(await resultOf(fma, '--mode', 'promoted')).toBe('0x3000');
  expect(await resultOf((await halfcheck(['apply', '-', '--mode', 'promoted'], { input: fma })).stdout)).toBe('0x3000');
});
