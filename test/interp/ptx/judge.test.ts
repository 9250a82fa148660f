import { expect, test } from 'vitest';
import { programOf } from '../../../interp/ir/module.ts';
import { readModule } from '../../../interp/ir/parse/parser.ts';
import { parsePtx } from '../../../interp/ptx/parser.ts';
import { quick } from '../../../interp/refinement/effort.ts';
import { judgeCompiled } from '../../../src/check/check.ts';
import { modelOf } from '../../../src/subjects/common/ptx-model.ts';

const header = '.version 8.0 .target sm_90 .address_size 64\n';
function judge(ir, ptx) {
  const program = programOf(readModule(ir), 'f');
  return judgeCompiled(program, modelOf(program, parsePtx(header + ptx)), undefined, { effort: quick }).verdict;
}

const onHalves = (ir, code) =>
  judge(
    `define half @f(half %a, half %b, half %c) {\n${ir}\nret half %r\n}`,
    `.func (.param .b32 out) f(.param .b32 x, .param .b32 y, .param .b32 z) {
      .reg .b16 a, b, c, r; .reg .b32 s, t;
      ld.param.b16 a, [x]; ld.param.b16 b, [y]; ld.param.b16 c, [z];
      ${code}; st.param.b16 [out], r; ret; }`,
  );

const fused = '%r = call half @llvm.fma.f16(half %a, half %b, half %c)';
const unfused = '%p = fmul half %a, %b\n%r = fadd half %p, %c';
const fabs = '%r = call half @llvm.fabs.f16(half %a)';
const divide = (form) => `cvt.f32.f16 s, a; cvt.f32.f16 t, b; div.${form}.f32 s, s, t; cvt.rn.f16.f32 r, s`;

test.each([
  ['an unrounded mul and add may fuse', fused, 'mul.f16 r, a, b; add.f16 r, r, c', 'passed'],
  ['or may not', unfused, 'mul.f16 r, a, b; add.f16 r, r, c', 'passed'],
  ['with .rn they do not', fused, 'mul.rn.f16 r, a, b; add.rn.f16 r, r, c', 'mismatch'],
  ['and fma always does', unfused, 'fma.rn.f16 r, a, b, c', 'mismatch'],
  ['neither choice makes a sub right', unfused, 'mul.f16 r, a, b; sub.f16 r, r, c', 'mismatch'],
  ["an open NaN may be the IR's", fabs, 'cvt.f32.f16 s, a; abs.f32 s, s; cvt.rn.f16.f32 r, s', 'passed'],
  ['a rounded quotient is exact', '%r = fdiv half %a, %b', divide('rn'), 'passed'],
  ['an approximate one is not', '%r = fdiv half %a, %b', divide('approx'), 'undecided'],
  ['but it is no product', '%r = fmul half %a, %b', divide('approx'), 'mismatch'],
  ['an unset register is a frozen poison', '%r = freeze half poison', 'mov.b16 a, b', 'passed'],
  ['but not a zero', '%r = fadd half 0.0, 0.0', 'mov.b16 a, b', 'mismatch'],
])('%s', (_, ir, code, verdict) => expect(onHalves(ir, code)).toBe(verdict));

const orFullNan = (value) => `%n = fcmp uno half ${value}, 0.0\n%r = select i1 %n, half 0xH7FFF, half ${value}`;

test.each([
  ['neg', `%v = fneg half %a\n${orFullNan('%v')}`, 'neg.f16 r, a'],
  ['abs', `%v = call half @llvm.fabs.f16(half %a)\n${orFullNan('%v')}`, 'abs.f16 r, a'],
])('%s may give another NaN than its operand', (_, ir, code) => expect(onHalves(ir, code)).toBe('passed'));

test('so neg may be an fneg, but is not proved to be', () => {
  const ptx = (code) => `.func (.param .b32 out) f(.param .b32 x) {
    .reg .b16 a; ld.param.b16 a, [x]; ${code}; st.param.b16 [out], a; }`;
  const ir = 'define half @f(half %a) {\n%r = fneg half %a\nret half %r\n}';
  expect(judge(ir, ptx('xor.b16 a, a, 0x8000'))).toBe('proved');
  expect(judge(ir, ptx('neg.f16 a, a'))).toBe('passed');
});

test('the bits of several negated NaNs are not too many to list', () => {
  const ir =
    'define i64 @f(<4 x half> %a) {\n%n = fneg <4 x half> %a\n%r = bitcast <4 x half> %n to i64\nret i64 %r\n}';
  const ptx = `.func (.param .b64 out) f(.param .b64 x) { .reg .b32 a, b;
    ld.param.v2.b32 {a, b}, [x]; neg.f16x2 a, a; neg.f16x2 b, b; st.param.v2.b32 [out], {a, b}; }`;
  expect(judge(ir, ptx)).toBe('passed');
});

test.each([
  ['div', '%a'],
  ['rem', '0'],
])('%s by zero is no UB, but its value cannot be relied on', (op, ifZero) => {
  const ir = `define i16 @f(i16 %a, i16 %b) {\n%z = icmp eq i16 %b, 0\n%d = select i1 %z, i16 1, i16 %b
    %q = u${op} i16 %a, %d\n%r = select i1 %z, i16 ${ifZero}, i16 %q\nret i16 %r\n}`;
  const ptx = (guard) => `.func (.param .b32 out) f(.param .b32 x, .param .b32 y) { .reg .b16 a, b, r; .reg .pred p;
    ld.param.b16 a, [x]; ld.param.b16 b, [y]; ${op}.u16 r, a, b; ${guard} st.param.b16 [out], r; }`;
  expect(judge(ir, ptx(`setp.eq.u16 p, b, 0; selp.b16 r, ${ifZero.replace('%', '')}, r, p;`))).toBe('passed');
  expect(judge(ir, ptx(''))).toBe('mismatch');
});

test('an aligned load may run past the end of its object, and another may not', () => {
  const ir = (align) => `@t = global [3 x half] zeroinitializer, align ${align}
    define half @f() {\n%r = load half, ptr @t\nret half %r\n}`;
  const ptx = (load) => `.visible .global .align 8 .b8 t[6];
    .func (.param .b32 out) f() { .reg .b16 r, s; ${load}; st.param.b16 [out], r; }`;
  expect(judge(ir(8), ptx('ld.global.v4.b16 {r, _, _, _}, [t]'))).toBe('passed');
  expect(judge(ir(8), ptx('ld.global.b16 r, [t+8]'))).toBe('mismatch');
});

test('a table is read from the PTX, not from the IR', () => {
  const ir = `@f.t = internal constant [2 x half] [half 1.0, half 2.0]
    define half @f(i1 %i) {\n%n = zext i1 %i to i32\n%p = getelementptr half, ptr @f.t, i32 %n\n%r = load half, ptr %p\nret half %r\n}`;
  const ptx = (bytes) => `.const .align 2 .b8 f_$_t[4] = {${bytes}};
    .func (.param .b32 out) f(.param .b32 i) { .reg .b64 p, n; .reg .b16 r;
      ld.param.u8 n, [i]; mov.b64 p, f_$_t; mad.lo.s64 p, n, 2, p; ld.const.b16 r, [p]; st.param.b16 [out], r; }`;
  expect(judge(ir, ptx('0, 60, 0, 64'))).toBe('proved');
  expect(judge(ir, ptx('0, 60'))).toBe('mismatch');
});
