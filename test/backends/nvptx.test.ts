import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { generateProgram } from '../../fuzz/generator/program.ts';
import { randomFor } from '../../fuzz/random.ts';
import { judgedFunctions } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { mergeModules } from '../../interp/ir/reach.ts';
import { quick } from '../../interp/refinement/effort.ts';
import { linker } from '../../src/builtins/linker.ts';
import { checkFunctions } from '../../src/check/check.ts';
import { openSubject } from '../../src/subjects/open.ts';
import { functionResultOf } from '../../src/triage/evidence.ts';
import { expectRefusal, halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { fixturePath, needShared, needTools, sharedPath } from '../support/environment.ts';

const file = scratchFiles();
const open = (tool, flags) =>
  openSubject({ kind: 'llc', tool, triple: 'nvptx64-nvidia-cuda', flags, timeoutMs: 120_000 });

async function check(backend, module) {
  const names = judgedFunctions(module).map(({ name }) => name);
  const rulings = await checkFunctions(backend, module, names, { effort: quick, link: linker([]) });
  return rulings.map((ruling, index) => functionResultOf('', names[index], ruling));
}

const agrees = ({ verdict }) => verdict === 'passed' || verdict === 'proved';

test('check catches the inexact frem', async (context) => {
  needTools(context, 'llc-22');
  const input = fixturePath('miscompiles/llc-nvptx-frem-inexact/input.ll');
  const { code, results } = await halfcheckJson(['check', input, '--llc', 'llc-22', '--target', 'nvptx64']);
  expect([code, results[0].verdict, results[0].class]).toEqual([1, 'mismatch', 'remainder']);
});

test.for([
  ['llc-22', '-mcpu=sm_52'],
  ['llc-22', '-mcpu=sm_90'],
  ['llc-16', '-mcpu=sm_53 -O0'],
  ['llc-16', '-mcpu=sm_80 --nvptx-no-f16-math'],
])('%s %s: generated programs are wrong only where they hold a known fault', async ([tool, flags], context) => {
  needTools(context, tool);
  const backend = await open(tool, flags.split(' '));
  // Kernels are slow, so only one processor gets them.
  const accepts = { ...backend.accepts, portable: flags !== '-mcpu=sm_90' };
  const programs = Array.from({ length: 60 }, (_, index) => generateProgram(randomFor(1, index), `f${index}`, accepts));
  const results = await check(backend, mergeModules(programs.map(({ module }) => module)));
  const knownFault = /frem|llvm\.(?:fma|fmuladd|ldexp)|fpto.i .* to (?:<\d+ x )?i1\b|itofp .* to (?:<\d+ x )?bfloat/;
  // Without bfloat instructions, a sign operation goes through float, and the way back quiets a signalling NaN.
  const quietsBfloat = /(?:fabs|copysign)\.(?:v\d+)?bf16|fneg .*bfloat/;
  const isExplained = (index) => {
    const text = printModule(programs[index].module);
    // LLVM 16 converts a true i1 to 1, and not to -1.
    if (tool === 'llc-16' && /sitofp (?:<\d+ x )?i1\b/.test(text)) return true;
    // A comparison and a select become `min` or `max`, which order the zeros.
    if (results[index].class === 'signed-zero' && /fcmp.*select/s.test(text) && flags === '-mcpu=sm_90') return true;
    return knownFault.test(text) || (flags === '-mcpu=sm_52' && quietsBfloat.test(text));
  };
  expect(results.filter(({ verdict }, index) => verdict === 'mismatch' && !isExplained(index))).toEqual([]);
  expect(
    results.filter(({ verdict }) => verdict === 'unsupported' || verdict === 'undecided').length,
  ).toBeLessThanOrEqual(3);
});

test('a campaign finds by itself that half frem is wrong', async (context) => {
  needTools(context, 'llc-22');
  const words = ['fuzz', '--llc', 'llc-22', '--target', 'nvptx64', '--seed', '1', '--programs', '160', '--jobs', '1'];
  const { findings } = await halfcheckJson([...words, '--without', 'memory', '--out', file('run')]);
  expect(findings.map((finding) => finding.class)).toContain('remainder');
});

test.for(['sm_52', 'sm_80'])("LLVM's own half tests get verdicts on %s", async (processor, context) => {
  needTools(context, 'llc-22');
  needShared(context, 'outside');
  const backend = await open('llc-22', [`-mcpu=${processor}`]);
  for (const name of ['f16', 'f16x2']) {
    const text = readFileSync(sharedPath(`outside/llvm/nvptx-${name}-instructions.ll`), 'utf8');
    const others = (await check(backend, readModule(text))).filter((result) => !agrees(result));
    expect(others.map((result) => `${result.function} ${result.verdict}`)).toEqual([
      'test_frem mismatch',
      'test_sin crash',
      'test_cos crash',
    ]);
  }
});

const kernel = `
@bias = addrspace(1) global half 1.0
@calls = internal global i32 7
@gain = internal global half 3.0
declare half @llvm.fma.f16(half, half, half)
declare half @outside(half, i8)
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
define internal { half, i8 } @twice(half %x) noinline {
  %sum = fadd half %x, %x
  %pair = insertvalue { half, i8 } { half 0.0, i8 3 }, half %sum, 0
  ret { half, i8 } %pair
}
define ptx_kernel void @scale(ptr %p, ptr byval({ half, half }) align 2 %by, <4 x half> %v) {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %at = getelementptr half, ptr %p, i32 %id
  %x = load half, ptr %at
  %k = load half, ptr %by
  %b = load half, ptr addrspace(1) @bias
  %n = load i32, ptr @calls
  %more = add i32 %n, 1
  store i32 %more, ptr @calls
  %lane = extractelement <4 x half> %v, i32 %id
  %pair = call { half, i8 } @twice(half %x)
  %y = extractvalue { half, i8 } %pair, 0
  %tag = extractvalue { half, i8 } %pair, 1
  %z = call half @outside(half %y, i8 %tag)
  %m = fmul half %z, %k
  %s = fsub half %m, %b
  %t = fadd half %s, %lane
  %count = sitofp i32 %n to half
  %gain = load half, ptr @gain
  %r = call half @llvm.fma.f16(half %t, half %gain, half %count)
  store half %r, ptr %at
  ret void
}`;

test.for(['llc-22', 'llc-16'])('compare runs one work-item of a kernel from %s', async (tool, context) => {
  needTools(context, tool);
  const ptx = await (await open(tool, [])).apply(readModule(kernel));
  const compare = (text) => halfcheckJson(['compare', file('kernel.ll', kernel), '-'], { input: text });
  const right = await compare(ptx);
  expect([right.code, right.results[0].verdict]).toEqual([0, 'passed']);
  expect(right.stderr).toMatch(/model.*GPU/);
  expect((await compare(ptx.replace('sub.rn.f16', 'add.rn.f16'))).code).toBe(1);
  expect((await compare(ptx.replace('%tid.x', '%tid.y'))).code).toBe(1);
});

test.each([
  ['', /after\.ptx:1:1: expected \.version/],
  ['.version 7.0\n.func f() {\n  ret;\n', /after\.ptx:4:1: expected '}'/],
  ['.version 7.0\n.func g() { ret; }', /no externally visible function of the same name/],
])('compare refuses the PTX %j', async (text, cause) => {
  const before = file('before.ll', 'define void @f() {\n  ret void\n}\n');
  const { stderr, ...rest } = await halfcheck(['compare', before, file('after.ptx', text)]);
  expectRefusal({ ...rest, stderr: `${stderr.split('\n')[0]}\n` }, 2, cause);
});
