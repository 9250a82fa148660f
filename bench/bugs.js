// Bug finding, from an empty pool: the groups that campaigns find and when, and how soon each known miscompile of
// test/fixtures/miscompiles is among them. In the environment, ONLY picks campaigns by a pattern, SCALE multiplies
// their times, JOBS and SEED go to `fuzz`, and RUNS is a folder to keep them in. A run already there is only read.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { groupsOf as groupsIn } from '../dist/src/campaign/tally.js';
import { readRun } from '../dist/src/report/run-folder.js';
import { findExecutable } from '../dist/src/system/executables.js';
import { recognisers } from './support/known-bugs.js';
import { cli, optionWords } from './support/measure.js';

const { ONLY = '', SCALE = 1, JOBS = 2, SEED = 1, RUNS = `reports/runs/bugs-${Date.now()}` } = process.env;
const casesFolder = fileURLToPath(new URL('../test/fixtures/miscompiles', import.meta.url));

const vectorising = { target: 'aarch64', 'opt-flags': '-mattr=+fullfp16 -slp-threshold=-100' };
/** Ten minutes for each version. */
const optCampaigns = [14, 19].flatMap((version) => [
  [`opt-${version}-instcombine`, 450, { opt: `opt-${version}`, passes: 'instcombine' }],
  [
    `opt-${version}-others`,
    150,
    { opt: `opt-${version}`, passes: 'loop(indvars),vector-combine,slp-vectorizer', ...vectorising },
  ],
]);
/** At most three minutes for each target. */
const llcCampaigns = [
  [16, 'aarch64', 60],
  [16, 'aarch64', 60, '-mattr=+fullfp16'],
  [19, 'aarch64', 60, '-O0'],
  [16, 'armv7', 60],
  [19, 'nvptx64', 60],
  [19, 'powerpc64le', 60],
  [19, 'riscv64', 60],
  [19, 'riscv64', 60, '-mattr=+zfhmin'],
  [19, 'wasm32', 60],
  [14, 'x86_64', 90],
  [19, 'x86_64', 90, '-mattr=+f16c'],
].map(([version, target, seconds, flags]) => [
  `llc-${version}-${target}${flags?.replace('mattr=+', '') ?? ''}`,
  seconds,
  { llc: `llc-${version}`, target, ...(flags && { 'llc-flags': flags }) },
]);

const readJson = (...parts) => JSON.parse(readFileSync(join(...parts), 'utf8'));

function instructionsIn(file) {
  const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n') : [];
  return lines.flatMap((line) => (line.startsWith('  ') ? line.trim() : [])).join('\n');
}

function groupsOf([name, seconds, subject]) {
  const folder = join(RUNS, name);
  const words = optionWords({
    ...subject,
    time: `${Math.ceil(seconds * SCALE)}s`,
    jobs: JOBS,
    seed: SEED,
    out: folder,
  });
  const pool = ['--no-distilled', '--learn', `${folder}-pool`];
  if (!existsSync(folder)) {
    const { status } = spawnSync(process.execPath, [cli, 'fuzz', ...words, '--exit-zero', ...pool], {
      stdio: 'ignore',
    });
    // An old compiler prints some programs in a way that cannot be judged, which gives 3.
    if (status !== 0 && status !== 3) throw new Error(`${name} exited with ${status}`);
  }
  const { findings, timing, totals } = readJson(folder, 'summary.json');
  const forms = new Map(groupsIn(readRun(folder).tally, []).map(({ id, forms }) => [id, Object.keys(forms)]));
  const groups = findings.map((finding) => ({
    ...finding,
    forms: forms.get(finding.id),
    folder: join(folder, finding.dir),
    seconds: timing.firstSeen[finding.id],
    before: instructionsIn(join(folder, finding.dir, 'before.ll')),
    after: instructionsIn(join(folder, finding.dir, 'after.ll')),
  }));
  const by = (share) => groups.filter((group) => group.seconds <= share * timing.seconds).length;
  const cells = [timing.seconds.toFixed(0), totals.programs, by(0.1), by(0.5), groups.length];
  console.log(name.padEnd(30) + cells.map((cell) => `${cell}`.padStart(10)).join(''));
  return groups.sort((a, b) => a.seconds - b.seconds);
}

/** Whether the campaign's compiler has the case's bug, by its version, its target and the flag that the case needs. */
function couldShow(known, { opt, llc, target, 'llc-flags': flags }) {
  if (!known.wrongIn.includes(Number((opt ?? llc).replace(/\D/g, '')))) return false;
  if (known.kind === 'opt') return opt !== undefined;
  const needed = known.flags.find((flag) => /^-O0|fullfp16|zfhmin|f16c/.test(flag));
  return known.triple.startsWith(target) && llc !== undefined && (needed === undefined || needed === flags);
}

export async function run() {
  const campaigns = [...optCampaigns, ...llcCampaigns].filter(
    ([name, , { opt, llc }]) => new RegExp(ONLY).test(name) && findExecutable(opt ?? llc),
  );
  console.log(`${'campaign'.padEnd(30)}   seconds  programs    groups by a tenth, half and all of the time`);
  const results = campaigns.map((campaign) => ({ subject: campaign[2], groups: groupsOf(campaign) }));
  const found = { opt: [], llc: [] };
  console.log(`\n${'known miscompile'.padEnd(40)}first seen`);
  for (const name of readdirSync(casesFolder).filter((each) => each in recognisers)) {
    const known = readJson(casesFolder, name, 'case.json');
    const able = results.filter(({ subject }) => couldShow(known, subject));
    if (able.length === 0) continue;
    const [first] = able
      .flatMap(({ groups }) => groups.find(recognisers[name]) ?? [])
      .sort((a, b) => a.seconds - b.seconds);
    found[known.kind].push(first !== undefined);
    console.log(name.padEnd(40) + (first ? `${first.seconds.toFixed(0).padStart(6)} s  ${first.folder}` : '     -'));
  }
  for (const [kind, all] of Object.entries(found))
    if (all.length > 0) console.log(`${kind}: ${all.filter(Boolean).length} of ${all.length} rediscovered`);
}
