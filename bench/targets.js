// Programs a second on each target, and what a campaign costs beside llc alone.
// LLC, TARGETS and PROGRAMS in the environment choose the tool, the targets and the size.
import { spawnSync } from 'node:child_process';
import { generateProgram } from '../dist/fuzz/generator/program.js';
import { randomFor } from '../dist/fuzz/random.js';
import { mergeModules } from '../dist/interp/ir/merge.js';
import { printModule } from '../dist/interp/ir/printer.js';
import { tripleFor } from '../dist/src/subjects/common/triples.js';
import { flagsFor, targets } from '../dist/src/subjects/llc/targets.js';
import { openSubject } from '../dist/src/subjects/open.js';
import { SetupError } from '../dist/src/system/errors.js';
import { chunks } from '../interp/base/lists.ts';
import { measure, measureCampaign, optionWords, withoutReduction } from './support/measure.js';

const tool = process.env.LLC ?? 'llc-22';
const names = process.env.TARGETS?.split(',') ?? [...targets.map(({ name }) => name), 'nvptx64'];
const seed = 1;
const chunkPrograms = 100;
const env = { ...process.env, LLVM_DISABLE_SYMBOLIZATION: '1' };

async function measureTarget(name) {
  const triple = tripleFor(name);
  const { accepts } = await openSubject({ kind: 'llc', tool, triple, flags: [], timeoutMs: 30_000 });
  const programs = Number(process.env.PROGRAMS ?? (name === 'x86_64' ? 20_000 : 2000));
  const words = optionWords({ llc: tool, target: name, seed, programs, jobs: 1 });
  const campaigns = [await measureCampaign(words), await measureCampaign([...words, ...withoutReduction])];
  const moduleAt = (index) => generateProgram(randomFor(seed, index), `f${index}`, accepts).module;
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
  const aloneMs = (1000 * aloneCpu) / finished / chunkPrograms;
  const figures = campaigns.flatMap(({ cpu, wall }) => [programs / wall, (1000 * cpu) / programs / aloneMs]);
  const cells = [programs, aloneMs.toFixed(2), ...figures.map((figure, at) => figure.toFixed(at % 2))];
  return cells.map((cell) => `${cell}`.padStart(12)).join('');
}

export async function run() {
  console.log(`${tool}, one worker. "llc" is its CPU time for one program, and "times llc" a campaign's over that.`);
  console.log('                                          whole campaign         reduction aside');
  console.log('target          programs     llc, ms    a second   times llc    a second   times llc');
  for (const name of names) {
    const figures = await measureTarget(name).catch((error) => {
      if (error instanceof SetupError) return `skipped: ${error.message}`;
      throw error;
    });
    console.log(name.padEnd(12) + figures);
  }
}
