import { expect, test } from 'vitest';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { Trace } from '../../interp/reference/trace.ts';
import { quick } from '../../interp/refinement/effort.ts';
import { comparePrograms, pairFunctions } from '../../src/check/compare.ts';
import { givenInputs } from '../../src/check/given-inputs.ts';
import { rowOfArgs } from '../../src/check/input-rows.ts';
import { vsxFault } from '../../src/subjects/llc/emulator-faults.ts';

// The target gives what qemu does when a lane is NaN: the lowest integer in both lanes.
const [pair] = pairFunctions(
  readModule(`
    define <2 x i8> @src(<2 x half> %a) { %r = fptosi <2 x half> %a to <2 x i8>  ret <2 x i8> %r }
    define <2 x i8> @tgt(<2 x half> %a) { ret <2 x i8> <i8 -128, i8 -128> }`),
);

test.each([
  ['-0.25, nan', 'undecided'],
  ['-0.25, inf', 'mismatch'],
  ['-0.25, 1', 'mismatch'],
])("a wrong lane on (%s) under qemu's VSX is %s", (args, verdict) => {
  expect(verdictOf(pair, args)).toBe(verdict);
});

function verdictOf(given, args) {
  const programs = typeof given === 'string' ? pairFunctions(readModule(given))[0] : given;
  const options = { effort: quick, givenInputs: (program) => givenInputs([rowOfArgs(args)], program) };
  const ruling = comparePrograms(programs, options);
  expect(ruling.verdict).toBe('mismatch');
  const [{ before, shape, input, mismatch }] = ruling.findings;
  return vsxFault(new Trace(before, shape, input, mismatch.before).events) ? 'undecided' : 'mismatch';
}

test('a lane that a flag has made poison may be such a NaN', () => {
  const text = `
    define <2 x i8> @src(<2 x half> %a) {
      %n = fneg nnan <2 x half> %a  %r = fptosi <2 x half> %n to <2 x i8>  ret <2 x i8> %r
    }
    define <2 x i8> @tgt(<2 x half> %a) { ret <2 x i8> <i8 -128, i8 -128> }`;
  expect(verdictOf(text, '3, nan')).toBe('undecided');
});

// 2^54 + 2^30 + 1 lies just past a midpoint of float, and a double holds only the midpoint.
test.each([
  ['0x0040000040000001', 'undecided'],
  ['0x0040000040000100', 'mismatch'],
])('a wrong float from the integer %s is %s', (args, verdict) => {
  const text = `
    define float @src(i64 %a) { %r = sitofp i64 %a to float  ret float %r }
    define float @tgt(i64 %a) { ret float 0x4350000000000000 }`;
  expect(verdictOf(text, args)).toBe(verdict);
});
