// What the default gate costs on instcombine, and which bugs it catches, beside the gate without its distilled programs:
// on opt-22 the published findings, and on opt-19, which the set was not distilled from, those that generated programs show.
// In the environment, ONLY picks one of the two, FUZZ is the time to fuzz for, and RUN is a run folder to read instead.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findExecutable } from '../dist/src/system/executables.js';
import { withTemporaryFolder } from '../dist/src/system/temporary-folder.js';
import { cli, measure } from './support/measure.js';

const { ONLY = '', FUZZ = '20m', RUN } = process.env;
const published = fileURLToPath(new URL('../reports/llvm-22', import.meta.url));
const readJson = (...parts) => JSON.parse(readFileSync(join(...parts), 'utf8'));

function halfcheck(command, opt, ...words) {
  const all = [cli, command, '--opt', opt, '--passes', 'instcombine', '--jobs', '1', '--exit-zero', '--json', ...words];
  const { stdout, stderr, status } = spawnSync(process.execPath, all, { encoding: 'utf8', maxBuffer: 2 ** 28 });
  if (status !== 0) throw new Error(`${command} exited with ${status}: ${stderr}`);
  return JSON.parse(stdout);
}

/** The groups that this release puts each finding's program in. Findings of one group are one bug. */
function bugsIn(opt, folders) {
  const files = folders.map((folder) => join(folder, 'before.ll'));
  const { results } = halfcheck('gate', opt, ...files, '--skip-corpus', '--programs', '0', '--min-decided', '0');
  return files.map((file) => ({
    name: basename(dirname(file)),
    ids: results.flatMap((result) => (result.file === file && result.groups) || []),
  }));
}

async function compare(opt, bugs) {
  for (const [title, ...words] of [['--distilled 0', '--distilled', '0'], ['default']]) {
    const { value, cpu } = await measure(() => halfcheck('gate', opt, ...words));
    const isCaught = ({ name, ids }) => value.groups.some(({ id, knownBug }) => ids.includes(id) || knownBug === name);
    const missed = bugs.filter((bug) => !isCaught(bug)).map(({ name }) => name);
    const counts = `${value.totals.programs} programs, ${cpu.toFixed(0)} s of CPU, ${value.groups.length} groups`;
    console.log(`${opt}, ${title}: ${counts}; catches ${bugs.length - missed.length} of ${bugs.length}`);
    if (words.length === 0) console.log(missed.map((name) => `  missed ${name}`).join('\n'));
  }
}

const cases = {
  'opt-22': () => {
    const folders = readdirSync(published, { withFileTypes: true })
      .filter((entry) => entry.isDirectory())
      .map(({ name }) => join(published, name))
      .filter((folder) => readJson(folder, 'finding.json').pass === 'instcombine')
      // The gate makes AMDGPU's intrinsics only for that target.
      .filter((folder) => !readFileSync(join(folder, 'before.ll'), 'utf8').includes('@llvm.amdgcn'));
    return compare('opt-22', bugsIn('opt-22', folders));
  },
  'opt-19': () =>
    withTemporaryFolder((scratch) => {
      const folder = RUN ?? join(scratch, 'run');
      if (!RUN) halfcheck('fuzz', 'opt-19', '--no-distilled', '--seed', '2', '--time', FUZZ, '--out', folder);
      const { findings, totals } = readJson(folder, 'summary.json');
      const folders = findings.map(({ dir }) => join(folder, dir));
      const bugs = new Map(bugsIn('opt-19', folders).map((bug) => [bug.ids[0] ?? bug.name, bug]));
      console.log(`opt-19: fuzzing ${totals.programs} programs found ${bugs.size} groups`);
      return compare('opt-19', [...bugs.values()]);
    }),
};

export async function run() {
  for (const [opt, measureCase] of Object.entries(cases))
    if (opt.includes(ONLY) && findExecutable(opt)) await measureCase();
}
