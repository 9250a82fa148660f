import { expect, test } from 'vitest';
import { fileFor, judged } from './support.ts';

const resultOf = (type, operation, instruction) =>
  judged(
    `define ${type} @f(${type} %a) "denormal-fp-math-f32"="preserve-sign" { %r = ${operation}  ret ${type} %r }`,
    fileFor('gfx942', `${instruction} v0, v0\ns_setpc_b64 s[30:31]`),
  );

test.for([
  ['fdiv float 1.0, %a', 'v_rcp_f32_e32'],
  ['call float @llvm.sqrt(float %a)', 'v_sqrt_f32_e32'],
])('an exact %s that becomes a bare %s fails the run', ([operation, instruction]) => {
  expect(resultOf('float', operation, instruction)).toMatchObject({ verdict: 'undecided', blamesSubject: true });
});

test('a sine has no verdict, and counts against the compiler only if the program has none', () => {
  const [asked, invented] = ['call float @llvm.sin(float %a)', 'fneg float %a'].map((operation) =>
    resultOf('float', operation, 'v_sin_f32_e32'),
  );
  expect([asked.verdict, invented.verdict]).toEqual(['unsupported', 'unsupported']);
  expect([asked.blamesSubject ?? false, invented.blamesSubject]).toEqual([false, true]);
});

test('the root of a half may ignore the rounding mode', () => {
  const code = 's_setreg_imm32_b32 hwreg(HW_REG_MODE, 2, 1), 1\nv_sqrt_f16_e32 v0, v0\ns_setpc_b64 s[30:31]';
  const ir = 'define half @f(half %a) { %r = call half @llvm.sqrt(half %a)  ret half %r }';
  expect(judged(ir, fileFor('gfx942', code), ['0x4000']).verdict).toBe('passed');
  expect(judged(ir, fileFor('gfx942', code.replace('sqrt', 'ceil')), ['0x4000']).verdict).toBe('mismatch');
});

test('a buffer that is not the stack is not taken for it', () => {
  const through = (descriptor) =>
    judged(
      'define float @f(float %a) { ret float %a }',
      fileFor(
        'gfx900',
        `buffer_store_dword v0, off, s[0:3], s32\nbuffer_load_dword v0, off, ${descriptor}, s32\ns_setpc_b64 s[30:31]`,
      ),
    ).verdict;
  expect(['s[0:3]', 's[4:7]'].map(through)).toEqual(['passed', 'unsupported']);
});
