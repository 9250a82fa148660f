// What a campaign on default<O2> costs beside opt alone, reduction aside, and how it scales to two workers.
// OPT and PROGRAMS in the environment choose the tool and the size. Node compiles its own code during the first few
// thousand programs, which a short run shows and a night does not.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { openSync } from 'node:fs';
import { join } from 'node:path';
import { mergeModules } from '../dist/interp/ir/merge.js';
import { printModule } from '../dist/interp/ir/printer.js';
import { programAt } from '../dist/src/campaign/programs.js';
import { chunks } from '../dist/src/subjects/batches.js';
import { findExecutable, withTemporaryFolder } from '../dist/src/subjects/tool.js';
import { cli, measure, measureCampaign, optionWords, withoutReduction } from './support/measure.js';

const opt = process.env.OPT ?? 'opt-22';
const programs = Number(process.env.PROGRAMS ?? 40_000);
const [passes, seed] = ['default<O2>', 1];
/** opt's time is taken on this many of the programs, in batches of the size that a campaign uses. */
const sampled = 4000;
const env = { ...process.env, LLVM_DISABLE_SYMBOLIZATION: '1' };

const wordsFor = (count, more) => [
  ...optionWords({ opt, passes, seed, programs: count, ...more }),
  ...withoutReduction,
];

/** Milliseconds of CPU for one program. A crash ends a run early, so only the batches that opt finishes are timed. */
function aloneMs(batchSize, flags) {
  const llvmVersion = Number(opt.match(/\d+$/)?.[0] ?? 22);
  return withTemporaryFolder(async (folder) => {
    const stdio = ['pipe', 'ignore', openSync(join(folder, 'log'), 'w')];
    let [finished, seconds] = [0, 0];
    for (const some of chunks([...Array(sampled).keys()], batchSize)) {
      const input = printModule(mergeModules(some.map((index) => programAt(seed, index, { llvmVersion }).module)));
      const { cpu, value } = await measure(() =>
        spawnSync(opt, [`-passes=${passes}`, '-S', ...flags], { input, env, stdio }),
      );
      if (value.status === 0) [finished, seconds] = [finished + some.length, seconds + cpu];
    }
    return (1000 * seconds) / finished;
  });
}

async function compare(name, count, more, baselineMs) {
  const { cpu, wall, value } = await measureCampaign([...wordsFor(count, { jobs: 1 }), ...more]);
  const ms = (1000 * cpu) / count;
  const inputs = Math.round(value.totals.inputs / (count - value.totals.unchanged));
  console.log(
    `${name.padEnd(12)}${count} programs, ${inputs} inputs for each that changed: ${ms.toFixed(2)} ms each, ` +
      `${(ms / baselineMs).toFixed(1)} times opt's ${baselineMs.toFixed(2)} ms`,
  );
  return count / wall;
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
  await compare('end to end', programs, ['--end-to-end'], await aloneMs(250, []));
  const each = programs / 2;
  const alone = await compare('every pass', each, [], await aloneMs(50, ['-print-changed=quiet']));
  const threads = await measureCampaign(wordsFor(2 * each, { jobs: 2 }));
  const processes = await twoProcesses(2 * each);
  const [a, b] = [threads, processes].map(({ wall }) => ((2 * each) / wall / alone).toFixed(2));
  console.log(`two workers do ${a} times the work of one; two processes do ${b} times`);
}
