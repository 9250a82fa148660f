import { expect, test } from 'vitest';
import { backend, checkText, needTarget, script, verdictsOf } from './cpu-support.ts';

const callers = `@format = private constant [4 x i8] c"%f\\0A\\00"
declare void @sink(half, half)
declare half @pure(half) memory(none)
declare void @reads(ptr)
declare void @exit(i32) noreturn
declare i32 @printf(ptr, ...)
declare ptr @calloc(i64, i64)
declare ptr @realloc(ptr, i64)
declare void @free(ptr)
define void @passes(half %first, half %second) {
  call void @sink(half %first, half %second)
  ret void
}
define half @uses(half %a) memory(none) {
  %v = call half @pure(half %a)
  %wrong = fadd half %v, %a
  ret half %wrong
}
define void @lends(half %a) {
  %p = alloca half
  %wrong = fadd half %a, 1.0
  store half %wrong, ptr %p
  call void @reads(ptr %p)
  ret void
}
define void @exits(i32 %a) {
  %wrong = add i32 %a, 1
  call void @exit(i32 %wrong)
  unreachable
}
define void @prints(half %a) {
  %wrong = fadd half %a, 1.0
  %x = fpext half %wrong to double
  %n = call i32 (ptr, ...) @printf(ptr @format, double %x)
  ret void
}
define ptr @allocates(half %a) {
  %p = call ptr @calloc(i64 2, i64 2)
  %wrong = fadd half %a, 1.0
  store half %wrong, ptr %p
  %q = call ptr @realloc(ptr %p, i64 8)
  ret ptr %q
}
define half @frees(ptr %p) {
  %a = load half, ptr %p
  %wrong = fadd half %a, 1.0
  call void @free(ptr %p)
  ret half %wrong
}`;

const faulty = script(
  'llc-that-spoils-calls',
  `sed -e 's/%wrong = \\(f*\\)add/%wrong = \\1sub/' \\
    -e '/call/s/half %first, half %second/half %second, half %first/' | llc-22 "$@"`,
);
const all = (verdict) =>
  Object.fromEntries([...callers.matchAll(/^define \w+ @(\w+)/gm)].map(([, name]) => [name, verdict]));

test.for(['x86_64', 'wasm32'])('callers of functions without a body pass on %s', async (target, context) => {
  needTarget(context, 22, target);
  expect(verdictsOf(await checkText(backend('llc-22', target), callers))).toEqual(all('passed'));
});

test('what a callee is given, and what is left on the heap, is compared', async (context) => {
  needTarget(context, 22, 'x86_64');
  expect(verdictsOf(await checkText(backend(faulty), callers))).toEqual(all('mismatch'));
});
