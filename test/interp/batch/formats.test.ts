import { expect, test } from 'vitest';
import { defineFormat, formats } from '../../../interp/float/format.ts';

// Two formats that no engine has a table entry for. They are added before any module that lists the formats is loaded.
// The second is as wide as half and bfloat, so its width cannot give it away.
Object.assign(formats, {
  e5m2: defineFormat('e5m2', { exponentBits: 5, fractionBits: 2, suffix: 'f8e5m2' }),
  e6m9: defineFormat('e6m9', { exponentBits: 6, fractionBits: 9, suffix: 'f16e6m9' }),
});
const { compare } = await import('../../../src/index.ts');
const { compileBatch } = await import('../../../interp/batch/engine.ts');
const { inputShape } = await import('../../../interp/signature/shape.ts');
const { floatTypes } = await import('../../../interp/ir/types.ts');
const { readNumber, writeNumber } = await import('../../../fuzz/inputs/numbers.ts');
const { programOf } = await import('../../../interp/ir/module.ts');
const { readModule } = await import('../../../interp/ir/parse/parser.ts');

const uses = {
  'an argument': (T) => `define i1 @f(${T} %a) { %r = fcmp uno ${T} %a, %a  ret i1 %r }`,
  'a lane': (T) => `define <2 x ${T}> @f(<2 x ${T}> %a) { ret <2 x ${T}> %a }`,
  'a value on the way': (T) =>
    `define float @f(float %a) { %n = fptrunc float %a to ${T}  %r = fpext ${T} %n to float  ret float %r }`,
  'a constant': (T) => `define i1 @f(i1 %a) { %r = fcmp olt ${T} 1.0, 2.0  ret i1 %r }`,
  'a load': (T) => `define i1 @f(ptr %p) { %a = load ${T}, ptr %p  %r = fcmp uno ${T} %a, %a  ret i1 %r }`,
  'a store': (T) => `define void @f(ptr %p) { store ${T} 1.0, ptr %p  ret void }`,
};

test.for(Object.keys(uses))('the batch engine refuses a format without a carrier as %s', (use) => {
  const takes = (type) => {
    const program = programOf(readModule(uses[use](type)), 'f');
    return compileBatch(program, inputShape(program)) !== undefined;
  };
  expect(['half', 'e5m2', 'e6m9'].map(takes)).toEqual([true, false, false]);
});

test.for(['e5m2', 'e6m9'])('the reference judges %s', (T) => {
  const verdictOn = (body) =>
    compare(uses['an argument'](T), `define i1 @f(${T} %a) { ${body} }`, { effort: 'exhaustive' }).results[0].verdict;
  expect(verdictOn('ret i1 false')).toBe('mismatch');
  expect(verdictOn(`%r = fcmp une ${T} %a, %a  ret i1 %r`)).toBe('proved');
});

test.for([
  ['e5m2', 1.5, 0x3e],
  ['e5m2', -(2 ** -16), 0x81],
  ['e6m9', 1.5, 0x3f00],
  ['e6m9', Number.POSITIVE_INFINITY, 0x7e00],
])('the input search spells %s %d by its own fields', ([name, value, bits]) => {
  const words = new Uint32Array(1);
  writeNumber(words, 0, floatTypes[name], value);
  expect([words[0], readNumber(words, 0, floatTypes[name])]).toEqual([bits, value]);
});
