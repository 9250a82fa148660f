import { elementBytes } from '../../../interp/signature/buffer-plan.ts';
import { type Input, type InputBatch, type InputSlot, wordsPerValue } from '../../../interp/signature/inputs.ts';
import type { Rows } from './row-layout.ts';

/** No slot is wider than this. */
const slotBytes = 128;
/** A shorter repetition costs more to copy than to fill. */
const leastRepeatBytes = 16;

/** Inputs whose bytes spell out their own positions: with nothing, and with each byte of the position in turn. */
export const spellingInputs = (slots: readonly InputSlot[]): Input[] =>
  [31, 0, 8, 16].map((shift) =>
    slots.map(({ role, type }, slot) => {
      let bits = 0n;
      for (let byte = elementBytes(type) - 1; (role === 'buffer' || role === 'global') && byte >= 0; byte--)
        bits = (bits << 8n) | BigInt(((1 + slot * slotBytes + byte) >> shift) & 0xff);
      return bits;
    }),
  );

/** Fills one object of a row as the reference would. */
export class RowContents {
  /** The size of its widest input, and at least that of a half. */
  readonly unitBytes: number = 2;
  private readonly fixed: Uint8Array;
  /** For each byte that is taken from an input: its offset, its slot, and which byte of the slot it is. */
  private readonly sources: { at: number; slot: number; byte: number }[] = [];
  /** The stretches that repeat an earlier one, as most of a long buffer does. */
  private readonly repeats: { to: number; from: number; end: number }[] = [];

  /** It is given what the reference puts in the object for each of the `spellingInputs`. */
  constructor([fixed, low, middle, high]: readonly Uint8Array[]) {
    this.fixed = fixed;
    // Below zero for a byte that is no input.
    const positions = Int32Array.from(
      fixed,
      (byte, at) => ((low[at] ^ byte) | ((middle[at] ^ byte) << 8) | ((high[at] ^ byte) << 16) || -byte) - 1,
    );
    const firstAt = new Map<number, number>();
    for (let at = 0; at < positions.length; at++) {
      const position = positions[at];
      if (position < 0) continue;
      const from = firstAt.get(position) ?? at;
      firstAt.set(position, from);
      let length = 0;
      while (from + length < at && positions[from + length] === positions[at + length]) length++;
      if (length >= leastRepeatBytes) {
        this.repeats.push({ to: at, from, end: from + length });
        at += length - 1;
      } else this.sources.push({ at, slot: Math.floor(position / slotBytes), byte: position % slotBytes });
      this.unitBytes = Math.max(this.unitBytes, 1 + (position % slotBytes));
    }
  }

  /** Row `k` gets the contents for input `chosen[k]`. */
  put({ bytes, rowBytes }: Rows, offsetBytes: number, { columns, slots }: InputBatch, chosen: Uint32Array): void {
    const { fixed, sources, repeats } = this;
    const offsets = Int32Array.from(sources, ({ at }) => at);
    const from = sources.map(({ slot }) => columns[slot]);
    const strides = Int32Array.from(sources, ({ slot }) => wordsPerValue(slots[slot].type));
    const places = Int32Array.from(sources, ({ byte }) => byte);
    for (let row = 0, start = offsetBytes; row < chosen.length; row++, start += rowBytes) {
      bytes.set(fixed, start);
      for (let at = 0, input = chosen[row]; at < offsets.length; at++)
        bytes[start + offsets[at]] = from[at][input * strides[at] + (places[at] >> 2)] >>> (places[at] << 3);
      for (const repeat of repeats) bytes.copyWithin(start + repeat.to, start + repeat.from, start + repeat.end);
    }
  }
}
