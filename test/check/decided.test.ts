import { expect, test, vi } from 'vitest';
import { programOf } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { briefly, quick } from '../../interp/refinement/effort.ts';
import { DecidedPrograms } from '../../src/check/decided.ts';
import { irStage } from '../../src/subjects/common/subject.ts';

const program = (name, line, rest = '') =>
  programOf(readModule(`define half @${name}(half %x) {\n  %r = ${line}\n  ret half %r\n}\n${rest}`), name);
const [doubling, sum] = ['fmul half %x, 2.0', 'fadd half %x, %x'];
const call = 'call half @g(half %x)';
const callee = (result) => `define half @g(half %x) {\n  ret half ${result}\n}`;
const usual = { old: doubling, made: sum, pass: 'instcombine', effort: quick, verdict: 'proved' };

function timesJudged(...cases) {
  const decided = new DecidedPrograms();
  const judged = vi.fn();
  for (const [at, { old, made, rest, pass, effort, verdict }] of cases.entries()) {
    const compiled = { stages: [irStage(pass, program(`f${at}`, made, rest))] };
    decided.resultOf(program(`f${at}`, old, rest), compiled, effort, () => judged() ?? { verdict, inputs: 1 });
  }
  return judged.mock.calls.length;
}

test('a program that comes again under another name, with the same output, is judged once', () => {
  expect(timesJudged(usual, usual)).toBe(1);
});

test.each([
  ['another output', usual, { ...usual, made: 'fadd nnan half %x, %x' }],
  ['another input', usual, { ...usual, old: 'fmul half %x, 3.0' }],
  ['another pass', usual, { ...usual, pass: 'reassociate' }],
  ['another limit', usual, { ...usual, effort: briefly(quick) }],
  ['a mismatch', { ...usual, verdict: 'mismatch' }, usual],
  ['another callee', { ...usual, made: call, rest: callee('%x') }, { ...usual, made: call, rest: callee('1.0') }],
])('%s is judged anew', (_, first, second) => {
  expect(timesJudged(first, second)).toBe(2);
});
