// Programs a second on each target, and what a campaign costs beside llc alone.
// LLC, TARGETS and PROGRAMS in the environment choose the tool, the targets and the size.
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { generateProgram } from '../dist/fuzz/generator/program.js';
import { randomFor } from '../dist/fuzz/random.js';
import { mergeModules } from '../dist/interp/ir/merge.js';
import { printModule } from '../dist/interp/ir/printer.js';
import { openBackend } from '../dist/src/backends/open.js';
import { flagsFor, targets } from '../dist/src/backends/targets.js';
import { chunks } from '../dist/src/subjects/batches.js';
import { SetupError } from '../dist/src/subjects/subject.js';
import { withTemporaryFolder } from '../dist/src/subjects/tool.js';
import { tripleFor } from '../dist/src/subjects/triples.js';

const tool = process.env.LLC ?? 'llc-22';
const programs = Number(process.env.PROGRAMS ?? 2000);
const names = process.env.TARGETS?.split(',') ?? [...targets.map(({ name }) => name), 'nvptx64'];
const cli = fileURLToPath(new URL('../dist/src/cli/main.js', import.meta.url));
const seed = 1;
const chunkPrograms = 100;
const env = { ...process.env, LLVM_DISABLE_SYMBOLIZATION: '1' };

/** Of this process and of the children that have ended. Linux counts it in hundredths of a second. */
function cpuSeconds() {
  const fields = readFileSync('/proc/self/stat', 'utf8')
    .replace(/^.*\) /, '')
    .split(' ');
  return fields.slice(11, 15).reduce((total, ticks) => total + Number(ticks) / 100, 0);
}

async function measure(work) {
  const [cpu, wall] = [cpuSeconds(), performance.now()];
  const value = await work();
  return { value, cpu: cpuSeconds() - cpu, wall: (performance.now() - wall) / 1000 };
}

async function measureTarget(name) {
  const triple = tripleFor(name);
  const { generation } = await openBackend({ tool, triple, flags: [], timeoutMs: 30_000 });
  const options = { llc: tool, target: name, seed, programs, jobs: 1 };
  const words = Object.entries(options).map(([option, value]) => `--${option}=${value}`);
  const whole = await withTemporaryFolder((folder) =>
    measure(() =>
      execFileSync(process.execPath, [cli, 'fuzz', ...words, '--exit-zero', '--out', folder], { stdio: 'ignore' }),
    ),
  );
  const moduleAt = (index) => generateProgram(randomFor(seed, index), `f${index}`, generation).module;
  const texts = chunks([...Array(programs).keys()], chunkPrograms).map((some) =>
    printModule(mergeModules(some.map(moduleAt))),
  );
  const target = targets.find((each) => each.name === name);
  const flags = [
    `-mtriple=${triple}`,
    ...(target ? [...flagsFor(target, []), '-filetype=obj'] : ['-mcpu=sm_80']),
    '-o',
    '/dev/null',
  ];
  // A crash ends a run of llc early, so only the batches that it finishes are timed.
  let [finished, aloneCpu] = [0, 0];
  for (const input of texts) {
    const { cpu, value } = await measure(() => spawnSync(tool, flags, { input, env }));
    if (value.status === 0) [finished, aloneCpu] = [finished + 1, aloneCpu + cpu];
  }
  const ratio = finished > 0 ? (whole.cpu / texts.length / (aloneCpu / finished)).toFixed(1) : '-';
  return `${(programs / whole.wall).toFixed(0).padStart(10)}${(programs / whole.cpu).toFixed(0).padStart(16)}    ${ratio}`;
}

export async function run() {
  console.log(`${programs} programs with ${tool}, one worker`);
  console.log('target        a second  a second of CPU    CPU time over that of llc alone');
  for (const name of names) {
    const figures = await measureTarget(name).catch((error) => {
      if (error instanceof SetupError) return `skipped: ${error.message}`;
      throw error;
    });
    console.log(name.padEnd(12) + figures);
  }
}
