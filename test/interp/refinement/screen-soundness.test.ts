import { expect, test } from 'vitest';
import { generateProgram } from '../../../fuzz/generator/program.ts';
import { chance, pick, randomFor } from '../../../fuzz/random.ts';
import { compileBatch } from '../../../interp/batch/engine.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { Interpreter } from '../../../interp/reference/interpreter.ts';
import { Judge } from '../../../interp/refinement/judge.ts';
import { screen } from '../../../interp/refinement/screen.ts';
import { screening } from '../../../interp/refinement/screening.ts';
import { InputBatch } from '../../../interp/signature/inputs.ts';
import { inputShape } from '../../../interp/signature/shape.ts';
import { mutated } from '../batch/near-misses.ts';
import { edgyBits } from '../batch/support.ts';

const programs = 500;
const inputsEach = 24;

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
      shape.slots.map(({ type, mayBePoison, choices }) =>
        mayBePoison && chance(random, 2) ? 'poison' : choices ? pick(random, choices) : edgyBits(random, type),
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
