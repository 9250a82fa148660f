// The campaigns on LLVM 22 whose findings are in reports/llvm-22. A part whose folder exists is not run again.
// After the folder for the runs, a pattern may choose parts by name.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const cli = fileURLToPath(new URL('../dist/src/cli/main.js', import.meta.url));
const [runs = 'reports/runs/llvm-22', chosen = ''] = process.argv.slice(2);

const opt = (passes, ...more) => ['--opt=opt-22', `--passes=${passes}`, ...more];
const llc = (target, flags) => ['--llc=llc-22', `--target=${target}`, ...(flags ? [`--llc-flags=${flags}`] : [])];

const parts = [
  ['i686', 3, llc('i686')],
  ['i686-sse2', 3, llc('i686', '-mattr=+sse2')],
  ['s390x', 3, llc('s390x')],
  ['s390x-z15', 2, llc('s390x', '-mcpu=z15')],
  ['mips', 2, llc('mips')],
  ['mips64el', 2, llc('mips64el')],
  ['loongarch64', 3, llc('loongarch64')],
  ['armel', 2, llc('armel')],
  ['riscv64-v', 4, llc('riscv64', '-mattr=+v,+zfh')],
  ['aarch64-sve', 4, llc('aarch64', '-mattr=+sve2,+fullfp16,+bf16')],
  ['x86_64', 4, llc('x86_64')],
  ['x86_64-f16c', 3, llc('x86_64', '-mattr=+avx2,+f16c')],
  ['aarch64', 3, llc('aarch64')],
  ['aarch64-O0', 2, llc('aarch64', '-O0')],
  ['riscv64', 2, llc('riscv64')],
  ['armv7', 2, llc('armv7')],
  ['powerpc64le', 3, llc('powerpc64le')],
  ['wasm32', 2, llc('wasm32')],
  ['nvptx64', 4, llc('nvptx64', '-mcpu=sm_90')],
  ['instcombine', 20, opt('instcombine')],
  ['O3-x86_64', 8, opt('default<O3>', '--target=x86_64', '--opt-flags=-mattr=+avx2,+f16c')],
  ['O3-sve', 6, opt('default<O3>', '--target=aarch64', '--opt-flags=-mattr=+sve2,+fullfp16,+bf16')],
  ['O3-rvv', 5, opt('default<O3>', '--target=riscv64', '--opt-flags=-mattr=+v,+zvfh')],
  ['O3-nvptx64', 4, opt('default<O3>', '--target=nvptx64')],
  ['O3-amdgcn', 4, opt('default<O3>', '--target=amdgcn', '--opt-flags=-mcpu=gfx942')],
  ['amdgcn-gfx900', 4, llc('amdgcn', '-mcpu=gfx900')],
  ['amdgcn-gfx942', 4, llc('amdgcn', '-mcpu=gfx942')],
  ['amdgcn-gfx1030', 4, llc('amdgcn', '-mcpu=gfx1030')],
  ['amdgcn-gfx1100', 4, llc('amdgcn', '-mcpu=gfx1100')],
  ['amdgcn-O0', 2, llc('amdgcn', '-mcpu=gfx942 -O0')],
  ['amdgcn-global-isel', 2, llc('amdgcn', '-mcpu=gfx1100 -global-isel')],
];

for (const [name, minutes, subject] of parts) {
  const out = `${runs}/${name}`;
  if (existsSync(out) || !new RegExp(chosen).test(name)) continue;
  const words = ['fuzz', ...subject, `--time=${minutes}m`, '--seed=23', '--jobs=1', '--exit-zero', `--out=${out}`];
  const { status } = spawnSync(process.execPath, [cli, ...words], { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}
