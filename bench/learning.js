// The distinct bugs that campaigns find in equal CPU time: release 0.2.0, and this tree with and without a pool.
// CPU_SECONDS is each campaign's CPU time, SEEDS a list, and ONLY a pattern for names such as `instcombine distilled 1`.
// BASELINE names a built checkout of 0.2.0. The runs are kept under RUNS, and one that is already there is only read.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { programsOf } from '../dist/interp/ir/module.js';
import { readModule } from '../dist/interp/ir/parse/parser.js';
import { checkFunctions } from '../dist/src/check/check.js';
import { judgeOptionsOf } from '../dist/src/check/options.js';
import { openSubject } from '../dist/src/subjects/open.js';
import { failuresIn } from '../dist/src/triage/failure.js';
import { keyFailures } from '../dist/src/triage/keyed-failures.js';
import { cli, optionWords } from './support/measure.js';
import { withRelease } from './support/release.js';

const { CPU_SECONDS = 600, SEEDS = '1,2,3', ONLY = '', RUNS = `reports/runs/learning-${Date.now()}` } = process.env;

const subjects = {
  instcombine: { opt: 'opt-22', passes: 'instcombine' },
  aarch64: { llc: 'llc-22', target: 'aarch64' },
};

const sidesWith = (release) => ({
  '0.2.0': () => [release, 'fuzz'],
  generated: () => [cli, 'fuzz', '--no-distilled'],
  distilled: () => [cli, 'fuzz', '--distilled'],
  'from-empty': (folder) => [cli, 'fuzz', '--no-distilled', '--learn', `${folder}-pool`],
  both: (folder) => [cli, 'fuzz', '--distilled', '--learn', `${folder}-pool`],
});

/** Of a process and all below it, running or ended. Linux counts it in hundredths of a second. */
function cpuSecondsOf(pid) {
  try {
    const fields = readFileSync(`/proc/${pid}/stat`, 'utf8')
      .replace(/^.*\) /, '')
      .split(' ');
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [],
    );
    return [...fields.slice(11, 15).map((ticks) => ticks / 100), ...children.map(cpuSecondsOf)].reduce((a, b) => a + b);
  } catch {
    // It has just ended, and its parent counts it from now on.
    return 0;
  }
}

/** `--time` goes by the clock, which on a busy machine gives two runs unequal shares. */
async function runForCpuTime(words) {
  const child = spawn(process.execPath, words, { stdio: 'ignore' });
  const watch = setInterval(() => {
    if (cpuSecondsOf(child.pid) < CPU_SECONDS) return;
    clearInterval(watch);
    child.kill('SIGINT');
  }, 500);
  await once(child, 'close');
  clearInterval(watch);
}

/** One grouping for all sides: this tree checks and reduces each reduced program again. */
async function bugsIn(folder, { findings, options }) {
  const spec = options.subject;
  const subject = await openSubject(spec, () => {});
  const judging = judgeOptionsOf({});
  const keying = { link: judging.link, isNew: () => true, onWarning: console.error };
  const ids = new Set();
  for (const { dir, function: name = 'f' } of findings) {
    const module = readModule(readFileSync(join(folder, dir, 'before.ll'), 'utf8'));
    const [program] = programsOf(module, [name]);
    const [result] = await checkFunctions(subject, module, [name], judging);
    const [keyed] = await keyFailures({ spec, subject }, program, failuresIn(program, result).slice(0, 1), keying);
    if (keyed) ids.add(keyed.example.id);
  }
  return ids;
}

export function run() {
  const row = (name, cells) => console.log(name.padEnd(30) + cells.map((cell) => `${cell}`.padStart(10)).join(''));
  row(`${CPU_SECONDS} s of CPU each`, ['programs', 'groups', 'bugs']);
  return withRelease(async (release) => {
    for (const [label, subject] of Object.entries(subjects)) {
      for (const seed of SEEDS.split(',')) {
        for (const [side, commandFor] of Object.entries(sidesWith(release))) {
          const name = `${label} ${side} ${seed}`;
          if (!new RegExp(ONLY).test(name)) continue;
          const out = join(RUNS, name.replaceAll(' ', '-'));
          const words = optionWords({ ...subject, seed, jobs: 1, time: '100h', out });
          if (!existsSync(out)) await runForCpuTime([...commandFor(out), ...words]);
          const summary = JSON.parse(readFileSync(join(out, 'summary.json'), 'utf8'));
          row(name, [summary.totals.programs, summary.findings.length, (await bugsIn(out, summary)).size]);
        }
      }
    }
  });
}
