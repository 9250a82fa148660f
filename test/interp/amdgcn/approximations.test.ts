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
