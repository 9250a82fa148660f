import { expect, test } from 'vitest';
import { randomFor } from '../../../fuzz/random.ts';
import { compileBatch } from '../../../interp/batch/engine.ts';
import { screen } from '../../../interp/refinement/screen.ts';
import { screening } from '../../../interp/refinement/screening.ts';
import { InputBatch } from '../../../interp/signature/inputs.ts';
import { inputShape } from '../../../interp/signature/shape.ts';
import { compareEngines } from './compare.ts';
import { programFrom } from './support.ts';

test.each(
  Object.entries({
    'memcpy, memset and a global': `@g = global [2 x half] zeroinitializer
      define i32 @f(ptr %p, i8 %b, half %h) {
        %s = alloca [4 x half]
        call void @llvm.memset.p0.i64(ptr %s, i8 %b, i64 8, i1 false)
        %x = load <2 x half>, ptr @g, align 2
        store <2 x half> %x, ptr %s, align 2
        store half %h, ptr getelementptr (i8, ptr @g, i64 2)
        store <4 x half> zeroinitializer, ptr %p, align 2
        call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %s, i64 8, i1 false)
        %q = getelementptr inbounds i8, ptr %s, i64 3
        %r = load i32, ptr %q, align 1
        ret i32 %r }`,
    'a lifetime that may have ended': `define half @f(half %h, i1 %c) {
        %s = alloca half
        call void @llvm.lifetime.start.p0(ptr %s)
        store half %h, ptr %s
        br i1 %c, label %kill, label %end
      kill: call void @llvm.lifetime.end.p0(ptr %s)
        br label %end
      end: store half %h, ptr %s
        %r = load half, ptr %s
        ret half %r }`,
    'variable indices, in bounds or not': `@t = constant [3 x double] [double 1.0, double 0x7FF4000000000000, double -0.1]
      define double @f(i3 %i, i64 %j) {
        %s = alloca [2 x double]
        store [2 x double] zeroinitializer, ptr %s
        %a = getelementptr inbounds [3 x double], ptr @t, i64 0, i3 %i
        %x = load double, ptr %a
        %b = getelementptr double, ptr %s, i64 %j
        store double %x, ptr %b
        %r = load double, ptr %s
        ret double %r }`,
    'a callee with a loop, called in a loop': `define internal i8 @add(ptr noundef %p, i8 noundef %n) {
      entry: br label %loop
      loop: %i = phi i8 [ 0, %entry ], [ %next, %loop ]
        %x = load i8, ptr %p
        %y = add nuw i8 %x, %i
        store i8 %y, ptr %p
        %next = add i8 %i, 1
        %more = icmp ult i8 %i, %n
        br i1 %more, label %loop, label %end
      end: ret i8 %x }
      define i8 @f(ptr %p, i2 %m) {
      entry: %n = zext i2 %m to i8
        br label %loop
      loop: %i = phi i8 [ 0, %entry ], [ %next, %loop ]
        %r = call range(i8 0, 100) i8 @add(ptr %p, i8 %i)
        %next = add i8 %i, 1
        %more = icmp ult i8 %i, %n
        br i1 %more, label %loop, label %end
      end: ret i8 %r }`,
  }),
)('the engines agree on %s', (_, text) => {
  expect(compareEngines(programFrom(text), randomFor(3), 400)).toBeGreaterThan(300);
});

test('memory is screened whichever program writes it, and overlap is left to the reference', () => {
  const define = (body: string) =>
    programFrom(
      `define void @f(ptr %p, ptr %q) { %x = load half, ptr %p\n %y = load half, ptr %q\n ${body}\n ret void }`,
    );
  const shape = inputShape(define(''));
  const row = (x: bigint, y: bigint, choice: number) =>
    shape.slots.map(({ owner, choices }) => (choices ? choices[choice] : owner === 0 ? x : y));
  const inputs = InputBatch.of(shape.slots, [row(1n, 1n, 0), row(1n, 2n, 0), row(0x7e01n, 0x7e01n, 0), row(1n, 1n, 1)]);
  const codes = (...bodies: string[]) => {
    const [before, after] = bodies.map((body) => compileBatch(define(body), shape)?.run(inputs));
    return before && after && [...screen(before, after)];
  };
  const { agree, suspect, unknown } = screening;
  const [moving, computing] = ['store half %x, ptr %q', '%z = fmul half %x, 1.0\n store half %z, ptr %q'];
  expect(codes(moving, '')).toEqual([agree, suspect, agree, unknown]);
  expect(codes('', moving)).toEqual([suspect, suspect, suspect, unknown]);
  expect(codes(computing, moving)).toEqual([agree, agree, agree, unknown]);
  expect(codes(moving, computing)).toEqual([agree, agree, suspect, unknown]);
});
