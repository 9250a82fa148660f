import { bfloatType, i16 } from '../../interp/ir/types.ts';
import type { InputSlot } from '../../interp/signature/inputs.ts';
import { topMask } from './numbers.ts';
import { copyFromPool, everyValue, perType, poolOf } from './pools.ts';
import type { RowRange, Section } from './sections.ts';

/** How many values a slot can take; infinite for one too wide to enumerate. */
function valueCount({ choices, type }: InputSlot): number {
  return choices?.length ?? (type.widthBits <= 32 ? 2 ** type.widthBits : Number.POSITIVE_INFINITY);
}

/**
 * An order of a type's values that has the simple ones first. Past 16 bits, `values` is one block of it, and block
 * `n` is the same with `n << shift` flipped: a float's low bits, or an integer's high ones.
 */
const orderOf = perType((type): { values: Int32Array; shift: number } => {
  if (type.widthBits <= 16) return { values: Int32Array.from(everyValue(type)), shift: 0 };
  if (type.kind === 'float') return { values: Int32Array.from(everyValue(bfloatType), (top) => top << 16), shift: 0 };
  const mask = topMask(type.widthBits);
  return { values: Int32Array.from(everyValue(i16), (low) => ((low << 16) >> 16) & mask), shift: 16 };
});

/** Gives a slot its next value in each row. */
function fillFastest({ batch, from, to }: RowRange, index: number, first: number): void {
  const { values, shift } = orderOf(batch.slots[index].type);
  const column = new Int32Array(batch.columns[index].buffer);
  const radix = valueCount(batch.slots[index]);
  for (let row = from; row < to; ) {
    const place = (first + row - from) % radix;
    const start = place & 0xffff;
    const end = Math.min(to, row + values.length - start);
    const flipped = (place >>> 16) << shift;
    column.set(values.subarray(start, start + end - row), row);
    if (flipped !== 0) for (let at = row; at < end; at++) column[at] ^= flipped;
    row = end;
  }
}

/** Fills one digit of a counter: the slot moves to its next value every `period` inputs. */
function fillDigit(rows: RowRange, index: number, period: number, first: number): void {
  const { batch, from, to } = rows;
  const slot = batch.slots[index];
  const column = batch.columns[index];
  const radix = valueCount(slot);
  if (slot.choices) {
    const choices = poolOf(slot.type, slot.choices);
    for (let row = from; row < to; row++) {
      copyFromPool(choices, Math.floor((first + row - from) / period) % radix, column, row);
    }
  } else if (period === 1) {
    fillFastest(rows, index, first);
  } else {
    const { values, shift } = orderOf(slot.type);
    let place = Math.floor(first / period) % radix;
    for (let start = from - (first % period); start < to; start += period) {
      const value = values[place & 0xffff] ^ ((place >>> 16) << shift);
      column.fill(value, Math.max(start, from), Math.min(start + period, to));
      place = place + 1 === radix ? 0 : place + 1;
    }
  }
}

/** Every combination of the slots in `varied`, once. It leaves the other slots alone. */
export function everyCombination(slots: readonly InputSlot[], varied: readonly number[]): Section {
  // Long runs are the quickest to fill, and choices should begin with their usual value.
  const speed = (index: number): number => (slots[index].choices ? 0 : slots[index].type.widthBits);
  const digits = varied.toSorted((a, b) => speed(b) - speed(a));
  return {
    count: varied.reduce((total, index) => total * valueCount(slots[index]), 1),
    fill: (rows, first) => {
      let period = 1;
      for (const index of digits) {
        fillDigit(rows, index, period, first);
        period *= valueCount(slots[index]);
      }
    },
  };
}

/**
 * Up to `limit` tuples of digits below `radices`, one after another. Those whose largest digit is small come first,
 * so that any limit gives all combinations of the first few values.
 */
export function simplestTuples(radices: readonly number[], limit: number): number[] {
  const tuples: number[] = [];
  const digits = radices.map(() => 0);
  const highest = radices.reduce((a, b) => Math.max(a, b), 0);
  for (let largest = 0; largest < highest; largest++) {
    // `lead` is the first place that holds the largest digit.
    for (let lead = 0; lead < (largest === 0 ? 1 : radices.length); lead++) {
      if (largest >= radices[lead]) continue;
      digits[lead] = largest;
      for (let place = 0; place < radices.length; ) {
        if (tuples.length >= limit * radices.length) return tuples;
        for (const digit of digits) tuples.push(digit);
        for (place = 0; place < radices.length; place++) {
          if (place === lead) continue;
          if (++digits[place] < Math.min(radices[place], place < lead ? largest : largest + 1)) break;
          digits[place] = 0;
        }
      }
      digits[lead] = 0;
    }
  }
  return tuples;
}
