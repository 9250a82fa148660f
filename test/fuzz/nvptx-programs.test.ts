import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { generateProgram } from '../../fuzz/generator/program.ts';
import { randomFor } from '../../fuzz/random.ts';
import { mergeModules } from '../../interp/ir/merge.ts';
import { lacking, needsOf } from '../../interp/ir/needs.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { verifyModule } from '../../interp/ir/verify/verifier.ts';
import { unsupportedReason } from '../../interp/semantics/support.ts';
import { reduce } from '../../src/api/library.ts';
import { linker } from '../../src/builtins/linker.ts';
import { needTools } from '../support/environment.ts';

const triple = 'nvptx64-nvidia-cuda';
const generate = (count, options) =>
  Array.from({ length: count }, (_, index) => generateProgram(randomFor(1, index), `f${index}`, options));
const printAll = (programs) => printModule(mergeModules(programs.map(({ module }) => module)));

const sample = generate(1000, { triple });
const sampleText = printAll(sample);
const others =
  printAll(generate(200, { triple: 'amdgcn-amd-amdhsa' })) + printAll(generate(200, { triple, portable: true }));

test('programs for NVPTX verify, and use only what is modelled', () => {
  const link = linker([]);
  for (const program of sample) {
    verifyModule(program.module);
    expect(unsupportedReason(link(program)), program.fn.name).toBeUndefined();
  }
});

test.for([
  'define ptx_kernel',
  ...[1, 3, 4, 5].map((space) => `addrspace(${space})`),
  ...['read.ptx.sreg.ctaid', 'fma.rn', 'fmin', 'ff2', 'barrier', 'shfl', 'vote'].map((name) => `@llvm.nvvm.${name}`),
  ' asm "',
  ' asm sideeffect "',
  '"nvvm.reqntid"',
])('some have %s, and none for another target does', (text) => {
  expect([sampleText, others].map((all) => all.includes(text))).toEqual([true, false]);
});

test('some have atomicrmw', () => expect(sampleText).toContain('atomicrmw'));

test.for([16, 22])('opt-%i takes those for its version', (llvmVersion, context) => {
  needTools(context, `opt-${llvmVersion}`);
  const input = printAll(generate(400, { triple, llvmVersion }));
  const { status, stderr } = spawnSync(`opt-${llvmVersion}`, ['-passes=verify', '-disable-output'], { input });
  expect({ status, stderr: `${stderr}` }).toEqual({ status: 0, stderr: '' });
});

test.for(['bfloat', 'double', 'vectors', 'branches', 'memory', 'calls'])('they do without %s', (feature) => {
  const options = { triple, without: [feature] };
  expect(generate(300, options).flatMap((program) => lacking(needsOf(program), options) ?? [])).toEqual([]);
});

test('an intrinsic that the subject lacks is left out', () => {
  const withoutIntrinsics = [...new Set(sampleText.match(/llvm\.nvvm\.(?:fmin|shfl|vote)[\w.]+/g))];
  const text = printAll(generate(500, { triple, withoutIntrinsics }));
  expect(withoutIntrinsics.filter((name) => text.includes(`@${name}(`))).toEqual([]);
});

test('two wrong intrinsics are two groups, and a kernel is reduced to the call', async () => {
  const kernel = (name) => `target triple = "${triple}"
    define ptx_kernel void @k(ptr addrspace(1) %x, half %b) {
      %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
      %p = getelementptr half, ptr addrspace(1) %x, i32 %t
      %a = load half, ptr addrspace(1) %p
      %r = call half @llvm.nvvm.${name}.f16(half %a, half %b)
      store half %r, ptr addrspace(1) %p
      ret void
    }`;
  const cmd = 'sed -E "s/(fmin|fmax).f16/\\1.nan.f16/"';
  const [min, max] = [await reduce(kernel('fmin'), { cmd }), await reduce(kernel('fmax'), { cmd })];
  expect([min.operation, max.operation]).toEqual(['nvvm.fmin.f16', 'nvvm.fmax.f16']);
  expect(min.id).not.toBe(max.id);
  expect(min.instructions).toBe(1);
});
