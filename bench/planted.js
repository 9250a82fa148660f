// Plants one fault at a time in what clang -O3 makes of everyday loops, and counts those that `compare` catches.
// SAMPLE faults are drawn by SEED, the kinds in turn; SAMPLE=all takes every one. FUNCTION and KIND narrow the choice.
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { randomFor } from '../dist/fuzz/random.js';
import { compare } from '../dist/src/index.js';
import { findExecutable } from '../dist/src/system/executables.js';
import { withTemporaryFolder } from '../dist/src/system/temporary-folder.js';
import { measure } from './support/measure.js';
import { faultsIn } from './support/planted-sites.js';

const {
  CC: cc = 'clang-22',
  SAMPLE: sampleSize = '280',
  SEED: seed = '1',
  FUNCTION: only,
  KIND: onlyKind,
} = process.env;
const flags = ['-O3', '-mavx2', '-mf16c'];
const source = fileURLToPath(new URL('../test/fixtures/sources/loops.c', import.meta.url));
const driver = fileURLToPath(new URL('planted.c', import.meta.url));
const nativeInputs = 100_000;
const swapped = 'swapped operator';

const output = (file, words, input) => execFileSync(file, words, { encoding: 'utf8', input, maxBuffer: 2 ** 26 });

/** Each function, and a way to put a text of it into a module of its own. */
function compiledKernels() {
  const module = output(cc, [...flags, '--target=x86_64-linux-gnu', '-S', '-emit-llvm', '-o', '-', source]);
  const definitions = /^define .*@(\w+)\(.*\n(?:.*\n)*?}$/gm;
  const rest = module.replace(definitions, '');
  return [...module.matchAll(definitions)].map(([text, name]) => ({
    name,
    text,
    inModule: (own) => `${rest}\n${own}\n`,
  }));
}

function sampleOf(faults) {
  const random = randomFor(Number(seed));
  const drawn = faults.map((fault) => ({ fault, key: random.nextDouble() })).sort((a, b) => a.key - b.key);
  const turns = new Map();
  for (const each of drawn) {
    each.turn = turns.get(each.fault.kind) ?? 0;
    turns.set(each.fault.kind, each.turn + 1);
  }
  const inTurn = drawn.sort((a, b) => a.turn - b.turn).map(({ fault }) => fault);
  return sampleSize === 'all' ? inTurn : inTurn.slice(0, Number(sampleSize));
}

/** Tells whether a fault changes a result of the machine code, without halfcheck. */
function nativeWitness(folder) {
  const prototypes = readFileSync(source, 'utf8').replace(/^(\w.*\)) {\n(?:.*\n)*?}$/gm, '$1;');
  writeFileSync(join(folder, 'kernels.h'), prototypes);
  const [main, right, wrong, program] = ['main.o', 'right.o', 'wrong.o', 'program'].map((name) => join(folder, name));
  output(cc, [...flags, '-fno-strict-aliasing', '-w', '-I', folder, '-c', driver, '-o', main]);
  output(cc, [...flags, '-c', source, '-o', right]);
  const hashOf = (name, ...objects) => {
    // The first definition of a kernel is the one that is called.
    output(cc, [main, ...objects, right, '-Wl,--allow-multiple-definition', '-lm', '-o', program]);
    return output(program, [name, String(nativeInputs)]);
  };
  const hashes = new Map();
  return (name, module) => {
    if (!hashes.has(name)) hashes.set(name, hashOf(name));
    output(cc, [...flags, '-Xclang', '-disable-llvm-passes', '-w', '-x', 'ir', '-c', '-', '-o', wrong], module);
    return hashOf(name, wrong) !== hashes.get(name);
  };
}

function tryFaults(faults, changesResult) {
  return faults.map(({ kernel: { name, text, inModule }, kind, block, site, planted }) => {
    const wrong = inModule(planted());
    const [{ verdict, reason }] = compare(inModule(text), wrong).results;
    const outcome = verdict === 'mismatch' ? 'caught' : changesResult(name, wrong) ? 'missed' : 'harmless';
    if (outcome === 'missed')
      console.log(`  ${verdict}: ${kind}, ${site} in block ${block} of ${name}${reason ? `: ${reason}` : ''}`);
    return { kind, outcome };
  });
}

function describe(label, outcomes) {
  const [caught, missed, harmless] = ['caught', 'missed', 'harmless'].map(
    (wanted) => outcomes.filter(({ outcome }) => outcome === wanted).length,
  );
  const share = caught + missed > 0 ? ` (${((100 * caught) / (caught + missed)).toFixed(1)}%)` : '';
  return `${label.padEnd(18)} ${caught} of ${caught + missed} caught${share}; ${harmless} more change nothing`;
}

export async function run() {
  const hasProcessor = process.arch === 'x64' && /\bavx2\b/.test(readFileSync('/proc/cpuinfo', 'utf8'));
  if (!findExecutable(cc) || !hasProcessor) return console.log(`planted: skipped, as it needs ${cc} and AVX2`);
  const kernels = compiledKernels().filter(({ name }) => !only || only.split(',').includes(name));
  const all = kernels.flatMap((kernel) => faultsIn(kernel.text).map((fault) => ({ ...fault, kernel })));
  const faults = sampleOf(all.filter(({ kind }) => !onlyKind || kind === onlyKind));
  console.log(`planted: ${faults.length} of ${all.length} faults in ${kernels.length} kernels, with seed ${seed}`);
  const { value: outcomes, cpu } = await measure(() =>
    withTemporaryFolder(async (folder) => tryFaults(faults, nativeWitness(folder))),
  );
  for (const kind of new Set(all.map((fault) => fault.kind)))
    console.log(
      describe(
        kind,
        outcomes.filter((each) => each.kind === kind),
      ),
    );
  console.log(
    describe(
      'all subtle faults',
      outcomes.filter(({ kind }) => kind !== swapped),
    ),
  );
  console.log(`${cpu.toFixed(0)} s of CPU`);
}
