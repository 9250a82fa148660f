import { describe, expect, test } from 'vitest';
import { Half } from '../../../src/index.ts';
import { needShared } from '../../support/environment.ts';
import { readTestFloat } from '../../support/testfloat.ts';

const h = (bits) => Half.fromBits(Number(bits));
const float = (bits) => new Float32Array(Uint32Array.of(Number(bits)).buffer)[0];
const double = (bits) => new Float64Array(BigUint64Array.of(bits).buffer)[0];
const onHalves =
  (method) =>
  (a, ...rest) =>
    h(a)[method](...rest.map(h));

const givingHalves = {
  f16_add: onHalves('add'),
  f16_sub: onHalves('subtract'),
  f16_mul: onHalves('multiply'),
  f16_div: onHalves('divide'),
  f16_rem: onHalves('ieeeRemainder'),
  f16_mulAdd: onHalves('fma'),
  f16_sqrt: onHalves('sqrt'),
  f32_to_f16: (a) => Half.fromFloat(float(a)),
  f64_to_f16: (a) => Half.fromDouble(double(a)),
  i32_to_f16: (a) => Half.fromInteger(BigInt.asIntN(32, a)),
  i64_to_f16: (a) => Half.fromInteger(BigInt.asIntN(64, a)),
  ui64_to_f16: (a) => Half.fromInteger(a),
};
const whole = (half) => (Number.isFinite(half.toDouble()) ? BigInt(half.toDouble()) : undefined);
const checks = {
  ...Object.fromEntries(
    Object.entries(givingHalves).map(([suite, compute]) => [
      suite,
      (expected, ...operands) =>
        h(expected).isNaN() ? compute(...operands).isNaN() : compute(...operands).bits === Number(expected),
    ]),
  ),
  f16_eq: (expected, a, b) => h(a).equals(h(b)) === (expected === 1n) && h(a).notEquals(h(b)) === (expected === 0n),
  f16_lt: (expected, a, b) => h(a).lessThan(h(b)) === (expected === 1n) && h(b).greaterThan(h(a)) === (expected === 1n),
  f16_le: (expected, a, b) =>
    h(a).lessOrEqual(h(b)) === (expected === 1n) && h(b).greaterOrEqual(h(a)) === (expected === 1n),
  f16_to_f32: (expected, a) => Object.is(h(a).toFloat(), float(expected)),
  f16_to_f64: (expected, a) => Object.is(h(a).toDouble(), double(expected)),
  f16_trunc: (expected, a) => h(a).toInteger() === whole(h(expected)),
  f16_roundeven: (expected, a) => h(a).toInteger('tonearest') === whole(h(expected)),
};

describe('Half against TestFloat', () => {
  for (const [suite, holds] of Object.entries(checks)) {
    test(suite, (context) => {
      needShared(context, 'testfloat');
      const cases = readTestFloat(suite);
      expect(cases.length).toBeGreaterThan(100);
      expect(cases.filter(({ operands, expected }) => !holds(expected, ...operands)).map(({ line }) => line)).toEqual(
        [],
      );
    });
  }
});

test("remainder is JavaScript's %, which is exact", () => {
  for (let a = 1; a < 0x10000; a += 251) {
    for (let b = 0; b < 0x10000; b += 1009)
      expect(h(a).remainder(h(b)).toDouble()).toBe(h(a).toDouble() % h(b).toDouble());
  }
});

test('every half prints as a decimal that reads back the same', () => {
  const all = Array.from({ length: 0x10000 }, (_, bits) => h(bits)).filter((half) => !half.isNaN());
  expect(all.filter((half) => Half.parse(half.toString()).bits !== half.bits)).toEqual([]);
  expect([0x2e66, 0x7bff, 0x0001, 0x8000].map((bits) => String(h(bits)))).toEqual(['0.1', '65500', '6e-8', '-0']);
});

test('16-bit integers truncate or round, and have no value out of range', () => {
  expect([Half.parse('2.5').toInt16(), Half.parse('-3.5').toInt16('tonearest'), Half.parse('-0.5').toUint16()]).toEqual(
    [2, -4, 0],
  );
  expect([Half.parse('32768').toInt16(), Half.parse('-1').toUint16(), Half.parse('nan').toInt16()]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
  expect([Half.fromInt16(-2049).bits, Half.fromUint16(65535).bits]).toEqual([0xe800, 0x7c00]);
  expect(() => Half.fromInt16(40000)).toThrow(RangeError);
});

test('as in C, only a zero is false', () => {
  expect([h(0x7e00).and(h(1)), h(0x8000).and(h(1)), h(0x8000).or(h(0)), h(0).or(h(1))]).toEqual([
    true,
    false,
    false,
    true,
  ]);
});

test('a Half cannot be changed', () => {
  expect(() => Object.assign(h(1), { bits: 2 })).toThrow(TypeError);
});
