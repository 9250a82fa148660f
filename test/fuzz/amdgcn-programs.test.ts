import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { generateProgram } from '../../fuzz/generator/program.ts';
import { randomFor } from '../../fuzz/random.ts';
import { mergeModules } from '../../interp/ir/merge.ts';
import { lacking, needsOf } from '../../interp/ir/needs.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { verifyModule } from '../../interp/ir/verify/verifier.ts';
import { unsupportedReason } from '../../interp/semantics/support.ts';
import { linker } from '../../src/builtins/linker.ts';
import { needTools } from '../support/environment.ts';

const triple = 'amdgcn-amd-amdhsa';
const generate = (count, options) =>
  Array.from({ length: count }, (_, index) => generateProgram(randomFor(1, index), `f${index}`, options));
const printAll = (programs) => printModule(mergeModules(programs.map(({ module }) => module)));

const [forLlc, forOpt] = [true, false].map((isBackEnd) => generate(500, { triple, isBackEnd }));
const texts = [forLlc, forOpt, generate(150, { triple, portable: true })].map(printAll);

test('programs for AMDGPU verify, and use only what is modelled', () => {
  const link = linker([]);
  for (const program of [...forLlc, ...forOpt]) {
    verifyModule(program.module);
    const linked = link(program);
    expect(unsupportedReason(linked), program.fn.name).toBeUndefined();
    expect(printModule(linked.module)).not.toMatch(/call .*@llvm\.amdgcn\.(?!work)/);
  }
});

test.for([
  ['@llvm.amdgcn.fmed3', true, true],
  ['@llvm.amdgcn.class', true, true],
  ['!fpmath', true, true],
  ['define amdgpu_kernel', true, false],
  ['@llvm.amdgcn.workgroup.id.x', true, false],
  ['@_Z', false, true],
])('%s is for a back end: %s, and for passes: %s', ([text, ...expected]) => {
  expect(texts.map((all) => all.includes(text))).toEqual([...expected, false]);
});

test.for([16, 22])('opt-%i takes those for its version', (llvmVersion, context) => {
  needTools(context, `opt-${llvmVersion}`);
  const input = printAll(generate(400, { triple, llvmVersion, isBackEnd: llvmVersion === 16 }));
  const { status, stderr } = spawnSync(`opt-${llvmVersion}`, ['-passes=verify', '-disable-output'], { input });
  expect({ status, stderr: `${stderr}` }).toEqual({ status: 0, stderr: '' });
});

test.for([
  [['bfloat', 'double', 'vectors'], true],
  [['branches', 'memory', 'flags', 'undef', 'poison'], true],
  [['fast-math', 'approximate', 'calls', 'odd-widths'], false],
])('they do without %s', ([without, isBackEnd]) => {
  const options = { triple, without, isBackEnd };
  expect(generate(300, options).flatMap((program) => lacking(needsOf(program), options) ?? [])).toEqual([]);
});

test('an intrinsic that the subject lacks is left out', () => {
  const withoutIntrinsics = [...new Set(texts[1].match(/llvm\.amdgcn\.(?:fmed3|fdot2|class)[\w.]*/g))];
  const text = printAll(generate(300, { triple, withoutIntrinsics }));
  expect(withoutIntrinsics.filter((name) => text.includes(`@${name}(`))).toEqual([]);
});
