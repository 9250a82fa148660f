import { describe, expect, test } from 'vitest';
import { compileBatch } from '../../../interp/batch/engine.ts';
import { screen } from '../../../interp/refinement/screen.ts';
import { screening } from '../../../interp/refinement/screening.ts';
import { inputShape } from '../../../interp/signature/shape.ts';
import { argumentSlots, programFrom, runBatch } from '../batch/support.ts';

const [zero, minusZero, one, two, infinity, qnan, snan] = [0n, 0x8000n, 0x3c00n, 0x4000n, 0x7c00n, 0x7e01n, 0x7d00n];
type Row = (bigint | 'poison')[];

/** A body stands for a function of the halves `%a`, `%b` and `%c` that returns the half `%r`. */
function define(text: string) {
  const whole = `define half @f(half %a, half %b, half %c) { ${text}\n ret half %r }`;
  return programFrom(text.startsWith('define') ? text : whole);
}

function codes(before: string, after: string, ...rows: Row[]) {
  const slots = argumentSlots(define(before));
  const padded = rows.map((row) => slots.map((_, at) => row[at] ?? 0n));
  const [old, changed] = [before, after].map((text) => runBatch(define(text), padded, slots));
  return [...screen(old, changed)]
    .map((code) => Object.entries(screening).find(([, value]) => value === code)?.[0])
    .join(' ');
}

const add = (flags = '') => `%r = fadd ${flags} half %a, %b`;
const same = '%r = bitcast half %a to half';

describe('NaNs', () => {
  test('a computed one matches any other', () => {
    expect(codes(add(), '%r = fadd half %b, %a', [qnan, snan], [infinity, 0xfc00n], [one, two])).toBe(
      'agree agree agree',
    );
    expect(codes('%r = fmul half %a, 1.0', same, [snan], [one])).toBe('agree agree');
  });

  test('a moved one keeps its bits', () => {
    expect(codes(same, '%r = fmul half %a, 1.0', [0x7e00n], [one])).toBe('suspect agree');
    expect(codes('%r = fneg half %a', '%r = fsub half -0.0, %a', [qnan], [one])).toBe('suspect agree');
  });

  test('reading the sign of a computed one is a choice', () => {
    const donate = '%s = fadd half %a, %b\n %r = call half @llvm.copysign.f16(half %c, half %s)';
    expect(codes(donate, donate, [qnan, one, one], [one, one, qnan])).toBe('chosen agree');
  });

  test('a result may become an i16', () => {
    const asBits = `define i16 @f(i16 %x, half %b, half %c) {
      %a = bitcast i16 %x to half
      %s = fadd half %a, %b
      %r = bitcast half %s to i16
      ret i16 %r }`;
    expect(codes(add(), asBits, [qnan, one], [one, one])).toBe('agree agree');
    expect(codes(asBits, asBits, [qnan, one], [one, one])).toBe('chosen agree');
  });
});

describe('choices count only where they arise', () => {
  const call = (name: string) => `%r = call half @llvm.${name}.f16(half %a, half %b, half %c)`;
  const fusingMatters = [0x3c01n, 0x3c01n, 0xbc02n];

  test('fmuladd', () => {
    expect(codes(call('fma'), call('fmuladd'), fusingMatters, [one, two, one], [qnan])).toBe('suspect agree agree');
    expect(codes(call('fmuladd'), call('fma'), fusingMatters)).toBe('agree');
    expect(codes(call('fmuladd'), call('fmuladd'), fusingMatters)).toBe('chosen');
  });

  test('nsz', () => {
    expect(codes(add(), add('nsz'), [zero, zero], [zero, one])).toBe('suspect agree');
    expect(codes('%r = fdiv half %a, %b', '%r = fdiv nsz half %a, %b', [one, zero], [one, two])).toBe('suspect agree');
  });

  test('minnum', () => {
    const min = (name: string) => `%s = fmul half %a, %c\n %r = call half @llvm.${name}.f16(half %s, half %b)`;
    const rows = [
      [zero, minusZero, one],
      [snan, one, one],
      [qnan, one, one],
      [infinity, one, zero],
    ];
    expect(codes(min('minimumnum'), min('minnum'), ...rows)).toBe('suspect suspect agree agree');
  });

  test('a branch on a choice affects the result', () => {
    const branching = (flags: string) => `%s = fadd ${flags} half %a, %b
      %i = bitcast half %s to i16
      %t = icmp slt i16 %i, 0
      br i1 %t, label %yes, label %end
      yes: ret half 1.0
      end: %r = fneg half %c`;
    expect(codes(branching(''), branching('nsz'), [zero, zero], [one, one])).toBe('suspect agree');
  });
});

describe('rewrite flags', () => {
  test.each(['reassoc', 'arcp', 'contract', 'afn'])('%s is a freedom', (flag) => {
    expect(codes(add(), add(flag), [one, one])).toBe('suspect');
    expect(codes(add(flag), add(), [one, one])).toBe('agree');
    expect(codes(add(flag), add(flag), [one, one])).toBe('chosen');
  });

  test('a difference is approximate only if the old value is', () => {
    expect(codes(add('reassoc'), same, [one, one])).toBe('approximate');
    expect(codes(add('contract'), same, [one, one])).toBe('excusable');
    expect(codes(add(''), same, [one, one])).toBe('suspect');
    expect(codes('%r = freeze half poison', same, [one])).toBe('approximate');
  });
});

describe('poison and UB', () => {
  const returning = (attributes: string, body: string) =>
    `define ${attributes} half @f(half %a, half %b, half %c) { ${body}\n ret half %r }`;

  test('flags', () => {
    expect(codes(add(), add('nnan ninf'), [qnan, one], [0x7bffn, 0x7bffn], [one, one])).toBe('suspect suspect agree');
    expect(codes(add('nnan'), same, [qnan, one], ['poison', one], [one, one])).toBe('vacuous vacuous suspect');
    const implied = `define half @f(half %a, half %b, half %c) "no-nans-fp-math"="true" { ${add()}\n ret half %r }`;
    expect(codes(add(), implied, [qnan, one], [one, one])).toBe('suspect agree');
  });

  test('attributes', () => {
    expect(codes(same, returning('nofpclass(nzero)', same), [minusZero], [zero])).toBe('suspect agree');
    expect(codes(same, returning('noundef', same), ['poison'], [one])).toBe('suspect agree');
    expect(codes(returning('noundef', same), add(), ['poison'])).toBe('vacuous');
    const ranged = (range: string) => `define ${range} i8 @f(i8 %a) { ret i8 %a }`;
    expect(codes(ranged(''), ranged('range(i8 -1, 2)'), [255n], [1n], [2n], [254n])).toBe(
      'agree agree suspect suspect',
    );
    const promising = `define half @f(half returned %a, half %b, half %c) { ${add()}\n ret half %r }`;
    expect(codes(add(), promising, [one, zero], [one, one])).toBe('agree suspect');
  });

  test('freeze', () => {
    const frozen = '%r = freeze half %a';
    expect(codes(same, frozen, ['poison'], [one])).toBe('vacuous agree');
    expect(codes(frozen, same, ['poison'])).toBe('suspect');
    expect(codes('%r = fadd half 0.0, 0.0', frozen, ['poison'])).toBe('suspect');
  });

  test('assume', () => {
    const assuming = `%t = fcmp ogt half %a, 0.0\n call void @llvm.assume(i1 %t)\n ${same}`;
    expect(codes(assuming, same, [zero], [one])).toBe('vacuous agree');
    expect(codes(same, assuming, [zero], [one])).toBe('suspect agree');
  });
});

describe('loops', () => {
  const swapping = programFrom(`define i8 @f(i8 %n) {
    entry: br label %loop
    loop:
      %x = phi i8 [ 10, %entry ], [ %y, %loop ]
      %y = phi i8 [ 20, %entry ], [ %x, %loop ]
      %i = phi i8 [ 0, %entry ], [ %next, %loop ]
      %sum = add i8 %x, %i
      %next = add i8 %i, 2
      %done = icmp eq i8 %i, %n
      br i1 %done, label %exit, label %loop
    exit: ret i8 %sum }`);

  test('each input leaves with its own values, or is given up', () => {
    const result = runBatch(swapping, [[0n], [2n], [4n], [1n], ['poison']]);
    expect([0, 1, 2, 3, 4].map((input) => result.outcome(input))).toEqual([[10n], [22n], [14n], 'gave-up', 'ub']);
    const { agree, unknown, vacuous } = screening;
    expect([...screen(result, result)]).toEqual([agree, agree, agree, unknown, vacuous]);
  });
});

test('results of different shapes are unknown', () => {
  expect(codes(same, 'define float @f(half %a, half %b, half %c) { ret float 0.0 }', [zero])).toBe('unknown');
});

test.each([
  'define i128 @f(i128 %a) { ret i128 %a }',
  'define half @f(i64 %a) { %q = inttoptr i64 %a to ptr\n %r = load half, ptr %q\n ret half %r }',
  'define half @f(half %a) { %r = call half @f(half %a)\n ret half %r }',
  'declare half @g()\n define half @f() { %r = call half @g()\n ret half %r }',
  'define half @f(half %a) "denormal-fp-math"="preserve-sign" { %r = fadd half %a, %a\n ret half %r }',
  'target datalayout = "E"\n define i32 @f(<2 x half> %a) { %r = bitcast <2 x half> %a to i32\n ret i32 %r }',
])('the engine refuses %s', (text) => {
  const program = programFrom(text);
  expect(compileBatch(program, inputShape(program))).toBeUndefined();
});
