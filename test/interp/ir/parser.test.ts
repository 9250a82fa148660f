import { describe, expect, test } from 'vitest';
import { instructionsOf } from '../../../interp/ir/module.ts';
import { parseFunctionIn, parseModule, readModule } from '../../../interp/ir/parse/parser.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { needTools } from '../../support/environment.ts';
import { fixture, llvmComplaint, refusal } from './texts.ts';

const tour = readModule(fixture('opaque-pointers'));
const bodyOf = (module, name) => instructionsOf(module.functions.get(name));
const initializer = (constant) => readModule(`@g = global ${constant}`).globals.get('g').initializer;

describe('literals', () => {
  test.each([
    ['half 0xH3c00', 0x3c00n],
    ['half 0xH1', 1n],
    ['bfloat 0xR3F80', 0x3f80n],
    ['half 0x3FF0000000000000', 0x3c00n],
    ['half 0x7FF4000000000000', 0x7d00n],
    ['float 0x0', 0n],
    ['half +1.5', 0x3e00n],
    ['half 1.', 0x3c00n],
    ['half -0.0', 0x8000n],
    ['double 0.1', 0x3fb999999999999an],
    ['half f0x3C00', 0x3c00n],
    ['float f0x3DCCCCCD', 0x3dcccccdn],
    ['half +inf', 0x7c00n],
    ['bfloat -inf', 0xff80n],
    ['half -qnan', 0xfe00n],
    ['half +nan(0x1)', 0x7e01n],
    ['half nan(0x1)', 0x7e01n],
    ['float -snan(0x1)', 0xff800001n],
    ['half 0x1.8p0', 0x3e00n],
    ['half -0x1.p-24', 0x8001n],
    ['float 1.000000e-01', 0x3dcccccdn],
    ['half 5.960460e-08', 1n],
    ['half 0.1', 0x2e66n],
    ['float 0.1', 0x3dcccccdn],
    ['half 0x1.002p0', 0x3c00n],
    ['half 0x1.0021p0', 0x3c01n],
    ['i8 -1', 255n],
    ['i1 true', 1n],
    ['i16 u0xFF', 255n],
    ['i16 s0xFF', 0xffffn],
    ['i128 18446744073709551617', 2n ** 64n + 1n],
  ])('%s', (constant, bits) => expect(initializer(constant).bits).toBe(bits));

  const misfits = [
    'half 1',
    'half 1e0',
    'half 1.0e+10',
    'half 1.0e-10',
    'float 0x3F800000',
    'half 0xR3F80',
    'double 0xH3C00',
    'half 0x7FF0000000000001',
    'half f0x13C00',
    'half +snan(0x0)',
    'half +nan(0x200)',
    'half 0x1.0p99999999999999999999',
    'i8 1.0',
    'i8 true',
    'i8 null',
    'ptr 0',
  ];
  test.each(misfits)('%s is refused', (constant) => expect(refusal(`@g = global ${constant}`)).toBeDefined());

  test('LLVM refuses those too', (context) => {
    needTools(context, 'llvm-as-22');
    expect(misfits.filter((constant) => !llvmComplaint(22, `@g = global ${constant}`))).toEqual([]);
  });

  test('a splat fills every lane', () => {
    expect(initializer('<3 x i8> splat (i8 7)').members.map((lane) => lane.bits)).toEqual([7n, 7n, 7n]);
  });

  test('a string is unescaped', () => {
    expect([...initializer('[7 x i8] c"\\5c\\\\é\\z\\00"').bytes]).toEqual([92, 92, 0xc3, 0xa9, 92, 122, 0]);
  });
});

describe('names', () => {
  test('unnamed parameters, blocks and results are numbered', () => {
    const { parameters, blocks } = tour.functions.get('shared');
    const names = [parameters[0].name, blocks[0].label, ...bodyOf(tour, 'shared').map(({ name }) => name)];
    expect(names).toEqual(['0', '1', '2', '3', '5', 'a b', 'c', 'r', undefined]);
  });

  test('a numbered global gets a free name, in kept text too', () => {
    expect(tour.globals.get('anon.0').initializer.name).toBe('anon.0_');
    expect(tour.metadata.get('!1')).toBe('!{ptr @anon.0_, !"a;b"}');
    expect(tour.functions.get('unwinds').unreadBody.text).toContain('@printf(ptr @anon.0_)');
  });

  test('a quoted number is not a number', () => {
    expect(refusal('define i8 @f(i8 %0, i8 %"0") { ret i8 %"0" }')).toBeUndefined();
  });
});

describe('modules', () => {
  test('a struct may be used before its definition', () => {
    expect(tour.types.get('outer').fields[0]).toBe(tour.types.get('inner'));
    expect(tour.types.get('inner')).toMatchObject({ packed: true, opaque: false });
    expect(tour.types.get('hidden').opaque).toBe(true);
  });

  test('attribute groups are resolved', () => {
    expect(tour.functions.get('shared').attributes).toEqual([
      { name: 'nounwind' },
      { name: 'memory', argument: 'argmem: read' },
      { name: 'alignstack', argument: '8' },
      { name: '"denormal-fp-math"', argument: 'preserve-sign,ieee' },
    ]);
  });

  test('unknown and newer attributes are kept', () => {
    const { attributes, parameters } = readModule(
      'declare void @f(half shiny(1, 2) %x) sparkly denormal_fpenv(ieee|preservesign, float: dynamic)',
    ).functions.get('f');
    expect(parameters[0].attributes).toEqual([{ name: 'shiny', argument: '1, 2' }]);
    expect(attributes[1]).toEqual({ name: 'denormal_fpenv', argument: 'ieee|preservesign, float: dynamic' });
  });

  test('intrinsics of the table become operations', () => {
    const [, , fma, sqrt] = bodyOf(tour, 'shared');
    expect(fma).toMatchObject({
      op: 'fma',
      flags: ['nnan'],
      site: { tail: 'tail', attributes: [{ name: 'nounwind' }] },
    });
    expect([sqrt.op, sqrt.site]).toEqual(['sqrt', undefined]);
  });

  test('debug records and calls are dropped', () => {
    expect(bodyOf(tour, 'debugged').map(({ op }) => op)).toEqual(['fneg', 'fadd', 'ret']);
    const module = readModule(`declare void @llvm.dbg.value(metadata, metadata, metadata)
      define void @f(half %x) { call void @llvm.dbg.value(metadata half %x, metadata !0, metadata !0) ret void }
      !0 = !{}`);
    expect([[...module.functions.keys()], bodyOf(module, 'f').length]).toEqual([['f'], 1]);
  });

  test.each([
    ['indirectbr ptr %p, []', 'indirectbr'],
    ['%v = va_arg ptr %p, half', 'va_arg'],
  ])('a body with "%s" is kept as text', (instruction, name) => {
    const { functions } = readModule(
      `define void @f(ptr %p) { ${instruction} ret void } define void @g() { ret void }`,
    );
    expect(functions.get('f').unreadBody.reason).toBe(`the instruction ${name}`);
    expect(functions.get('g').blocks).toHaveLength(1);
  });

  test('aliases name their target', () => {
    expect([...tour.aliases.values()].map(({ target }) => target)).toEqual(['shared', undefined]);
  });

  test('results are typed pointers where the text has them', () => {
    const [slot, , , field] = bodyOf(readModule(fixture('typed-pointers')), 'walk');
    expect([slot.type.text, field.type.text, bodyOf(tour, 'memory')[0].type.text]).toEqual(['half*', 'half*', 'ptr']);
  });

  test('line ends, a byte order mark and block comments change nothing', () => {
    const saved = `\ufeff/* café */${fixture('opaque-pointers').replaceAll('\n', '\r\n')}`;
    expect(printModule(readModule(saved))).toBe(printModule(tour));
  });

  test('a function can be read without its module', () => {
    const text = `define bfloat @f(%inner %s) #7 {
      call void @elsewhere(), !dbg !99
      %b = extractvalue %inner %s, 1
      ret bfloat %b
    }`;
    const fn = parseFunctionIn(text, tour);
    expect(fn.parameters[0].type).toBe(tour.types.get('inner'));
    expect([fn.attributes, fn.offset, instructionsOf(fn)[1].type.text]).toEqual([[], undefined, 'bfloat']);
    expect(() => parseFunctionIn('', tour)).toThrow('expected one function');
  });
});

describe('errors', () => {
  test('give the file, the line, the column and the line itself', () => {
    const error = refusal('define half @f(half %x) {\n  %y = fadd half %x %x\n  ret half %y\n}');
    expect(error.message).toBe("in.ll:2:21: expected ',', found '%x'");
    expect(error.excerpt).toBe(`  %y = fadd half %x %x\n${' '.repeat(20)}^`);
  });

  test.each([
    ['define void @f() { faddd half 1.0, 1.0 }', "expected an instruction, found 'faddd'"],
    ['define void @f() { ret void', 'the end of the file'],
    ['define void @f() { %v = va_arg ptr null, half', "expected '}'"],
    ['@g = global [1 x i8] c"a', 'never closed'],
    ['@g = global %T undef', 'the type %T is not defined'],
    ['%T = type {} %T = type {}', 'defined twice'],
    ['@g = global i8 0 declare void @g()', '@g is defined twice'],
    ['define void @f() { ret void, !dbg !4 }', '!4 is not defined'],
    ['define void @f(i8 %1, i8 %0) { ret void }', 'out of order'],
    ['declare void @f(half nofpclass(big))', 'nofpclass'],
    ['@g = global i8 0, align 3', 'power of two'],
    ['BC\u00c0\u00de', 'top-level'],
  ])('%s', (text, problem) => expect(refusal(text).problem).toContain(problem));
});

describe('limits', () => {
  const nested = (open, inner, close, depth) => open.repeat(depth) + inner + close.repeat(depth);
  const chain = (depth, define) => Array.from({ length: depth }, (_, index) => define(index)).join('\n');

  test('what is just within them is read', () => {
    expect(refusal(`@g = global ${nested('[1 x ', 'i1024', ']', 256)} undef`)).toBeUndefined();
    expect(refusal('@g = global <4096 x half> splat (half 1.0)')).toBeUndefined();
  });

  test.each([
    ['lanes', '@g = global <4097 x half> undef', 'limit of 4096 lanes'],
    ['bits', '@g = global i1025 0', 'limit of 1024 bits'],
    ['digits', `@g = global i8 ${'9'.repeat(100_000)}`, 'limit of 1024 bits'],
    ['types', `@g = global ${nested('[1 x ', 'i8', ']', 257)} undef`, 'limit of 256'],
    ['unclosed types', `@g = global ${'{'.repeat(100_000)}`, 'limit of 256'],
    ['pointers', `@g = global i8${'*'.repeat(100_000)} null`, 'limit of 256'],
    ['function types', `@g = global ${'i8('.repeat(100_000)}`, 'limit of 256'],
    ['constants', `@g = global ${'i8 add ('.repeat(100_000)}`, 'limit of 256'],
    ['named structs', `${chain(20_000, (n) => `%${n} = type { %${n + 1} }`)} %20000 = type {}`, 'limit of 256'],
    ['the same, inside out', `%0 = type {} ${chain(300, (n) => `%${n + 1} = type { %${n} }`)}`, 'limit of 256'],
    ['recursive structs', '%T = type { %T, %T }', 'contains itself'],
    ['nested aliases', `%0 = type i8 ${chain(300, (n) => `%${n + 1} = type [1 x %${n}]`)}`, 'limit of 256'],
    ['doubling aliases', `%0 = type i8 ${chain(60, (n) => `%${n + 1} = type [1 x { %${n}, %${n} }]`)}`, '64 MiB'],
  ])('%s', (_, text, problem) => expect(refusal(text).problem).toContain(problem));

  test('the size of a file', () => {
    expect(() => parseModule(' '.repeat(2 ** 26 + 1))).toThrow('limit of 64 MiB');
  });

  test('a long chain of blocks, and deep metadata, need no deep stack', () => {
    const blocks = chain(20_000, (n) => `b${n}: br i1 %c, label %b${n + 1}, label %b20000`);
    expect(refusal(`define void @f(i1 %c) { ${blocks} b20000: ret void }`)).toBeUndefined();
    expect(refusal(`!0 = ${nested('!{', '', '}', 50_000)}`)).toBeUndefined();
  });
});
