import { type InputSlot, wordsPerValue } from '../../interp/inputs.ts';
import { bfloatType, i16 } from '../../interp/ir/types.ts';
import { topMask } from './numbers.ts';
import { copyFromPool, everyValue, poolOf } from './pools.ts';
import type { Rows, Section } from './sections.ts';

/** How many values a slot can take; infinite for one too wide to enumerate. */
function valueCount({ choices, type }: InputSlot): number {
  return choices?.length ?? (type.widthBits <= 32 ? 2 ** type.widthBits : Number.POSITIVE_INFINITY);
}

/** The value at some place in an order that has the simple ones first. Past 16 bits, a table gives just 16 of them. */
function orderOf({ type }: InputSlot): (place: number) => number {
  if (type.widthBits <= 16) {
    const values = everyValue(type);
    return (place) => values[place];
  }
  const values = everyValue(type.kind === 'float' ? bfloatType : i16);
  if (type.kind === 'float') return (place) => (values[place & 0xffff] << 16) | (place >>> 16);
  const mask = topMask(type.widthBits);
  return (place) => (((values[place & 0xffff] << 16) >> 16) ^ (place & ~0xffff)) & mask;
}

/** Fills one digit of a counter: the slot moves to its next value every `period` inputs. */
function fillDigit({ batch, from, to }: Rows, index: number, period: number, first: number): void {
  const slot = batch.slots[index];
  const column = batch.columns[index];
  const radix = valueCount(slot);
  let place = Math.floor(first / period) % radix;
  if (period === 1 && !slot.choices && slot.type.widthBits <= 16) {
    const values = everyValue(slot.type);
    for (let row = from; row < to; row += radix - place, place = 0) {
      column.set(values.subarray(place, place + to - row), row);
    }
    return;
  }
  const choices = slot.choices && poolOf(slot.type, slot.choices);
  const valueAt = choices ? (at: number): number => choices.words[at] : orderOf(slot);
  const isWide = wordsPerValue(slot.type) > 1;
  for (let row = from, end = from + period - (first % period); row < to; end += period) {
    const stop = Math.min(end, to);
    if (choices && isWide) while (row < stop) copyFromPool(choices, place, column, row++);
    else if (period === 1) column[row] = valueAt(place);
    else column.fill(valueAt(place), row, stop);
    row = stop;
    place = place + 1 === radix ? 0 : place + 1;
  }
}

/** Every combination of the slots in `varied`, once. It leaves the other slots alone. */
export function everyCombination(slots: readonly InputSlot[], varied: readonly number[]): Section {
  return {
    count: varied.reduce((total, index) => total * valueCount(slots[index]), 1),
    fill: (rows, first) => {
      let period = 1;
      for (const index of varied) {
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
