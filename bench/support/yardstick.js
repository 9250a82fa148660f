import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** Builds the benchmark's C file into the folder. Undefined if no compiler can. */
export function buildYardstick(name, folder) {
  const binary = join(folder, name);
  const source = fileURLToPath(new URL(`../${name}.c`, import.meta.url));
  const builds = (compiler) => spawnSync(compiler, ['-O2', '-mavx2', '-mf16c', source, '-o', binary]).status === 0;
  return ['clang-22', 'cc'].some(builds) ? binary : undefined;
}
