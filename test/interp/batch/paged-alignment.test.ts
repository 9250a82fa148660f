import { expect, test } from 'vitest';
import { compileBatch } from '../../../interp/batch/engine.ts';
import { screen } from '../../../interp/refinement/screen.ts';
import { screening } from '../../../interp/refinement/screening.ts';
import { InputBatch } from '../../../interp/signature/inputs.ts';
import { inputShape } from '../../../interp/signature/shape.ts';
import { programFrom } from './support.ts';

const loop = (attribute: string, align: number) =>
  programFrom(`define void @f(ptr ${attribute} %p, ptr align 16 %other, i8 %n) {
    entry: br label %loop
    loop: %i = phi i8 [ 0, %entry ], [ %next, %loop ]
      %to = getelementptr inbounds i128, ptr %p, i8 %i
      store i16 257, ptr %to, align ${align}
      %next = add i8 %i, 1
      %more = icmp ult i8 %next, %n
      br i1 %more, label %loop, label %end
    end: ret void }`);

test.each([
  { why: 'the old parameter promises it', was: 'align 8', is: 'align 8', align: 8, agrees: true },
  { why: 'the promise is for less', was: 'align 4', is: 'align 4', align: 8, agrees: false },
  { why: 'only another parameter promises it', was: '', is: '', align: 8, agrees: false },
  { why: 'only the new parameter promises it', was: '', is: 'align 8', align: 8, agrees: false },
])('a store in a loop gains alignment: $why', ({ was, is, align, agrees }) => {
  const [before, after] = [loop(was, 2), loop(is, align)];
  const shape = inputShape(before);
  const batch = InputBatch.of(shape.slots, [shape.slots.map(({ role }) => (role === 'argument' ? 2n : 0n))]);
  const [old, made] = [before, after].map((program) => compileBatch(program, shape).run(batch));
  expect(old.image).toBeDefined();
  const [code] = screen(old, made);
  expect(agrees ? [screening.agree] : [screening.suspect, screening.unfinished]).toContain(code);
});
