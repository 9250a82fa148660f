// Installs the dependencies if they are missing, then compiles, so that a fresh clone needs only Node.
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function run(command, args, options) {
  // Standard output is left to the program that is being built.
  const { status } = spawnSync(command, args, { stdio: ['ignore', 2, 2], ...options });
  if (status !== 0) process.exit(status ?? 1);
}

const compiler = 'node_modules/typescript/bin/tsc';
if (!existsSync(compiler)) {
  const flags = ['--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--global=false'];
  run('npm', ['ci', ...flags], { shell: process.platform === 'win32' });
}
rmSync('dist', { recursive: true, force: true });
run(process.execPath, [compiler]);
chmodSync('dist/src/cli/main.js', 0o755);
