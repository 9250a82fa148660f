import type { Program } from '../../interp/ir/module.ts';
import { Chooser } from '../../interp/reference/chooser.ts';
import { Interpreter } from '../../interp/reference/interpreter.ts';
import type { Input } from '../../interp/signature/inputs.ts';
import type { InputShape } from '../../interp/signature/shape.ts';
import { FastRandom } from './fast-random.ts';
import { factsOf } from './program-facts.ts';
import { Sampler } from './sampler.ts';
import { packSections } from './sections.ts';

/** Where no path enters the block, so many inputs of each kind are drawn, for a branch that data decides. */
const drawnOfEachKind = 64;
const leastSteps = 20_000;

/**
 * Some inputs on which the program enters a block of its function, and ends without UB; the shortest come first. The
 * shape should have the paths of this program.
 */
export function* inputsReaching(program: Program, shape: InputShape, label: string): Generator<Input> {
  const { paths = [], overlappingPaths = [], slots } = shape;
  const interpreter = new Interpreter(program, shape);
  let hasEntered = false;
  interpreter.edgeWatch = (fn, _, to): void => {
    hasEntered ||= fn === program.fn && fn.blocks[to].label === label;
  };
  const reaches = (input: Input, steps: number): boolean => {
    hasEntered = false;
    const { kind } = interpreter.run(input, {
      side: 'old',
      chooser: new Chooser(),
      maxSteps: Math.max(leastSteps, 4 * steps),
    });
    return hasEntered && (kind === 'returned' || kind === 'exited');
  };
  for (const { example, steps } of [...paths.toSorted((a, b) => a.steps - b.steps), ...overlappingPaths])
    if (reaches(example, steps)) yield example;

  const sampler = new Sampler(slots, factsOf([program]), new FastRandom(1));
  const sections = [
    sampler.random(drawnOfEachKind, 'moderate'),
    sampler.constants(drawnOfEachKind),
    sampler.specials(drawnOfEachKind),
  ];
  for (const batch of packSections(slots, sections, drawnOfEachKind))
    for (let row = 0; row < batch.count; row++) if (reaches(batch.row(row), paths[0]?.steps ?? 0)) yield batch.row(row);
}
