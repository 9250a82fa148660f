// The campaigns on LLVM 22 whose findings are in reports/llvm-22. A part whose folder exists is not run again.
// After the folder for the runs, a pattern may choose parts by name.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const cli = fileURLToPath(new URL('../dist/src/cli/main.js', import.meta.url));
const [runs = 'reports/runs/llvm-22', chosen = ''] = process.argv.slice(2);

const opt = (passes, ...more) => ['--opt=opt-22', `--passes=${passes}`, ...more];
const llc = (target, flags) => ['--llc=llc-22', `--target=${target}`, ...(flags ? [`--llc-flags=${flags}`] : [])];

const minutes = (count) => [`--time=${count}m`];
const programs = (count) => [`--programs=${count}`, '--no-distilled'];

const parts = [
  ['i686', minutes(3), llc('i686')],
  ['i686-sse2', minutes(3), llc('i686', '-mattr=+sse2')],
  ['s390x', minutes(3), llc('s390x')],
  ['s390x-z15', minutes(2), llc('s390x', '-mcpu=z15')],
  ['mips', minutes(2), llc('mips')],
  ['mips64el', minutes(2), llc('mips64el')],
  ['loongarch64', minutes(3), llc('loongarch64')],
  ['armel', minutes(2), llc('armel')],
  ['riscv64-v', minutes(4), llc('riscv64', '-mattr=+v,+zfh')],
  ['aarch64-sve', minutes(4), llc('aarch64', '-mattr=+sve2,+fullfp16,+bf16')],
  ['x86_64', minutes(4), llc('x86_64')],
  ['x86_64-f16c', minutes(3), llc('x86_64', '-mattr=+avx2,+f16c')],
  ['aarch64', minutes(3), llc('aarch64')],
  ['aarch64-O0', minutes(2), llc('aarch64', '-O0')],
  ['riscv64', minutes(2), llc('riscv64')],
  ['armv7', minutes(2), llc('armv7')],
  ['powerpc64le', minutes(3), llc('powerpc64le')],
  ['wasm32', minutes(2), llc('wasm32')],
  ['nvptx64', minutes(4), llc('nvptx64', '-mcpu=sm_90')],
  ['instcombine', minutes(12), opt('instcombine')],
  ['O3-x86_64', minutes(4), opt('default<O3>', '--target=x86_64', '--opt-flags=-mattr=+avx2,+f16c')],
  ['O3-sve', minutes(3), opt('default<O3>', '--target=aarch64', '--opt-flags=-mattr=+sve2,+fullfp16,+bf16')],
  ['O3-rvv', minutes(3), opt('default<O3>', '--target=riscv64', '--opt-flags=-mattr=+v,+zvfh')],
  ['O3-nvptx64', minutes(2), opt('default<O3>', '--target=nvptx64')],
  ['O3-amdgcn', minutes(3), opt('default<O3>', '--target=amdgcn', '--opt-flags=-mcpu=gfx942')],
  ['amdgcn-gfx900', programs(10_000), llc('amdgcn', '-mcpu=gfx900')],
  ['amdgcn-gfx942', programs(10_000), llc('amdgcn', '-mcpu=gfx942')],
  ['amdgcn-gfx1030', programs(10_000), llc('amdgcn', '-mcpu=gfx1030')],
  ['amdgcn-gfx1100', programs(10_000), llc('amdgcn', '-mcpu=gfx1100')],
  ['amdgcn-O0', programs(5000), llc('amdgcn', '-mcpu=gfx942 -O0')],
  ['amdgcn-global-isel', programs(5000), llc('amdgcn', '-mcpu=gfx1100 -global-isel')],
];

for (const [name, size, subject] of parts) {
  const out = `${runs}/${name}`;
  if (existsSync(out) || !new RegExp(chosen).test(name)) continue;
  const words = ['fuzz', ...subject, ...size, '--seed=23', '--jobs=1', '--exit-zero', `--out=${out}`];
  const { status } = spawnSync(process.execPath, [cli, ...words], { stdio: 'inherit' });
  // A shortfall of one part, such as a hang at the end of its time, is no reason to leave out the others.
  if (status === 3) process.exitCode = status;
  else if (status !== 0) process.exit(status ?? 1);
}
