import { describe, expect, test } from 'vitest';
import { compareFiles } from '../../src/api/compare.ts';
import { scratchFiles } from '../support/cli.ts';
import { binary, judged, mostly } from './support.ts';

const add = '%r = fadd half %a, %b';
const sum = binary(add);
const same = (name) => `%${name} = fadd half %b, %a`;
const sine = '%r = call half @llvm.sin.f16(half %a)';

/** Calls a function without a body, and then does `rest`. */
const calling = (name, rest = add) => binary(`call i32 @${name}(i32 1)\n${rest}`, `declare i32 @${name}(i32)`);
const ending = (name, rest = add) => binary(`call void @${name}()\n${rest}`, `declare void @${name}()`);
const through = (name, definition = `declare half @${name}(half) memory(none)`) =>
  binary(`%r = call half @${name}(half %a)`, definition);
const helper = (linkage) => through('h', `define ${linkage} half @h(half %a) {\n%r = fneg half %a\nret half %r\n}`);
const looping = (body, rest) => binary(`br label %loop\nloop:\n${body}\nbr label %loop\nexit:\n${rest}`);
const guarded = (guard, declarations) =>
  binary(
    `%c = fcmp ogt half %a, 1.0\nbr i1 %c, label %never, label %sum\nnever:\n${guard}\nunreachable\nsum:\n${add}`,
    declarations,
  );

describe('the subject is blamed for', () => {
  test.for([
    ['another parameter', sum.replace('%b)', '%b, half %c)')],
    ['a lost parameter', 'define half @f(half %a) {\nret half %a\n}'],
    ['another result type', 'define float @f(half %a, half %b) {\nret float 0.0\n}'],
    ['a lost result', 'define void @f(half %a, half %b) {\nret void\n}'],
    ['inline assembly', binary(`call void asm "nop", ""()\n${add}`)],
    ['a missing helper', binary('%r = call half @add(half %a, half %b)', 'declare half @add(half, half)')],
    ['a missing helper on a rare path', mostly(same('y'), `call void @helper()\n${same('x')}`, 0x7fff)],
    ['a helper that lost its body', through('h'), helper('internal')],
    ['another helper', through('k'), through('h')],
    ['a library call out of nowhere', calling('toupper')],
    ['a library call beside a sine', calling('toupper', sine), binary(sine)],
    ['a maths call in place of another library call', through('cbrt'), calling('toupper')],
    ['an intrinsic that does not exist', calling('llvm.helper')],
    ["a target's intrinsic that is not modelled", through('llvm.amdgcn.sin.f16')],
    ['a trap', ending('llvm.trap')],
    ['a trap beside a sine', ending('llvm.trap', sine), binary(sine)],
    ['a trap that is not declared', binary(`call void @llvm.trap()\n${add}`)],
    ['an undeclared intrinsic that is not modelled', binary('%r = call half @llvm.amdgcn.sin.f16(half %a)')],
    ['a flag that leaves an exact value open', binary('%r = fadd reassoc half %a, %b')],
    ['a store to a new variable', binary(`store i8 1, ptr @n\n${add}`, '@n = global i8 0')],
    ['a new store beside a sine', binary(`store i8 1, ptr @n\n${sine}`, '@n = global i8 0'), binary(sine)],
    ['an endless loop', looping('', add)],
    ['an endless loop before an approximate value', looping('', sine), binary(sine)],
    ['a loop that fills the stack', looping('%p = alloca [4096 x i8]\nstore i8 0, ptr %p', add)],
    ['endless recursion', binary('%r = call half @f(half %a, half %b)')],
    [
      'an endless loop on some inputs',
      mostly(same('y'), same('x'), 63).replace('br label %exit', 'br label %rare').replace('[%x, %rare], ', ''),
    ],
  ])('%s', ([, after, before = sum]) => {
    expect(judged(before, after, { effort: 'quick' }).blamesSubject).toBe(true);
  });
});

test.for(['sin', 'exp2'])('%s in place of an exact value is a mismatch, or is blamed', (name) => {
  const { verdict, blamesSubject } = judged(sum, binary(sine.replace('sin', name)), { effort: 'quick' });
  expect(verdict === 'mismatch' || blamesSubject).toBe(true);
});

test('a volatile store to a new internal variable is a mismatch', () => {
  const after = binary(`store volatile i8 1, ptr @n\n${add}`, '@n = internal global i8 0');
  expect(judged(sum, after, { effort: 'quick' }).verdict).toBe('mismatch');
});

describe('the subject is not blamed for', () => {
  const assembled = (rest) => binary(`call void asm "nop", ""()\n${rest}`);
  test.for([
    ['assembly that the old program has too', assembled(add), assembled(same('r')), 'unsupported'],
    ['a new fence', binary(add), binary(`fence seq_cst\n${add}`), 'passed'],
    ['a helper that the old program calls too', calling('helper'), calling('helper', same('r')), 'passed'],
    ['one library call in place of another', calling('toupper'), calling('tolower'), 'undecided'],
    ['one intrinsic in place of another', through('llvm.amdgcn.sin.f16'), through('llvm.amdgcn.cos.f16'), 'undecided'],
    ['a maths call in place of a sine', binary(sine), through('__nv_fast_sinf'), 'undecided'],
    // LangRef: such a definition may be discarded at will.
    ['a body that is available elsewhere', helper('available_externally'), through('h'), 'undecided'],
    ['a hint to the optimiser', sum, ending('llvm.sideeffect'), 'passed'],
    ['a trap in place of UB', guarded(''), guarded('call void @llvm.trap()', 'declare void @llvm.trap()'), 'passed'],
  ])('%s', ([, before, after, expected]) => {
    const { verdict, blamesSubject } = judged(before, after, { effort: 'quick' });
    expect([verdict, blamesSubject]).toEqual([expected, undefined]);
  });
});

const file = scratchFiles();

test.for([
  ['exit', 'in place of UB', guarded(''), undefined],
  ['trap', 'in place of UB', guarded(''), undefined],
  ['exit', 'where the IR goes on', sum, true],
  ['trap', 'where the IR goes on', sum, true],
])("PTX's %s %s", async ([instruction, , ir, isBlamed]) => {
  const ptx = `.version 7.0\n.target sm_80\n.address_size 64
    .visible .func (.param .b16 r) f(.param .b16 a, .param .b16 b) {
    .reg .b16 %h<4>;\n.reg .pred %p;
    ld.param.b16 %h0, [a];\nld.param.b16 %h1, [b];\nmov.b16 %h2, 0x3C00;\nsetp.gt.f16 %p, %h0, %h2;
    @%p ${instruction};
    add.rn.f16 %h3, %h0, %h1;\nst.param.b16 [r], %h3;\nret;\n}\n`;
  const files = [file('f.ll', ir), file('f.ptx', ptx)];
  const [{ verdict, blamesSubject }] = await compareFiles(...files, { effort: 'quick' }, { onWarning() {} });
  expect([verdict, blamesSubject]).toEqual([isBlamed ? 'undecided' : 'passed', isBlamed]);
});
