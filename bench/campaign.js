// What a campaign on default<O2> costs beside opt alone, reduction aside, and how it scales to two workers.
// OPT and PROGRAMS in the environment choose the tool and the size. Node compiles its own code during the first few
// thousand programs, which a short run shows and a night does not.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { mergeModules } from '../dist/interp/ir/merge.js';
import { printModule } from '../dist/interp/ir/printer.js';
import { programAt } from '../dist/src/campaign/source.js';
import { findExecutable } from '../dist/src/system/executables.js';
import { chunks } from '../dist/src/system/split-batch.js';
import { withTemporaryFolder } from '../dist/src/system/temporary-folder.js';
import { cli, measure, measureCampaign, optionWords, withoutReduction } from './support/measure.js';

const opt = process.env.OPT ?? 'opt-22';
const programs = Number(process.env.PROGRAMS ?? 40_000);
const [passes, seed] = ['default<O2>', 1];
/** opt's time is taken on this many of the programs, in batches of the size that a campaign uses. */
const [sampled, batchPrograms] = [5000, 250];
const env = { ...process.env, LLVM_DISABLE_SYMBOLIZATION: '1' };

const wordsFor = (count, more) => [
  ...optionWords({ opt, passes, seed, programs: count, ...more }),
  ...withoutReduction,
];

/** Milliseconds of CPU for one program. A crash ends a run early, so only the batches that opt finishes are timed. */
async function aloneMs() {
  const llvmVersion = Number(opt.match(/\d+$/)?.[0] ?? 22);
  let [finished, seconds] = [0, 0];
  for (const some of chunks([...Array(sampled).keys()], batchPrograms)) {
    const input = printModule(mergeModules(some.map((index) => programAt(seed, index, { llvmVersion }).module)));
    const { cpu, value } = await measure(() => spawnSync(opt, [`-passes=${passes}`, '-S'], { input, env }));
    if (value.status === 0) [finished, seconds] = [finished + some.length, seconds + cpu];
  }
  return (1000 * seconds) / finished;
}

function show(name, { cpu, value: { totals } }, baselineMs, baseline) {
  const ms = (1000 * cpu) / totals.programs;
  const inputs = Math.round(totals.inputs / (totals.programs - totals.unchanged));
  console.log(`${name}: ${totals.programs} programs, with ${inputs} inputs on average for each that changed`);
  console.log(
    `  ${ms.toFixed(2)} ms each, ${(ms / baselineMs).toFixed(1)} times the ${baselineMs.toFixed(2)} ms ${baseline}`,
  );
}

function twoProcesses(count) {
  return withTemporaryFolder((folder) => {
    const shard = (index) => {
      const words = wordsFor(count, { jobs: 1, shard: `${index}/2`, out: join(folder, `${index}`) });
      return once(spawn(process.execPath, [cli, 'fuzz', ...words], { stdio: 'ignore' }), 'close');
    };
    return measure(() => Promise.all([0, 1].map(shard)));
  });
}

export async function run() {
  if (!findExecutable(opt)) return console.log(`campaign: skipped, as it needs ${opt}`);
  console.log(`${opt} ${passes}, CPU time with one worker`);
  show(
    'end to end',
    await measureCampaign([...wordsFor(programs, { jobs: 1 }), '--end-to-end']),
    await aloneMs(),
    'of opt alone',
  );
  const each = Math.ceil(programs / 2);
  const one = await measureCampaign(wordsFor(each, { jobs: 1 }));
  show('every pass', one, (1000 * one.toolCpu) / each, 'that opt spends running and dumping');
  const twice = [await measureCampaign(wordsFor(2 * each, { jobs: 2 })), await twoProcesses(2 * each)];
  const [threads, processes] = twice.map(({ wall }) => ((2 * one.wall) / wall).toFixed(2));
  console.log(`two workers do ${threads} times the work of one; two processes do ${processes} times`);
}
