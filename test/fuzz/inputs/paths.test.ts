import { describe, expect, test } from 'vitest';
import { spell } from '../../../interp/reference/shown-values.ts';
import { repeatedOffset, repeatThroughout } from '../../../interp/signature/repetition.ts';
import { compare, run } from '../../../src/api/library.ts';
import { programFrom, search } from './setup.ts';

/** `out[i] = body` for `i` below `trips`, where `body` makes %r of %v, which is `x[index]`. The counter is in an alloca. */
const loop = ({
  parameters = 'ptr noalias %out, ptr noalias %x, i32 %n',
  start = '',
  trips = '%n',
  index = '%i',
  body = '%r = fmul half %v, 3.0',
}) => `
  define void @f(${parameters}) {
  entry:
    %counter = alloca i32
    store i32 0, ptr %counter
    ${start}
    br label %test
  test:
    %i = load i32, ptr %counter
    %more = icmp slt i32 %i, ${trips}
    br i1 %more, label %body, label %exit
  body:
    %index = ${index.startsWith('%') ? `add i32 ${index}, 0` : index}
    %from = getelementptr inbounds half, ptr %x, i32 %index
    %v = load half, ptr %from
    ${body}
    %to = getelementptr inbounds half, ptr %out, i32 %i
    store half %r, ptr %to
    %next = add nsw i32 %i, 1
    store i32 %next, ptr %counter
    br label %test
  exit:
    ret void
  }`;
const wrongIf = (condition) => `%is = ${condition}
  %factor = select i1 %is, half 2.0, half 3.0
  %r = fmul half %v, %factor`;
/** A load from a function with a stack slot may be undef, so this is not proved by parts. */
const negated = '%minus = fneg half %v\n%r = fmul half %minus, -3.0';
const judged = (before, after, effort = 'quick') => compare(before, after, { effort }).results[0];

const matrix = {
  parameters: 'ptr %m',
  start: `%rows = load i32, ptr %m
    %at.cols = getelementptr i8, ptr %m, i64 4
    %cols = load i32, ptr %at.cols
    %n = mul nsw i32 %rows, %cols
    %at.x = getelementptr i8, ptr %m, i64 8
    %x = load ptr, ptr %at.x
    %at.out = getelementptr i8, ptr %m, i64 16
    %out = load ptr, ptr %at.out`,
};

const copiedMatrix = {
  parameters: 'ptr %given',
  start: `%m = alloca [3 x ptr]
    call void @llvm.memcpy.p0.p0.i64(ptr %m, ptr %given, i64 24, i1 false)
    ${matrix.start}`,
};
const range = {
  parameters: 'ptr noalias %out, ptr %x, ptr %end',
  start: `%from.bits = ptrtoint ptr %x to i64
    %end.bits = ptrtoint ptr %end to i64
    %bytes = sub i64 %end.bits, %from.bits
    %halves = ashr exact i64 %bytes, 1
    %n = trunc i64 %halves to i32`,
};

describe('buffers hold what the function touches', () => {
  test.for([
    { why: 'the last of 1,000 trips', form: { trips: '1000' }, wrong: 'icmp eq i32 %i, 999' },
    { why: 'a far offset', form: { index: 'add i32 %i, 300' }, wrong: 'icmp eq i32 %i, 5' },
    { why: 'a walk backwards', form: { index: 'sub i32 0, %i' }, wrong: 'icmp eq i32 %i, 40' },
    { why: 'a wide stride', form: { trips: '8', index: 'mul i32 %i, 4096' }, wrong: 'icmp eq i32 %i, 7' },
    { why: 'a product of lengths in a struct', form: matrix, wrong: 'icmp eq i32 %i, 200' },
    { why: 'a struct that is copied first', form: copiedMatrix, wrong: 'icmp eq i32 %i, 200' },
    { why: 'a pointer to the end', form: range, wrong: 'icmp eq i32 %i, 200' },
    { why: 'an element that only a long run has', form: {}, wrong: 'icmp eq i32 %i, 700' },
  ])('$why', ({ form, wrong }) => {
    expect(judged(loop(form), loop({ ...form, body: wrongIf(wrong) })).verdict).toBe('mismatch');
  });

  test.for([{ index: 'sub i32 -300, %i' }, matrix])('a right form passes: %#', (form) => {
    expect(judged(loop(form), loop({ ...form, body: negated }), 'thorough').verdict).toBe('passed');
  });

  test('a finding lists as much of an array as it takes to repeat it', () => {
    const [before, after] = [loop({}), loop({ body: wrongIf('icmp eq i32 %i, 150') })];
    const { args, expected, actual, memory } = judged(before, after);
    const stored = (text) => run(text, { args: args.map((each) => spell(each)).join(', ') }).memory['%out'][150];
    expect(memory).toEqual({ buffer: '%out', offset: 300 });
    expect([stored(before), stored(after)]).toEqual([expected, actual]);
  });
});

describe('repeated contents', () => {
  test.for([96, 192, 384])('do not hide an index that is off by %i', (distance) => {
    // The old program reads both places, so that only the values can tell.
    const reading = (used) =>
      loop({
        trips: '2',
        body: `%far = getelementptr inbounds half, ptr %from, i32 ${distance}
          %w = load half, ptr %far
          %r = fmul half ${used}, 3.0`,
      });
    expect(judged(reading('%v'), reading('%w')).verdict).toBe('mismatch');
  });

  test('are the same byte by byte and filled whole, on both sides of the origin', () => {
    const [repetition, origin] = [{ periodBytes: 24, unitBytes: 4 }, 203];
    const data = new Uint8Array(700);
    for (let at = 0; at < 24; at++) data[origin + at] = at;
    repeatThroughout(data, origin, repetition);
    expect([...data]).toEqual([...data.keys()].map((at) => repeatedOffset(repetition, at - origin)));
  });
});

describe('inputs enter the blocks of the new program', () => {
  /** The loop, after a block of its own that runs `rare` under some conditions. */
  const guarded = (form, conditions, rare = 'store half 1.0, ptr %out') =>
    loop({
      ...form,
      start: `${form.start ?? ''}
        ${conditions.map((condition, at) => `%c${at} = ${condition}\nbr i1 %c${at}, label %b${at}, label %join\nb${at}:`).join('\n')}
        br label %rare
      rare:
        ${rare}
        ret void
      join:`,
    });
  const strided = { parameters: 'ptr noalias %out, ptr noalias %x, i32 %n, i32 %stride', index: 'mul i32 %i, %stride' };
  const kernel = {
    parameters: 'ptr noalias %out, ptr noalias %x',
    trips: '2',
    start: '%id = call i64 @_Z13get_global_idj(i32 0)',
  };

  test.for([
    { why: 'a guard on a large length', form: {}, conditions: ['icmp sgt i32 %n, 1000'] },
    { why: 'one stride of a long loop', form: strided, conditions: ['icmp sge i32 %n, 128', 'icmp eq i32 %stride, 1'] },
    { why: 'lengths in a struct', form: matrix, conditions: ['icmp eq i32 %cols, 130', 'icmp eq i32 %rows, 3'] },
    { why: 'a high id', form: kernel, conditions: ['icmp eq i64 %id, 777'] },
  ])('$why', ({ form, conditions }) => {
    const declared = (text) => `${text}\ndeclare i64 @_Z13get_global_idj(i32)`;
    expect(judged(declared(loop(form)), declared(guarded(form, conditions)), 'thorough').verdict).toBe('mismatch');
  });

  test.for([
    { why: 'parameters', form: { parameters: 'ptr %out, ptr %x, i32 %n' } },
    { why: 'pointers in a struct', form: matrix },
  ])('an alias check that is too lax, on $why', ({ form }) => {
    const checked = (leastBytes) => {
      const start = `${form.start ?? ''}
        %o = ptrtoint ptr %out to i64
        %p = ptrtoint ptr %x to i64
        %distance = sub i64 %o, %p`;
      const whole = `%all = load <32 x half>, ptr %x, align 2
        %tripled = fmul <32 x half> %all, splat (half 3.0)
        store <32 x half> %tripled, ptr %out, align 2`;
      return guarded({ ...form, start }, ['icmp eq i32 %n, 32', `icmp uge i64 %distance, ${leastBytes}`], whole);
    };
    expect(judged(loop(form), checked(32), 'thorough').verdict).toBe('mismatch');
    expect(judged(loop(form), checked(64), 'thorough').verdict).toBe('passed');
  });

  test('a hard value meets the last element', () => {
    const fused = (isLast) => `%w = fpext half %v to float
      %there = load half, ptr %out
      %addend = getelementptr inbounds half, ptr %y, i32 %i
      %c = load half, ptr %addend
      %wide.a = fpext half %a to float
      %wide.c = fpext half %c to float
      %wide = call float @llvm.fma.f32(float %w, float %wide.a, float %wide.c)
      %twice = fptrunc float %wide to half
      %once = call half @llvm.fma.f16(half %v, half %a, half %c)
      %last = ${isLast}
      %r = select i1 %last, half %twice, half %once`;
    const form = { parameters: 'ptr noalias %out, ptr noalias %x, ptr noalias %y, half %a', trips: '130' };
    const [before, after] = ['icmp eq i32 %i, -1', 'icmp eq i32 %i, 129'].map((last) =>
      loop({ ...form, body: fused(last) }),
    );
    expect(judged(before, after, 'thorough')).toMatchObject({ verdict: 'mismatch', memory: { offset: 258 } });
  });
});

test('poison patterns grow slowly with the lanes, and part any two', () => {
  const patternsOf = (lanes) => {
    const program = programFrom(`define void @f(<${lanes} x half> %a) {\nret void\n}`);
    const patterns = new Set<string>();
    for (const { poison, count } of search([program], { count: 16, poison: true }).batches)
      for (let row = 0; row < count; row++) patterns.add(poison.map((column) => column?.[row] ?? 0).join(''));
    return [...patterns];
  };
  const [few, many] = [128, 1024].map(patternsOf);
  expect(many.length).toBeLessThan(1.5 * few.length);
  for (let a = 0; a < 128; a++)
    for (let b = 0; b < 128; b++)
      if (a !== b && !few.some((each) => each[a] === '1' && each[b] === '0')) expect.fail(`${a}, ${b}`);
});
