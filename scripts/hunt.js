// The hour's campaign on LLVM 22 whose findings are in reports/llvm-22. A part whose folder exists is not run again.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const cli = fileURLToPath(new URL('../dist/src/cli/main.js', import.meta.url));
const [runs = 'reports/runs/llvm-22'] = process.argv.slice(2);

const opt = (passes, ...more) => ['--opt=opt-22', `--passes=${passes}`, ...more];
const llc = (target, flags) => ['--llc=llc-22', `--target=${target}`, ...(flags ? [`--llc-flags=${flags}`] : [])];

const parts = [
  ['instcombine', 20, opt('instcombine')],
  ['O3-x86_64', 10, opt('default<O3>', '--target=x86_64', '--opt-flags=-mattr=+avx2,+f16c')],
  ['O3-aarch64', 10, opt('default<O3>', '--target=aarch64', '--opt-flags=-mattr=+fullfp16,+bf16')],
  ['x86_64', 3, llc('x86_64')],
  ['x86_64-f16c', 2, llc('x86_64', '-mattr=+avx2,+f16c')],
  ['aarch64', 2, llc('aarch64')],
  ['aarch64-fullfp16', 2, llc('aarch64', '-mattr=+fullfp16')],
  ['aarch64-O0', 2, llc('aarch64', '-O0')],
  ['riscv64', 2, llc('riscv64')],
  ['armv7', 2, llc('armv7')],
  ['powerpc64le', 2, llc('powerpc64le')],
  ['wasm32', 2, llc('wasm32')],
  ['nvptx64', 2, llc('nvptx64')],
];

for (const [name, minutes, subject] of parts) {
  const out = `${runs}/${name}`;
  if (existsSync(out)) continue;
  const words = ['fuzz', ...subject, `--time=${minutes}m`, '--seed=22', '--jobs=1', '--exit-zero', `--out=${out}`];
  const { status } = spawnSync(process.execPath, [cli, ...words], { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}
