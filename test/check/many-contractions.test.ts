import { expect, test } from 'vitest';
import { judged } from './support.ts';

/** A dot product of 24 elements, each of whose steps may be fused. `step` gives the instructions of one. */
function dotProduct(step) {
  const steps = Array.from({ length: 24 }, (_, at) => {
    const operands = `%a${at} = extractelement <24 x float> %a, i32 ${at}\n%b${at} = extractelement <24 x float> %b, i32 ${at}`;
    return `${operands}\n${step(`%s${at + 1}`, `%s${at}`, `%a${at}`, `%b${at}`, at)}`;
  });
  // The scaling keeps the inputs ordinary, so that no input is exact enough to be listed.
  return `define float @f(<24 x i8> %x, <24 x i8> %y, float %s0) {
    %u = uitofp <24 x i8> %x to <24 x float>
    %v = uitofp <24 x i8> %y to <24 x float>
    %a = fadd <24 x float> %u, splat (float 0x3FD5555560000000)
    %b = fadd <24 x float> %v, splat (float 0x3FC99999A0000000)
    ${steps.join('\n')}
    ret float %s24
  }`;
}

const apart = (op) => (sum, last, a, b, at) =>
  `${sum}.p = fmul contract float ${a}, ${b}\n${sum} = ${op(at)} contract float ${last}, ${sum}.p`;
const fused = (sum, last, a, b) => `${sum} = call float @llvm.fma.f32(float ${a}, float ${b}, float ${last})`;
const old = dotProduct(apart(() => 'fadd'));

test('a wrong operator is a mismatch although the ways to fuse cannot be listed', () => {
  const wrong = dotProduct(apart((at) => (at === 11 ? 'fsub' : 'fadd')));
  expect(judged(old, wrong, { effort: 'quick' })).toMatchObject({ verdict: 'mismatch', class: 'value' });
});

test('fusing every step passes', () => {
  expect(judged(old, dotProduct(fused), { effort: 'quick' }).verdict).toBe('passed');
});
