import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { FastRandom } from '../../../fuzz/inputs/fast-random.ts';
import { double, float } from '../../../interp/float/format.ts';
import { raisedBy } from '../../../interp/semantics/exception-flags.ts';
import { scratchFiles } from '../../support/cli.ts';
import { needTools } from '../../support/environment.ts';
import { exponentFor, modes, operand } from './mpfr-cases.ts';

const file = scratchFiles();

/** The C for each, and its formats where they are not float. */
const operations = [
  ['fadd', 'f = a.f + b.f'],
  ['fsub', 'f = a.f - b.f'],
  ['fmul', 'f = a.f * b.f'],
  ['fdiv', 'f = a.f / b.f'],
  ['fma', 'f = fmaf(a.f, b.f, c.f)'],
  ['fmuladd', 'f = fmaf(a.f, b.f, c.f)'],
  ['fmuladd', 'f = a.f * b.f, f = f + c.f'],
  ['sqrt', 'f = sqrtf(a.f)'],
  ['rint', 'f = rintf(a.f)'],
  ['nearbyint', 'f = nearbyintf(a.f)'],
  ['floor', 'f = floorf(a.f)'],
  ['lrint', 'n = lrintf(a.f)'],
  ['fcmp', 'n = a.f == b.f'],
  ['fcmps', 'n = a.f < b.f'],
  ['sitofp', 'f = a.i'],
  ['fpext', 'd = a.f', { to: double }],
  ['fptrunc', 'f = a.d', { from: double }],
];

const source = `#include <fenv.h>
#include <math.h>
#include <stdio.h>
volatile union { unsigned long long bits; float f; double d; int i; } a, b, c;
volatile float f; volatile double d; volatile long long n;
int main(void) {
  const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
  const int flags[] = {FE_INVALID, FE_DIVBYZERO, FE_OVERFLOW, FE_UNDERFLOW, FE_INEXACT};
  for (int op, mode; scanf("%d %d %llu %llu %llu", &op, &mode, &a.bits, &b.bits, &c.bits) == 5;) {
    fesetround(modes[mode]);
    feclearexcept(FE_ALL_EXCEPT);
    switch (op) { ${operations.map(([, code], at) => `case ${at}: ${code}; break;`).join('\n')} }
    int raised = 0;
    for (int bit = 0; bit < 5; bit++) raised |= !!fetestexcept(flags[bit]) << bit;
    printf("%d\\n", raised);
  }
}`;

test('an operation raises the exceptions that this processor does', (context) => {
  needTools(context, 'clang-22');
  const rng = new FastRandom(1);
  const program = file('flags', '');
  execFileSync('clang-22', ['-w', '-ffp-model=strict', file('flags.c', source), '-lm', '-o', program]);
  const cases = Array.from({ length: 30_000 }, (_, at) => {
    const op = at % operations.length;
    const formats = { from: float, to: float, ...operations[op][2] };
    const { from } = formats;
    const special = () => [0n, from.infinity, from.infinity + 1n, from.preferredNan][rng.below(4)];
    const operands = [0, 1, 2].map(() => (rng.chance(15) ? special() : operand(rng, from, exponentFor(rng, float))));
    return { op, formats, mode: rng.below(4), operands };
  });
  const input = cases.map(({ op, mode, operands }) => [op, mode, ...operands].join(' ')).join('\n');
  const theirs = execFileSync(program, { input }).toString().trim().split('\n').map(Number);
  const ours = cases.map(({ op, formats, mode, operands }) =>
    raisedBy(
      operations[op][0],
      { ...formats, widthBits: 32, resultBits: 64, flags: [], rounding: modes[mode] },
      operands,
    ),
  );
  const isWrong = ({ certain, possible }, raised) => (certain & ~raised) !== 0 || (raised & ~possible) !== 0;
  expect(cases.filter((_, at) => isWrong(ours[at], theirs[at])).slice(0, 5)).toEqual([]);
  expect(ours.filter(({ certain }, at) => certain === theirs[at]).length).toBeGreaterThan(0.9 * cases.length);
  expect(ours.reduce((all, { certain }) => all | certain, 0)).toBe(31);
});
