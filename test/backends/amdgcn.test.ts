import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { generateProgram } from '../../fuzz/generator/program.ts';
import { randomFor } from '../../fuzz/random.ts';
import { judgedFunctions } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { mergeModules } from '../../interp/ir/reach.ts';
import { quick } from '../../interp/refinement/effort.ts';
import { compareFiles } from '../../src/api/compare.ts';
import { readPrograms } from '../../src/api/user-files.ts';
import { linker } from '../../src/builtins/linker.ts';
import { checkFunctions } from '../../src/check/check.ts';
import { amdgcnCaveat } from '../../src/subjects/common/amdgcn-model.ts';
import { openSubject } from '../../src/subjects/open.ts';
import { functionResultOf } from '../../src/triage/evidence.ts';
import { agrees } from '../interp/amdgcn/support.ts';
import { halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { fixturePath, needShared, needTools, projectPath, sharedPath } from '../support/environment.ts';

const file = scratchFiles();
const listener = { onWarning() {} };
const narrowed = projectPath('examples/narrowed-product.ll');
const moduleAt = (path) => readModule(readFileSync(path, 'utf8'), path);
const onGfx942 = ['--llc', 'llc-22', '--target', 'amdgcn', '--llc-flags=-mcpu=gfx942'];

const open = (flags) =>
  openSubject({
    kind: 'llc',
    tool: 'llc-22',
    triple: 'amdgcn-amd-amdhsa',
    flags: flags.split(' '),
    onlyUserModules: true,
    timeoutMs: 120_000,
  });

async function check(backend, module, names = judgedFunctions(module).map(({ name }) => name)) {
  const results = await checkFunctions(backend, module, names, { effort: quick, link: linker([]) });
  return results.map((result, index) => functionResultOf('', names[index], result));
}

test.for([
  ['gfx900', { verdict: 'passed' }],
  ['gfx942', { verdict: 'mismatch', class: 'signed-zero', expected: '0x8000', actual: '0x0000' }],
])('a narrowed product on %s', async ([processor, expected], context) => {
  needTools(context, 'llc-22');
  expect(await check(await open(`-mcpu=${processor}`), moduleAt(narrowed))).toMatchObject([expected]);
});

test('generated programs on gfx942 are decided, and wrong only where they hold a known fault', async (context) => {
  needTools(context, 'llc-22');
  const backend = await open('-mcpu=gfx942');
  // These are what llc cannot compile. The test of a finding has it probed.
  const withoutOperations = ['modf', 'tan', 'asin', 'acos', 'atan', 'atan2', 'sinh', 'cosh', 'tanh'];
  const accepts = { ...backend.accepts, withoutOperations, portable: true };
  const programs = Array.from({ length: 60 }, (_, index) => generateProgram(randomFor(1, index), `f${index}`, accepts));
  const results = await check(backend, mergeModules(programs.map(({ module }) => module)));
  // A narrowed product loses the sign of a zero, and a conversion to i1 is a comparison with -1.
  const isKnown = (result, index) =>
    (result.class === 'signed-zero' ? /fmul.*fptrunc/s : /fpto.i .* to (?:<\d+ x )?i1\b/).test(
      printModule(programs[index].module),
    );
  expect(results.filter((result, index) => result.verdict === 'mismatch' && !isKnown(result, index))).toEqual([]);
  expect(results.filter(agrees).length).toBeGreaterThanOrEqual(48);
});

test.for(['-mcpu=gfx900 -O0', '-mcpu=gfx942', '-mcpu=gfx1030', '-mcpu=gfx1100'])(
  'kernels pass with %s',
  async (flags, context) => {
    needTools(context, 'llc-22');
    const results = await check(await open(flags), moduleAt(fixturePath('amdgcn/kernels.ll')));
    expect(results).toMatchObject([{ verdict: 'passed' }, { verdict: 'passed' }]);
  },
);

test.for([
  ['reads blockDim.y for blockDim.x', 'scale', /(s_load_dword s\d+, s\[8:9\], )0xc/, '$10x10'],
  ['takes an argument from the wrong place', 'scale', /(s_load_dword s\d+, s\[\d:\d\], )0x10/, '$10x0'],
  ['flushes subnormals', 'scale', 'denorm_mode_16_64 3', 'denorm_mode_16_64 0'],
  ['does not ask for an id', 'pick', /workitem_id 2/g, 'workitem_id 0'],
  ['stores to the wrong place in the LDS', 'pick', 'offset1:1', 'offset1:2'],
  ['reserves too little LDS', 'pick', 'group_segment_fixed_size 512', 'group_segment_fixed_size 256'],
])('a kernel that %s is caught', async ([, name, from, to], context) => {
  needTools(context, 'llc-22');
  const ir = fixturePath('amdgcn/kernels.ll');
  const text = await (await open('-mcpu=gfx942')).apply(moduleAt(ir));
  const wrong = file('wrong.s', text.replace(from, to));
  const [result] = await compareFiles(ir, wrong, { effort: 'quick', functions: [name] }, listener);
  expect(result.verdict).toBe('mismatch');
});

test('an OpenCL source is compiled for the processor', async (context) => {
  needTools(context, 'llc-22', 'clang-22');
  const source = file(
    'kernel.cl',
    `#ifndef __gfx942__
     #error
     #endif
     kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }`,
  );
  const choice = { llc: 'llc-22', target: 'amdgcn', llcFlags: ['-mcpu=gfx942'] };
  const { modules } = await readPrograms([source], choice, {}, listener);
  expect(await check(await open('-mcpu=gfx942'), modules[0], ['twice'])).toMatchObject([{ verdict: 'passed' }]);
});

test('a finding has its processor, the caveat, and a script that needs no GPU', async (context) => {
  needTools(context, 'llc-22');
  const words = ['--corpus', narrowed, '--programs', '1', '--seed', '1', '--jobs', '1', '--out', file('run')];
  const { code, caveat, findings } = await halfcheckJson(['fuzz', ...onGfx942, ...words]);
  expect([code, caveat]).toEqual([1, amdgcnCaveat]);
  expect(findings).toMatchObject([{ caveat, repro: 'match', command: expect.stringContaining('-mcpu=gfx942') }]);
  const folder = join(file('run'), findings[0].dir);
  const [code942, report, lit] = ['after.s', 'report.md', 'test.ll'].map((name) =>
    readFileSync(join(folder, name), 'utf8'),
  );
  expect(code942).toContain('v_fma_mixlo_f16');
  for (const text of [code942, report, lit]) expect(text).not.toContain('amdhsa.version');
  for (const text of [report, readFileSync(file('run/report.html'), 'utf8')])
    expect(text).toContain('has not met hardware');
  const statusWith = (flags) =>
    spawnSync('sh', [join(folder, 'repro.sh')], { env: { ...process.env, LLC_FLAGS: flags } }).status;
  expect(['', '-mattr=-fma-mix-insts'].map(statusWith)).toEqual([1, 0]);
});

test('--lit judges the lines of modelled processors, kernels too, and says why not the others', async (context) => {
  needTools(context, 'llc-22');
  const path = file(
    'lit.ll',
    `; RUN: llc -mtriple=amdgcn -mcpu=gfx900 < %s
; RUN: llc -mtriple=amdgcn -mcpu=fiji < %s
define amdgpu_kernel void @k(ptr addrspace(1) %p) {
  store half 1.0, ptr addrspace(1) %p
  ret void
}`,
  );
  const { code, stdout, stderr } = await halfcheck(['check', '--lit', path, '--llc', 'llc-22', '--jobs', '1']);
  expect(code, stdout + stderr).toBe(0);
  expect(stdout).toMatch(/there is no model of fiji.*1 judged, 1 not used.*1 (?:passed|proved)/s);
  expect(stderr).toContain(amdgcnCaveat);
});

test.for(['add_h', 'to_e5m2'])("Triton's %s agrees with its assembly", async (name, context) => {
  needShared(context, 'gpu');
  const [ir, assembly] = ['ll', 'amdgcn'].map((ending) => sharedPath(`gpu/triton/${name}.gfx942.${ending}`));
  expect([...(await compareFiles(ir, assembly, { effort: 'quick' }, listener))]).toMatchObject([{ verdict: 'passed' }]);
});

test.for(['verify', 'default<O2>'])(
  'after %s, the OpenCL kernels pass unless their threads talk',
  async (passes, context) => {
    needShared(context, 'gpu');
    needTools(context, 'llc-22', 'opt-22');
    const { stdout } = spawnSync('opt-22', ['-S', `-passes=${passes}`, sharedPath('gpu/opencl_kernels.amdgcn.ll')]);
    const module = readModule(stdout.toString(), 'kernels.ll');
    const kernels = judgedFunctions(module).flatMap(({ name }) => (name.startsWith('__') ? [] : name));
    const results = await check(await open('-mcpu=gfx942'), module, kernels);
    const talks = { verdict: 'unsupported', reason: expect.stringContaining('threads that talk') };
    expect(results).toMatchObject([...new Array(8).fill({ verdict: 'passed' }), talks, talks]);
  },
);
