import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { intrinsicsOf } from '../../../fuzz/generator/nvptx/intrinsics.ts';
import { ptxBodyOf } from '../../../interp/nvvm/ptx-function.ts';
import { check, run } from '../../../src/api/library.ts';
import { needTools } from '../../support/environment.ts';
import { judged, moduleOf, nvptx, outcomeOf } from './support.ts';

const symbolOf = (name) => name.replaceAll('.', '_');

function callOf({ name, result, operands }) {
  const values = operands.map(({ text }, at) => `${text} %a${at}`).join(', ');
  return `declare ${result.text} @${name}(${values})
    define ${result.text} @${symbolOf(name)}(${values}) {
      %r = call ${result.text} @${name}(${values})
      ret ${result.text} %r
    }\n`;
}

function printedBy(tool, flags, intrinsics) {
  const { stdout, stderr } = spawnSync(tool, flags, {
    input: nvptx + intrinsics.map(callOf).join(''),
    encoding: 'utf8',
  });
  expect(stderr).toBe('');
  return stdout;
}

test('each is the instruction that llc prints for it, and the reader has that', (context) => {
  needTools(context, 'llc-22');
  const all = intrinsicsOf(22);
  const ptx = printedBy('llc-22', ['-mcpu=sm_100a', '-mattr=+ptx88'], all);
  const modifiers = (opcode) => opcode.split('.').sort().join();
  for (const { name, assembly, result, operands } of all) {
    const body = ptx.split(` ${symbolOf(name)}(`)[1].split('ret;')[0];
    const [opcode] = /\b\w+(?:\.\w+)+/.exec(assembly.template.replace(/\.reg[^;]*;/, ''));
    expect(body.match(/\b\w+(?:\.\w+)+/g).map(modifiers), name).toContain(modifiers(opcode));
    const given = operands.map((type) => ({ kind: 'poison', type }));
    expect(() => ptxBodyOf({ assembly, type: result, operands: given }), name).not.toThrow();
  }
});

test.for([16, 22])('opt-%i knows those of its version', (version, context) => {
  needTools(context, `opt-${version}`);
  // It gives its own intrinsics their attributes.
  const ir = printedBy(`opt-${version}`, ['-S', '-passes=verify'], intrinsicsOf(version));
  expect(ir.match(/^declare .*\)$/gm)).toBeNull();
});

const ran = (result, call) => run(moduleOf(`${result} ()`, `%r = call ${result} @llvm.nvvm.${call}`)).value;

test.for([
  ['the first operand goes to the high half', '<2 x half>', 'ff2f16x2.rz(float 1.0, float 2.0)', ['0x4000', '0x3c00']],
  ['round goes to even', 'float', 'round.f(float 2.5)', '0x40000000'],
  ['before LLVM 17 a bfloat is an integer', 'i16', 'fma.rn.relu.bf16(i16 16256, i16 16384, i16 16256)', '0x4040'],
  ['a funnel shift takes the high word first', 'i32', 'fshl.clamp.i32(i32 1, i32 -2147483648, i32 1)', '0x00000003'],
])('%s', ([_, result, call, expected]) => {
  expect([ran(result, call)].flat().map(BigInt)).toEqual([expected].flat().map(BigInt));
});

const floats = 'float (float noundef %a, float noundef %b)';
const flushing = `${floats} "denormal-fp-math-f32"="preserve-sign,preserve-sign"`;
const called = (name) => `%r = call float @llvm.${name}(float %a, float %b)`;
const product = '%r = fmul float %a, %b';

test.for([
  ['to the plain operation', floats, called('nvvm.mul.rn.f'), product, 'agrees'],
  ['that rounds another way', floats, called('nvvm.mul.rz.f'), product, 'mismatch'],
  ['that does not flush', floats, called('nvvm.mul.rn.ftz.f'), product, 'mismatch'],
  ['that flushes as its function does', flushing, called('nvvm.mul.rn.ftz.f'), product, 'agrees'],
  ['that also rounds another way', flushing, called('nvvm.mul.rz.ftz.f'), product, 'mismatch'],
  ['that keeps a NaN', floats, called('nvvm.fmin.f'), called('minimum.f32'), 'mismatch'],
  [
    "to the hardware's NaN",
    'i32 ()',
    '%x = call float @llvm.nvvm.fmax.nan.f(float 0x7FF8000000000000, float 1.0)\n%r = bitcast float %x to i32',
    '%r = add i32 2147483647, 0',
    'agrees',
  ],
  [
    'that does not saturate',
    'i32 (float noundef %a)',
    '%r = call i32 @llvm.nvvm.f2i.rz(float %a)',
    '%r = fptosi float %a to i32',
    'mismatch',
  ],
  [
    'that fuses what the call says may be',
    floats,
    '%p = call contract float @llvm.nvvm.mul.rn.f(float %a, float %a)\n%r = fadd contract float %p, %b',
    '%r = call float @llvm.fma.f32(float %a, float %a, float %b)',
    'mismatch',
  ],
])('a fold %s', ([_, signature, before, after, expected]) => {
  expect(outcomeOf(judged(moduleOf(signature, before), moduleOf(signature, after)))).toBe(expected);
});

const reflecting = (query) =>
  moduleOf(
    'i32 () "target-cpu"="sm_86"',
    '%r = call i32 @__nvvm_reflect(ptr addrspacecast (ptr addrspace(1) @query to ptr))',
    `@query = private addrspace(1) constant [${query.length + 1} x i8] c"${query}\\00"
     declare i32 @__nvvm_reflect(ptr)
     !llvm.module.flags = !{!0}
     !0 = !{i32 4, !"nvvm-reflect-ftz", i32 1}`,
  );

test.for([
  ['__CUDA_FTZ', 1],
  ['__CUDA_ARCH', 860],
  ['__CUDA_PREC_DIV', 0],
])('without a compiler, %s is %i', ([query, answer]) => {
  const outcomes = [answer, answer + 1].map((value) =>
    outcomeOf(judged(reflecting(query), moduleOf('i32 ()', `%r = add i32 0, ${value}`))),
  );
  expect(outcomes).toEqual(['agrees', 'mismatch']);
});

test.for([
  { opt: 'opt-22', passes: 'default<O1>', optFlags: ['-mcpu=sm_70'] },
  { opt: 'opt-22', passes: 'default<O1>', optFlags: ['-mcpu=sm_70', '-nvvm-reflect-add', '__CUDA_ARCH=350'] },
  { opt: 'opt-22', passes: 'nvvm-reflect', optFlags: ['-mcpu=sm_70'] },
  { opt: 'opt-16', passes: 'default<O1>' },
  { llc: 'llc-22', target: 'nvptx64' },
])('the architecture is that of %j', async (subject, context) => {
  needTools(context, subject.opt ?? subject.llc);
  const { results } = await check(reflecting('__CUDA_ARCH'), subject, { jobs: 1 });
  expect(results.map(outcomeOf)).toEqual(['agrees']);
});
