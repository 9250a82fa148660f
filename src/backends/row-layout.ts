import { wordsPerValue } from '../../interp/inputs.ts';
import { alignUp } from '../../interp/ir/layout.ts';
import { laneTypes, type NumberType, type Type } from '../../interp/ir/types.ts';

/** Where one number lies in a row. */
export interface Field {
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

  /** One field for each lane of a type that holds only numbers. */
  fields(type: Type): Field[] {
    return (laneTypes(type) as NumberType[]).map((lane) => ({
      type: lane,
      offsetBytes: this.reserve(fieldBytes(lane), fieldAlignment(lane)),
    }));
  }
}

/** Rows of one size, side by side. */
export class Rows {
  readonly bytes: Uint8Array;
  readonly rowBytes: number;
  readonly count: number;
  private readonly view: DataView;

  constructor(bytes: Uint8Array, rowBytes: number) {
    this.bytes = bytes;
    this.rowBytes = rowBytes;
    this.count = Math.floor(bytes.length / rowBytes);
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  slice(row: number, offsetBytes: number, sizeBytes: number): Uint8Array {
    const start = row * this.rowBytes + offsetBytes;
    return this.bytes.subarray(start, start + sizeBytes);
  }

  /** Fills the field of row `k` from input `chosen[k]` of a batch's column. */
  put({ type, offsetBytes }: Field, column: Uint32Array, chosen: Uint32Array): void {
    const { view, rowBytes, count } = this;
    const [size, words] = [fieldBytes(type), wordsPerValue(type)];
    if (size === 1)
      for (let row = 0; row < count; row++) view.setUint8(offsetBytes + row * rowBytes, column[chosen[row]]);
    if (size === 2)
      for (let row = 0; row < count; row++) view.setUint16(offsetBytes + row * rowBytes, column[chosen[row]], true);
    for (let word = 0; size > 2 && word < words; word++) {
      for (let row = 0, at = offsetBytes + 4 * word; row < count; row++, at += rowBytes)
        view.setUint32(at, column[chosen[row] * words + word], true);
    }
  }

  /** One 32-bit word of the field, as a column of `length` inputs in which row `k` is input `chosen[k]`. */
  column({ type, offsetBytes }: Field, word: number, chosen: Uint32Array, length: number): Uint32Array {
    const { view, rowBytes, count } = this;
    const column = new Uint32Array(length);
    const bits = Math.min(32, type.widthBits - 32 * word);
    const mask = (-1 >>> (32 - bits)) | 0;
    for (let row = 0, at = offsetBytes + 4 * word; row < count; row++, at += rowBytes) {
      const read = bits > 16 ? view.getInt32(at, true) : bits > 8 ? view.getUint16(at, true) : view.getUint8(at);
      column[chosen[row]] = read & mask;
    }
    return column;
  }

  value(row: number, { type, offsetBytes }: Field): bigint {
    const bytes = this.slice(row, offsetBytes, fieldBytes(type));
    const bits = bytes.reduceRight((high, byte) => (high << 8n) | BigInt(byte), 0n);
    return BigInt.asUintN(type.widthBits, bits);
  }
}
