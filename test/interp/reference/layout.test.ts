import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { parseModule } from '../../../interp/ir/parse/parser.ts';
import { behaviourRunner } from '../../../interp/reference/behaviour.ts';
import { inputShape } from '../../../interp/signature/shape.ts';
import { needTools } from '../../support/environment.ts';

const types = [
  ...['half', 'bfloat', 'float', 'double', 'ptr', 'ptr addrspace(3)', 'i1', 'i17', 'i48', 'i64', 'i128', 'i200'],
  ...['<3 x half>', '<16 x half>', '<2 x half>', '<3 x float>', '<5 x i1>', '<3 x i24>', '<2 x ptr>', '<1 x i8>'],
  ...['{i8, half, float}', '<{i8, half, float}>', '{i8, i64}', '{i8}', '{}', '[3 x <3 x half>]', '[0 x double]'],
  ...['{half, {i8, double}, i8}', '<{i8, {i8}}>', '[3 x {i8, i8, i8}]'],
];

/** A type's size, and its offset after one byte, which is its alignment. */
const addresses = types.flatMap((type) => [`${type}, ptr null, i32 1`, `{i8, ${type}}, ptr null, i32 0, i32 1`]);

test.for([
  '',
  'e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128',
  'e-p3:32:32-i64:64-i128:128-v16:16-v32:32-n16:32:64',
  'e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024',
  'e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64',
  'E-p:32:32-i8:8:32-i16:32-f16:32-f64:32:64-a:32',
])('sizes and offsets are those of LLVM under "%s"', (layout, context) => {
  needTools(context, 'opt-22');
  const functions = addresses.map(
    (address, index) =>
      `define i32 @f${index}() { %p = getelementptr ${address}  %r = ptrtoint ptr %p to i32  ret i32 %r }`,
  );
  const input = [`target datalayout = "${layout}"`, ...functions].join('\n');
  const folded = execFileSync('opt-22', ['-S', '-passes=instsimplify'], { input, encoding: 'utf8' });
  const expected = [...folded.matchAll(/ret i32 (\d+)/g)].map(([, bytes], index) => `${addresses[index]}: ${bytes}`);
  const module = parseModule(input);
  const actual = [...module.functions.values()].map((fn, index) => {
    const { lanes } = behaviourRunner({ module, fn }, inputShape({ module, fn }))([]);
    return `${addresses[index]}: ${lanes}`;
  });
  expect(actual).toEqual(expected);
});
