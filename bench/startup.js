// What it costs to start the command line, beside Node alone.
import { execFileSync } from 'node:child_process';
import { cli, measure } from './support/measure.js';

const runs = 20;
const commands = [['--version'], ['--help'], ['doctor', '--help'], ['check', '--help']];

async function report(name, words) {
  const { cpu } = await measure(() => {
    for (let run = 0; run < runs; run++) execFileSync(process.execPath, words, { stdio: 'ignore' });
  });
  console.log(`${name.padEnd(26)}${((1000 * cpu) / runs).toFixed(0).padStart(5)} ms of CPU`);
}

export async function run() {
  await report('node -e 0', ['-e', '0']);
  for (const words of commands) await report(`halfcheck ${words.join(' ')}`, [cli, ...words]);
}
