import { expect, test } from 'vitest';
import { generateProgram } from '../../../fuzz/generator/program.ts';
import { randomFor } from '../../../fuzz/random.ts';
import type { Instruction } from '../../../interp/ir/instructions.ts';
import { instructionsOf } from '../../../interp/ir/module.ts';
import { constantLanes } from '../../../interp/ir/values.ts';
import { compareEngines } from './compare.ts';
import { programFrom, runBatch } from './support.ts';

const shufflesUndef = ({ op, operands }: Instruction) =>
  op === 'shufflevector' && constantLanes(operands[2]).some(({ kind }) => kind === 'undef');

test('the engines agree on generated programs wherever the batch engine sees no freedom', () => {
  const [programs, inputsEach] = [2000, 20];
  const compared = { all: 0, load: 0, store: 0, call: 0 };
  for (let index = 0; index < programs; index++) {
    const random = randomFor(7, index);
    const program = generateProgram(random, 'f', { without: [] });
    const instructions = [...program.module.functions.values()].flatMap(instructionsOf);
    // For the reference, an undef in a shuffle mask depends on the side that the program is on; here it is poison.
    if (instructions.some(shufflesUndef)) continue;
    const count = compareEngines(program, random, inputsEach);
    compared.all += count;
    for (const kind of ['load', 'store', 'call'] as const)
      if (instructions.some(({ op }) => op === kind)) compared[kind] += count;
  }
  expect(compared.all).toBeGreaterThan(0.7 * programs * inputsEach);
  expect(Math.min(compared.load, compared.store, compared.call)).toBeGreaterThan(200);
});

test('a result outlives later runs, and a batch may be of any size', () => {
  const adding = (n: number) => programFrom(`define i64 @f(i64 %a) { %r = add i64 %a, ${n}\n ret i64 %r }`);
  const rows = Array.from({ length: 2501 }, (_, input) => [BigInt(input) << 30n]);
  const first = runBatch(adding(1), rows);
  expect(runBatch(adding(2), []).count).toBe(0);
  expect(runBatch(adding(2), [[5n]]).outcome(0)).toEqual([7n]);
  expect(rows.map((_, input) => first.outcome(input))).toEqual(rows.map(([a]) => [a + 1n]));
});
