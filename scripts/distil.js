// Distils the gate's programs anew, into data/. It needs a build and the tools below. Naming `transform` or `backend`
// makes only that set. No program is run, and no published finding or known miscompile goes in.
import { readFileSync, writeFileSync } from 'node:fs';
import { judgedFunctions } from '../dist/interp/ir/module.js';
import { readModule } from '../dist/interp/ir/parse/parser.js';
import { distil, search } from '../dist/src/campaign/distil/distil.js';
import { distilledBytes, distilledPath } from '../dist/src/campaign/distilled-set.js';
import { subjectSpec } from '../dist/src/subjects/choice.js';
import { openSubject } from '../dist/src/subjects/open.js';
import { expandFolders } from '../dist/src/system/ir-files.js';
import { packagePath } from '../dist/src/system/version.js';

/** LLVM 19 is left out, so that the gate can be measured on a compiler that its programs were not chosen by. */
const sets = {
  transform: {
    budget: 2800,
    runs: [
      [80_000, { opt: 'opt-22', passes: 'instcombine' }],
      [20_000, { opt: 'opt-16', passes: 'instcombine' }],
    ],
  },
  backend: {
    budget: 500,
    runs: [
      [2000, { llc: 'llc-22', target: 'x86_64' }],
      [2000, { llc: 'llc-22', target: 'aarch64' }],
      [1000, { llc: 'llc-16', target: 'x86_64' }],
    ],
  },
};

const named = process.argv.slice(2);
if (!named.every((kind) => Object.hasOwn(sets, kind))) {
  console.error('usage: node scripts/distil.js [transform] [backend]');
  process.exit(2);
}

const barred = expandFolders(['reports/llvm-22', 'test/fixtures/miscompiles'].map((folder) => packagePath(folder)))
  .filter((file) => /\b(?:before|input)\.ll$/.test(file))
  .flatMap((file) => judgedFunctions(readModule(readFileSync(file, 'utf8'), file)));

for (const kind of named.length > 0 ? named : Object.keys(sets)) {
  const sightings = [];
  for (const [index, [programs, choice]] of sets[kind].runs.entries()) {
    const subject = await openSubject(subjectSpec(choice, false), console.error);
    const onProgress = (compiled, folds) =>
      console.error(`${subject.description}: ${compiled} compiled, ${folds} folds`);
    sightings.push(await search(subject, { seed: index + 1, programs, onProgress }));
  }
  const pool = distil(sightings.flat(), sets[kind].budget, barred);
  writeFileSync(distilledPath(kind), distilledBytes(pool));
  const rewrites = new Set(pool.programs.flatMap((entry) => entry.rewrites));
  console.log(`${distilledPath(kind)}: ${pool.programs.length} programs show ${rewrites.size} rewrites`);
}
