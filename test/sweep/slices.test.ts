import { expect, test } from 'vitest';
import { toNumber } from '../../interp/float/arithmetic.ts';
import { half } from '../../interp/float/format.ts';
import { floatOperations } from '../../interp/ir/operations.ts';
import { definitionOf } from '../../src/sweep/definition.ts';
import { plotDifferences } from '../../src/sweep/plot.ts';
import { allRows } from '../../src/sweep/rows.ts';
import { runSlice, searchRow } from '../../src/sweep/slices.ts';

const rowOf = (op, type, through, other) =>
  allRows.find(
    (row) => row.op === op && row.type.text === type && row.through === through && row.other?.text === other,
  );

test('has rows for every operation with one exact result', () => {
  const absent = Object.keys(floatOperations).filter((op) => !allRows.some((row) => row.op === op));
  expect(absent.filter((op) => floatOperations[op].family !== 'library')).toEqual(['fmuladd']);
});

test.for([
  [['fma', 'half', 'float'], [0x3c4fn, 0x3c6dn, 0x05d1n], 0x3cc5n, 0x3cc4n],
  [['fma', 'bfloat', 'double'], [0x3f88n, 0x3f88n, 0x0001n], 0x3f91n, 0x3f90n],
  [['fptrunc', 'half', 'float', 'double'], [0x3ff0020000400000n], 0x3c01n, 0x3c00n],
  [['sitofp', 'bfloat', 'float', 'i32'], [0x01010001n], 0x4b81n, 0x4b80n],
  [['uitofp', 'bfloat', 'double', 'i64'], [2n ** 60n + 2n ** 52n + 1n], 0x5d81n, 0x5d80n],
])('%s has a known double rounding, and the search finds more', ([key, operands, once, twice]) => {
  const { native, detoured } = definitionOf(rowOf(...key));
  expect([native(operands), detoured(operands)]).toEqual([[once], [twice]]);
  const { example } = searchRow(rowOf(...key), 1024);
  expect(native(example)).not.toEqual(detoured(example));
});

test('the search finds nothing in half fma through double, and counts an input once', () => {
  const { tried, differing } = searchRow(rowOf('fma', 'half', 'double'), 4096);
  expect(differing).toBe(0);
  expect(tried).toBeGreaterThan(3000);
  expect(searchRow(rowOf('fptrunc', 'half', 'float', 'double'), 4096).tried).toBeLessThan(4096);
});

test('counts the double roundings of a band of integers', () => {
  // [2^26, 2^27) has 128 midpoints. Float's step is 8 there, so 4 integers on the wrong side of each round onto it.
  const result = runSlice(rowOf('sitofp', 'bfloat', 'float', 'i32'), 1);
  expect(result).toMatchObject({ tried: 2 ** 26, differing: 128 * 4 });
});

test('float to fp8 through half rounds twice', () => {
  const row = allRows.find(({ small, through }) => small?.name === 'Float8E4M3FN' && through === 'half');
  const { native, detoured } = definitionOf(row);
  // 1 + 2^-4 + 2^-23 is above the midpoint of 1 and 1.125, and as a half is on it.
  expect([native([0x3f88_0001n]), detoured([0x3f88_0001n])]).toEqual([[0x39n], [0x38n]]);
  // [2^1, 2^9) has 8 midpoints in each binade but the last, where 6 lie below 448. Half's step is 2^13 floats.
  expect(runSlice(row, 16)).toMatchObject({ tried: 2 ** 26, differing: (7 * 8 + 6) * 2 ** 12 });
});

test("counts IEEE remainders as JavaScript's % does", () => {
  const valuesOf = (band) => Array.from({ length: 1024 }, (_, at) => toNumber(half, BigInt(1024 * band + at)));
  const [dividends, divisors] = [valuesOf(18), valuesOf(15)];
  const roundsUp = (x, y) => 2 * (x % y) > y || (2 * (x % y) === y && x % (2 * y) > y);
  const expected = dividends.reduce((sum, x) => sum + divisors.filter((y) => roundsUp(x, y)).length, 0);
  const { bands } = runSlice(rowOf('frem', 'half', 'ieee-remainder'), 15);
  expect([bands[18], bands[32 + 18], bands[0]]).toEqual([expected, expected, 0]);
});

test('plots the first operand to the right and the second upward, with both signs in one cell', () => {
  const slices = Array.from({ length: 64 }, () => ({ tried: 2 ** 26, differing: 0, bands: new Array(64).fill(0) }));
  slices[32 + 2].bands[5] = slices[32 + 2].differing = 2 ** 20;
  const svg = plotDifferences([{ row: rowOf('frem', 'half', 'ieee-remainder'), slices }]);
  expect(svg.match(/<path class="s[1-5]"[^>]*>/g)).toEqual(['<path class="s3" d="M50 300h9v-9h-9z"/>']);
  expect(svg).toContain('1,048,576 inputs differ');
});
