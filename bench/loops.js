// Loops over buffers in the batch engine, beside the reference on the same inputs; and a C file through all of -O2.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { randomFor } from '../dist/fuzz/random.js';
import { compileBatch } from '../dist/interp/batch/engine.js';
import { programOf } from '../dist/interp/ir/module.js';
import { Chooser } from '../dist/interp/reference/chooser.js';
import { Interpreter } from '../dist/interp/reference/interpreter.js';
import { InputBatch } from '../dist/interp/signature/inputs.js';
import { inputShape } from '../dist/interp/signature/shape.js';
import { check, parse } from '../dist/src/index.js';
import { findExecutable } from '../dist/src/system/executables.js';

const { OPT: opt = 'opt-22', CC: cc = 'clang-22' } = process.env;
const source = fileURLToPath(new URL('../test/fixtures/sources/mlp.c', import.meta.url));
const unoptimised = ['-O2', '-Xclang', '-disable-llvm-passes'];
const [inputCount, elements, secondsEach] = [4096, 100, 0.5];

const compile = (flags) =>
  parse(
    execFileSync(cc, ['--target=x86_64-linux-gnu', ...flags, '-S', '-emit-llvm', '-o', '-', source], {
      encoding: 'utf8',
    }),
  );

function cpuSeconds(since) {
  const { user, system } = process.cpuUsage(since);
  return (user + system) / 1e6;
}

/** How many elements `action`, which does so many, gets through in a second. The first call is not timed. */
function rateOf(action, count) {
  action();
  const start = process.cpuUsage();
  for (let runs = 1; ; runs++) {
    action();
    if (cpuSeconds(start) >= secondsEach) return (runs * count) / cpuSeconds(start);
  }
}

function compareEngines(label, program, shape) {
  const random = randomFor(1);
  const batch = new InputBatch(shape.slots, inputCount);
  for (const [slot, { role }] of shape.slots.entries()) {
    const column = batch.columns[slot];
    if (role === 'argument') column.fill(elements);
    if (role === 'buffer') column.set(column.map(() => random.nextInt(0x3800, 0x4000)));
  }
  const [engine, reference] = [compileBatch(program, shape), new Interpreter(program, shape)];
  const runBatch = () => engine.run(batch, Number.POSITIVE_INFINITY, 100 * elements);
  if (runBatch().status.some((marks) => marks !== 0)) throw new Error(`the engine did not finish ${label}`);
  const settings = () => ({ side: 'old', chooser: new Chooser(), maxSteps: 1e6 });
  const rates = [
    rateOf(runBatch, inputCount * elements),
    rateOf(() => reference.run(batch.row(0), settings()), elements),
  ];
  const figures = [...rates.map((rate) => (rate / 1e6).toFixed(2)), `${(rates[0] / rates[1]).toFixed(0)}x`];
  console.log(`  ${label.padEnd(24)}${figures.map((figure) => figure.padStart(11)).join('')}`);
}

export async function run() {
  if (![opt, cc].every(findExecutable)) return console.log(`loops: skipped, as it needs ${opt} and ${cc}`);
  const module = compile(unoptimised);
  console.log(`Million elements a second, in loops of ${elements}: batch engine, reference, and their ratio`);
  const shape = inputShape(programOf(module, 'dequant'));
  for (const flags of [unoptimised, ['-O1'], ['-O3', '-mavx2', '-mf16c']])
    compareEngines(
      flags === unoptimised ? 'unoptimised' : flags.join(' '),
      programOf(compile(flags), 'dequant'),
      shape,
    );
  const start = process.cpuUsage();
  const { results } = await check(module, { opt, passes: 'default<O2>' });
  console.log(`mlp.c through every pass of -O2: ${cpuSeconds(start).toFixed(1)} s of CPU, without ${opt}'s`);
  for (const { function: name, verdict, inputs } of results)
    console.log(`  ${name.padEnd(16)}${verdict.padEnd(12)}${inputs.toLocaleString('en').padStart(9)} inputs`);
}
