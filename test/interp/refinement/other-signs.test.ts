import { expect, test } from 'vitest';
import { compileBatch } from '../../../interp/batch/engine.ts';
import { programOf } from '../../../interp/ir/module.ts';
import { readModule } from '../../../interp/ir/parse/parser.ts';
import { Interpreter } from '../../../interp/reference/interpreter.ts';
import { Judge } from '../../../interp/refinement/judge.ts';
import { screen } from '../../../interp/refinement/screen.ts';
import { screening } from '../../../interp/refinement/screening.ts';
import { InputBatch } from '../../../interp/signature/inputs.ts';
import { inputShape } from '../../../interp/signature/shape.ts';

const program = (type, body) =>
  programOf(readModule(`define ${type} @f(half %x) {\n${body.replaceAll('; ', '\n')}\n}`), 'f');

const everyFew = Array.from({ length: 1772 }, (_, at) => BigInt(37 * at));
const rows = [...everyFew, 0x8000n, 0x7c00n, 0xfc00n].map((bits) => [bits]);
const pairOf = (a, b) =>
  `%p = insertelement <2 x half> poison, half ${a}, i32 0; %q = insertelement <2 x half> %p, half ${b}, i32 1; ret <2 x half> %q`;
const signOfNan = '%n = fadd half %x, 0xH7E00; %r = call half @llvm.copysign.f16(half 1.0, half %n); ret half %r';

// `left` says whether some input must still go to the reference.
const cases = [
  { why: 'x * 0 is +0', old: '%r = fmul nnan nsz half %x, 0.0; ret half %r', made: 'ret half 0.0', left: false },
  { why: 'x * 0 is -0', old: '%r = fmul nnan nsz half %x, 0.0; ret half %r', made: 'ret half -0.0', left: false },
  { why: 'a computed NaN may be negative', old: signOfNan, made: 'ret half -1.0', left: false },
  {
    why: 'without nsz the sign stays',
    old: '%r = fmul nnan half %x, 0.0; ret half %r',
    made: 'ret half 0.0',
    left: true,
  },
  {
    why: 'after LLVM 22 only an operand may flip',
    old: '%r = fsub nnan ninf nsz half %x, %x; ret half %r',
    made: 'ret half -0.0',
    left: true,
  },
  {
    why: 'one zero has one sign in all its uses',
    type: '<2 x half>',
    old: `%r = fmul nnan nsz half %x, 0.0; ${pairOf('%r', '%r')}`,
    made: pairOf('0.0', '-0.0'),
    left: true,
  },
  {
    why: 'fabs still sets the sign of a NaN',
    old: signOfNan.replace(
      '%n = fadd half %x, 0xH7E00',
      '%m = fadd nsz half %x, 0xH7E00; %n = call half @llvm.fabs.f16(half %m)',
    ),
    made: 'ret half -1.0',
    left: true,
  },
];

test.each(cases)('the filter tries other signs: $why', ({ type = 'half', old, made, left }) => {
  const [before, after] = [old, made].map((body) => program(type, body));
  const shape = inputShape(before);
  const batch = InputBatch.of(shape.slots, rows);
  const codes = screen(...[before, after].map((each) => compileBatch(each, shape).run(batch)));
  const cleared = rows.filter((_, row) => codes[row] === screening.agree);
  const [judge, interpreter] = [new Judge(before, shape, false, () => true), new Interpreter(after, shape)];
  expect(cleared.filter((row) => judge.judge(row, interpreter, 1000).complete !== true)).toEqual([]);
  expect(codes.filter((code) => code > screening.vacuous).length > rows.length / 4).toBe(left);
});
