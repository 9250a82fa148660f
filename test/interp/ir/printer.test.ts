import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { readModule } from '../../../interp/ir/parse/parser.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { needTools } from '../../support/environment.ts';
import { caseTexts, fixture, llvmComplaint } from './texts.ts';

const reprint = (text, file) => printModule(readModule(text, file));

/** LLVM's own printing of a module, without what reading drops or renames. */
function canonical(version, text) {
  const { status, stdout, stderr } = spawnSync(`opt-${version}`, ['-S'], { input: text, encoding: 'utf8' });
  expect([status, stderr]).toEqual([0, '']);
  return stdout
    .replaceAll('@anon.0_', '@0')
    .split('\n')
    .map((line) => line.replace(/\s*; preds.*/, ''))
    .filter((line) => !/^(;|source_filename|declare .*@llvm\.|attributes .*nocallback|\s*#dbg|$)/.test(line))
    .filter((line) => !line.includes('DILocalVariable'))
    .map((line) => line.replace(/([#!])\d+/g, '$1'))
    .sort();
}

test.for([
  ['opaque-pointers', 22],
  ['typed-pointers', 16],
])('%s is the same module to LLVM %s after printing', ([name, version], context) => {
  needTools(context, `opt-${version}`);
  const text = fixture(name);
  expect(canonical(version, reprint(text))).toEqual(canonical(version, text));
});

test('an intrinsic is declared once, under its proper name', () => {
  const printed = reprint(`declare half @llvm.fabs.f32(half)
    define float @f(half %x, float %y) {
      %a = call half @llvm.fabs.f32(half %x)
      %b = call float @llvm.fabs(float %y)
      %c = call float @llvm.fabs(float %b)
      ret float %c
    }`);
  expect(printed.match(/^declare .*/gm)).toEqual([
    'declare half @llvm.fabs.f16(half)',
    'declare float @llvm.fabs.f32(float)',
  ]);
});

test('gaps in the numbering are closed', () => {
  expect(reprint('define half @f(half %3) { %9 = fneg half %3 ret half %9 }')).toContain('%2 = fneg half %0');
});

test('every case is read, and prints stably', () => {
  const texts = caseTexts();
  expect(texts.length).toBeGreaterThan(0);
  for (const { file, text } of texts) {
    const printed = reprint(text, file);
    expect(reprint(printed), file).toBe(printed);
  }
});

test.for([16, 22])('LLVM %i accepts a case after printing if it did before', (version, context) => {
  needTools(context, `llvm-as-${version}`);
  for (const { file, text } of caseTexts()) {
    const complaint = llvmComplaint(version, reprint(text, file));
    if (complaint) expect(llvmComplaint(version, text), `${file}: ${complaint}`).toBeDefined();
  }
});
