import { type Input, InputBatch } from '../../interp/signature/inputs.ts';
import type { InputShape } from '../../interp/signature/shape.ts';
import { FastRandom } from './fast-random.ts';
import { fillRandom } from './styles.ts';

/**
 * An input along each of the shape's paths, the shortest first, and then `more` whose floats take other branches. Their
 * floats are of moderate size, and their pointers are apart.
 */
export function ordinaryInputs({ slots, paths = [] }: InputShape, more: number): Input[] {
  const sorted = paths.toSorted((a, b) => a.steps - b.steps);
  const batch = new InputBatch(slots, paths.length + more);
  const rng = new FastRandom(1);
  for (const [slot, { type, choices, holds }] of slots.entries()) {
    const isFloat = type.kind === 'float' || holds !== undefined;
    fillRandom({ batch, from: 0, to: batch.count }, slot, isFloat ? 'moderate' : 'whole', rng, 0);
    for (let row = 0; row < batch.count; row++) {
      const path = sorted.at(row) ?? paths.at(0);
      const value = path && !isFloat ? path.example[slot] : choices?.[0];
      if (value !== undefined) batch.set(slot, row, value);
    }
  }
  const inputs = Array.from({ length: batch.count }, (_, row) => batch.row(row));
  // A path may need its own floats.
  return [...inputs, ...sorted.map(({ example }) => example)];
}
