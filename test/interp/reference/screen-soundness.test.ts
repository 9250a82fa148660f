import { expect, test } from 'vitest';
import { generateProgram } from '../../../fuzz/generator/program.ts';
import { chance, pick, randomFor } from '../../../fuzz/random.ts';
import { compileBatch } from '../../../interp/batch/engine.ts';
import { screen } from '../../../interp/batch/screen.ts';
import { screening } from '../../../interp/batch/screening.ts';
import { InputBatch } from '../../../interp/inputs.ts';
import { allFlags } from '../../../interp/ir/flags.ts';
import { isOperation } from '../../../interp/ir/instructions.ts';
import { instructionsOf, withFunctions } from '../../../interp/ir/module.ts';
import { operations } from '../../../interp/ir/operations.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { mapInstructions } from '../../../interp/ir/rewrite.ts';
import { formatOf } from '../../../interp/ir/types.ts';
import { Interpreter } from '../../../interp/reference/interpreter.ts';
import { Judge } from '../../../interp/reference/judge.ts';
import { inputShape } from '../../../interp/shape.ts';
import { edgyBits } from '../batch/support.ts';

const programs = 500;
const inputsEach = 24;

function toggleFlag(random, { op, type, flags }) {
  const permitted = op === 'select' && !formatOf(type) ? [] : operations[op].flags;
  if (permitted.length === 0) return undefined;
  const toggled = pick(random, permitted);
  return { flags: allFlags.filter((flag) => flags.includes(flag) !== (flag === toggled)) };
}

function swapOperands(_, { op, operands }) {
  const [a, b] = operands.slice(-2);
  const swappable = b && a.type.text === b.type.text && a.kind === 'local' && op !== 'shufflevector';
  return swappable ? { operands: [...operands.slice(0, -2), b, a] } : undefined;
}

function changeConstant(random, { operands }) {
  const at = operands.findIndex(({ kind }) => kind === 'bits');
  if (at < 0) return undefined;
  return { operands: operands.with(at, { ...operands[at], bits: edgyBits(random, operands[at].type) }) };
}

function mutated(random, { module, fn }) {
  const changes = instructionsOf(fn)
    .filter(isOperation)
    .flatMap((site) => [toggleFlag, swapOperands, changeConstant].map((change) => [site, change(random, site)]))
    .filter(([, change]) => change);
  if (changes.length === 0) return undefined;
  const [site, change] = pick(random, changes);
  const changed = mapInstructions(fn, (instruction) => (instruction === site ? { ...site, ...change } : instruction));
  return { fn: changed, module: withFunctions(module, [changed]) };
}

test('the filter lets no input pass on which the reference finds a mismatch', () => {
  const counts = { passed: 0, held: 0 };
  const missed = [];
  for (let index = 0; index < programs; index++) {
    const random = randomFor(11, index);
    const original = generateProgram(random, 'f');
    const mutant = mutated(random, original);
    const shape = inputShape(original);
    const engines = [original, mutant].map((program) => program && compileBatch(program, shape));
    if (!engines.every(Boolean)) continue;
    const rows = Array.from({ length: inputsEach }, () =>
      shape.slots.map(({ type, mayBePoison }) =>
        mayBePoison && chance(random, 2) ? 'poison' : edgyBits(random, type),
      ),
    );
    const batch = InputBatch.of(shape.slots, rows);
    const sides = [original, mutant].map((program, side) => ({ program, result: engines[side].run(batch) }));
    for (const [before, after] of [sides, sides.toReversed()]) {
      const codes = screen(before.result, after.result);
      const [judge, interpreter] = [new Judge(before.program, shape), new Interpreter(after.program, shape)];
      const passed = rows.filter((_, row) => codes[row] === screening.agree || codes[row] === screening.vacuous);
      counts.passed += passed.length;
      counts.held += rows.length - passed.length;
      const input = passed.find((row) => judge.judge(row, interpreter, 20_000).kind === 'mismatch');
      const texts = input && [before, after].map(({ program }) => printModule(program.module));
      if (input) missed.push(`program ${index} on ${input.map((value) => value.toString(16))}\n${texts.join('\n')}`);
    }
  }
  expect(missed).toEqual([]);
  expect(counts.passed).toBeGreaterThan(10 * programs);
  expect(counts.held).toBeGreaterThan(programs);
});
