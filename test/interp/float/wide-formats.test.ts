import { describe, expect, test } from 'vitest';
import { FastRandom } from '../../../fuzz/inputs/fast-random.ts';
import * as arithmetic from '../../../interp/float/arithmetic.ts';
import { parseDecimal, shortestDecimal } from '../../../interp/float/decimal.ts';
import { formats, fp128, isNan, x86_fp80 } from '../../../interp/float/format.ts';
import { decode, round, toInteger } from '../../../interp/float/round.ts';
import { floatSemantics } from '../../../interp/semantics/float-semantics.ts';
import { scratchFiles } from '../../support/cli.ts';
import { expectAsMpfr, exponentFor, modes, operand, pattern } from './mpfr-cases.ts';

// mpfr/wide.txt has digests of MPFR's results for the first cases. With WIDE_CASES=1000000, that many of each format are
// compared with MPFR itself, and a stale digest is reported along with the right one.
const count = Number(process.env.WIDE_CASES ?? 0);
const file = scratchFiles();

const binary = {
  add: arithmetic.add,
  sub: arithmetic.subtract,
  mul: arithmetic.multiply,
  div: arithmetic.divide,
  fmod: arithmetic.truncatedRemainder,
};

/** The words of a line for wide.c, and what halfcheck computes. */
function arithmeticCase(rng, format) {
  const mode = rng.below(modes.length);
  const others = Object.values(formats).filter((other) => other !== format);
  const other = others[rng.below(others.length)];
  const first = exponentFor(rng, format);
  const gap = rng.chance(50) ? rng.between(-2, 2) : rng.between(-format.precision - 2, format.precision + 2);
  const kinds = [
    ...Object.keys(binary),
    'fma',
    'sqrt',
    'compare',
    'integral',
    'to',
    'to',
    'from',
    'toInteger',
    'fromInteger',
  ];
  const kind = kinds[rng.below(kinds.length)];
  const second = /mul|div|fma/.test(kind) ? gap : first + gap;
  const [a, b, c] = [first, second, first + gap].map((exponent) => operand(rng, format, exponent));
  const made = (op, from, to, operands, result) => ({ words: [op, from.name, to.name, mode, ...operands], to, result });
  const same = (result, x = a) => made(kind, format, format, [x, b, c], result);
  const rounding = modes[mode];
  const whole = operand(rng, format, rng.between(-3, 128));
  const i128 = { name: 'i128' };
  switch (kind) {
    case 'fma':
      return same(arithmetic.fusedMultiplyAdd(format, a, b, c, rounding));
    case 'sqrt':
      return same(arithmetic.squareRoot(format, a, rounding));
    case 'compare':
      return same(arithmetic.compare(format, gap === 0 ? b : a, b), gap === 0 ? b : a);
    case 'integral':
      return same(arithmetic.integral(format, whole, rounding), whole);
    case 'to':
    case 'from': {
      const [from, to] = kind === 'to' ? [format, other] : [other, format];
      const given = operand(rng, from, exponentFor(rng, other));
      return made('set', from, to, [given, 0n, 0n], arithmetic.convert(from, to, given, rounding));
    }
    case 'toInteger': {
      const value = toInteger(decode(format, whole), rounding);
      return made(
        'integral',
        format,
        i128,
        [whole, 0n, 0n],
        value === undefined ? 'nan' : BigInt.asUintN(128, value).toString(16),
      );
    }
    case 'fromInteger': {
      const value = pattern(rng, rng.chance(60) ? 128 : rng.between(1, 127)) * BigInt(rng.sign());
      return made('set', i128, format, [value, 0n, 0n], arithmetic.fromInteger(format, value, rounding));
    }
    default:
      return same(binary[kind](format, a, b, rounding));
  }
}

const library = 'sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10 pow atan2'.split(' ');

function libraryCase(rng, format) {
  const op = library[rng.below(library.length)];
  const [a, b] = [0, 1].map(() => operand(rng, format, rng.chance(70) ? rng.between(-4, 6) : exponentFor(rng, format)));
  const result = floatSemantics[op].evaluate({ to: format }, a, b, 0n);
  return { words: [op, format.name, format.name, 0, a, b, 0n], to: format, result };
}

describe.each([fp128, x86_fp80])('$name', (format) => {
  const suites = [
    { name: 'arithmetic', draw: arithmeticCase, quick: 20_000, full: count },
    { name: 'library functions', draw: libraryCase, quick: 1000, full: count / 50 },
  ];
  test.each(suites)('$name agree with MPFR', { timeout: 600_000 }, ({ name, draw, quick, full }) => {
    const rng = new FastRandom(format.widthBits);
    const cases = Array.from({ length: Math.max(quick, full) }, () => draw(rng, format));
    expectAsMpfr(cases, `${format.name} ${name}`, quick, count > 0 && file('wide', ''));
  });

  test('a value reads back from its shortest decimal', () => {
    const rng = new FastRandom(1);
    const values = Array.from({ length: 40 }, () => operand(rng, format, exponentFor(rng, format)));
    for (const bits of values.filter((each) => !isNan(format, each)))
      expect(round(format, parseDecimal(shortestDecimal(format, bits)))).toBe(bits);
    expect(shortestDecimal(format, round(format, parseDecimal('0.1')))).toBe('0.1');
    expect(shortestDecimal(format, 1n)).toBe(format === fp128 ? '6e-4966' : '4e-4951');
  });
});
