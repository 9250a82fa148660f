import { expect, test } from 'vitest';
import { classes } from '../../src/triage/classes.ts';
import { cuda, kept } from '../gpu/support.ts';
import { halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';

const file = scratchFiles();

const program = (body, more = '') => `declare half @llvm.fma.f16(half, half, half)
declare float @llvm.fma.f32(float, float, float)
declare float @llvm.roundeven.f32(float)
declare i1 @llvm.is.fpclass.f16(half, i32)
declare half @llvm.fptrunc.round.f16.f32(float, metadata)
${more}
define half @f(half %a, half %b, half %c) {
${body.replaceAll('; ', '\n')}
ret half %r
}`;
const widened = ['a', 'b', 'c'].map((name) => `%w${name} = fpext half %${name} to float`).join('; ');
const inFloat = (body) => `${widened}; ${body}; %r = fptrunc float %w to half`;
const fma = '%r = call half @llvm.fma.f16(half %a, half %b, half %c)';
const sum = '%r = fadd half %a, %b';
const sums = '%s = fadd half %a, %b; %r = fadd half %s, %c';

const barrier = 'call void @llvm.nvvm.barrier0()';
const exchange = (between) =>
  cuda(
    kept(`%own = getelementptr i32, ptr addrspace(3) @s, i32 %t
store i32 %v, ptr addrspace(3) %own
${between}
%r = load i32, ptr addrspace(3) @s`),
    '@s = internal addrspace(3) global [64 x i32] undef',
  );
const strictQuotient =
  '%d = call half @llvm.experimental.constrained.fdiv.f16(half %a, half %b, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp';
const strictly = (body) => `declare half @llvm.experimental.constrained.fdiv.f16(half, half, metadata, metadata)
define half @f(half %a, half %b) strictfp {\n${body}\nret half %a\n}`;

/** For each class: the old body or module, the new one, an input that tells them apart, and what the cause must say. */
const pairs = {
  poison: [sum, '%r = fadd ninf half %a, %b', '65504, 65504, 0', /flag ninf on `%r = fadd ninf/],
  memory: [`store half %a, ptr @g; ${sum}`, sum, undefined, /lacks a store/],
  race: [exchange(barrier), exchange(''), undefined, /with no barrier between them/],
  exception: [strictly(strictQuotient), strictly(''), '1, 0', /fpexcept.strict keeps/],
  'nan-bits': ['%r = fneg half %a', '%r = fsub half -0.0, %a', '0x7d01, 0, 0', /only moves this NaN/],
  'signed-zero': ['%r = fneg half %a', '%r = fsub half 0.0, %a', '0, 0, 0', /zero of the other sign/],
  contraction: ['%p = fmul half %a, %b; %r = fadd half %p, %c', fma, '0x3c01, 0x3c01, 0xbc02', /fused into `%r = fadd/],
  'double-rounding': [
    fma,
    inFloat('%w = call float @llvm.fma.f32(float %wa, float %wb, float %wc)'),
    '0x520b, 0x00e9, 0x2ff6',
    /rounded twice, first to float/,
  ],
  'excess-precision': [
    sums,
    inFloat('%s = fadd float %wa, %wb; %w = fadd float %s, %wc'),
    '2048, 1, 1',
    /`%s = fadd half %a, %b` is used without being rounded/,
  ],
  remainder: [
    '%r = frem half %a, %b',
    inFloat(
      '%q = fdiv float %wa, %wb; %n = call float @llvm.roundeven.f32(float %q); %p = fmul float %n, %wb; %w = fsub float %wa, %p',
    ),
    '5, 3, 0',
    /IEEE remainder/,
  ],
  subnormal: [
    sum,
    '%s = fadd half %a, %b; %t = call i1 @llvm.is.fpclass.f16(half %s, i32 144); %z = fmul half %s, 0.0; %r = select i1 %t, half %z, half %s',
    '0x0001, 0x0001, 0',
    /flushed to zero/,
  ],
  'split-fma': [
    fma,
    '%p = fmul half %a, %b; %r = fadd half %p, %c',
    '0x3c01, 0x3c01, 0xbc02',
    /the product is rounded/,
  ],
  reassociation: [
    sums,
    '%s = fadd half %b, %c; %r = fadd half %a, %s',
    '2048, 1, 1',
    /`%r = fadd half %s, %c` are regrouped/,
  ],
  'rounding-direction': [
    '%r = fmul half %a, %b',
    `${widened}; %w = fmul float %wa, %wb; %r = call half @llvm.fptrunc.round.f16.f32(float %w, metadata !"round.towardzero")`,
    undefined,
    /toward zero/,
  ],
  narrowed: [
    sum,
    inFloat(
      '%x = fptrunc float %wa to bfloat; %y = fptrunc float %wb to bfloat; %s = fadd bfloat %x, %y; %w = fpext bfloat %s to float',
    ),
    '257, 0, 0',
    /is done in bfloat/,
  ],
  'fast-math': ['%r = fdiv half %a, %b', '%r = fdiv arcp half %a, %b', undefined, /flag arcp/],
  accuracy: ['%r = fadd reassoc half %a, %b', '%r = fsub half %a, %b', '3, 1, 0', /in any order.*halfcheck's own/],
  value: [sum, '%r = fsub half %a, %b', '3, 1, 0', /replaces `%r = fadd half %a, %b` with `%r = fsub half %a, %b`/],
};

function wordsFor(kind) {
  const [before, after, args] = pairs[kind];
  const more = kind === 'memory' ? '@g = global half 0.0' : '';
  const files = [before, after].map((body, index) =>
    file(`${kind}.${index}.ll`, body.includes('define ') ? body : program(body, more)),
  );
  return ['explain', ...files, ...(args ? ['--args', args] : [])];
}

test.for(classes)('%s is told from the other classes, and its cause is named', async (kind) => {
  const { code, class: found, explanation } = await halfcheckJson(wordsFor(kind));
  expect([code, found]).toEqual([0, kind]);
  expect(explanation.cause).toMatch(pairs[kind][3]);
});

test("a double rounding's numbers are those of the machine's own arithmetic", async () => {
  // 0x520b, 0x00e9 and 0x2ff6. A double holds the result exactly, and toFixed prints every digit.
  const exact = 0x60b * 2 ** -5 * (0xe9 * 2 ** -24) + 0x7f6 * 2 ** -14;
  const digits = (number) => number.toFixed(60).replace(/0+$/, '');
  const [floatBits] = new Uint32Array(Float32Array.of(exact).buffer);
  // The halves 0x3000 and 0x3001 are 2^-3 and 2^-3 + 2^-13.
  expect(Math.fround(exact)).toBe(2 ** -3 + 2 ** -14);
  expect(exact).toBeGreaterThan(Math.fround(exact));
  const { explanation } = await halfcheckJson(wordsFor('double-rounding'));
  expect(explanation).toMatchObject({
    ulps: 1,
    roundings: {
      exact: digits(exact),
      midpoint: digits(Math.fround(exact)),
      midpointBits: `0x${floatBits.toString(16)}`,
      lower: expect.stringContaining('0x3000'),
      upper: expect.stringContaining('0x3001'),
      right: 'upper',
    },
  });
});

test('the text shows both programs with their values, and where they part', async () => {
  const { stdout } = await halfcheck(wordsFor('value'));
  expect(stdout).toMatch(/fadd half %a, %b.*0x4400 \(4(?:\.0)?\)/s);
  expect(stdout).toMatch(/fsub half %a, %b.*0x4000 \(2(?:\.0)?\)/s);
  expect(stdout).toMatch(/1,?024/);
});

test('the flag behind a poison is found after hundreds of harmless ones', async () => {
  const sums = Array.from({ length: 400 }, (_, at) => `%s${at} = fadd nsz half ${at ? `%s${at - 1}` : '%a'}, %c`);
  const files = ['', 'ninf'].map((flag) =>
    file(`long.${flag}.ll`, program(`${sums.join('; ')}; %r = fadd ${flag} half %s399, %b`)),
  );
  const { explanation } = await halfcheckJson(['explain', ...files, '--args', '65504, 65504, 1']);
  expect(explanation.cause).toMatch(/flag ninf on `%r = fadd ninf/);
});
