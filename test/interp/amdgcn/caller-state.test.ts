import { expect, test } from 'vitest';
import { agrees, fileFor, judged } from './support.ts';

const outcome = (ir, processor, code) => {
  const result = judged(ir, fileFor(processor, `${code}\ns_setpc_b64 s[30:31]`));
  return agrees(result) ? 'agrees' : result.verdict;
};
const identity = (attributes = '') => `define i8 @f(i8 %x) ${attributes} {\n  ret i8 %x\n}`;

// LLVM 16, 19 and 22 all save s48, s87, s96 and a32 around inline assembly that clobbers them. LLVM 22 does not save s40.
test.each([
  ['gfx900', 's_mov_b32 s48, 0', 'mismatch'],
  ['gfx900', 's_mov_b32 s87, 0', 'mismatch'],
  ['gfx900', 's_mov_b32 s96, 0', 'mismatch'],
  ['gfx900', 's_mov_b32 s40, 0', 'agrees'],
  ['gfx900', 's_mov_b32 s0, 0', 'mismatch'],
  ['gfx942', 's_mov_b32 s0, 0', 'agrees'],
  ['gfx942', 'v_accvgpr_write_b32 a32, v0', 'mismatch'],
  ['gfx942', 'v_accvgpr_write_b32 a31, v0', 'agrees'],
])('a callee on %s with %s: %s', (processor, code, expected) => {
  expect(outcome(identity(), processor, code)).toBe(expected);
});

test('a function that flushes floats must return in that mode', () => {
  const ir = identity('"denormal-fp-math-f32"="preserve-sign,preserve-sign"');
  expect(outcome(ir, 'gfx1030', 's_denorm_mode 15')).toBe('mismatch');
  expect(outcome(ir, 'gfx1030', 's_denorm_mode 15\ns_denorm_mode 12')).toBe('agrees');
});

// llc-22 selects this load for just the processors on which it agrees here.
test.each([
  ['gfx900', 'agrees'],
  ['gfx942:sramecc-', 'agrees'],
  ['gfx906', 'mismatch'],
  ['gfx942', 'mismatch'],
])('a d16 load that must keep the other half, on %s: %s', (processor, expected) => {
  const ir = `define <2 x i16> @f(<2 x i16> %v, ptr addrspace(1) %p) {
    %x = load i16, ptr addrspace(1) %p
    %r = insertelement <2 x i16> %v, i16 %x, i32 1
    ret <2 x i16> %r
  }`;
  expect(outcome(ir, processor, 'global_load_short_d16_hi v0, v[1:2], off')).toBe(expected);
});
