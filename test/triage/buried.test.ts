import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { instructionsOf } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { architectureOf } from '../../src/subjects/common/triples.ts';
import { needTarget } from '../backends/cpu-support.ts';
import { bury } from '../support/bury.js';
import { fixturePath, needTools } from '../support/environment.ts';
import { loneFma, reduceText } from './support.ts';

const instructionsIn = (text) => instructionsOf(readModule(text, 'input.ll').functions.get('f')).length - 1;

test.for(['bits', 'control'])('a twice-rounded fma buried in %s comes back as one instruction', async (style) => {
  const buried = bury(loneFma, style, 1);
  expect(instructionsIn(buried)).toBeGreaterThan(200);
  const reduced = await reduceText(buried, { kind: 'passes', passes: 'legalize-f16:fma-via-float' });
  expect(reduced).toMatchObject({ class: 'double-rounding', instructions: 1 });
  expect(reduced.files['before.ll']).toContain('%v1 = call half @llvm.fma.f16(half %a, half %b, half %c)');
});

test.for([
  ['opt-narrow-binop-keeps-ninf', 'control', 22],
  ['opt-fneg-into-fdiv-keeps-ninf', 'bits', 22],
  ['opt-select-fpext-negative-zero', 'control', 22],
  ['opt-bitcast-fpext-half-bfloat', 'arithmetic', 16],
  ['opt-fma-fold-subnormal', 'dag', 16],
  ['opt-indvars-half-counter', 'arithmetic', 16],
  ['llc-x86_64-fma-via-float', 'bits', 16],
])('%s buried in %s comes back with LLVM %i', async ([name, style, version], context) => {
  const read = (file) => readFileSync(fixturePath(`miscompiles/${name}/${file}`), 'utf8');
  const { kind, passes, triple, flags = [] } = JSON.parse(read('case.json'));
  const tool = `${kind}-${version}`;
  if (kind === 'llc') needTarget(context, version, architectureOf(triple));
  else needTools(context, tool);
  const spec = { kind, tool, passes, triple, flags, onlyUserModules: true };
  const reduced = await reduceText(bury(read('input.ll'), style, 1), spec);
  expect(reduced.verdict).toBe('mismatch');
  expect(instructionsIn(reduced.files['before.ll'])).toBeLessThanOrEqual(instructionsIn(read('input.ll')) + 2);
});
