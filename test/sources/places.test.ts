import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { hasTool, needTools } from '../support/environment.ts';

const file = scratchFiles();
const cwd = file('');
const o2 = ['--opt', 'opt-22', '--passes', 'default<O2>', '--jobs', '1'];

// LLVM 22 does the product in half, whose range is too small for a bfloat.
file(
  'scale.h',
  `static inline _Float16 scaled(_Float16 x, __bf16 s) {
  return (_Float16)((float)x * (float)s);
}`,
);
file(
  'k.cpp',
  `#include "scale.h"
namespace nn {
template <class T> T negated(T x) { return -x; }
_Float16 layer(_Float16 x, __bf16 s) {
  _Float16 y = negated(x);
  return scaled(y, s);
}
}`,
);

test('a C++ finding has a readable name and the line in the header, and an inlined template is no finding', async (context) => {
  needTools(context, 'clang-22', 'opt-22', 'llvm-cxxfilt-22');
  const { results } = await halfcheckJson(['check', 'k.cpp', ...o2], { cwd });
  expect(results).toMatchObject([
    { verdict: 'mismatch', demangled: expect.stringMatching(/^nn::layer\(/), source: { file: 'scale.h', line: 2 } },
    { exempt: true },
  ]);
});

test('IR with debug locations names the line and the call that it was inlined into', async (context) => {
  needTools(context, 'clang-22', 'opt-22');
  const words = ['-O2', '-Xclang', '-disable-llvm-passes', '-g', '-S', '-emit-llvm', 'k.cpp', '-o', '-'];
  const input = execFileSync('clang-22', words, { cwd });
  execFileSync('opt-22', ['-passes=function(sroa),inline', '-S', '-o', 'inlined.ll'], { cwd, input });
  const { stdout } = await halfcheck(['check', 'inlined.ll', '--opt', 'opt-22', '--passes', 'instcombine'], { cwd });
  expect(stdout).toMatch(/^ {2}source {4}scale\.h:2:\d+ in scaled, inlined at k\.cpp:6:10 in layer$/m);
});

file(
  'lines.c',
  `void f(float *restrict out, float a, float b) {
  float x = a * 2;
  float y = x - b;
  float z = y / 4;
  float w = z * 3;
  out[0] = w + a;
}`,
);

test.for([
  [3, 's/fsub float/fadd float/'],
  [5, 's/3.000000e+00/5.000000e+00/'],
  [5, 's/fmul float \\(.*3.000000e+00\\)/fmul ninf float \\1/'],
])('line %i is blamed for %s, among right changes and without names', async ([line, script], context) => {
  needTools(context, 'clang-22', 'opt-22');
  const cmd = `opt-22 -S -passes=sroa,instcombine {in} | sed '${script}; s/%\\([a-z]\\)/%new.\\1/g; s/^entry:/new.entry:/' > {out}`;
  const { results } = await halfcheckJson(['check', 'lines.c', '--cflags=-ffp-contract=off', '--cmd', cmd], { cwd });
  expect(results).toMatchObject([{ verdict: 'mismatch', source: { file: 'lines.c', line } }]);
});

const fused = `_Float16 f(_Float16 a, _Float16 b, _Float16 c) {
  _Float16 d = -a;
  return __builtin_fmaf16(d, b, c);
}`;

test('the gate and reduce name the line, and a baseline outlasts a move', async (context) => {
  needTools(context, 'clang-22');
  file('fused.c', fused);
  const gate = ['gate', 'fused.c', '--skip-corpus', '--programs', '0', '--jobs', '1'];
  const env = { GITHUB_ACTIONS: 'true', GITHUB_WORKSPACE: cwd, GITHUB_STEP_SUMMARY: '' };
  const { stdout } = await halfcheck([...gate, '--junit', 'junit.xml'], { cwd, env });
  expect(stdout).toMatch(/^ {2}seen in {3}fused\.c:3: @f$.*^::error file=fused\.c,line=3,/ms);
  expect(readFileSync(file('junit.xml'), 'utf8')).toContain('name="f" file="fused.c" line="3"');
  const reduced = await halfcheckJson(['reduce', 'fused.c', '--report', 'bug'], { cwd });
  expect(reduced.source).toMatchObject({ file: 'fused.c', line: 3 });
  expect(reduced.ir).not.toContain('!dbg');
  expect((await halfcheck(['explain', 'bug'], { cwd })).stdout).toContain('llvm.fma');

  await halfcheck([...gate, '--baseline', 'known.json', '--update-baseline'], { cwd });
  file('fused.c', `// A comment.\n${fused}`);
  expect((await halfcheck([...gate, '--baseline', 'known.json'], { cwd })).code).toBe(0);
});

test("a fault in Rust's library is put on the line that calls it", async (context) => {
  if (!hasTool('rustc')) context.skip('needs rustc');
  file('k.rs', 'fn other() {}\nfn fused(a: f16, b: f16) -> f16 {\n  let c = -a;\n  c.mul_add(b, a)\n}');
  const { stdout } = await halfcheck(['check', 'k.rs', '--function', 'fused'], { cwd });
  expect(stdout).toMatch(/^k\.rs:4: (?:k::)?fused: mismatch, double-rounding.*^1 function,/ms);
});

test('a fault in a CUDA function that is not yet inlined is put on the line of its call', async (context) => {
  needTools(context, 'clang-22');
  file('k.cu', '#include <cuda_fp16.h>\n__device__ half f(half a, half b, half c) {\n  return __hfma(a, b, c);\n}');
  const { results } = await halfcheckJson(
    ['check', 'k.cu', '--cmd', "sed 's/llvm.fma.f16(half\\( %\\w*\\)/llvm.fma.f16(half 1.0/' {in} > {out}"],
    { cwd },
  );
  expect(results).toMatchObject([{ verdict: 'mismatch', source: { file: 'k.cu', line: 3 } }]);
});
