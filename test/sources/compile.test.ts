import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readPrograms } from '../../src/api/user-files.ts';
import { inSyntaxOf } from '../../src/sources/older-syntax.ts';
import { expandWithSources } from '../../src/system/ir-files.ts';
import { expectRefusal, halfcheck, scratchFiles } from '../support/cli.ts';
import { hasTool, needTools } from '../support/environment.ts';

const file = scratchFiles();
const scale = `void scale(_Float16 *p, int n) {
  for (int i = 0; i < n; i++) p[i] *= FACTOR;
}
`;
const cflags = ['-DFACTOR=3'];
const read = (path, subject = {}, options = { cflags }) =>
  readPrograms([path], subject, options, { onWarning: expect.fail });
const irOf = async (...given) => (await read(...given)).modules[0].source.text;

test('C becomes IR that no pass has touched and that passes may touch, even with -O0', async (context) => {
  needTools(context, 'clang-22');
  const ir = await irOf(file('scale.c', scale), {}, { cflags: [...cflags, '-O0'] });
  expect(ir).toMatch(/alloca.*!tbaa.*!DILocation\(line: 2/s);
  expect(ir).not.toMatch(/optnone|noinline/);
});

test('UTF-16 reads like UTF-8, and finds its headers', async (context) => {
  needTools(context, 'clang-22');
  file('wide/factor.h', '#define FACTOR 3');
  const path = file('wide/a b.c', Buffer.from(`\ufeff#include "factor.h"\r\n${scale}`, 'utf16le'));
  expect(await irOf(path, {}, {})).toContain(`filename: "${path}"`);
});

test('a back end gets its own triple, and the processor that --cflags names', async (context) => {
  needTools(context, 'clang-22', 'llc-22', 'qemu-aarch64');
  const options = { cflags: [...cflags, '-march=armv8.2-a+fp16'] };
  const { modules, subject } = await read(file('scale.c', scale), { llc: 'llc-22', target: 'aarch64' }, options);
  expect(modules[0].triple).toMatch(/^aarch64-/);
  expect(subject.llcFlags.join(' ')).toMatch(/-mattr=.*\+fullfp16/);
});

test('a static variable has the value that its constructor gives it', async (context) => {
  needTools(context, 'clang-22', 'opt-22');
  const path = file(
    'set.cpp',
    `struct Scale { float by; Scale() : by(2) {} ~Scale(); };
    static Scale scale;
    float biased() { return scale.by * 1.25f; }`,
  );
  const check = (command) => halfcheck(['check', path, '--cmd', command, '--jobs', '1']);
  expect((await check('opt-22 -S -O1')).code).toBe(0);
  expect((await check("sed 's/, 1[.]25[0e+]*/, 1.5/'")).stdout).toMatch(/biased.*: mismatch.*\(2\.5\).*\(3\)/s);
});

test('a file of functions that nothing uses is told why it has none', async (context) => {
  needTools(context, 'clang-22');
  const path = file('unused.c', 'static inline float twice(float x) { return x + x; }');
  expectRefusal(await halfcheck(['check', path, '--passes', 'legalize-f16']), 2, /static or inline.*nothing uses/);
});

const kernels = {
  'k.c': `#define FACTOR 3\n${scale}`,
  'k.cl': 'kernel void k(global float *p) { p[get_global_id(0)] *= 3; }',
  'k.cpp': 'struct B { virtual float f(); }; float B::f() { throw 1; } B *make() { return new B; }',
  'k.cu': `#include <cuda_fp16.h>
    #include <cuda_bf16.h>
    __global__ void k(half *p, nv_bfloat16 *q) { p[threadIdx.x] = __hfma(p[0], p[1], __float2half(sqrtf(*q))); }
    void launch(half *p) { k<<<1, 32>>>(p, 0); }`,
  'k.rs': 'fn dot(a: &[f16], b: &[f16]) -> f16 { a.iter().zip(b).fold(0.0, |s, (x, y)| s + x * y) }',
};

test.for(Object.keys(kernels))('opt-16 reads what a newer compiler makes of %s', async (name, context) => {
  needTools(context, 'clang-22', 'opt-16');
  if (name === 'k.rs' && !hasTool('rustc')) context.skip('needs rustc');
  const { modules } = await read(file(name, kernels[name]), { opt: 'opt-16', passes: 'sroa' }, { cc: 'clang-22' });
  const bodies = [...modules[0].functions.values()];
  expect(bodies.filter(({ blocks }) => blocks.length > 0)).not.toEqual([]);
  expect(bodies.filter(({ unreadBody }) => unreadBody)).toEqual([]);
  const verified = spawnSync('opt-16', ['-passes=verify', '-disable-output'], { input: modules[0].source.text });
  expect(verified.status, `${verified.stderr}`).toBe(0);
  expect(`${verified.stderr}`).not.toContain('debug info');
});

test('older syntax leaves strings alone', () => {
  const text = '@s = constant [15 x i8] c" captures(none)"\ndeclare void @f(ptr captures(none))\n';
  expect(inSyntaxOf(20, text)).toBe(text.replace('ptr captures(none)', 'ptr nocapture'));
});

test("a compiler's errors are shown, and a missing one is named", async (context) => {
  needTools(context, 'clang-22');
  const path = file('scale.c', scale);
  const { code, stderr } = await halfcheck(['check', path]);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/cannot compile .*\n.*scale\.c:2:\d+: error: .*FACTOR/)]);
  expectRefusal(await halfcheck(['check', path], { env: { PATH: file('none') } }), 3, /cannot find clang.*--cc/);
  expectRefusal(await halfcheck(['run', path]), 2, /is a source file/);
});

test('a folder stands for its source files only if it has no IR', () => {
  const [source, , ir] = ['only/a.c', 'mixed/a.c', 'mixed/a.ll'].map((name) => file(name, ''));
  const warnings = [];
  expect(expandWithSources([file('only'), file('mixed')], (text) => warnings.push(text))).toEqual([source, ir]);
  expect(warnings).toEqual([expect.stringMatching(/mixed stands for its IR, and not for its 1 source file/)]);
});

const warpKernel = `#include <cuda_fp16.h>
__global__ void k(half *x, float *y) {
  half v = x[threadIdx.x];
  y[threadIdx.x] = expf(v + __shfl_xor_sync(~0u, v, 1));
}`;

test("a CUDA file goes to llc's GPU without an installation, for the processor that llc is given", async (context) => {
  needTools(context, 'clang-22', 'llc-22');
  const path = file('warp.cu', `#if __CUDA_ARCH__ == 900\n${warpKernel}\n#endif`);
  const { modules, subject } = await read(
    path,
    { llc: 'llc-22', llcFlags: ['-mcpu=sm_90'] },
    { cflags: ['-nogpuinc'] },
  );
  expect(subject).toMatchObject({ target: 'nvptx64', llcFlags: expect.arrayContaining(['-mcpu=sm_90']) });
  const compiled = spawnSync('llc-22', subject.llcFlags, { input: modules[0].source.text, encoding: 'utf8' });
  expect(compiled.stdout, compiled.stderr).toMatch(/shfl\.sync\.bfly.*__nv_expf|__nv_expf.*shfl\.sync\.bfly/s);
});

test("for a GPU it gets NVIDIA's headers and libdevice, and llc their version of PTX", async (context) => {
  needTools(context, 'clang-22', 'llc-22');
  if (!existsSync('/usr/local/cuda/nvvm/libdevice')) context.skip('needs a CUDA installation');
  const { modules, subject } = await read(file('warp.cu', warpKernel), { llc: 'llc-22' }, {});
  expect(modules[0].source.text).toMatch(/asm "\{add\.f16 /);
  expect(modules[0].source.text).toMatch(/^define .*@__nv_expf/m);
  expect(subject.llcFlags.join()).toMatch(/^-mattr=\+ptx[78]\d$/);
});
