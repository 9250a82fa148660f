import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { isNan } from '../../../interp/float/format.ts';
import { fixturePath } from '../../support/environment.ts';

/** As mpfr/wide.c numbers them. */
export const modes = ['tonearest', 'towardzero', 'upward', 'downward', 'tonearestaway'];

const anyBits = (rng, width) =>
  BigInt.asUintN(
    width,
    [0, 1, 2, 3].reduce((bits) => (bits << 32n) | BigInt(rng.word() >>> 0), 0n),
  );

/** Runs of ones and lone bits make ties and carries at every precision. */
export function pattern(rng, width) {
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

export function operand(rng, format, exponent) {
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
export const exponentFor = (rng, { maxExponent, precision }) =>
  [0, 0, -maxExponent, maxExponent, rng.between(-maxExponent, maxExponent)][rng.below(5)] +
  (rng.chance(50) ? rng.between(-2, 2) : rng.between(-precision - 2, precision + 2));

const spelled = ({ to, result }) =>
  typeof result === 'string' ? result : isNan(to, result) ? 'nan' : result.toString(16);
const lineOf = ({ words }) => words.map((word) => word.toString(16)).join(' ');
const digestOf = (results) => createHash('sha256').update(results.join('\n')).digest('hex').slice(0, 16);

function mpfrResults(cases, program) {
  execFileSync('cc', ['-O1', '-frounding-math', fixturePath('mpfr/wide.c'), '-lmpfr', '-lgmp', '-lm', '-o', program]);
  return execFileSync(program, { input: cases.map(lineOf).join('\n'), maxBuffer: 2 ** 30 })
    .toString()
    .trim()
    .split('\n');
}

/** The first cases must have the stored digest. With a path to build mpfr/wide.c at, all are compared with MPFR itself. */
export function expectAsMpfr(cases, name, quick, program) {
  const ours = cases.map(spelled);
  if (program) {
    const theirs = mpfrResults(cases, program);
    const wrong = cases.flatMap((one, at) =>
      ours[at] === theirs[at] ? [] : `${lineOf(one)}: ${ours[at]}, not ${theirs[at]}`,
    );
    expect(wrong.slice(0, 10)).toEqual([]);
  }
  const stored = readFileSync(fixturePath('mpfr/wide.txt'), 'utf8').split('\n');
  const line = `${name} ${digestOf(ours.slice(0, quick))}`;
  expect(stored.includes(line), `mpfr/wide.txt lacks "${line}"`).toBe(true);
}
