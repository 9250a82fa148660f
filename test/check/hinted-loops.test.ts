import { expect, test } from 'vitest';
import { judged } from './support.ts';

const verdictOn = (before, after) => judged(before, after, { effort: 'quick' }).verdict;

// LLVM's vectoriser takes `llvm.loop.vectorize.enable`, or a width above 1, as leave to reorder a reduction.
const loop = (hint, index, body) => `define half @f(ptr noalias %p, ptr noalias %out) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi half [ 0.0, %entry ], [ %r, %loop ]
  %at = ${index}
  %q = getelementptr half, ptr %p, i64 %at
  %v = load half, ptr %q
  ${body}
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 8
  br i1 %done, label %exit, label %loop, !llvm.loop !0
exit:
  ret half %r
}
!0 = distinct !{!0, !1}
!1 = !{${hint}}`;

const [forward, backward] = ['add i64 %i, 0', 'sub i64 7, %i'];
const enabled = '!"llvm.loop.vectorize.enable", i1 true';
const inRegister = '%r = fadd half %sum, %v';
const inMemory = '%old = load half, ptr %out  %r = fadd half %old, %v  store half %r, ptr %out';

test.each([
  [enabled, inRegister, 'passed'],
  [enabled, inMemory, 'passed'],
  ['!"llvm.loop.vectorize.width", i32 4', inRegister, 'passed'],
  ['!"llvm.loop.vectorize.width", i32 1', inRegister, 'mismatch'],
  ['!"llvm.loop.vectorize.enable", i1 false', inRegister, 'mismatch'],
])('with %s, summing backwards by %s is %s', (hint, body, verdict) => {
  expect(verdictOn(loop(hint, forward, body), loop(hint, backward, body))).toBe(verdict);
});

test('a hint does not excuse another operation in a reduction', () => {
  const wrong = loop(enabled, forward, '%r = fsub half %sum, %v');
  expect(verdictOn(loop(enabled, forward, inRegister), wrong)).toBe('mismatch');
});

test('a hint leaves an element that is updated in place exact', () => {
  const adding = (bits) => loop(enabled, forward, `%r = fadd half %v, ${bits}  store half %r, ptr %q`);
  expect(verdictOn(adding('0xH3C00'), adding('0xH3C01'))).toBe('mismatch');
});

test('a sum that is rounded to half on each trip may overflow in another order', () => {
  const promoted =
    '%a = fpext half %sum to float  %b = fpext half %v to float  %w = fadd float %a, %b  %r = fptrunc float %w to half';
  expect(verdictOn(loop(enabled, forward, promoted), loop(enabled, backward, inRegister))).toBe('passed');
});
