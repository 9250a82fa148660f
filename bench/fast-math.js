// How well fast-math code is judged: generated programs get `fast` on every operation, and then either one operator is
// swapped, which should be a mismatch, or opt runs on them, whose findings should all be real.
import { randomFor } from '../dist/fuzz/random.js';
import { mergeModules } from '../dist/interp/ir/merge.js';
import { instructionsOf, mapBodies, programOf, withFunctions } from '../dist/interp/ir/module.js';
import { traitsOf } from '../dist/interp/ir/operations.js';
import { mapInstructions } from '../dist/interp/ir/rewrite.js';
import { formatOf } from '../dist/interp/ir/types.js';
import { symptomOf } from '../dist/interp/refinement/symptom.js';
import { programAt } from '../dist/src/campaign/source.js';
import { checkTogether } from '../dist/src/check/check.js';
import { judgeOptionsOf } from '../dist/src/check/options.js';
import { judgeStages } from '../dist/src/check/pipeline.js';
import { openSubject } from '../dist/src/subjects/open.js';
import { findExecutable } from '../dist/src/system/executables.js';
import { failuresIn } from '../dist/src/triage/failure.js';
import { programText } from '../dist/src/triage/group.js';
import { keyFailures } from '../dist/src/triage/keyed-failures.js';

const { OPT: opt = 'opt-22', SWAPS: swaps = 500, PROGRAMS: programs = 2000, SEED: seed = 1, SHOW: show } = process.env;
const options = judgeOptionsOf({ effort: 'quick' });
const operators = ['fadd', 'fsub', 'fmul', 'fdiv'];
const finite = ['nnan', 'ninf', 'nsz'];
const fast = ['reassoc', ...finite, 'arcp', 'contract', 'afn'];

function withFlags({ module, fn }, flags) {
  const takesFlags = ({ op, type }) => traitsOf(op).flags?.includes('nnan') && (op === 'fcmp' || formatOf(type));
  // LLVM 22 refuses flags on a conversion from an integer.
  const flagged = (each) => (takesFlags(each) && !each.op.endsWith('itofp') ? { ...each, flags } : each);
  return programOf(
    mapBodies(module, (body) => mapInstructions(body, flagged)),
    fn.name,
  );
}

const verdictOf = (before, after) => judgeStages(before, [{ pass: 'swap', program: after }], undefined, options);

function countsOf(names) {
  const counts = new Map();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

function printCounts(names) {
  for (const [name, count] of countsOf(names)) console.log(`${String(count).padStart(7)}  ${name}`);
}

/** An operator is live if swapping it gives a wrong number under the flags of `fast` that leave values exact. */
function swapped(index) {
  const program = programAt(Number(seed), index, {});
  const random = randomFor(~seed, index);
  const sites = instructionsOf(program.fn).filter(({ op }) => operators.includes(op));
  if (sites.length === 0) return undefined;
  const site = sites[random.nextInt(0, sites.length - 1)];
  const op = operators.filter((other) => other !== site.op)[random.nextInt(0, 2)];
  const fn = mapInstructions(program.fn, (each) => (each === site ? { ...each, op } : each));
  const pair = [program, { fn, module: withFunctions(program.module, [fn]) }];
  const { findings } = verdictOf(...pair.map((each) => withFlags(each, finite)));
  if (!findings || !['number', 'accuracy'].includes(symptomOf(findings[0].mismatch))) return undefined;
  return pair.map((each) => withFlags(each, fast));
}

function measureSwaps() {
  const outcomes = [];
  for (let index = 0; outcomes.length < swaps; index++) {
    const pair = swapped(index);
    if (!pair) continue;
    const { verdict, reason } = verdictOf(...pair);
    outcomes.push(reason ? `${verdict}: ${reason.replace(/\d+/g, 'N')}` : verdict);
    if (show && verdict !== 'mismatch') console.log(outcomes.at(-1), pair.map((each) => programText(each)).join(''));
  }
  console.log(`${swaps} programs with fast on every operation, and one live operator swapped`);
  printCounts(outcomes);
}

async function measureOpt() {
  const spec = { kind: 'opt', tool: opt, passes: 'default<O3>', flags: [], timeoutMs: 120_000 };
  const subject = await openSubject(spec);
  const [outcomes, keys, groups] = [[], new Set(), new Map()];
  const isNew = (key) => !keys.has(key) && keys.add(key);
  for (let first = 0; first < programs; first += 100) {
    const chunk = Array.from({ length: 100 }, (_, at) =>
      withFlags(programAt(Number(seed), first + at, subject.accepts), fast),
    );
    const names = chunk.map(({ fn }) => fn.name);
    const results = await checkTogether(subject, mergeModules(chunk.map(({ module }) => module)), names, options);
    for (const [at, result] of results.entries()) {
      outcomes.push(result.reason ? `${result.verdict}: ${result.reason.replace(/\d+/g, 'N')}` : result.verdict);
      const keying = { link: options.link, isNew, onWarning: console.error };
      for (const { example } of await keyFailures({ spec, subject }, chunk[at], failuresIn(chunk[at], result), keying))
        if (example && !groups.has(example.id)) groups.set(example.id, example);
    }
  }
  console.log(`${programs} such programs under ${opt} ${spec.passes}`);
  printCounts(outcomes);
  console.log(`${groups.size} groups`);
  printCounts([...groups.values()].map((group) => `${group.class ?? 'crash'} in ${group.pass}`));
  for (const { class: kind, pass, files, lines = [] } of show ? groups.values() : [])
    console.log([`== ${kind} in ${pass}`, files['before.ll'], files['after.ll'], ...lines].join('\n'));
}

export async function run() {
  if (swaps > 0) measureSwaps();
  if (!findExecutable(opt)) console.log(`fast-math: opt is skipped, as it needs ${opt}`);
  else if (programs > 0) await measureOpt();
}
