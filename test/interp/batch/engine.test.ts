import { expect, test } from 'vitest';
import { generateProgram } from '../../../fuzz/generator/program.ts';
import { randomFor } from '../../../fuzz/random.ts';
import { compileBatch } from '../../../interp/batch/engine.ts';
import { freedomMarks, mark } from '../../../interp/batch/marks.ts';
import { InputBatch } from '../../../interp/inputs.ts';
import type { Instruction } from '../../../interp/ir/instructions.ts';
import { instructionsOf } from '../../../interp/ir/module.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { constantLanes } from '../../../interp/ir/values.ts';
import { behaviourRunner } from '../../../interp/reference/behaviour.ts';
import { inputShape } from '../../../interp/shape.ts';
import { edgyBits, programFrom, runBatch } from './support.ts';

const shufflesUndef = ({ op, operands }: Instruction) =>
  op === 'shufflevector' && constantLanes(operands[2]).some(({ kind }) => kind === 'undef');

test('the engines agree on generated programs wherever the batch engine sees no freedom', { timeout: 120_000 }, () => {
  const [programs, inputsEach] = [1000, 30];
  let compared = 0;
  for (let index = 0; index < programs; index++) {
    const random = randomFor(7, index);
    const program = generateProgram(random, 'f', { without: ['memory', 'calls'] });
    // For the reference, an undef in a shuffle mask depends on the side that the program is on; here it is poison.
    if (instructionsOf(program.fn).some(shufflesUndef)) continue;
    const shape = inputShape(program);
    const rows = Array.from({ length: inputsEach }, () =>
      shape.slots.map(({ type }) => (random.nextInt(0, 39) === 0 ? ('poison' as const) : edgyBits(random, type))),
    );
    const result = compileBatch(program, shape.slots)?.run(InputBatch.of(shape.slots, rows));
    if (!result) continue;
    const reference = behaviourRunner(program, shape);
    for (const [input, row] of rows.entries()) {
      const marks = result.lanes.reduce((all, lane) => all | lane.marks[input], 0);
      const actual = result.outcome(input);
      if (((actual === 'ub' ? 0 : marks) | result.status[input]) & freedomMarks) continue;
      const behaviour = reference(row);
      const nanFree = (lanes: readonly (bigint | 'poison')[]) =>
        lanes.map((bits, at) => {
          const { type, marks } = result.lanes[at];
          if (bits === 'poison' || !(marks[input] & mark.computed)) return bits;
          const [magnitude, infinity] =
            type.kind === 'float' ? [type.format.magnitudeMask, type.format.infinity] : [0x7fffn, 0x7c00n];
          return (bits & magnitude) > infinity ? 'NaN' : bits;
        });
      const expected = behaviour.kind === 'returned' ? nanFree(behaviour.lanes) : behaviour.kind;
      const found = typeof actual === 'string' ? actual : nanFree(actual);
      if (String(found) !== String(expected)) {
        expect(found, `program ${index} on ${row}\n${printModule(program.module)}`).toEqual(expected);
      }
      compared++;
    }
  }
  expect(compared).toBeGreaterThan(0.7 * programs * inputsEach);
});

test('a result outlives later runs, and a batch may be of any size', () => {
  const adding = (n: number) => programFrom(`define i64 @f(i64 %a) { %r = add i64 %a, ${n}\n ret i64 %r }`);
  const rows = Array.from({ length: 2501 }, (_, input) => [BigInt(input) << 30n]);
  const first = runBatch(adding(1), rows);
  expect(runBatch(adding(2), []).count).toBe(0);
  expect(runBatch(adding(2), [[5n]]).outcome(0)).toEqual([7n]);
  expect(rows.map((_, input) => first.outcome(input))).toEqual(rows.map(([a]) => [a + 1n]));
});
