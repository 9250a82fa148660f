// biome-ignore-all lint/suspicious/noTemplateCurlyInString: LLVM spells the operands of assembly so
import { describe, expect, test } from 'vitest';
import { check, run } from '../../../src/api/library.ts';
import { halfcheck, halfcheckJson, scratchFiles } from '../../support/cli.ts';
import { needShared, needTools, sharedPath } from '../../support/environment.ts';
import { judged, moduleOf, nvptx, outcomeOf } from './support.ts';

const file = scratchFiles();
const words = 'i32 (i32 noundef %a, i32 noundef %b)';
const guardedWords = 'i32 (i32 noundef %a, i32 noundef %b, i1 noundef %c)';
const onWords = (text, constraints = '=r,r,r') => `%r = call i32 asm "${text}", "${constraints}"(i32 %a, i32 %b)`;

// Each row has the statement, IR that does the same, and IR that does not.
describe.for([
  ['the order of operands', words, onWords('sub.s32 $0, $2, $1;'), '%r = sub i32 %b, %a', '%r = sub i32 %a, %b'],
  [
    'the other spellings of an operand, an early clobber and a clobber',
    words,
    onWords('{ .reg .b32 t$$; not.b32 t$$, ${1}; and.b32 ${0:r}, t$$, $2; } ${:comment} done', '=&r,r,r,~{memory}'),
    '%n = xor i32 %a, -1\n%r = and i32 %n, %b',
    '%r = and i32 %a, %b',
  ],
  ['a tied input', words, onWords('sub.s32 $0, $0, $1;', '=r,r,0'), '%r = sub i32 %b, %a', '%r = sub i32 %a, %b'],
  [
    'a tied input, which names the same register',
    words,
    onWords('add.s32 $0, $0, $1; add.s32 $0, $0, $2;', '=r,r,0'),
    '%s = add i32 %a, %b\n%r = add i32 %s, %s',
    '%s = add i32 %a, %b\n%r = add i32 %s, %b',
  ],
  [
    'immediates, of which two calls have different ones',
    words,
    `%x = call i32 asm "add.s32 $0, $1, $2;", "=r,r,n"(i32 %a, i32 -7)
     %r = call i32 asm "add.s32 $0, $1, $2;", "=r,r,n"(i32 %x, i32 2)`,
    '%r = add i32 %a, -5',
    '%r = add i32 %a, -14',
  ],
  [
    'a predicate and a local label',
    guardedWords,
    '%r = call i32 asm "{ @!$1 bra L${:uid}; mov.b32 $0, $2; L${:uid}: }", "=r,b,r,0"(i1 %c, i32 %a, i32 %b)',
    '%r = select i1 %c, i32 %a, i32 %b',
    '%r = select i1 %c, i32 %b, i32 %a',
  ],
  [
    'an output that stays unset',
    guardedWords,
    '%r = call i32 asm "@$1 mov.b32 $0, $2;", "=r,b,r"(i1 %c, i32 %a)',
    '%r = select i1 %c, i32 %a, i32 %b',
    '%r = select i1 %c, i32 %b, i32 %a',
  ],
  [
    'several results, one of them a predicate',
    words,
    `%s = call { i1, i16, i64 } asm "setp.lt.s32 $0, $3, $4; cvt.u16.u32 $1, $3; mul.wide.u32 $2, $3, 3;", "=b,=h,=l,r,r"(i32 %a, i32 %b)
     %p = extractvalue { i1, i16, i64 } %s, 0
     %h = extractvalue { i1, i16, i64 } %s, 1
     %l = extractvalue { i1, i16, i64 } %s, 2
     %x = zext i16 %h to i32
     %y = trunc i64 %l to i32
     %r = select i1 %p, i32 %x, i32 %y`,
    '%p = icmp slt i32 %a, %b\n%x = and i32 %a, 65535\n%y = mul i32 %a, 3\n%r = select i1 %p, i32 %x, i32 %y',
    '%p = icmp ult i32 %a, %b\n%x = and i32 %a, 65535\n%y = mul i32 %a, 3\n%r = select i1 %p, i32 %x, i32 %y',
  ],
  [
    'a pair of halves',
    '<2 x half> (<2 x half> %a, <2 x half> %b)',
    '%r = call <2 x half> asm "sub.rn.f16x2 $0, $1, $2;", "=r,r,r"(<2 x half> %a, <2 x half> %b)',
    '%r = fsub <2 x half> %a, %b',
    '%r = fadd <2 x half> %a, %b',
  ],
  [
    'bfloat, float and double',
    'bfloat (double %a)',
    `%x = call float asm "cvt.rn.f32.f64 $0, $1;", "=f,d"(double %a)
     %r = call contract bfloat asm "cvt.rn.bf16.f32 $0, $1;", "=h,f"(float %x)`,
    '%x = fptrunc double %a to float\n%r = fptrunc float %x to bfloat',
    '%r = fptrunc double %a to bfloat',
  ],
  [
    '128 bits',
    'i64 (i128 %a)',
    '%r = call i64 asm "{ .reg .b64 low; mov.b128 {low, $0}, $1; }", "=l,q"(i128 %a)',
    '%s = lshr i128 %a, 64\n%r = trunc i128 %s to i64',
    '%r = trunc i128 %a to i64',
  ],
  [
    'a byte behind a guard',
    'void (ptr addrspace(1) %p, i8 %a, i1 noundef %c)',
    'call void asm sideeffect "@$2 st.global.b8 [ $1 + 1 ], { $0 };", "c,l,b"(i8 %a, ptr addrspace(1) %p, i1 %c)',
    'br i1 %c, label %y, label %n\ny:\n%q = getelementptr i8, ptr addrspace(1) %p, i64 1\nstore i8 %a, ptr addrspace(1) %q\nbr label %n\nn:',
    '%q = getelementptr i8, ptr addrspace(1) %p, i64 1\nstore i8 %a, ptr addrspace(1) %q',
  ],
  [
    'a pointer that keeps its object',
    'half (ptr addrspace(1) %p)',
    `%q = call ptr addrspace(1) asm "add.s64 $0, $1, 4;", "=l,l"(ptr addrspace(1) %p)
     %r = load half, ptr addrspace(1) %q`,
    '%q = getelementptr half, ptr addrspace(1) %p, i64 2\n%r = load half, ptr addrspace(1) %q',
    '%r = load half, ptr addrspace(1) %p',
  ],
])('%s', ([_, signature, statement, same, other]) => {
  test.for([
    ['agrees', same],
    ['mismatch', other],
  ])('%s', ([expected, body]) => {
    expect(outcomeOf(judged(moduleOf(signature, statement), moduleOf(signature, body)))).toBe(expected);
  });
});

test.for([
  ['mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 $0, $1, $2, $2;', '=r,r,r', /the PTX instruction mma\.sync/],
  ['addc.u32 $0, $1, $2;', '=r,r,r', /carry of another statement/],
  ['add.u32 $1, $1, $2; mov.b32 $0, $1;', '=r,r,r', /writes to an input/],
  ['selp.b32 $0, $1, $2, p;', '=r,r,r', /cannot be read alone: .*uses p,/],
  ['mov.b32 $0, $1; ret;', '=r,r,r', /instruction ret/],
  ['mov.b32 $0, $3;', '=r,r,r', /the operand \$3/],
  ['mov.b32 $0, $1; }', '=r,r,r', /cannot be read/],
  ['mov.b32 $0, $1;', '=r,r,m', /the constraint "m"/],
  ['mov.b32 $0, $1;', '=r,r,4', /tied to no output/],
  ['mov.b32 $0, $1;', '=r,r', /do not fit/],
  ['mov.b32 $0, $1;', '=r,h,r', /narrower register/],
])('%s with %s is unsupported', ([text, constraints, reason]) => {
  const result = judged(moduleOf(words, onWords(text, constraints)), moduleOf(words, '%r = add i32 %a, %b'));
  expect(result).toMatchObject({ verdict: 'unsupported', reason: expect.stringMatching(reason) });
});

test("another target's assembly is not read as PTX", () => {
  const [before, after] = [onWords('add.s32 $0, $1, $2;'), '%r = add i32 %a, %b'].map((body) =>
    moduleOf(words, body).replace(nvptx, 'target triple = "x86_64-linux-gnu"\n'),
  );
  expect(judged(before, after)).toMatchObject({ verdict: 'unsupported', reason: 'inline assembly' });
});

test('the bits above a narrow operand are not known to be zero', () => {
  const signature = 'i16 (i8 noundef %a)';
  const before = moduleOf(signature, '%r = call i16 asm "mov.b16 $0, $1;", "=h,h"(i8 %a)');
  expect(outcomeOf(judged(before, moduleOf(signature, '%r = sext i8 %a to i16')))).toBe('agrees');
  expect(outcomeOf(judged(before, moduleOf(signature, '%r = add i16 0, 0')))).toBe('mismatch');
});

test('a product may be fused into a sum, but a pass adds no such choice by unpacking it', () => {
  const signature = 'i16 (i16 noundef %a, i16 noundef %b, i16 noundef %c)';
  const body = (between, rounding = '') =>
    `%p = call i16 asm "mul${rounding}.f16 $0, $1, $2;", "=h,h,h"(i16 %a, i16 %b)\n${between}
     %s = call i16 asm "add.f16 $0, $1, $2;", "=h,h,h"(i16 %q, i16 %c)
     %r = call i16 asm "add.rn.f16 $0, $1, 0x8000;", "=h,h"(i16 %s)`;
  const direct = '%q = bitcast i16 %p to i16';
  const fused = '%r = call i16 asm "fma.rn.f16 $0, $1, $2, $3;", "=h,h,h,h"(i16 %a, i16 %b, i16 %c)';
  const outcome = (before, after) => outcomeOf(judged(moduleOf(signature, before), moduleOf(signature, after)));
  expect(outcome(body('%q = or i16 %p, 0'), body(direct))).toBe('agrees');
  expect(outcome(body(direct), fused)).toBe('agrees');
  expect(outcome(body(direct, '.rn'), fused)).toBe('mismatch');
});

const loadThroughCache = moduleOf(
  'void (ptr %x, ptr %y)',
  `%a = call i16 asm "ld.global.nc.b16 $0, [$1];", "=h,l"(ptr %x) nounwind memory(none)
   store i16 0, ptr %y
   %b = call i16 asm "ld.global.nc.b16 $0, [$1];", "=h,l"(ptr %x) nounwind memory(none)
   %s = add i16 %a, %b
   store i16 %s, ptr %y`,
);

test('a load that claims to touch no memory may be merged with another, and is still checked', async (context) => {
  needTools(context, 'opt-22');
  const verdict = async (cmd) =>
    (await check(loadThroughCache, { cmd }, { effort: 'quick', jobs: 1 })).results[0].verdict;
  expect(await verdict('opt-22 -O2 -S')).toBe('passed');
  expect(await verdict("opt-22 -O2 -S | sed 's/\\[$1\\]/[$1+2]/'")).toBe('mismatch');
});

const scaled = moduleOf(
  'i16 (i16 %a, i16 %b, float %s)',
  `%unused = fmul float %s, %s
   %x = call i16 asm "{sub.f16 $0,$1,$2;\\0A}", "=h,h,h"(i16 %a, i16 %b)
   %r = call i16 asm "{abs.f16 $0,$1;\\0A}", "=h,h"(i16 %x)`,
);

test('run gives its value', () => {
  expect(BigInt(run(scaled, { args: '0x3c00, 0x4200, 1' }).value)).toBe(0x4000n);
});

test("a reduced finding has the user's own statement", async () => {
  const { stdout } = await halfcheck(['reduce', file('scaled.ll', scaled), '--cmd', 'sed s/sub.f16/add.f16/']);
  expect(stdout).toContain('asm "{sub.f16 $0,$1,$2;\\0A}", "=h,h,h"');
  expect(stdout).not.toMatch(/abs\.f16|fmul|halfcheck-ptx/);
});

test('a processor that cannot compile it gives no verdict', async (context) => {
  needTools(context, 'llc-22');
  const { results } = await check(scaled.replace(nvptx, ''), { llc: 'llc-22' }, { jobs: 1 });
  expect(results).toMatchObject([{ verdict: 'unsupported', reason: expect.stringContaining('only nvptx64') }]);
});

test("Triton's guarded accesses agree with its PTX", async (context) => {
  needShared(context, 'gpu');
  const [ir, ptx] = ['ll', 'ptx'].map((ending) => sharedPath(`gpu/triton/add_h.sm90.${ending}`));
  expect((await halfcheckJson(['compare', ir, ptx])).results).toMatchObject([{ verdict: 'passed' }]);
});
