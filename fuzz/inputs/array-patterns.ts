import { wordsPerValue } from '../../interp/signature/inputs.ts';
import type { InputShape } from '../../interp/signature/shape.ts';
import type { FastRandom } from './fast-random.ts';
import type { RowRange, Section } from './sections.ts';

/** The slots of one array's data, element by element. An element that is a struct has several. */
type ArraySlots = readonly (readonly number[])[];

/** How many neighbouring elements are repeated together: a stencil or a complex number has several. */
const windows = [1, 1, 1, 2, 2, 4];
/** One element in so many is kept. */
const sparsities = [2, 8, 48];

/** Rearranges the contents of a function's arrays, the same way in each, so that `x[i]` and `y[i]` stay together. */
export class ArrayPatterns {
  private readonly shape: InputShape;
  private readonly rng: FastRandom;
  private readonly arrays: readonly ArraySlots[];

  constructor(shape: InputShape, rng: FastRandom) {
    this.shape = shape;
    this.rng = rng;
    this.arrays = shape.objects.flatMap(({ role, owner, repetition }) => {
      if (!repetition) return [];
      const elements = Array.from({ length: repetition.periodBytes / repetition.unitBytes }, (): number[] => []);
      for (const [slot, { role: its, owner: whose, index, use }] of shape.slots.entries())
        if (its === role && whose === owner && !use) elements[Math.floor(index / repetition.unitBytes)]?.push(slot);
      return [elements];
    });
  }

  /** A few elements of each input take the place of all others. */
  repeated(section: Section): Section {
    const { rng } = this;
    return this.each(section, (rows, row) => this.repeat(rows, row, 0, windows[rng.below(windows.length)]));
  }

  /** The same with the elements that `change` sets, so that hard values meet every lane, and the last element. */
  repeatedWhereChanged(background: Section, change: (background: Section) => Section): Section {
    let before: Uint32Array[] = [];
    const noted: Section['fill'] = (rows, first) => {
      background.fill(rows, first);
      before = rows.batch.columns.map((column) => column.slice());
    };
    return this.each(change({ ...background, fill: noted }), (rows, row) => {
      const { columns, slots } = rows.batch;
      const differs = (slot: number): boolean => {
        const last = (row + 1) * wordsPerValue(slots[slot].type) - 1;
        return columns[slot][last] !== before[slot][last];
      };
      let [from, to] = [Number.POSITIVE_INFINITY, 0];
      for (const elements of this.arrays) {
        for (let at = 0; at < elements.length; at++)
          if (elements[at].some(differs)) [from, to] = [Math.min(from, at), Math.max(to, at + 1)];
      }
      if (from < to) this.repeat(rows, row, from, to - from);
    });
  }

  /** Most elements are zero, so that a sum does not round the fault in one of its terms away. */
  sparse(section: Section): Section {
    const { rng } = this;
    return this.each(section, ({ batch: { columns, slots } }, row) => {
      const sparsity = sparsities[rng.below(sparsities.length)];
      const salt = rng.word();
      for (const elements of this.arrays) {
        for (const [at, element] of elements.entries()) {
          if ((Math.imul(Math.imul(at + salt, 0x9e3779b1) >>> 11, 0x2c1b3c6d) >>> 12) % sparsity === 0) continue;
          for (const slot of element) {
            const words = wordsPerValue(slots[slot].type);
            for (let word = 0; word < words; word++) columns[slot][row * words + word] = 0;
          }
        }
      }
    });
  }

  private each(section: Section, rearrange: (rows: RowRange, row: number) => void): Section {
    const fill: Section['fill'] = (rows, first) => {
      section.fill(rows, first);
      for (let row = rows.from; row < rows.to; row++) rearrange(rows, row);
    };
    return { ...section, fill };
  }

  private repeat({ batch: { columns } }: RowRange, row: number, start: number, width: number): void {
    const { slots } = this.shape;
    for (const elements of this.arrays) {
      for (let at = 0; at < elements.length; at++) {
        const source = elements[start + ((((at - start) % width) + width) % width)] ?? [];
        for (let field = 0; field < source.length; field++) {
          const [from, to] = [source[field], elements[at][field]];
          if (to === undefined || slots[to].type !== slots[from].type) continue;
          const words = wordsPerValue(slots[to].type);
          for (let word = row * words; word < (row + 1) * words; word++) columns[to][word] = columns[from][word];
        }
      }
    }
  }
}
