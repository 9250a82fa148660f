import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { shellQuote } from '../../src/system/shell.ts';
import { expectRefusal, halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { fixturePath, hasTool, needTools, projectPath } from '../support/environment.ts';

// No test here has a GPU. The driver is a mock, which runs the same IR as it is compiled for the host.
const file = scratchFiles();
const runner = `${shellQuote(projectPath('runtime/nvidia/runner.py'))} {in} {inputs} {out}`;
const built = dirname(file('built/empty', ''));

const llc = file(
  'llc',
  `#!/bin/sh
set -e
name=$(mktemp ${shellQuote(built)}/XXXXXX)
cat >"$name.ll"
llc-22 "$@" <"$name.ll" >"$name.ptx"
sed -e '/membar/d' -e 's/ptx_kernel//' -e 's/%wrong = add/%wrong = sub/' \\
  -e 's/%traps = select i1 %is, ptr %p/%traps = select i1 %is, ptr null/' "$name.ll" |
  llc-22 -O0 -relocation-model=pic -filetype=obj -o "$name.o"
ld.lld-22 -shared -Bsymbolic "$name.o" ${shellQuote(file('helpers.o'))} -o "$name.so"
cat "$name.ptx"
echo "// host $name.so"
`,
);
chmodSync(llc, 0o755);
const env = { LLC: llc, LD_LIBRARY_PATH: dirname(llc) };

let isReady = false;

function prepare(context) {
  needTools(context, 'llc-22', 'clang-22', 'ld.lld-22', 'python3');
  if (process.arch !== 'x64') context.skip('needs x86-64');
  if (isReady) return;
  const helpers = ['-DHALF_IN_FLOAT_REGISTER', '-DBFLOAT_IN_FLOAT_REGISTER', projectPath('runtime/conversions.c')];
  execFileSync('clang-22', ['-fPIC', '-c', ...helpers, '-o', file('helpers.o')]);
  execFileSync('clang-22', [
    '-fPIC',
    '-shared',
    '-fuse-ld=lld',
    fixturePath('nvidia/libcuda.c'),
    '-o',
    file('libcuda.so.1'),
  ]);
  isReady = true;
}

const module = file(
  'module.ll',
  `@"a table" = global [2 x half] [half 1.0, half 2.0]
define half @right(half %a, ptr %p) {
  %b = load half, ptr @"a table"
  store half %b, ptr %p
  %r = fmul half %a, %b
  ret half %r
}
define i8 @wrong(i8 %a) {
  %wrong = add i8 %a, 1
  ret i8 %wrong
}
define i8 @traps(i8 %a, ptr %p) {
  %is = icmp eq i8 %a, 5
  %traps = select i1 %is, ptr %p, ptr %p
  %r = load i8, ptr %traps
  ret i8 %r
}
`,
);
const words = ['check', module, '--run-cmd', runner, '--jobs', '1'];

test('it gives results, and the row that traps', async (context) => {
  prepare(context);
  const { results } = await halfcheckJson(words, { env });
  expect(results).toMatchObject([
    { verdict: 'passed' },
    { verdict: 'mismatch', class: 'value' },
    { verdict: 'mismatch', reason: expect.stringContaining('SIGSEGV'), args: ['0x05', expect.anything()] },
  ]);
});

test('its PTX assembles', (context) => {
  const names = readdirSync(built).filter((name) => name.endsWith('.ptx'));
  if (!hasTool('ptxas') || names.length === 0) context.skip('needs ptxas, and the test before');
  for (const name of names) execFileSync('ptxas', ['-arch=sm_90', '-O0', `${built}/${name}`, '-o', file('out.cubin')]);
});

test.for([
  [
    'the driver rejects the PTX: Illegal modifier',
    `define i1 @rejected(bfloat %a) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %r = fcmp uno bfloat %a, %a
  ret i1 %r
}
`,
  ],
  [
    '<stdin>:1:1: error: the runner passes only generic and global pointers',
    `define half @shared(ptr addrspace(3) %p) {
  %r = load half, ptr addrspace(3) %p
  ret half %r
}
`,
  ],
])('it fails with %j', ([message, text], context) => {
  prepare(context);
  const entry = 'define void @halfcheck_call(i32 %f, ptr %in, ptr %out) { ret void }';
  const paths = [file('refused.ll', text + entry), file('no inputs', ''), file('results')];
  const run = spawnSync(projectPath('runtime/nvidia/runner.py'), paths, { env: { ...process.env, ...env } });
  rmSync(file('refused.ptx'), { force: true });
  expect([run.status, String(run.stderr)]).toEqual([1, expect.stringContaining(message)]);
});

test('without a device, nothing is checked', async (context) => {
  prepare(context);
  const refusal = await halfcheck(words, { env: { ...env, MOCK_HAS_NO_DEVICE: '1' } });
  expectRefusal(refusal, 3, /cannot use the GPU: cuInit gives CUDA_ERROR_NO_DEVICE/);
});

test('the recorder writes down what the driver gives for the forms that ptxas accepts', (context) => {
  prepare(context);
  const ptxas = file(
    'bin/ptxas',
    `#!/bin/sh
case $1 in --version) echo V13.0.88; exit ;; --list-version) echo 8.8 9.0; exit ;; esac
cp "$2" "$4"
awk 'NR > 1 && !/q; xor.b32 d, a, b; st/ { print "line " NR "; error"; bad = 1 } END { exit bad }' "$2" >&2
`,
  );
  chmodSync(ptxas, 0o755);
  const record = (more) =>
    spawnSync('python3', [projectPath('scripts/ptx-vectors/record.py'), '--out', file('gpu.json.gz')], {
      encoding: 'utf8',
      env: { ...process.env, ...env, PATH: dirname(ptxas) + delimiter + process.env.PATH, ...more },
    });
  expect(record({ MOCK_HAS_NO_DEVICE: '1' })).toMatchObject({
    status: 1,
    stderr: 'record.py: cuInit gives CUDA_ERROR_NO_DEVICE\n',
  });
  expect(record()).toMatchObject({ status: 0, stderr: '' });
  const { operands, forms, ...device } = JSON.parse(gunzipSync(readFileSync(file('gpu.json.gz'))));
  expect(device).toEqual({ gpu: 'mock', arch: 'sm_90', driver: 'for CUDA 13.2', cuda: '13.0.88' });
  expect(forms.map(({ code }) => code)).toEqual(['xor.b32 d, a, b']);
  const numbers = (text) => text.split(' ').map((digits) => BigInt(`0x${digits}`));
  const [a, b] = operands[forms[0].operands].map(numbers);
  expect(a.length).toBeGreaterThan(10);
  expect(numbers(forms[0].results)).toEqual(a.map((one, at) => one ^ b[at]));
});
