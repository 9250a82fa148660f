import { execFile } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';

/** LLVM's own folder has `opt`, `llc` and `FileCheck` under those names. halfcheck is on none of these. */
const pathFor = (...folders) => [...folders, '/usr/lib/llvm-22/bin', '/usr/bin', '/bin'].join(':');

function run(file, words, env) {
  return new Promise((resolve) =>
    execFile(file, words, { cwd: tmpdir(), env: { NODE: process.execPath, ...env } }, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, printed: stdout + stderr }),
    ),
  );
}

export const runRepro = (folder, env = {}) => run(`${folder}/repro.sh`, [], { PATH: pathFor(), ...env });

/** Runs `test.ll` as lit does, with the tools of `bin` first. */
export async function litStanding(folder, bin) {
  const [, line] = /^; RUN: (.*)/.exec(readFileSync(`${folder}/test.ll`, 'utf8'));
  const command = line.replace(/%[%st]/g, (word) => ({ '%%': '%', '%s': '"$TEST"', '%t': '"$SCRATCH"/t' })[word]);
  const scratch = mkdtempSync(`${tmpdir()}/lit-`);
  const env = {
    SCRATCH: scratch,
    PATH: pathFor(...(bin ? [bin] : [])),
    TEST: `${folder}/test.ll`,
    LLVM_DISABLE_SYMBOLIZATION: '1',
  };
  const { code, printed } = await run('/bin/bash', ['-o', 'pipefail', '-c', command], env);
  rmSync(scratch, { recursive: true });
  if (code === 0) return 'passes';
  // A test that fails for a flaw of its own would go on failing once the bug is fixed.
  const crashed = /Stack dump:|LLVM ERROR: cannot select|error: no libcall/.test(printed);
  return crashed || /(?:expected|excluded) string (?:not )?found in input/.test(printed) ? 'fails' : printed;
}
