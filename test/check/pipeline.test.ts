import { expect, test } from 'vitest';
import { programOf } from '../../interp/ir/module.ts';
import { parseModule } from '../../interp/ir/parse/parser.ts';
import { quick } from '../../interp/refinement/effort.ts';
import { InputBatch } from '../../interp/signature/inputs.ts';
import { inputShape } from '../../interp/signature/shape.ts';
import { judgeStages } from '../../src/check/pipeline.ts';

const program = (body) => programOf(parseModule(`define i16 @f(i16 %a) {\n${body}\n}`), 'f');

test('an input on which only the ends were seen to differ names the pass', () => {
  const first = program('ret i16 %a');
  // The batch engine has no integers this wide, so the reference has to judge both passes, on a sample.
  const widened = program('%w = zext i16 %a to i128\n%r = trunc i128 %w to i16\nret i16 %r');
  const wrong = program('%c = icmp eq i16 %a, 12345\n%r = select i1 %c, i16 0, i16 %a\nret i16 %r');
  const stages = [
    { pass: 'widen', program: widened },
    { pass: 'spoil', program: wrong },
  ];
  const shape = inputShape(first);
  const rows = Array.from({ length: 20_000 }, (_, value) => [BigInt(value)]);
  const givenInputs = () => [{ shape, batches: [InputBatch.of(shape.slots, rows)], exhaustive: false }];
  const { findings } = judgeStages(first, stages, 'widen,spoil', { effort: quick, givenInputs });
  expect(findings.map(({ pass, input }) => [pass, input])).toEqual([['spoil', [12345n]]]);
});
