import { expect, test } from 'vitest';
import { agrees, fileFor, judged } from './support.ts';

const withIndex = (type, operation) => `define ${type} @f(<4 x float> %v, i32 %i, float %x) {
  %j = and i32 %i, 3  %r = ${operation}  ret ${type} %r }`;
const extract = withIndex('float', 'extractelement <4 x float> %v, i32 %j');
const insert = withIndex('<4 x float>', 'insertelement <4 x float> %v, float %x, i32 %j');
const indexed = (operand, move) => `s_set_gpr_idx_on s4, gpr_idx(${operand})\nv_mov_b32 ${move}\ns_set_gpr_idx_off`;

test.for([
  ['gfx900', extract, indexed('SRC0', 'v0, v0'), indexed('SRC0', 'v0, v1')],
  ['gfx900', insert, indexed('DST', 'v0, v5'), indexed('SRC0', 'v0, v5')],
  ['gfx1030', extract, 's_mov_b32 m0, s4\nv_movrels_b32 v0, v0', 'v_movrels_b32 v0, v0'],
  ['gfx1030', insert, 's_mov_b32 m0, s4\nv_movreld_b32 v0, v5', 's_mov_b32 m0, s4\nv_movreld_b32 v1, v5'],
])('an indexed move on %s, case %#', ([processor, ir, ...codes]) => {
  const [right, wrong] = codes.map((code) =>
    judged(ir, fileFor(processor, `v_and_b32 v4, 3, v4\nv_readfirstlane_b32 s4, v4\n${code}\ns_setpc_b64 s[30:31]`)),
  );
  expect([agrees(right), wrong.verdict]).toEqual([true, 'mismatch']);
});
