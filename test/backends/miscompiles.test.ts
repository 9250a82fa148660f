import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { thorough } from '../../interp/refinement/effort.ts';
import { architectureOf } from '../../src/subjects/common/triples.ts';
import { causeOf } from '../../src/triage/cause.ts';
import { fixturePath } from '../support/environment.ts';
import { backend, checkText, needTarget } from './cpu-support.ts';

const read = (name, file) => readFileSync(fixturePath(`miscompiles/${name}/${file}`), 'utf8');
const cases = readdirSync(fixturePath('miscompiles')).filter((name) => /^llc-(?!nvptx)/.test(name));
const classes = [
  [/-fma-/, 'double-rounding'],
  [/excess/, 'excess-precision'],
  [/nan$/, 'nan-bits'],
  [/zero$/, 'signed-zero'],
];

test.for(cases)('%s is caught without being told the input', async (name, context) => {
  const { triple, flags, wrongIn } = JSON.parse(read(name, 'case.json'));
  const version = Math.max(...wrongIn);
  needTarget(context, version, architectureOf(triple));
  const rulings = await checkText(backend(`llc-${version}`, triple, flags), read(name, 'input.ll'), thorough);
  const [{ verdict, findings }] = Object.values(rulings);
  expect(verdict).toBe('mismatch');
  const [, expected] = classes.find(([pattern]) => pattern.test(name)) ?? [];
  if (expected) expect(causeOf(findings[0]).class).toBe(expected);
});

test.for([
  ['x86_64', '%r = call half @llvm.fma.f16(half %a, half %b, half %c)', 'double-rounding'],
  ['wasm32', '%sum = fadd half %a, %b\n %r = fsub half %sum, %c', 'excess-precision'],
])('llc-16 is found to round wrongly on %s', async ([target, body, expected], context) => {
  needTarget(context, 16, target);
  const text = `declare half @llvm.fma.f16(half, half, half)
    define half @f(half %a, half %b, half %c) {\n ${body}\n ret half %r\n}`;
  const { f } = await checkText(backend('llc-16', target), text, thorough);
  expect(causeOf(f.findings[0]).class).toBe(expected);
});
