import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { convertLosslessly, fromNumber, toNumber } from '../../../interp/float/arithmetic.ts';
import { bfloat, double, float, half } from '../../../interp/float/format.ts';
import { needShared, projectPath } from '../../support/environment.ts';
import { parseCase, readTestFloat, testFloatSuites } from '../../support/testfloat.ts';
import { failures } from './suites.ts';

function failuresOfRow(row) {
  const [suite, ...words] = row.split(' ');
  return failures(suite, [parseCase(words.join(' '))]);
}

test('agrees with Berkeley TestFloat on every case', (context) => {
  needShared(context, 'testfloat');
  let checked = 0;
  for (const suite of testFloatSuites()) {
    const cases = readTestFloat(suite);
    expect(failures(suite, cases).slice(0, 5)).toEqual([]);
    checked += cases.length;
  }
  expect(checked).toBe(695_645);
});

test('agrees with MPFR on bfloat, fmod and directed rounding', () => {
  const rows = readFileSync(projectPath('test/fixtures/mpfr/vectors.txt'), 'utf8').trim().split('\n');
  expect(rows.length).toBeGreaterThan(500);
  expect(rows.flatMap(failuresOfRow)).toEqual([]);
});

test('agrees with MPFR in every format and rounding mode', () => {
  const rows = readFileSync(projectPath('test/fixtures/mpfr/directed.txt'), 'utf8').trim().split('\n');
  expect(new Set(rows.map((row) => row.split(' ')[0])).size).toBe(4 * 8 * 5);
  expect(rows.flatMap(failuresOfRow)).toEqual([]);
});

test.for([
  ['a tie goes down to even', 'f16_add 3C00 1000 3C00'],
  ['a tie goes up to even', 'f16_add 3C01 1000 3C02'],
  ['65520 overflows', 'f16_add 7BFF 4C00 7C00'],
  ['just under 65520 does not overflow', 'f16_add 7BFF 4BFF 7BFF'],
  ['opposites cancel to +0', 'f16_sub 3C00 3C00 0000'],
  ['rounding down, they cancel to -0', 'f16_sub_downward 3C00 3C00 8000'],
  ['rounding down, two +0 still add to +0', 'f16_add_downward 0000 0000 0000'],
  ['rounding down, a product and its opposite cancel to -0', 'f16_mulAdd_downward 4000 4200 C600 8000'],
  ['toward zero, nothing overflows', 'f16_mul_towardzero 7BFF 7BFF 7BFF'],
  ['two -0 add to -0', 'f16_add 8000 8000 8000'],
  ['half the least subnormal is zero', 'f16_mul 8001 3800 8000'],
  ['a subnormal rounds up to a normal', 'f16_mul 03FF 3C01 0400'],
  ['zero times infinity is NaN', 'f16_mul 0000 7C00 7E00'],
  ['a third', 'f16_div 3C00 4200 3555'],
  ['the root of 2', 'f16_sqrt 4000 3DA8'],
  ['the root of -0', 'f16_sqrt 8000 8000'],
  ['fmod(5, 3) is 2', 'f16_fmod 4500 4200 4000'],
  ['remainder(5, 3) is -1', 'f16_rem 4500 4200 BC00'],
  ['ceil(-0.5) keeps its sign', 'f16_ceil B800 8000'],
  ['half fma is not rounded through float', 'f16_mulAdd 3C4F 3C6D 05D1 3CC5'],
  ['bfloat fma is not rounded through double', 'bf16_mulAdd 3F88 3F88 0001 3F91'],
  ['double is not narrowed through float', 'f64_to_f16 3FF0020000400000 3C01'],
  ['an integer is not converted through float', 'i32_to_bf16 01010001 4B81'],
])('%s', ([, row]) => {
  expect(failuresOfRow(row)).toEqual([]);
});

test('converts between bits and numbers', () => {
  expect([0x7bffn, 0x0001n, 0x8000n].map((bits) => toNumber(half, bits))).toEqual([65504, 2 ** -24, -0]);
  expect([half, bfloat, float].map((format) => fromNumber(format, 0.1))).toEqual([0x2e66n, 0x3dcdn, 0x3dcccccdn]);
});

test('converts losslessly only what fits, NaN payloads included', () => {
  expect(convertLosslessly(double, half, 0x3ff8000000000000n)).toBe(0x3e00n);
  expect(convertLosslessly(double, half, 0x3ff0000000000001n)).toBeUndefined();
  expect(convertLosslessly(half, float, 0xfc01n)).toBe(0xff802000n);
  expect(convertLosslessly(float, half, 0x7fc00001n)).toBeUndefined();
});
