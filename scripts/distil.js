// Distils the gate's programs anew, into data/. It needs a build and the tools below. Naming `transform` or `backend`
// makes only that set. No program is run, and no published finding or known miscompile goes in.
// STAGES in the environment is a folder that keeps the result of each search. One that is already there is only read.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { randomFor } from '../dist/fuzz/random.js';
import { judgedFunctions } from '../dist/interp/ir/module.js';
import { readModule } from '../dist/interp/ir/parse/parser.js';
import { distil, weighFolds, weighPairings } from '../dist/src/campaign/distil/distil.js';
import { findFolds } from '../dist/src/campaign/distil/folds.js';
import { Observer } from '../dist/src/campaign/distil/observer.js';
import { findPairings } from '../dist/src/campaign/distil/pairing-search.js';
import { surround } from '../dist/src/campaign/distil/surroundings.js';
import { distilledBytes, distilledPath } from '../dist/src/campaign/distilled-set.js';
import { acceptedBy } from '../dist/src/campaign/source.js';
import { subjectSpec } from '../dist/src/subjects/choice.js';
import { openSubject } from '../dist/src/subjects/open.js';
import { expandFolders } from '../dist/src/system/ir-files.js';
import { openStarter } from '../dist/src/system/starter-link.js';
import { useStarter } from '../dist/src/system/tool.js';
import { packagePath } from '../dist/src/system/version.js';

const { STAGES } = process.env;

async function stage(name, search) {
  const path = STAGES && join(STAGES, `${name}.json`);
  if (path && existsSync(path)) return JSON.parse(readFileSync(path, 'utf8'));
  const found = await search((compiled, folds) => console.error(`${name}: ${compiled} compiled, ${folds} folds`));
  if (path) {
    mkdirSync(STAGES, { recursive: true });
    writeFileSync(path, JSON.stringify(found));
  }
  return found;
}

async function open(choice) {
  const subject = await openSubject(subjectSpec(choice, false), console.error);
  // The neighbours of a fold are made of plain operations, and a back end's has no denormal mode.
  const modes = { strictfp: undefined, denormalModes: subject.kind === 'transform' };
  return { subject, options: { ...acceptedBy(subject, { without: [] }), ...modes } };
}

/** LLVM 19 is left out, so that the gate can be measured on a compiler that its programs were not chosen by. */
const transforms = [
  { opt: 'opt-22', programs: 100_000, surrounded: 4500 },
  { opt: 'opt-16', programs: 15_000, surrounded: 1500 },
];

async function transformCandidates() {
  const all = [];
  let folds = [];
  for (const [index, { opt, programs, surrounded }] of transforms.entries()) {
    const { subject, options } = await open({ opt, passes: 'instcombine' });
    const observer = new Observer(subject);
    folds = await stage(`${opt}-folds`, (onProgress) =>
      findFolds(observer, randomFor(index + 1), options, { programs, given: folds.slice(0, 2000), onProgress }),
    );
    all.push(
      await stage(`${opt}-near`, (onProgress) => surround(observer, options, folds.slice(0, surrounded), onProgress)),
    );
  }
  return weighFolds(all.flat());
}

const backEnds = [
  { llc: 'llc-22', target: 'x86_64' },
  { llc: 'llc-22', target: 'aarch64' },
  { llc: 'llc-16', target: 'x86_64' },
];

async function backEndCandidates() {
  const all = [];
  for (const [index, choice] of backEnds.entries()) {
    const { subject, options } = await open(choice);
    all.push(
      await stage(`${choice.llc}-${choice.target}`, () => findPairings(subject, randomFor(index + 1), options, 4000)),
    );
  }
  return weighPairings(all.flat());
}

const sets = {
  transform: { budget: 20_000, candidates: transformCandidates },
  backend: { budget: 2500, candidates: backEndCandidates },
};

const named = process.argv.slice(2);
if (!named.every((kind) => Object.hasOwn(sets, kind))) {
  console.error('usage: node scripts/distil.js [transform] [backend]');
  process.exit(2);
}

const barred = expandFolders(['reports/llvm-22', 'test/fixtures/miscompiles'].map((folder) => packagePath(folder)))
  .filter((file) => /\b(?:before|input)\.ll$/.test(file))
  .flatMap((file) => judgedFunctions(readModule(readFileSync(file, 'utf8'), file)));

const starter = openStarter();
useStarter(starter);
for (const kind of named.length > 0 ? named : Object.keys(sets)) {
  const pool = distil(await sets[kind].candidates(), sets[kind].budget, barred);
  writeFileSync(distilledPath(kind), distilledBytes(pool));
  console.log(`${distilledPath(kind)}: ${pool.programs.length} programs`);
}
starter.close();
