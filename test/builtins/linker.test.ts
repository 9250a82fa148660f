import { expect, test } from 'vitest';
import { programOf } from '../../interp/ir/module.ts';
import { parseFunctionIn, readModule } from '../../interp/ir/parse/parser.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { linker } from '../../src/builtins/linker.ts';
import { expectRefusal, halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { calling, runLinked, verdictOf } from './support.ts';

const file = scratchFiles();
const resultOf = (text, args, libraries) => runLinked(text, [args], libraries)[0].value;
const twice = 'define half @vendor(half %x) { %r = fadd half %x, %x\n ret half %r }';
const vendorCall = calling('vendor', 'half', ['half']);

test('a program with nothing to link is returned as it is', () => {
  const program = programOf(readModule(vendorCall), 'f');
  expect(linker([])(program)).toBe(program);
});

test("the first library wins, and a user's wins over a shipped one", () => {
  const constant = (value) => `define float @sqrtf(float %x) { ret float ${value} }`;
  expect(resultOf(calling('sqrtf', 'float', ['float']), '16', [constant('1.0'), constant('2.0')])).toBe('0x3f800000');
});

test("a library's helpers, globals and metadata do not clash, and it may call other libraries", () => {
  const side = (value) => `@table = constant half ${value}
    define half @helper() { %v = load half, ptr @table, !noundef !0\n ret half %v }
    !0 = !{}\n`;
  const library = `${side('16.0')} declare half @sqrtf16(half)
    define half @vendor() { %v = call half @helper()\n %r = call half @sqrtf16(half %v)\n ret half %r }`;
  const text = `${side('1.0')} declare half @vendor()
    define half @f() { %a = call half @vendor()\n %b = call half @helper()\n %r = fadd half %a, %b\n ret half %r }`;
  expect(resultOf(text, '', [library])).toBe('0x4500');
  const linked = linker([readModule(library)])(programOf(readModule(text), 'f'));
  expect(resultOf(printModule(linked.module), '')).toBe('0x4500');
});

test.for([
  ['vendor', [twice]],
  ['fabsf16', []],
])("the attributes and convention of @%s's declaration apply", ([name, libraries]) => {
  const declared = (words) => calling(name, 'half', ['half']).replace('declare', `declare ${words}`);
  expect(resultOf(declared('nofpclass(inf)'), 'inf', libraries)).toBe('poison');
  expect(resultOf(declared('spir_func'), '0', libraries)).toBe('ub');
  expect(resultOf(declared('spir_func').replace('call', 'call spir_func'), '0', libraries)).toBe('0x0000');
});

test('typed pointers, address spaces and halves stored as i16 fit', () => {
  const library = 'define half @get(ptr %p) { %v = load half, ptr %p\n ret half %v }';
  expect(resultOf(calling('get', 'i16', ['i16 addrspace(1)*']), '[0x3e00]', [library])).toBe('0x3e00');
  expect(resultOf(calling('_Z4fabsDv2_Dh', '<2 x i16>', ['<2 x i16>']), '[0xbc00, 1]')).toEqual(['0x3c00', '0x0001']);
});

test('a function that is called without a declaration is linked', () => {
  const module = readModule(vendorCall);
  const fn = parseFunctionIn('define float @f(float %x) { %r = call float @floorf(float %x)\n ret float %r }', module);
  const linked = linker([])({ fn, module: { ...module, functions: new Map([['f', fn]]) } });
  expect(linked.fn.blocks[0].instructions[0].op).toBe('floor');
});

test('a shipped name with other types is left undefined', () => {
  const program = programOf(readModule(calling('round', 'i32', ['ptr'])), 'f');
  expect(linker([])(program)).toBe(program);
});

test.for([
  ['call float @floorf(float %x)', 'call float @llvm.floor.f32(float %x)', 'proved'],
  ['call float @floorf(float %x)', 'call float @llvm.ceil.f32(float %x)', 'mismatch'],
  ['call nnan nsz float @floorf(float %x)', 'call nnan nsz float @llvm.floor.f32(float %x)', 'proved'],
  ['call float @fminf(float %x, float 0.0)', 'call nsz float @llvm.minnum.f32(float %x, float 0.0)', 'passed'],
  ['call float @sinf(float %x)', 'call float @llvm.sin.f32(float %x)', 'passed'],
  ['call float @sinf(float %x)', 'fadd float %x, 0.0', 'mismatch'],
  ['call afn float @floorf(float %x)', 'fadd float %x, 0.0', 'mismatch'],
])('%s against %s is %s', ([before, after, verdict]) => {
  const define = (name, line) => `define float @${name}(float %x) { %r = ${line}\n ret float %r }\n`;
  const declarations =
    'declare float @floorf(float)\n declare float @sinf(float)\n declare float @fminf(float, float)\n';
  expect(verdictOf(declarations + define('src', before) + define('tgt', after))).toBe(verdict);
});

test('--lib serves run, compare and check, and the subject never sees it', async () => {
  const [program, library] = [file('program.ll', vendorCall), file('lib.ll', twice)];
  const inlined = file('inlined.ll', twice.replace('vendor', 'f'));
  const script = `const text = require('fs').readFileSync(process.argv[2], 'utf8');
    require('fs').copyFileSync(text.includes('fadd') ? 'missing' : ${JSON.stringify(inlined)}, process.argv[3]);`;
  const command = `"${process.execPath}" "${file('inline.cjs', script)}" {in} {out}`;
  const results = await Promise.all(
    [
      ['run', program, '--args', '1.5'],
      ['compare', program, inlined],
      ['check', program, '--cmd', command],
    ].map(async (words) => (await halfcheckJson([...words, '--lib', library])).results[0]),
  );
  expect(results).toMatchObject([{ value: '0x4200' }, { verdict: 'proved' }, { verdict: 'proved' }]);
});

test.for([
  [
    twice.replaceAll('half', 'float'),
    /@vendor is declared as half \(half\), but .*bad.ll defines it as float \(float\)/,
  ],
  ['declare half @vendor(half)', /defines no externally visible function/],
])('a library that cannot serve is refused: %#', async ([library, cause]) => {
  const words = ['run', file('program.ll', vendorCall), '--args', '1', '--lib', file('bad.ll', library)];
  expectRefusal(await halfcheck(words), 2, cause);
});
