import { expect, test } from 'vitest';
import { fingerprint } from '../../../interp/ir/fingerprint.ts';
import { judgedFunctions } from '../../../interp/ir/module.ts';
import { readModule } from '../../../interp/ir/parse/parser.ts';

const original = `
%T = type { half, i8 }
@table = internal constant <2 x half> zeroinitializer, align 4
@unreached = global i8 0
declare half @outside(half)
define half @f(half %x, ptr %p) {
entry:
  %q = getelementptr %T, ptr %p, i64 1
  %n = load i8, ptr %q, align 1, !range !0
  %a = fadd half %x, 1.0
  %b = call half @helper(half %a)
  %c = call half @outside(half %b)
  br label %exit
exit:
  ret half %c
}
define internal half @helper(half %y) {
  %v = load half, ptr @table, align 2
  %r = fmul half %y, %v
  ret half %r
}
!0 = !{i8 0, i8 2}
!1 = !{}
!2 = !{float 2.5}
`;

function fingerprintOf(text) {
  const module = readModule(text);
  return fingerprint({ module, fn: judgedFunctions(module)[0] });
}

function edited(from, to) {
  expect(original).toContain(from);
  return fingerprintOf(original.replaceAll(from, to));
}

test.for([
  ['@f', '@g'],
  ['@helper', '@aide'],
  ['%a', '%sum'],
  ['exit', 'done'],
  ['!0', '!7'],
  ['global i8 0', 'global i8 1'],
  ['call half', 'tail call half'],
  ['ptr %p) {', 'ptr captures(none) %p) local_unnamed_addr cold "target-cpu"="x" {'],
  ['zeroinitializer', '<half 0.0, half 0.0>'],
  ['align 2', 'align 2, !annotation !1'],
])('%s and %s mean the same', ([from, to]) => {
  expect(edited(from, to)).toBe(fingerprintOf(original));
});

test.for([
  ['half %x, ptr', 'half nofpclass(nan) %x, ptr'],
  ['half %x, ptr', 'half returned %x, ptr'],
  ['ptr %p) {', 'ptr noalias %p) {'],
  ['ptr %p) {', 'ptr writeonly %p) {'],
  ['ptr %p) {', 'ptr %p) willreturn {'],
  ['ptr %p) {', 'ptr %p) memory(argmem: read) {'],
  ['align 2', 'align 2, !invariant.load !1'],
  ['define half', 'define noundef half'],
  ['ptr %p) {', 'ptr %p) "denormal-fp-math"="preserve-sign" {'],
  ['ptr %p) {', 'ptr %p) "no-nans-fp-math"="true" {'],
  ['@helper(half %a)', '@helper(half noundef %a)'],
  ['@outside(half)', '@outside(half) memory(none)'],
  ['@outside', '@elsewhere'],
  ['fmul', 'fmul nsz'],
  ['%y, %v', '%v, %v'],
  ['1.0', '1.0, !fpmath !2'],
  ['1.0', '2.0'],
  ['align 2', 'align 4'],
  ['align 2', 'align 2, !noundef !1'],
  ['i8 0, i8 2', 'i8 0, i8 3'],
  ['zeroinitializer', '<half 0.0, half -0.0>'],
  ['{ half, i8 }', '{ float, i8 }'],
  ['%T =', 'target datalayout = "E"\n%T ='],
])('%s and %s differ', ([from, to]) => {
  expect(edited(from, to)).not.toBe(fingerprintOf(original));
});

test('spellings of one attribute are alike', () => {
  const withAttributes = (classes, upper) =>
    fingerprintOf(`define void @f(half nofpclass(${classes}) %x, i8 range(i8 1, ${upper}) %n) { ret void }`);
  expect(withAttributes('nan pinf', 255)).toBe(withAttributes('pinf qnan snan', -1));
  expect(withAttributes('nan', 255)).not.toBe(withAttributes('nan', 254));
});
