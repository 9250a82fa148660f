import type { NumberType } from '../../interp/ir/types.ts';
import { type InputSlot, wordsPerValue } from '../../interp/signature/inputs.ts';
import { simplestTuples } from './enumerate.ts';
import type { FastRandom } from './fast-random.ts';
import { readNumber, topMask, writeNumber } from './numbers.ts';
import { copyFromPool, type Pool, perType, poolOf, specialValues } from './pools.ts';
import { constantPool, formsPerConstant, type ProgramFacts } from './program-facts.ts';
import { groupByOwner, type RowRange, type Section } from './sections.ts';
import { fillLengths, fillRandom, mendIntegerBits, type RandomStyle } from './styles.ts';

/** With more slots of memory than this, one NaN among them would hide all the rest, so they are kept tame. */
const fewMemorySlots = 8;

/** How many of the special values count as the commonest. */
const simplestSpecials = 16;

/** Trip counts around the usual vector widths. */
const usualLengths = perType((type) => {
  const lengths = [0n, 1n, 2n, 3n, 4n, 8n, 7n, 5n, 16n, 17n, 9n, 32n, 33n, 15n, 31n, 64n, 65n];
  return poolOf(type, [...new Set(lengths.map((length) => BigInt.asUintN(type.widthBits, length)))]);
});

/** Makes the sections that need no knowledge of how values flow through the program. */
export class Sampler {
  private readonly slots: readonly InputSlot[];
  private readonly facts: ProgramFacts;
  private readonly rng: FastRandom;
  /** Slots without `choices`, by index: the many of a large memory, and the rest. */
  private readonly bulk: number[] = [];
  private readonly single: number[] = [];
  private readonly lengths: number[] = [];
  private readonly choices = new Map<number, Pool>();

  /** Unless `tames`, the slots of a large memory are treated like any others. */
  constructor(slots: readonly InputSlot[], facts: ProgramFacts, rng: FastRandom, tames = true) {
    this.slots = slots;
    this.facts = facts;
    this.rng = rng;
    const inMemory = ({ role, use }: InputSlot): boolean =>
      (role === 'buffer' || role === 'global' || role === 'thread') && use !== 'guard';
    const hasBulk = tames && slots.filter(inMemory).length > fewMemorySlots;
    slots.forEach((slot, index) => {
      if (slot.choices) this.choices.set(index, poolOf(slot.type, slot.choices));
      else (hasBulk && inMemory(slot) ? this.bulk : this.single).push(index);
      if (this.isLength(slot)) this.lengths.push(index);
    });
  }

  get hasBulk(): boolean {
    return this.bulk.length > 0;
  }

  /** Random values in one style; a large memory takes `bulkStyle`. */
  random(count: number, style: RandomStyle, bulkStyle: RandomStyle = style): Section {
    return this.section(count, (rows) => this.fill(rows, style, bulkStyle));
  }

  /** Combinations of the simplest special values. All lanes of a vector, or of a buffer, take the same one. */
  combinations(limit: number): Section {
    const { slots } = this;
    const groups = groupByOwner(slots, (slot) => !slot.choices);
    const pools = slots.map((slot) => (this.isLength(slot) ? usualLengths : specialValues)(slot.type));
    const radices = groups.map((group) => group.reduce((most, slot) => Math.max(most, pools[slot].size), 0));
    const tuples = simplestTuples(radices, limit);
    return {
      count: groups.length === 0 ? 0 : tuples.length / groups.length,
      fill: (rows, first) => {
        groups.forEach((group, place) => {
          for (const slot of group) {
            const pool = pools[slot];
            const column = rows.batch.columns[slot];
            for (let row = rows.from, at = first * groups.length + place; row < rows.to; row++, at += groups.length) {
              copyFromPool(pool, tuples[at] % pool.size, column, row);
            }
          }
        });
        this.fillChoices(rows);
      },
    };
  }

  /** Special values among moderate ones. */
  specials(count: number): Section {
    return this.section(count, (rows) => {
      this.fill(rows, 'moderate', 'moderate');
      this.scatter(rows, specialValues, () => simplestSpecials);
    });
  }

  /** Inputs in which one slot equals another, or is its negation or neighbour. */
  related(count: number): Section {
    const { slots, rng } = this;
    const free = [...this.single, ...this.bulk];
    return this.section(free.length < 2 ? 0 : count, (rows) => {
      const middle = (rows.from + rows.to) >> 1;
      this.fill({ ...rows, to: middle }, 'moderate', 'moderate');
      this.fill({ ...rows, from: middle }, 'uniform', 'moderate');
      const { columns } = rows.batch;
      for (let row = rows.from; row < rows.to; row++) {
        const source = free[rng.below(free.length)];
        const from = slots[source].type;
        const value = readNumber(columns[source], row * wordsPerValue(from), from);
        for (let copies = Math.min(free.length, 4); copies > 0; copies--) {
          const target = free[rng.below(free.length)];
          if (target === source) continue;
          const { type } = slots[target];
          const stride = wordsPerValue(type);
          const column = columns[target];
          const isNegated = rng.chance(40);
          if (type === from && !isNegated) copyFromPool({ size: 0, stride, words: columns[source] }, row, column, row);
          else writeNumber(column, row * stride, type, isNegated ? -value : value);
          if (rng.chance(35)) {
            column[row * stride] = (column[row * stride] + rng.sign()) & (stride > 1 ? -1 : topMask(type.widthBits));
          }
        }
      }
    });
  }

  /** The programs' constants: first each in all slots at once, then mixed with each other and with moderate values. */
  constants(limit: number): Section {
    const { constants } = this.facts;
    const count = Math.min(limit, constants.length * this.slots.length * formsPerConstant * 4);
    const poolFor = perType((type) => constantPool(type, constants, Math.ceil(count / 4), this.rng));
    return this.section(count, (rows, first) => {
      this.fill(rows, 'moderate', 'moderate');
      this.scatter(rows, poolFor, (pool) => pool.size / formsPerConstant);
      for (const slot of this.single) {
        const pool = poolFor(this.slots[slot].type);
        const end = Math.min(pool.size, Math.ceil(count * 0.6), first + rows.to - rows.from);
        for (let index = first; index < end; index++) {
          copyFromPool(pool, index, rows.batch.columns[slot], rows.from + index - first);
        }
      }
    });
  }

  private isLength({ role, type, choices, use }: InputSlot): boolean {
    if (use === 'length') return true;
    return this.facts.usesLengths && role === 'argument' && type.kind === 'int' && type.widthBits > 1 && !choices;
  }

  private section(count: number, fill: Section['fill']): Section {
    return {
      count,
      fill: (rows, first) => {
        fill(rows, first);
        for (const slot of this.slots.keys()) mendIntegerBits(rows, slot);
        for (const slot of this.lengths) fillLengths(rows, slot, this.rng);
        this.fillChoices(rows);
      },
    };
  }

  private fill(rows: RowRange, style: RandomStyle, bulkStyle: RandomStyle): void {
    const salt = this.rng.word();
    for (const slot of this.single) fillRandom(rows, slot, style, this.rng, salt);
    for (const slot of this.bulk) fillRandom(rows, slot, bulkStyle, this.rng, salt);
  }

  /** Puts values from pools into most single slots, and a few of a large memory. Half are from a pool's start. */
  private scatter(rows: RowRange, poolFor: (type: NumberType) => Pool, favoured: (pool: Pool) => number): void {
    const { rng, bulk, slots } = this;
    const { columns } = rows.batch;
    const draw = (pool: Pool): number => rng.below(rng.word() < 0 ? Math.min(favoured(pool), pool.size) : pool.size);
    for (const slot of this.single) {
      const pool = poolFor(slots[slot].type);
      for (let row = rows.from; row < rows.to; row++) {
        // Every other input has few, so that they reach the end of a long program.
        if (rng.chance(row & 1 ? 35 : 85)) copyFromPool(pool, draw(pool), columns[slot], row);
      }
    }
    for (let row = rows.from; bulk.length > 0 && row < rows.to; row++) {
      for (let left = 1 << rng.below(4); left > 0; left--) {
        const slot = bulk[rng.below(bulk.length)];
        const pool = poolFor(slots[slot].type);
        copyFromPool(pool, draw(pool), columns[slot], row);
      }
    }
  }

  /** In half of the inputs all such slots take their usual value, so that this stays common however many there are. */
  private fillChoices({ batch, from, to }: RowRange): void {
    const pointers = [...this.choices].filter(([slot, { size }]) => size > 1 && this.slots[slot].role === 'placement');
    for (const [slot, pool] of this.choices) {
      // A pointer can lie only in a buffer whose own pointer has stayed there, so few may move at once.
      const stays = this.slots[slot].role === 'placement' ? Math.max(20, 100 - 140 / pointers.length) : 20;
      for (let row = from; row < to; row++) {
        const isUsual = pool.size === 1 || Math.imul(row, 0x9e3779b1) >= 0 || this.rng.chance(stays);
        copyFromPool(pool, isUsual ? 0 : this.rng.between(1, pool.size - 1), batch.columns[slot], row);
      }
    }
  }
}
