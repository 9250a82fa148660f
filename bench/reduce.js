// halfcheck reduce beside llvm-reduce with halfcheck check as its test, on a miscompile buried in 200 instructions.
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { instructionsOf } from '../dist/interp/ir/module.js';
import { readModule } from '../dist/interp/ir/parse/parser.js';
import { findExecutable } from '../dist/src/system/executables.js';
import { shellQuote } from '../dist/src/system/shell.js';
import { withTemporaryFolder } from '../dist/src/system/temporary-folder.js';
import { bury } from '../test/support/bury.js';
import { cli, measure } from './support/measure.js';

const yardstick = 'llvm-reduce-22';
const subject = ['--opt', 'opt-22', '--passes', 'instcombine'];

/** instcombine does the multiplication in half, where it can overflow, and keeps ninf. */
const miscompile = `define half @f(half %a, half %b) {
  %wa = fpext half %a to float
  %wb = fpext half %b to float
  %p = fmul ninf float %wa, %wb
  %r = fptrunc float %p to half
  ret half %r
}
`;

async function cpuSecondsOf([tool, ...args]) {
  const { value, cpu } = await measure(() => spawnSync(tool, args, { encoding: 'utf8', maxBuffer: 2 ** 28 }));
  if (value.status !== 0) throw new Error(`${tool} failed: ${value.stderr}`);
  return cpu;
}

function instructionsIn(file) {
  const { functions } = readModule(readFileSync(file, 'utf8'), file);
  return [...functions.values()].flatMap(instructionsOf).filter(({ op }) => op !== 'ret').length;
}

export async function run() {
  const missing = [yardstick, subject[1]].find((tool) => !findExecutable(tool));
  if (missing) return console.log(`reduce: skipped, as it needs ${missing}`);
  await withTemporaryFolder(async (folder) => {
    const [input, script, runs, theirs, ours] = ['buried.ll', 'test.sh', 'runs', 'theirs.ll', 'ours.ll'].map((name) =>
      join(folder, name),
    );
    writeFileSync(input, bury(miscompile, 'arithmetic', 1));
    const check = [process.execPath, cli, 'check', ...subject].map(shellQuote).join(' ');
    writeFileSync(script, `#!/bin/sh\necho >> ${shellQuote(runs)}\n${check} "$1"\ntest $? = 1\n`, { mode: 0o755 });
    const slow = await cpuSecondsOf([yardstick, `--test=${script}`, input, '-o', theirs]);
    const fast = await cpuSecondsOf([process.execPath, cli, 'reduce', input, ...subject, '--out', ours]);
    const row = (name, seconds, file) =>
      `${name.padEnd(18)}${seconds.toFixed(1).padStart(11)}${String(instructionsIn(file)).padStart(14)}`;
    console.log(`reduce: ${instructionsIn(input)} instructions, ${subject.join(' ')}`);
    console.log(`${''.padEnd(18)}CPU seconds  instructions`);
    console.log(`${row(yardstick, slow, theirs)}    (${readFileSync(runs).length} runs of halfcheck check)`);
    console.log(`${row('halfcheck reduce', fast, ours)}    (${(slow / fast).toFixed(0)} times less CPU time)`);
  });
}
