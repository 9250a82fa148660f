import { describe, expect, test } from 'vitest';
import { compareFiles } from '../../src/api/compare.ts';
import { expectRefusal, halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { needShared, sharedPath } from '../support/environment.ts';

const file = scratchFiles();
const header = '.version 8.8\n.target sm_100\n.address_size 64\n';

/** A kernel that loads the halves a and b, widens them to s and t, and stores r over b. */
const kernel = (code) => `${header}.visible .entry k(.param .u64 x, .param .u64 y) {
  .reg .b16 a, b, r; .reg .b32 s, t, u, v, w, i; .reg .b64 px, py, step; .reg .pred p;
  ld.param.u64 px, [x]; ld.param.u64 py, [y]; mov.u32 i, %tid.x; mul.wide.u32 step, i, 2;
  add.s64 px, px, step; add.s64 py, py, step; ld.global.u16 a, [px]; ld.global.u16 b, [py];
  cvt.f32.f16 s, a; cvt.f32.f16 t, b;
  ${code};
  st.global.u16 [py], r; ret; }`;

let count = 0;
async function compare(old, made, extension = 'ptx') {
  const files = [file(`${++count}-old.${extension}`, old), file(`${count}-new.ptx`, made)];
  const [result] = await compareFiles(...files, { effort: 'quick' }, {});
  return result;
}

const narrowed = (code) => `${code}; cvt.rn.f16.f32 r, u`;
const exp = (log2e = '0f3FB8AA3B', op = 'ex2') => narrowed(`mul.rn.f32 u, s, ${log2e}; ${op}.approx.f32 u, u`);
const divide = (form) => narrowed(`div.${form}.f32 u, s, t`);
const byReciprocal = narrowed('rcp.approx.ftz.f32 v, t; mul.rn.f32 u, s, v');
/** With one step of Newton's method, unless the quotient is zero or not finite. */
const corrected = (op = 'neg') => `${byReciprocal}; abs.f32 w, u; setp.lt.f32 p, w, 0f7F800000;
  setp.gt.and.f32 p, w, 0f00000000, p; ${op}.f32 w, t; fma.rn.f32 w, w, u, s; fma.rn.f32 w, v, w, u;
  @p cvt.rn.f16.f32 r, w`;

describe('PTX against PTX', () => {
  test.each([
    ['the same text', 'add.rn.f16 r, a, b', 'add.rn.f16 r, a, b', 'unchanged'],
    ['a sum through float', 'add.rn.f16 r, a, b', narrowed('add.rn.f32.f16 u, a, t'), 'passed'],
    ['another operator', 'add.rn.f16 r, a, b', 'sub.rn.f16 r, a, b', 'mismatch'],
    ['another rounding', narrowed('mul.rn.f32 u, s, t'), 'mul.rn.f32 u, s, t; cvt.rz.f16.f32 r, u', 'mismatch'],
    ['a fusion that the old allows', 'mul.f16 r, a, a; add.f16 r, r, b', 'fma.rn.f16 r, a, a, b', 'passed'],
    ['a fusion that it forbids', 'mul.rn.f16 r, a, a; add.rn.f16 r, r, b', 'fma.rn.f16 r, a, a, b', 'mismatch'],
    ['a lost .rn', 'mul.rn.f16 r, a, a; add.rn.f16 r, r, b', 'mul.f16 r, a, a; add.f16 r, r, b', 'mismatch'],
    ['one approximation on both sides', exp(), exp().replace('s, 0f3FB8AA3B', '0f3FB8AA3B, s'), 'passed'],
    ['a constant that is a little off', exp(), exp('0f3FB8B000'), 'mismatch'],
    ['another approximation', exp(), exp(undefined, 'lg2'), 'mismatch'],
    ['a wrong operator after one', `${exp()}; add.rn.f16 r, r, b`, `${exp()}; sub.rn.f16 r, r, b`, 'mismatch'],
    ['an exact quotient for an approximate one', divide('full'), divide('rn'), 'passed'],
    ['a wrong correction', divide('rn'), corrected('abs'), 'mismatch'],
    ['a root for a reciprocal', byReciprocal, byReciprocal.replace('rcp', 'rsqrt'), 'mismatch'],
  ])('%s', async (_, old, made, verdict) => {
    const result = await compare(kernel(old), kernel(made));
    expect(result.verdict, result.reason).toBe(verdict);
  });

  test.each([
    ['a quotient that has become approximate', divide('rn'), divide('approx')],
    ['a lost correction', corrected(), byReciprocal],
  ])('%s is no pass', async (_, old, made) => {
    expect((await compare(kernel(old), kernel(made))).verdict).toMatch(/^(?:undecided|mismatch)$/);
  });

  test('a finding quotes the PTX, and shows the buffers as halves', async () => {
    const { lines } = await compare(kernel('add.rn.f16 r, a, b'), kernel('mul.rn.f16 r, a, b'));
    expect(lines.join('\n')).toMatch(/`mul\.rn\.f16 r, a, b` at .*-new\.ptx:9/);
    expect(lines.join('\n')).toMatch(/%x = \[0x[\da-f]{4}\b/);
  });

  test('a kernel whose parameters have other sizes is no pass', async () => {
    const old = kernel('mov.b16 r, a');
    const { verdict, reason } = await compare(old, old.replace('.u64 y)', '.u64 y, .param .u32 n)'));
    expect([verdict, reason]).toEqual(['unsupported', 'its parameters had the sizes (8, 8), and now have (8, 8, 4)']);
  });

  test('an approximation of shared memory that nobody wrote tests nothing', async () => {
    const reading = (operands) => `.shared .align 4 .b8 m[256]; mov.u32 v, m; and.b32 w, i, 63; mad.lo.u32 w, w, 4, v;
      st.shared.f32 [w], s; bar.sync 0; ld.shared.f32 u, [m+160]; rsqrt.approx.f32 u, u;
      ${narrowed(`mul.rn.f32 u, ${operands}`)}`;
    const result = await compare(kernel(reading('u, t')), kernel(reading('t, u')));
    expect(result.verdict, result.reason).toBe('passed');
  });
});

describe('IR against approximate PTX', () => {
  const ir = (code) => `declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
    define ptx_kernel void @k(ptr noalias %x, ptr noalias %y) {
      %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      %px = getelementptr half, ptr %x, i32 %i
      %py = getelementptr half, ptr %y, i32 %i
      %a = load half, ptr %px
      %b = load half, ptr %py
      %s = fpext half %a to float
      ${code}
      store half %r, ptr %py
      ret void
    }`;
  const fastExp = '%u = call afn float @llvm.exp.f32(float %s)\n%r = fptrunc float %u to half';
  const intrinsic = `%m = fmul float %s, 0x3FF7154760000000
    %u = call float @llvm.nvvm.ex2.approx.f(float %m)\n%r = fptrunc float %u to half`;

  test.each([
    ['a corrected reciprocal is a quotient', '%r = fdiv half %a, %b', corrected(), 'passed'],
    ['but not that of the other order', '%r = fdiv half %b, %a', corrected(), 'mismatch'],
    ['ex2 of a product is a fast exp', fastExp, exp(), 'passed'],
    ['but not in base 10', fastExp, exp('0f40549A78'), 'mismatch'],
    ['an intrinsic is its instruction', intrinsic, exp(), 'passed'],
    ['with the same constant', intrinsic, exp('0f3FB8B000'), 'mismatch'],
  ])('%s', async (_, code, ptx, verdict) => {
    const result = await compare(ir(code), kernel(ptx), 'll');
    expect(result.verdict, result.reason).toBe(verdict);
  });
});

describe('the command line', () => {
  const sum = file('sum.ptx', kernel('add.rn.f16 r, a, b'));

  test('run finds that the buffers hold halves', async () => {
    const { results } = await halfcheckJson(['run', sum, '--block', '2', '--args', '[1, 2], [0.5, 4]']);
    expect(results[0].memory['%y']).toEqual(['0x3e00', '0x4600']);
  });

  test('IR cannot follow PTX', async () => {
    const ir = file('sum.ll', 'define void @k() {\nret void\n}');
    expectRefusal(await halfcheck(['compare', sum, ir]), 2, /sum\.ptx is PTX and .*sum\.ll is IR/);
  });

  test('a fault in the old file is refused with its line', async () => {
    const broken = file('broken.ptx', kernel('add.rn.f16 r, a b'));
    const { code, stderr } = await halfcheck(['compare', broken, sum]);
    expect([code, stderr]).toEqual([2, expect.stringContaining('broken.ptx:9:19: ')]);
  });
});

const nvcc = (arch) => `cuda_kernels.nvcc.${arch}.ptx`;

test.for([
  [nvcc('sm80'), nvcc('sm90'), 'div_h', 'unchanged'],
  [nvcc('sm80'), nvcc('sm90'), 'silu_bf', 'passed'],
  ['cases/mixed-add.ll', 'cases/mixed-add.ptx', 'f', 'passed'],
  ['triton/add_h.sm90.ll', 'triton/add_h.sm90.ptx', 'add_h', 'passed'],
  ['triton/dot_h.sm90.ll', 'triton/dot_h.sm90.ptx', 'dot_h', 'unsupported'],
])('%s against %s: @%s', async ([old, made, name, verdict], context) => {
  needShared(context, 'gpu');
  const files = [old, made].map((path) => sharedPath(`gpu/${path}`));
  const [result] = await compareFiles(...files, { effort: 'quick', functions: [name] }, {});
  expect(result.verdict, result.reason).toBe(verdict);
  if (verdict === 'unsupported') expect(result.reason).toContain('mma.sync');
});
