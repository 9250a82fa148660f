import { describe, expect, test } from 'vitest';
import { vectorProgram } from '../../fuzz/generator/vectors/programs.ts';
import { randomFor } from '../../fuzz/random.ts';
import { candidates } from '../../fuzz/reduce/candidates.ts';
import { mergeModules } from '../../interp/ir/merge.ts';
import { programOf } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { withFixedLengths } from '../../interp/ir/vectors/fixed-length.ts';
import { run } from '../../src/api/library.ts';
import { vscaleRangeIn } from '../../src/subjects/common/flags.ts';
import { runTool } from '../../src/system/tool.ts';
import { needTools } from '../support/environment.ts';
import { judged } from './support.ts';

/** `nx4i8` and `v4i8` stand for vector types, outside the names of intrinsics. */
const ir = (text) =>
  text.replace(
    /(?<![.\w])(nx|v)(\d+)(i\d+|half|ptr)/g,
    (_, kind, n, type) => `<${kind === 'nx' ? 'vscale x ' : ''}${n} x ${type}>`,
  );
const quickly = (before, after) => judged(ir(before), ir(after), { effort: 'quick' });
const numbers = (shown) => (Array.isArray(shown) ? shown.map(numbers) : shown === 'poison' ? shown : Number(shown));
const P = 'poison';

describe('an intrinsic gives what LangRef says', () => {
  const parameters = 'nx4i8 %a, nx4i8 %b, nx4i1 %m';
  const args = '[1, 2, 3, 4, 5, 6, 7, 8], [11, 12, 13, 14, 15, 16, 17, 18], [0, 1, 1, 0, 1, 0, 1, 0]';
  test.each([
    ['i32 @llvm.vscale.i32()', 2],
    ['nx4i8 @llvm.experimental.stepvector.nxv4i8()', [0, 1, 2, 3, 4, 5, 6, 7]],
    ['nx4i8 @llvm.experimental.vector.reverse.nxv4i8(nx4i8 %a)', [8, 7, 6, 5, 4, 3, 2, 1]],
    ['nx2i8 @llvm.vector.extract.nxv2i8.nxv4i8(nx4i8 %a, i64 2)', [5, 6, 7, 8]],
    ['v2i8 @llvm.vector.extract.v2i8.nxv4i8(nx4i8 %a, i64 2)', [3, 4]],
    ['v2i8 @llvm.vector.extract.v2i8.nxv4i8(nx4i8 %a, i64 8)', [P, P]],
    ['nx4i8 @llvm.vector.insert.nxv4i8.nxv2i8(nx4i8 %a, nx2i8 splat (i8 9), i64 2)', [1, 2, 3, 4, 9, 9, 9, 9]],
    ['nx4i8 @llvm.vector.splice.nxv4i8(nx4i8 %a, nx4i8 %b, i32 -2)', [7, 8, 11, 12, 13, 14, 15, 16]],
    ['nx4i8 @llvm.vector.splice.left.nxv4i8(nx4i8 %a, nx4i8 %b, i32 1)', [2, 3, 4, 5, 6, 7, 8, 11]],
    [
      '{nx2i8, nx2i8} @llvm.vector.deinterleave2.nxv4i8(nx4i8 %a)',
      [
        [1, 3, 5, 7],
        [2, 4, 6, 8],
      ],
    ],
    ['v6i8 @llvm.vector.interleave3.v6i8(v2i8 <i8 0, i8 3>, v2i8 <i8 1, i8 4>, v2i8 <i8 2, i8 5>)', [0, 1, 2, 3, 4, 5]],
    ['nx4i8 @llvm.experimental.vector.compress.nxv4i8(nx4i8 %a, nx4i1 %m, nx4i8 %b)', [2, 3, 5, 7, 15, 16, 17, 18]],
    ['i8 @llvm.experimental.vector.extract.last.active.nxv4i8(nx4i8 %a, nx4i1 %m, i8 0)', 7],
    ['i32 @llvm.experimental.cttz.elts.i32.nxv4i1(nx4i1 %m, i1 false)', 1],
    [
      'nx4i1 @llvm.experimental.vector.match.nxv4i8.v2i8(nx4i8 %a, v2i8 <i8 3, i8 4>, nx4i1 %m)',
      [0, 0, 1, 0, 0, 0, 0, 0],
    ],
    ['nx4i1 @llvm.get.active.lane.mask.nxv4i1.i8(i8 253, i8 255)', [1, 1, 0, 0, 0, 0, 0, 0]],
    ['nx4i8 @llvm.vp.add.nxv4i8(nx4i8 %a, nx4i8 %b, nx4i1 %m, i32 5)', [P, 14, 16, P, 20, P, P, P]],
    ['nx4i8 @llvm.vp.udiv.nxv4i8(nx4i8 %a, nx4i8 zeroinitializer, nx4i1 %m, i32 1)', [P, P, P, P, P, P, P, P]],
    ['nx4i8 @llvm.vp.merge.nxv4i8(nx4i1 %m, nx4i8 %a, nx4i8 %b, i32 4)', [11, 2, 3, 14, 15, 16, 17, 18]],
    ['i8 @llvm.vp.reduce.add.nxv4i8(i8 100, nx4i8 %a, nx4i1 %m, i32 5)', 110],
    ['i8 @llvm.vp.reduce.umin.nxv4i8(i8 100, nx4i8 %a, nx4i1 %m, i32 5)', 2],
    ['nx4i8 @llvm.experimental.vp.reverse.nxv4i8(nx4i8 %a, nx4i1 %m, i32 5)', [P, 4, 3, P, 1, P, P, P]],
    [
      'nx4i8 @llvm.experimental.vp.splice.nxv4i8(nx4i8 %a, nx4i8 %b, i32 -2, nx4i1 splat (i1 true), i32 5, i32 4)',
      [4, 5, 11, 12, P, P, P, P],
    ],
  ])('%s', (call, expected) => {
    const type = call.slice(0, call.indexOf(' @'));
    const text = `define ${type} @f(${parameters}) {\n%r = call ${call}\nret ${type} %r\n}`;
    expect(numbers(run(ir(text), { args }).value)).toEqual(expected);
  });

  test.each([
    ['@llvm.masked.compressstore.v4i8(v4i8 %a, ptr %p, v4i1 %m)', [2, 4, 0, 0, 0, 0, 0]],
    ['@llvm.experimental.vp.strided.store.v4i8.p0.i64(v4i8 %a, ptr %p, i64 2, v4i1 %m, i32 4)', [0, 0, 2, 0, 0, 0, 4]],
    ['@llvm.experimental.vector.histogram.add.v4p0.i8(v4ptr %same, i8 5, v4i1 %m)', [10, 0, 0, 0, 0, 0, 0]],
  ])('%s', (call, expected) => {
    const text = `define void @f(ptr %p, v4i8 %a, v4i1 %m) {
      %same = getelementptr i8, ptr %p, v4i64 zeroinitializer
      call void ${call}
      ret void
    }`;
    const { memory } = run(ir(text), { args: '[0, 0, 0, 0, 0, 0, 0], [1, 2, 3, 4], [0, 1, 0, 1]' });
    expect(numbers(memory['%p'])).toEqual(expected);
  });
});

describe('each permitted vscale is tried', () => {
  const scaled = (body, attributes = '') =>
    `define i8 @f(i8 %x) ${attributes} {\n%v = call i8 @llvm.vscale.i8()\n${body}\nret i8 %r\n}`;
  const sum = '%r = add i8 %x, %v';
  const upTo = (most) => `%w = call i8 @llvm.umin.i8(i8 %v, i8 ${most})\n%r = add i8 %x, %w`;
  const from = (least) => upTo(least).replace('umin', 'umax');
  test.each([
    [upTo(1), '', 2],
    [upTo(2), '', 4],
    [upTo(2), 'vscale_range(1,2)', undefined],
    [upTo(8), 'vscale_range(8,16)', 16],
    [upTo(8), 'vscale_range(1,16)', 16],
    [upTo(8), 'vscale_range(1,8)', undefined],
    [from(2), '', 1],
    [from(2), '"target-features"="+v"', undefined],
  ])('%s %s', (body, attributes, vscale) => {
    const result = quickly(scaled(sum, attributes), scaled(body, attributes));
    expect([result.verdict, result.vscale]).toEqual([vscale ? 'mismatch' : 'passed', vscale]);
  });

  test('a range that only the new program promises is a fault', () =>
    expect(quickly(scaled(sum), scaled(upTo(2), 'vscale_range(1,2)'))).toMatchObject({
      verdict: 'mismatch',
      vscale: 4,
    }));

  test.each([
    ['vscale_range(1,16)', 'vscale_range(1,8)', 'mismatch'],
    ['vscale_range(2,4096)', 'vscale_range(2,2048)', 'undecided'],
    ['vscale_range(1,8)', 'vscale_range(1,16)', 'passed'],
    ['vscale_range(2)', 'vscale_range(2, 2)', 'unchanged'],
  ])('%s becomes %s', (before, after, verdict) =>
    expect(quickly(scaled(sum, before), scaled(sum, after)).verdict).toBe(verdict),
  );

  test("opt's flags bound it too", () =>
    expect(vscaleRangeIn(['-riscv-v-vector-bits-min=256', '-riscv-v-vector-bits-max', '512'])).toEqual([4, 8]));
});

test('a pass may settle what get.vector.length gives', () => {
  const giving = (call) => `define i32 @f(i32 %n) {\n%r = call i32 @llvm.${call}\nret i32 %r\n}`;
  const asked = giving('experimental.get.vector.length.i32(i32 %n, i32 4, i1 false)');
  expect(quickly(asked, giving('umin.i32(i32 %n, i32 4)')).verdict).toBe('passed');
});

test('memory behind an address that arrives as an integer is never passed unseen', () => {
  const storing = (value) => `define void @f([2 x i64] %span) {
      %size = extractvalue [2 x i64] %span, 0
      %empty = icmp slt i64 %size, 1
      br i1 %empty, label %exit, label %body
    body:
      %address = extractvalue [2 x i64] %span, 1
      %p = inttoptr i64 %address to ptr
      store i8 ${value}, ptr %p
      br label %exit
    exit:
      ret void
    }`;
  expect(quickly(storing(1), storing(2))).toMatchObject({
    verdict: 'undecided',
    reason: expect.stringContaining('%span'),
  });
});

describe('a vectorised loop', () => {
  const header = 'define void @f(ptr noalias %p, i64 %n) {\nentry:';
  const scalarLoop = (from, start) => `
    loop:
      %i = phi i64 [${start}, %${from}], [%next, %loop]
      %at = getelementptr i8, ptr %p, i64 %i
      %x = load i8, ptr %at
      %y = add i8 %x, 1
      store i8 %y, ptr %at
      %next = add i64 %i, 1
      %more = icmp ult i64 %next, %n
      br i1 %more, label %loop, label %exit
    exit:
      ret void
    }`;
  const guard = '%none = icmp eq i64 %n, 0\nbr i1 %none, label %exit, label';
  const scalar = `${header}\n${guard} %loop\n${scalarLoop('entry', 0)}`;
  const withTail = (addend) => `${header}
      %v = call i64 @llvm.vscale.i64()
      %step = shl i64 %v, 6
      br label %test
    test:
      %j = phi i64 [0, %entry], [%end, %body]
      %end = add i64 %j, %step
      %fits = icmp ule i64 %end, %n
      br i1 %fits, label %body, label %tail
    body:
      %q = getelementptr i8, ptr %p, i64 %j
      %wide = load nx64i8, ptr %q, align 1
      %late = icmp uge i64 %j, 256
      %long = icmp eq i64 %v, 4
      %both = and i1 %late, %long
      %addend = select i1 %both, nx64i8 splat (i8 ${addend}), nx64i8 splat (i8 1)
      %sum = add nx64i8 %wide, %addend
      store nx64i8 %sum, ptr %q, align 1
      br label %test
    tail:
      %done = icmp eq i64 %j, %n
      br i1 %done, label %exit, label %loop
    ${scalarLoop('tail', '%j')}`;
  const withLengths = (advance) => `${header}
      %v = call i64 @llvm.vscale.i64()
      %step = shl i64 %v, 2
      ${guard} %body
    body:
      %j = phi i64 [0, %entry], [%end, %body]
      %left = sub i64 %n, %j
      %evl = call i32 @llvm.experimental.get.vector.length.i64(i64 %left, i32 4, i1 true)
      %q = getelementptr i8, ptr %p, i64 %j
      %wide = call nx4i8 @llvm.vp.load.nxv4i8.p0(ptr align 1 %q, nx4i1 splat (i1 true), i32 %evl)
      %sum = add nx4i8 %wide, splat (i8 1)
      call void @llvm.vp.store.nxv4i8.p0(nx4i8 %sum, ptr align 1 %q, nx4i1 splat (i1 true), i32 %evl)
      %taken = zext i32 %evl to i64
      %end = add i64 %j, ${advance}
      %more = icmp ult i64 %end, %n
      br i1 %more, label %body, label %exit
    exit:
      ret void
    }`;

  test('passes with a scalar tail', () => expect(quickly(scalar, withTail(1)).verdict).toBe('passed'));
  test('passes with an explicit vector length', () =>
    expect(quickly(scalar, withLengths('%taken')).verdict).toBe('passed'));
  test('is caught if only its second trip of 256 lanes is wrong', () =>
    expect(quickly(scalar, withTail(2))).toMatchObject({ verdict: 'mismatch', vscale: 4 }));
  test('is caught if it counts on the greatest length that get.vector.length may give', () =>
    expect(quickly(scalar, withLengths('%step')).lines.join()).toContain('the least that it may'));
});

test.each([
  ['nx4i8 @llvm.vector.partial.reduce.add.nxv4i8.nxv8i8(nx4i8 %a, nx8i8 splat (i8 1))', 'partial reduction'],
  ['nx4i8 @llvm.aarch64.sve.rev.nxv4i8(nx4i8 %a)', 'llvm.aarch64.sve.rev'],
  ['nx4i8 @llvm.vp.add.nxv4i8(nx4i8 %a, i32 1)', 'would not accept'],
])('%s is unsupported', (call, reason) => {
  const text = (body) => `define nx4i8 @f(nx4i8 %a) {\n%r = ${body}\nret nx4i8 %r\n}`;
  expect(quickly(text(`call ${call}`), text('freeze nx4i8 %a'))).toMatchObject({
    verdict: 'unsupported',
    reason: expect.stringContaining(reason),
  });
});

test('the reducer drops predication', () => {
  const text = ir(`define nx4half @f(nx4half %a, nx4i1 %m, i32 %n) {
    %r = call nx4half @llvm.vp.fmul.nxv4f16(nx4half %a, nx4half %a, nx4i1 %m, i32 %n)
    ret nx4half %r
  }`);
  const smaller = [...candidates(programOf(readModule(text, 'f.ll'), 'f'))].map(({ program }) =>
    printModule(program.module),
  );
  expect(smaller.join()).toContain('fmul <vscale x 4 x half> %a, %a');
});

test('LLVM accepts the generated programs, and each has a form of fixed length', async (context) => {
  needTools(context, 'opt-22');
  const options = { vectorPrograms: { leastVscale: 1 } };
  const programs = Array.from(
    { length: 1200 },
    (_, at) => vectorProgram(randomFor(1, at), `f${at}`, options) ?? [],
  ).flat();
  const input = printModule(mergeModules(programs.map(({ module }) => module)));
  const { stderr } = await runTool('opt-22', ['-passes=verify', '-disable-output'], { input, timeoutMs: 60_000 });
  expect(stderr.toString()).toBe('');
  expect(input).toMatch(/llvm\.vp\.fadd\.nxv/);
  for (const program of programs)
    expect(printModule(withFixedLengths(program, { vscale: 2 }).module)).not.toMatch(/<vscale|@llvm\.vp/);
});

test('passes for AMDGPU get no scalable vector', () => {
  const count = (triple) =>
    Array.from({ length: 1000 }, (_, index) =>
      vectorProgram(randomFor(1, index), 'f', { triple, vectorPrograms: {} }),
    ).filter((program) => program && printModule(program.module).includes('<vscale')).length;
  expect(count('amdgcn-amd-amdhsa')).toBe(0);
  expect(count('x86_64-linux-gnu')).toBeGreaterThan(0);
});
