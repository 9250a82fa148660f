// Verdicts on everyday C and OpenCL kernels under a stock opt, with and without fast-math. None should be a mismatch.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { check, parse } from '../dist/src/index.js';
import { findExecutable } from '../dist/src/system/executables.js';

const { OPT: opt = 'opt-22', CC: cc = 'clang-22', FUNCTION: only } = process.env;
const sources = [
  ['kernels.c', ['--target=aarch64-linux-gnu', '-march=armv8.2-a+fp16']],
  ['kernels.cl', ['--target=amdgcn-amd-amdhsa', '-mcpu=gfx942', '-nogpulib', '-cl-std=CL1.2']],
];

export async function run() {
  if (![opt, cc].every(findExecutable)) return console.log(`kernels: skipped, as it needs ${opt} and ${cc}`);
  for (const math of [[], ['-ffast-math']]) {
    for (const [name, flags] of sources) {
      const source = fileURLToPath(new URL(`../test/fixtures/sources/${name}`, import.meta.url));
      const words = [
        ...flags,
        ...math,
        '-O3',
        '-Xclang',
        '-disable-llvm-passes',
        '-S',
        '-emit-llvm',
        '-o',
        '-',
        source,
      ];
      const module = parse(execFileSync(cc, words, { encoding: 'utf8' }));
      if (only && !module.functions.has(only)) continue;
      const start = performance.now();
      const { results } = await check(module, { opt, passes: 'default<O3>' }, { function: only });
      const others = results.filter(({ verdict }) => verdict !== 'passed' && verdict !== 'proved');
      const seconds = ((performance.now() - start) / 1000).toFixed(0);
      console.log(
        `${[name, ...math].join(' ')}: ${results.length - others.length} of ${results.length} pass, in ${seconds} s`,
      );
      for (const { function: kernel, verdict, pass, reason, lines = [] } of others)
        console.log([`  ${kernel}: ${verdict} in ${pass}${reason ? `: ${reason}` : ''}`, ...lines].join('\n    '));
    }
  }
}
