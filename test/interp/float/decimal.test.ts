import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fromNumber, toNumber } from '../../../interp/float/arithmetic.ts';
import { parseDecimal, shortestDecimal } from '../../../interp/float/decimal.ts';
import { bfloat, double, float, half } from '../../../interp/float/format.ts';
import { round } from '../../../interp/float/round.ts';

const read = (format, text) => round(format, parseDecimal(text));

test.for([
  ['1.5', 0x3e00n],
  ['-0', 0x8000n],
  ['+.5', 0x3800n],
  ['2.', 0x4000n],
  ['1E3', 0x63d0n],
  ['65519.999999999999999999', 0x7bffn],
  ['65520', 0x7c00n],
  // 1 + 2^-11 is a tie, and a double cannot tell the next from it.
  ['1.00048828125', 0x3c00n],
  ['1.00048828125000000000000001', 0x3c01n],
  ['2.98023223876953125e-8', 0x0000n],
  ['2.98023223876953125000000001e-8', 0x0001n],
  ['1e99999999999', 0x7c00n],
  ['-1e-99999999999', 0x8000n],
  ['0e99999999999', 0x0000n],
  ['-Infinity', 0xfc00n],
  ['nan', 0x7e00n],
])('reads %s as a half, rounding once', ([text, bits]) => {
  expect(read(half, text)).toBe(bits);
});

test.for(['', '.', '-', 'e5', '1e', '1.2.3', '0x10', ' 1', '1f', 'infinite'])('refuses "%s"', (text) => {
  expect(parseDecimal(text)).toBeUndefined();
});

test('reads doubles as JavaScript does', () => {
  const decimal = fc.tuple(fc.bigInt(0n, 10n ** 19n), fc.integer({ min: -345, max: 310 }));
  const property = fc.property(decimal, ([digits, exponent]) => {
    const text = `${digits}e${exponent}`;
    expect(toNumber(double, read(double, text))).toBe(Number(text));
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('prints doubles as JavaScript does', () => {
  const powers = Array.from({ length: 300 }, (_, index) => 2 ** (7 * index - 1074));
  for (const value of [...powers, ...fc.sample(fc.double({ min: Number.MIN_VALUE, noNaN: true }), { seed: 1 })]) {
    expect(shortestDecimal(double, fromNumber(double, value))).toBe(String(value).replace('Infinity', 'inf'));
  }
});

test('prints the shortest decimal', () => {
  const halves = [0x2e66n, 0x3c01n, 0x7bffn, 0x0001n, 0x8000n, 0xfc00n, 0xfe01n];
  const printed = halves.map((bits) => shortestDecimal(half, bits));
  expect(printed).toEqual(['0.1', '1.001', '65500', '6e-8', '-0', '-inf', 'nan']);
  expect(shortestDecimal(bfloat, 0x4049n)).toBe('3.14');
  expect(shortestDecimal(float, 0x7f7fffffn)).toBe('3.4028235e+38');
});

test.for([half, bfloat])('reads back what it prints for $name', (format) => {
  const wrong = [];
  for (let bits = 0n; bits <= format.infinity; bits += 3n) {
    if (read(format, shortestDecimal(format, bits)) !== bits) wrong.push(bits);
  }
  expect(wrong).toEqual([]);
});
