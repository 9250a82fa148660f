import { expect, test } from 'vitest';
import { compileBatch } from '../../../interp/batch/engine.ts';
import { screen } from '../../../interp/refinement/screen.ts';
import { screening } from '../../../interp/refinement/screening.ts';
import { InputBatch } from '../../../interp/signature/inputs.ts';
import { inputShape } from '../../../interp/signature/shape.ts';
import { CallLayout } from '../../../src/subjects/native/call-layout.ts';
import { programFrom } from './support.ts';

test('rows from machine code are screened against paged memory', () => {
  const program = programFrom(`define void @f(ptr %p, i8 %n) {
    entry: br label %loop
    loop: %i = phi i8 [ 0, %entry ], [ %next, %loop ]
      %to = getelementptr inbounds i16, ptr %p, i8 %i
      store i16 257, ptr %to
      %next = add i8 %i, 1
      %more = icmp ult i8 %next, %n
      br i1 %more, label %loop, label %end
    end: ret void }`);
  const shape = inputShape(program);
  const layout = new CallLayout(program, shape);
  // Each input asks for 20 elements, and the code stores this many.
  const lengths = [20, 19, 21, 20];
  const batch = InputBatch.of(
    shape.slots,
    lengths.map(() => shape.slots.map(({ role }) => (role === 'argument' ? 20n : 0n))),
  );
  const sent = layout.send(batch, Uint32Array.from(lengths.keys()));
  const [{ inputOffset, outputOffset, sizeBytes, guardBytes }] = layout.memory.objects;
  const output = new Uint8Array(lengths.length * layout.outputBytes);
  for (const [row, length] of lengths.entries()) {
    const start = row * layout.outputBytes + outputOffset;
    output.set(sent.rows.slice(row, inputOffset, sizeBytes), start);
    const origin = start + guardBytes + shape.objects[0].originBytes;
    output.fill(1, origin, origin + 2 * length);
  }
  const expected = compileBatch(program, shape).run(batch);
  const { observed, strays } = layout.asBatch(expected, sent, layout.receive(sent, output));
  const { agree, suspect } = screening;
  expect([...screen(expected, observed)]).toEqual([agree, suspect, agree, agree]);
  expect(strays).toEqual([2]);
});
