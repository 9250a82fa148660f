import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { FastRandom } from '../../../fuzz/inputs/fast-random.ts';
import * as arithmetic from '../../../interp/float/arithmetic.ts';
import { parseDecimal, shortestDecimal } from '../../../interp/float/decimal.ts';
import { formats, fp128, isNan, x86_fp80 } from '../../../interp/float/format.ts';
import { decode, round, toInteger } from '../../../interp/float/round.ts';
import { floatSemantics } from '../../../interp/semantics/float-semantics.ts';
import { scratchFiles } from '../../support/cli.ts';
import { fixturePath } from '../../support/environment.ts';

// mpfr/wide.txt has digests of MPFR's results for the first cases. With WIDE_CASES=1000000, that many of each format are
// compared with MPFR itself, and a stale digest is reported along with the right one.
const count = Number(process.env.WIDE_CASES ?? 0);
const modes = ['tonearest', 'towardzero', 'upward', 'downward', 'tonearestaway'];
const file = scratchFiles();

const anyBits = (rng, width) =>
  BigInt.asUintN(
    width,
    [0, 1, 2, 3].reduce((bits) => (bits << 32n) | BigInt(rng.word() >>> 0), 0n),
  );

/** Runs of ones and lone bits make ties and carries at every precision. */
function pattern(rng, width) {
  const bit = () => 1n << BigInt(rng.below(width + 1));
  const short = () => anyBits(rng, width) & -bit();
  const forms = [
    () => anyBits(rng, width),
    short,
    () => short() + BigInt(rng.sign()),
    () => bit() - bit(),
    () => bit() | bit(),
  ];
  return BigInt.asUintN(width, forms[rng.below(forms.length)]());
}

function operand(rng, format, exponent) {
  const { maxExponent, fractionBits, storesIntegerBit, signBit } = format;
  const field = rng.chance(3)
    ? rng.below(2) * (2 * maxExponent + 1)
    : Math.max(0, Math.min(2 * maxExponent, exponent + maxExponent));
  const top = storesIntegerBit ? 2 * field + Math.sign(field) : field;
  return (
    (rng.chance(40) ? signBit : 0n) |
    (BigInt(top) << BigInt(fractionBits)) |
    (rng.chance(4) ? 0n : pattern(rng, fractionBits))
  );
}

/** About 1, or where the format underflows or overflows, or anywhere. */
const exponentFor = (rng, { maxExponent, precision }) =>
  [0, 0, -maxExponent, maxExponent, rng.between(-maxExponent, maxExponent)][rng.below(5)] +
  (rng.chance(50) ? rng.between(-2, 2) : rng.between(-precision - 2, precision + 2));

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

const spelled = ({ to, result }) =>
  typeof result === 'string' ? result : isNan(to, result) ? 'nan' : result.toString(16);
const lineOf = ({ words }) => words.map((word) => word.toString(16)).join(' ');
const digestOf = (results) => createHash('sha256').update(results.join('\n')).digest('hex').slice(0, 16);

function mpfrResults(cases) {
  const program = file('wide', '');
  execFileSync('cc', ['-O1', '-frounding-math', fixturePath('mpfr/wide.c'), '-lmpfr', '-lgmp', '-lm', '-o', program]);
  return execFileSync(program, { input: cases.map(lineOf).join('\n'), maxBuffer: 2 ** 30 })
    .toString()
    .trim()
    .split('\n');
}

describe.each([fp128, x86_fp80])('$name', (format) => {
  const suites = [
    { name: 'arithmetic', draw: arithmeticCase, quick: 20_000, full: count },
    { name: 'library functions', draw: libraryCase, quick: 1000, full: count / 50 },
  ];
  test.each(suites)('$name agree with MPFR', { timeout: 600_000 }, ({ name, draw, quick, full }) => {
    const rng = new FastRandom(format.widthBits);
    const cases = Array.from({ length: Math.max(quick, full) }, () => draw(rng, format));
    const ours = cases.map(spelled);
    if (count > 0) {
      const theirs = mpfrResults(cases);
      const wrong = cases.flatMap((one, at) =>
        ours[at] === theirs[at] ? [] : `${lineOf(one)}: ${ours[at]}, not ${theirs[at]}`,
      );
      expect(wrong.slice(0, 10)).toEqual([]);
    }
    const stored = readFileSync(fixturePath('mpfr/wide.txt'), 'utf8').split('\n');
    const line = `${format.name} ${name} ${digestOf(ours.slice(0, quick))}`;
    expect(stored.includes(line), `mpfr/wide.txt lacks "${line}"`).toBe(true);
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
