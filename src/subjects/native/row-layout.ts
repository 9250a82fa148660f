import type { Units } from '../../../interp/batch/workspace.ts';
import { alignUp } from '../../../interp/ir/layout.ts';
import { i64, laneTypes, type NumberType, type Type } from '../../../interp/ir/types.ts';
import { wordsPerValue } from '../../../interp/signature/inputs.ts';

/** Where one number lies in a row. */
export interface RowField {
  readonly type: NumberType;
  readonly offsetBytes: number;
}

/** A number is zero-extended to 1, 2, 4 or a multiple of 8 bytes. */
export function fieldBytes({ widthBits }: NumberType): number {
  return [1, 2, 4].find((size) => widthBits <= 8 * size) ?? alignUp(widthBits, 64) / 8;
}

export const fieldAlignment = (type: NumberType): number => Math.min(8, fieldBytes(type));

/** Hands out the places in a row, in order. */
export class RowLayout {
  private endBytes = 0;
  private alignBytes = 1;
  /** Where numbers lie. All else is a copy of the program's memory. */
  private readonly numbers: { readonly offsetBytes: number; readonly sizeBytes: number }[] = [];

  /** Rows are never empty, so that the length of the output tells how many were finished. */
  get sizeBytes(): number {
    return Math.max(1, alignUp(this.endBytes, this.alignBytes));
  }

  reserve(sizeBytes: number, alignBytes: number): number {
    const offsetBytes = alignUp(this.endBytes, alignBytes);
    this.endBytes = offsetBytes + sizeBytes;
    this.alignBytes = Math.max(this.alignBytes, alignBytes);
    return offsetBytes;
  }

  /** Room for numbers of one size, side by side. */
  reserveNumbers(count: number, sizeBytes: number): number {
    const start = this.reserve(count * sizeBytes, Math.min(8, sizeBytes));
    for (let at = 0; at < count; at++) this.numbers.push({ offsetBytes: start + at * sizeBytes, sizeBytes });
    return start;
  }

  /** A copy of whole rows with each number in the other byte order. */
  reversed(rows: Uint8Array): Uint8Array {
    const [copy, rowBytes] = [new Uint8Array(rows), this.sizeBytes];
    for (const { offsetBytes, sizeBytes } of this.numbers) {
      for (let at = offsetBytes; at + sizeBytes <= rows.length; at += rowBytes)
        for (let byte = 0; byte < sizeBytes; byte++) copy[at + byte] = rows[at + sizeBytes - 1 - byte];
    }
    return copy;
  }

  /** One field for each lane. That of a pointer holds its address. */
  fields(type: Type): RowField[] {
    return laneTypes(type)
      .map((lane) => (lane.kind === 'pointer' ? i64 : lane))
      .map((lane) => ({ type: lane, offsetBytes: this.reserveNumbers(1, fieldBytes(lane)) }));
  }
}

let counting = new Uint32Array(0);

/** The choice of all inputs, in order. */
export function everyIndex(count: number): Uint32Array {
  if (counting.length < count) counting = new Uint32Array(count).map((_, index) => index);
  return counting.subarray(0, count);
}

const isEveryIndex = (chosen: Uint32Array): boolean => chosen.buffer === counting.buffer;

/** Rows of one size, side by side. */
export class Rows {
  readonly bytes: Uint8Array;
  readonly rowBytes: number;
  readonly count: number;

  constructor(bytes: Uint8Array, rowBytes: number) {
    // Fields are read in units of up to four bytes, which must be aligned.
    this.bytes = bytes.byteOffset % 4 === 0 ? bytes : new Uint8Array(bytes);
    this.rowBytes = rowBytes;
    this.count = Math.floor(bytes.length / rowBytes);
  }

  slice(row: number, offsetBytes: number, sizeBytes: number): Uint8Array {
    const start = row * this.rowBytes + offsetBytes;
    return this.bytes.subarray(start, start + sizeBytes);
  }

  /** Fills the field of row `k` from input `chosen[k]` of a batch's column. */
  put({ type, offsetBytes }: RowField, column: Uint32Array, chosen: Uint32Array): void {
    const unitBytes = Math.min(4, fieldBytes(type));
    const [units, stride, words] = [this.units(unitBytes), this.rowBytes / unitBytes, wordsPerValue(type)];
    if (stride === words && isEveryIndex(chosen)) {
      units.set(column.subarray(0, units.length));
      return;
    }
    for (let word = 0; word < words; word++) {
      for (let row = 0, at = offsetBytes / unitBytes + word; row < chosen.length; row++, at += stride)
        units[at] = column[chosen[row] * words + word];
    }
  }

  /** One 32-bit word of the field, as a column of `length` inputs in which row `k` is input `chosen[k]`. */
  column({ type, offsetBytes }: RowField, word: number, chosen: Uint32Array, length: number): Units {
    const { rowBytes, count } = this;
    const bits = Math.min(32, type.widthBits - 32 * word);
    if (bits === 8 * rowBytes && count === length && isEveryIndex(chosen)) return this.units(rowBytes);
    const view = new DataView(this.bytes.buffer, this.bytes.byteOffset, this.bytes.length);
    const column = new Uint32Array(length);
    const mask = (-1 >>> (32 - bits)) | 0;
    for (let row = 0, at = offsetBytes + 4 * word; row < count; row++, at += rowBytes) {
      const read = bits > 16 ? view.getInt32(at, true) : bits > 8 ? view.getUint16(at, true) : view.getUint8(at);
      column[chosen[row]] = read & mask;
    }
    return column;
  }

  value(row: number, { type, offsetBytes }: RowField): bigint {
    const bytes = this.slice(row, offsetBytes, fieldBytes(type));
    const bits = bytes.reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n);
    return BigInt.asUintN(type.widthBits, bits);
  }

  private units(unitBytes: number): Units {
    const kind = unitBytes === 1 ? Uint8Array : unitBytes === 2 ? Uint16Array : Uint32Array;
    return new kind(this.bytes.buffer as ArrayBuffer, this.bytes.byteOffset, (this.count * this.rowBytes) / unitBytes);
  }
}
