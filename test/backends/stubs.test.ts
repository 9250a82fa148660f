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
}
define void @lendsPartOfLarge(half %a) {
  %p = alloca [100 x half]
  %q = getelementptr half, ptr %p, i32 70
  %wrong = fadd half %a, 1.0
  store half %wrong, ptr %q
  call void @reads(ptr %q)
  ret void
}
define internal void @helper(ptr %p) {
  call void @reads(ptr %p)
  ret void
}
define void @lendsThroughHelper(half %a) {
  %p = alloca half
  %wrong = fadd half %a, 1.0
  store half %wrong, ptr %p
  call void @helper(ptr %p)
  ret void
}
@scratch = internal global half 0.0
define void @lendsVariable(half %a) {
  %wrong = fadd half %a, 1.0
  store half %wrong, ptr @scratch
  call void @reads(ptr @scratch)
  ret void
}
define void @callsOften(half %a) {
entry:
  %wrong = fadd half %a, 1.0
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %x = phi half [%wrong, %entry], [0.0, %loop]
  call void @sink(half %x, half %x)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 40
  br i1 %more, label %loop, label %end
end:
  ret void
}
define half @allocatesMuch(half %a) {
  %p = call ptr @calloc(i64 5000, i64 2)
  %failed = icmp eq ptr %p, null
  %wrong = fadd half %a, 1.0
  %r = select i1 %failed, half 0.0, half %wrong
  ret half %r
}`;

/** Only the first of its calls shows the fault, and only if its 2 MiB are allocated. */
const longMain = (check = '') => `declare void @sink(half, half)
declare ptr @malloc(i64)
declare i32 @unknown()
declare void @abort()
define i32 @main() {
entry:
  %wrong = fadd half 3.0, 1.0
  %p = call ptr @malloc(i64 2097152)
  %failed = icmp eq ptr %p, null
  br i1 %failed, label %end, label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %x = phi half [%wrong, %entry], [0.0, %loop]
  call void @sink(half %x, half %x)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1100
  br i1 %more, label %loop, label %end
end:
  ${check}
  ret i32 0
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

test('all the calls and the whole heap of a long main count', async (context) => {
  needTarget(context, 22, 'x86_64');
  expect(verdictsOf(await checkText(backend(faulty), longMain()))).toEqual({ main: 'mismatch' });
});

test('a long main gets other results than zero', async (context) => {
  needTarget(context, 22, 'x86_64');
  const scaled = `%n = call i32 @unknown()  %wrong = add i32 7, %n  %h = sitofp i32 %wrong to half
    call void @sink(half %h, half %h)`;
  const program = longMain(scaled).replaceAll(/%wrong(?= = fadd|, %entry)/g, '%start');
  expect(verdictsOf(await checkText(backend(faulty), program))).toEqual({ main: 'mismatch' });
});

test('a main that a made-up result stops does not pass', async (context) => {
  needTarget(context, 22, 'x86_64');
  const check = `%n = call i32 @unknown()  %right = icmp eq i32 %n, 12345  br i1 %right, label %goes, label %stops
    stops: call void @abort()  unreachable
    goes:`;
  const { main } = await checkText(backend('llc-22'), longMain(check));
  expect(main).toMatchObject({ verdict: 'undecided', reason: expect.stringContaining('@abort after @unknown') });
});
