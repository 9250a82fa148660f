import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { randomFor } from '../dist/fuzz/random.js';
import { compileBatch } from '../dist/interp/batch/engine.js';
import { programOf } from '../dist/interp/ir/module.js';
import { parseModule } from '../dist/interp/ir/parse/parser.js';
import { halfType } from '../dist/interp/ir/types.js';
import { InputBatch } from '../dist/interp/signature/inputs.js';
import { buildYardstick } from './support/yardstick.js';

const [operationCount, inputCount, parameterCount] = [40, 1024, 3];
const [rounds, secondsPerRound] = [20, 0.05];
const opcodes = ['fadd', 'fsub', 'fmul', 'fdiv'];

/** A chain in which each operation takes the value before it and a parameter, so nothing is dead and little is NaN. */
function makeJob() {
  const random = randomFor(1);
  const steps = Array.from({ length: operationCount }, (_, at) => ({
    op: at % opcodes.length,
    left: parameterCount + at - 1,
    right: random.nextInt(0, parameterCount - 1),
  }));
  const slots = Array.from({ length: parameterCount }, (_, owner) => ({
    role: 'argument',
    type: halfType,
    owner,
    index: 0,
  }));
  const inputs = new InputBatch(slots, inputCount);
  for (const column of inputs.columns) column.set(column.map(() => random.nextInt(0x3800, 0x4000)));
  const text = `define half @f(${slots.map(({ owner }) => `half %v${owner}`)}) {
    ${steps.map(({ op, left, right }) => `%v${left + 1} = ${opcodes[op]} half %v${left}, %v${right}`).join('\n')}
    ret half %v${parameterCount + operationCount - 1}
  }`;
  return { steps, inputs, shape: { slots, objects: [] }, program: programOf(parseModule(text), 'f') };
}

/** Repeats the action for one round, and gives the CPU microseconds that each took. */
function microsecondsEach(action) {
  const start = process.cpuUsage();
  for (let runs = 100; ; runs += 100) {
    for (let repeat = 0; repeat < 100; repeat++) action();
    const { user, system } = process.cpuUsage(start);
    if (user + system >= secondsPerRound * 1e6) return (user + system) / runs;
  }
}

/** Undefined if this processor cannot run it. */
function runYardstick(binary, { steps, inputs }) {
  const lines = [
    ...inputs.columns.map((column) => column.join(' ')),
    ...steps.map((s) => `${s.op} ${s.left} ${s.right}`),
  ];
  const options = { input: lines.join('\n'), encoding: 'utf8' };
  const { status, stdout } = spawnSync(binary, [inputCount, parameterCount, secondsPerRound].map(String), options);
  const [rate, checksum] = stdout.split(' ').map(Number);
  return status === 0 ? { rate, checksum } : undefined;
}

export async function run() {
  const job = makeJob();
  const compiled = compileBatch(job.program, job.shape);
  const checksum = compiled
    .run(job.inputs)
    .lanes[0].low.reduce((sum, bits) => sum + ((bits & 0x7fff) > 0x7c00 ? 0 : bits), 0);
  const directory = mkdtempSync(join(tmpdir(), 'halfcheck-bench-'));
  let [engineRate, nativeRate, compileTime] = [0, 0, Number.POSITIVE_INFINITY];
  try {
    const binary = buildYardstick('batch', directory);
    // The two take turns, so that a busy machine slows both alike.
    for (let round = 0; round < rounds; round++) {
      engineRate = Math.max(
        engineRate,
        (operationCount * inputCount) / microsecondsEach(() => compiled.run(job.inputs)),
      );
      compileTime = Math.min(
        compileTime,
        microsecondsEach(() => compileBatch(job.program, job.shape)),
      );
      const native = binary && runYardstick(binary, job);
      if (native && native.checksum !== checksum) throw new Error('the batch engine and the C loop disagree');
      nativeRate = Math.max(nativeRate, native?.rate ?? 0);
    }
  } finally {
    rmSync(directory, { recursive: true });
  }
  console.log(`Batch engine: ${operationCount} half operations on ${inputCount} inputs, best of ${rounds} rounds`);
  console.log(`  Wasm SIMD columns     ${engineRate.toFixed(0).padStart(6)} million operations a second`);
  if (nativeRate === 0)
    console.log('  C with AVX2 and F16C  not run: it needs clang-22 or cc, and a processor with both');
  else {
    console.log(`  C with AVX2 and F16C  ${nativeRate.toFixed(0).padStart(6)} million operations a second`);
    console.log(`  engine against C      ${((100 * engineRate) / nativeRate).toFixed(0).padStart(6)}%`);
  }
  console.log(`  compiling the program ${compileTime.toFixed(0).padStart(6)} microseconds`);
}
