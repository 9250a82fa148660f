// What generated programs make LLVM do: the share that each pass changes, and the optimisation remarks that fire.
// Release builds of LLVM keep no statistics, so remarks stand in for them.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { findExecutable } from '../dist/src/system/executables.js';
import { withTemporaryFolder } from '../dist/src/system/temporary-folder.js';
import { cli, measureCampaign, optionWords, withoutReduction } from './support/measure.js';

const { OPT: opt = 'opt-22', PROGRAMS: programs = 3000 } = process.env;
const [passes, flags] = ['default<O3>', '-mattr=+fullfp16'];
const generation = optionWords({ target: 'aarch64', seed: 1, programs });
const percent = (count) => `${((100 * count) / programs).toFixed(1).padStart(6)}%`;

/** How many programs gave each kind of remark of an optimisation that was made. */
function remarksIn(folder) {
  const file = join(folder, 'remarks.yaml');
  const { stdout: input } = spawnSync(process.execPath, [cli, 'gen', ...generation], { maxBuffer: 2 ** 28 });
  spawnSync(opt, [`-passes=${passes}`, flags, '-disable-output', '-disable-verify', `-pass-remarks-output=${file}`], {
    input,
  });
  const made = /^--- !Passed\nPass: +(\S+)\nName: +(\S+)\n(?:.*\n)*?Function: +'?(f\d+)/gm;
  const counts = new Map();
  for (const each of new Set([...readFileSync(file, 'utf8').matchAll(made)].map((match) => match.slice(1).join(' ')))) {
    const kind = each.replace(/ f\d+$/, '');
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1]);
}

export async function run() {
  if (!findExecutable(opt)) return console.log(`reach: skipped, as it needs ${opt}`);
  const { value } = await measureCampaign([
    ...optionWords({ opt, passes, 'opt-flags': flags }),
    ...generation,
    ...withoutReduction,
  ]);
  console.log(`${programs} programs under ${opt} ${passes} for aarch64 ${flags}\nchanged by`);
  for (const { pass, changed } of value.passes) console.log(`${percent(changed)}  ${pass}`);
  console.log('with the remark');
  for (const [kind, count] of await withTemporaryFolder(remarksIn)) console.log(`${percent(count)}  ${kind}`);
}
