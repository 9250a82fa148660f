import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { randomFor } from '../../../fuzz/random.ts';
import { compileBatch } from '../../../interp/batch/engine.ts';
import { programOf } from '../../../interp/ir/module.ts';
import { parseModule } from '../../../interp/ir/parse/parser.ts';
import { InputBatch } from '../../../interp/signature/inputs.ts';
import { inputShape } from '../../../interp/signature/shape.ts';
import { compare } from '../../../src/api/library.ts';
import { linker } from '../../../src/builtins/linker.ts';
import { fixturePath, needTools } from '../../support/environment.ts';
import { comparePaged, loopInputs } from './paged-compare.ts';
import { programFrom } from './support.ts';

const inputsEach = 60;

test.each(
  Object.entries({
    'numbers that lie across two pages, and the bits of a computed NaN': `define i32 @f(ptr %p, ptr %q, i64 %i, half %h) {
        %a = getelementptr i8, ptr %p, i64 %i
        %x = load i64, ptr %a, align 1
        %b = getelementptr inbounds nuw i8, ptr %q, i64 %i
        store i64 %x, ptr %b, align 1
        %y = fdiv half %h, %h
        store half %y, ptr %a, align 1
        %r = load i32, ptr %a, align 1
        ret i32 %r }`,
    'an access that may be misaligned or out of bounds': `define <4 x half> @f(ptr %p, i8 %i) {
        %a = getelementptr inbounds half, ptr %p, i8 %i
        %r = load <4 x half>, ptr %a, align 4
        ret <4 x half> %r }`,
    'a pointer in a struct that is copied on the stack': `define void @f(ptr %p, ptr %q, i64 %i) {
        %s = alloca { ptr, i64 }
        %t = alloca { ptr, i64 }
        %odd = trunc i64 %i to i1
        %either = select i1 %odd, ptr %p, ptr %q
        store ptr %either, ptr %s
        call void @llvm.memcpy.p0.p0.i64(ptr align 8 %t, ptr %s, i64 16, i1 false)
        %base = load ptr, ptr %t, !nonnull !{}
        %a = getelementptr inbounds half, ptr %base, i64 %i
        %x = load half, ptr %q
        store half %x, ptr %a
        store half 1.0, ptr %p
        ret void }`,
    'copies and fills of variable length': `define void @f(ptr %p, ptr %q, i8 %n, i8 %b) {
        %length = zext i8 %n to i32
        %a = getelementptr inbounds i8, ptr %p, i8 %b
        call void @llvm.memmove.p0.p0.i32(ptr %a, ptr %q, i32 %length, i1 false)
        call void @llvm.memset.p0.i32(ptr %p, i8 %b, i32 3, i1 false)
        call void @llvm.memcpy.p0.p0.i32(ptr %q, ptr %p, i32 %length, i1 false)
        ret void }`,
    'masked accesses, gathers and scatters': `define <4 x half> @f(ptr %p, ptr %q, <4 x i1> %m, <4 x i32> %i, i32 %k) {
        %a = getelementptr half, ptr %p, i32 %k
        %first = load half, ptr %a
        %second = load half, ptr %q
        %x = call <4 x half> @llvm.masked.load.v4f16.p0(ptr %a, i32 2, <4 x i1> %m, <4 x half> zeroinitializer)
        %all = getelementptr inbounds half, ptr %q, <4 x i32> %i
        call void @llvm.masked.scatter.v4f16.v4p0(<4 x half> %x, <4 x ptr> %all, i32 2, <4 x i1> %m)
        %r = call <4 x half> @llvm.masked.gather.v4f16.v4p0(<4 x ptr> %all, i32 2, <4 x i1> %m, <4 x half> %x)
        call void @llvm.masked.store.v4f16.p0(<4 x half> %r, ptr %a, i32 2, <4 x i1> %m)
        ret <4 x half> %r }`,
    'addresses as numbers': `define { i64, i1, i1 } @f(ptr %p, ptr %q, i64 %i) {
        %a = getelementptr half, ptr %p, i64 %i
        store half 1.0, ptr %p
        store half 2.0, ptr %q
        %x = ptrtoint ptr %a to i64
        %below = icmp ult ptr %a, %q
        %same = icmp eq ptr %a, %q
        %r0 = insertvalue { i64, i1, i1 } poison, i64 %x, 0
        %r1 = insertvalue { i64, i1, i1 } %r0, i1 %below, 1
        %r = insertvalue { i64, i1, i1 } %r1, i1 %same, 2
        ret { i64, i1, i1 } %r }`,
    'the ids of a thread, and casts between address spaces': `define void @f(ptr %p, ptr addrspace(1) %q) {
        %t = call range(i32 0, 3) i32 @llvm.nvvm.read.ptx.sreg.tid.x()
        %b = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
        %n = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
        %global = addrspacecast ptr %p to ptr addrspace(1)
        %from = getelementptr inbounds i32, ptr addrspace(1) %global, i32 %b
        %x = load i32, ptr addrspace(1) %from
        %y = add i32 %x, %n
        %generic = addrspacecast ptr addrspace(1) %q to ptr
        %to = getelementptr inbounds i32, ptr %generic, i32 %t
        store i32 %y, ptr %to
        ret void }`,
    'an array whose lifetime begins anew in each trip': `@sum = global half 0.0
      define void @f(ptr %p, i8 %n) {
      entry: %s = alloca [40 x half]
        br label %loop
      loop: %i = phi i8 [ 0, %entry ], [ %next, %loop ]
        call void @llvm.lifetime.start.p0(ptr %s)
        %from = getelementptr inbounds half, ptr %p, i8 %i
        %a = getelementptr inbounds half, ptr %s, i8 %i
        %x = load half, ptr %from
        store half %x, ptr %a
        %y = load half, ptr %a
        store half %y, ptr @sum
        call void @llvm.lifetime.end.p0(ptr %s)
        %next = add i8 %i, 1
        %more = icmp slt i8 %i, %n
        br i1 %more, label %loop, label %end
      end: ret void }`,
  }),
)('paged memory agrees with the reference on %s', (_, text) => {
  const program = programFrom(text);
  const shape = inputShape(program);
  const { returned, left } = comparePaged(program, shape, loopInputs(randomFor(5), shape, inputsEach));
  expect(returned).toBeGreaterThan(inputsEach / 4);
  expect(left).toBeLessThan(inputsEach / 4);
});

test('it agrees on C loops before and after they are vectorised, and leaves few inputs out', (context) => {
  needTools(context, 'clang-22');
  const compile = (...flags: string[]) => {
    const words = ['--target=x86_64-linux-gnu', '-O3', '-mavx2', '-mf16c', ...flags, '-S', '-emit-llvm', '-o', '-'];
    return parseModule(
      execFileSync('clang-22', [...words, fixturePath('sources/memory-forms.c')], { encoding: 'utf8' }),
    );
  };
  const modules = [compile('-Xclang', '-disable-llvm-passes'), compile()];
  const link = linker([]);
  const names = 'add copy_and_clear shift where tally transpose through_stack look_up activate ping_pong'.split(' ');
  for (const name of names) {
    const programs = modules.map((module) => link(programOf(module, name)));
    const shape = inputShape(programs[0]);
    const rows = loopInputs(randomFor(6), shape, 10, 80);
    for (const program of programs) expect(comparePaged(program, shape, rows).returned, name).toBeGreaterThan(6);
  }
});

test('inputs of very different lengths each get their own result, in the first program and in later ones', () => {
  const counting = (step: number) =>
    programFrom(`define i32 @f(ptr %p, i32 %n) {
      entry: store i32 0, ptr %p
        br label %loop
      loop: %i = phi i32 [ 0, %entry ], [ %next, %loop ]
        %x = load i32, ptr %p
        %y = add i32 %x, ${step}
        store i32 %y, ptr %p
        %next = add i32 %i, ${step}
        %more = icmp ne i32 %next, %n
        br i1 %more, label %loop, label %end
      end: ret i32 %y }`);
  const shape = inputShape(counting(4));
  // With a step of 4, a length of 2 is never reached.
  const lengths = Array.from({ length: 5000 }, (_, at) =>
    at === 7 ? 2 : 4 * (at % 500 === 0 ? at + 1 : 1 + (at % 9)),
  );
  const rows = lengths.map((n) => shape.slots.map(({ role }) => (role === 'argument' ? BigInt(n) : 0n)));
  const batch = InputBatch.of(shape.slots, rows);
  for (const step of [4, 4, 2]) {
    const result = compileBatch(counting(step), shape)?.run(batch, undefined, step === 2 ? 10_000 : 0);
    expect(lengths.map((_, at) => String(result?.outcome(at)))).toEqual(
      lengths.map((n) => (n % step !== 0 ? 'gave-up' : String(n))),
    );
  }
});

test('the alignment of a memcpy is one that a store in its place may count on, and no more', () => {
  const copying = (step) => `define void @f(ptr noalias %to, ptr noalias %from, i32 %n) {
    entry: br label %loop
    loop: %i = phi i32 [0, %entry], [%next, %loop]
      %t = getelementptr float, ptr %to, i32 %i  %s = getelementptr float, ptr %from, i32 %i
      ${step}
      %next = add i32 %i, 1  %more = icmp slt i32 %next, %n  br i1 %more, label %loop, label %exit
    exit: ret void }`;
  const before = copying('call void @llvm.memcpy.p0.p0.i64(ptr align 2 %t, ptr align 2 %s, i64 4, i1 false)');
  const after = (align) => copying(`%v = load i32, ptr %s, align ${align}  store i32 %v, ptr %t, align ${align}`);
  const [right, wrong] = [2, 4].map((align) => compare(before, after(align)).results[0]);
  expect([right.verdict, wrong.verdict]).toEqual(['passed', 'mismatch']);
  expect(right.inputs).toBeGreaterThan(100_000);
});
