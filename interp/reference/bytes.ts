import { big } from '../float/exact.ts';
import type { ScalarType } from '../ir/types.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import type { BitPiece } from './bit-pieces.ts';
import { type Lane, Undef } from './lanes.ts';

/** What a byte holds. A `fragment` is part of a lane that is more than bits, such as a pointer or a computed NaN. */
const content = { plain: 0, undef: 1, poison: 2, fragment: 3 } as const;

interface Fragment {
  readonly lane: Lane;
  readonly sizeBytes: number;
  /** Counted from the lane's least significant byte. */
  readonly byte: number;
}

/** V8 keeps an array of up to this many bytes in its own heap, until a view of it is taken. */
const heldInline = 64;

const undefByte = new Undef(0n, 0xffn);

/** The contents of one object. */
export class Bytes {
  readonly data: Uint8Array;
  readonly bigEndian: boolean;
  /** 1 for each byte that the run has written. */
  readonly written: Uint8Array;
  private readonly contents: Uint8Array;
  /** The type of the latest store that began at each offset, where that is known. */
  private stores: (ScalarType | undefined)[] = [];
  private readonly fragments = new Map<number, Fragment>();
  /** The latest write, if it was of such a lane. A variable that holds a pointer is read far more often than written. */
  private latest: { readonly lane: Lane; readonly offset: number; readonly sizeBytes: number } | undefined;

  /** All zero. */
  constructor(sizeBytes: number, bigEndian: boolean) {
    if (sizeBytes <= heldInline) {
      this.data = new Uint8Array(sizeBytes);
      this.contents = new Uint8Array(sizeBytes);
      this.written = new Uint8Array(sizeBytes);
    } else {
      // One allocation for the three, since making a large array costs more than most runs do.
      const all = new Uint8Array(3 * sizeBytes);
      this.data = all.subarray(0, sizeBytes);
      this.contents = all.subarray(sizeBytes, 2 * sizeBytes);
      this.written = all.subarray(2 * sizeBytes);
    }
    this.bigEndian = bigEndian;
  }

  typeStoredAt(offset: number): ScalarType | undefined {
    return this.stores[offset];
  }

  /** A copy of some of the bytes, none of which counts as written. */
  slice(from = 0, to = this.data.length): Bytes {
    const copy = new Bytes(to - from, this.bigEndian);
    const isWhole = to - from === this.data.length;
    copy.data.set(isWhole ? this.data : this.data.subarray(from, to));
    copy.contents.set(isWhole ? this.contents : this.contents.subarray(from, to));
    if (to - from < this.fragments.size) {
      for (let at = from; at < to; at++) {
        const fragment = this.fragments.get(at);
        if (fragment) copy.fragments.set(at - from, fragment);
      }
    } else for (const [at, one] of this.fragments) if (at >= from && at < to) copy.fragments.set(at - from, one);
    copy.stores = this.stores.slice(from, to);
    return copy;
  }

  paste(offset: number, source: Bytes): void {
    this.latest = undefined;
    this.data.set(source.data, offset);
    this.contents.set(source.contents, offset);
    this.written.fill(1, offset, offset + source.data.length);
    for (const [at, fragment] of source.fragments) this.fragments.set(offset + at, fragment);
    source.stores.forEach((type, at) => {
      this.stores[offset + at] = type;
    });
  }

  fillUndef(from = 0, to = this.data.length): void {
    this.latest = undefined;
    this.contents.fill(content.undef, from, to);
  }

  fill(offset: number, sizeBytes: number, byte: Lane): void {
    if (typeof byte !== 'bigint') {
      for (let at = offset; at < offset + sizeBytes; at++) this.write(at, 1, byte);
      return;
    }
    this.latest = undefined;
    this.data.fill(Number(byte), offset, offset + sizeBytes);
    this.contents.fill(content.plain, offset, offset + sizeBytes);
    this.written.fill(1, offset, offset + sizeBytes);
  }

  write(offset: number, sizeBytes: number, lane: Lane, type?: ScalarType): void {
    this.stores[offset] = type;
    const plain = typeof lane === 'bigint';
    this.latest = plain || lane === POISON || sizeBytes === 0 ? undefined : { lane, offset, sizeBytes };
    const small = plain && sizeBytes <= 4 ? Number(lane) : undefined;
    for (let byte = 0; byte < sizeBytes; byte++) {
      const at = this.position(offset, sizeBytes, byte);
      this.written[at] = 1;
      this.contents[at] = plain ? content.plain : lane === POISON ? content.poison : content.fragment;
      if (plain)
        this.data[at] = small === undefined ? Number(BigInt.asUintN(8, lane >> big(8 * byte))) : small >>> (8 * byte);
      else if (lane !== POISON) this.fragments.set(at, { lane, sizeBytes, byte });
    }
  }

  /** The bits, or undefined if some byte is more than bits. */
  readPlain(offset: number, sizeBytes: number): bigint | undefined {
    let bits = 0n;
    let word = 0;
    for (let byte = sizeBytes - 1; byte >= 0; byte--) {
      const at = this.position(offset, sizeBytes, byte);
      if (this.contents[at] !== content.plain) return undefined;
      word = word * 256 + this.data[at];
      if (byte % 4 !== 0) continue;
      bits = sizeBytes <= 4 ? BigInt(word) : (bits << 32n) | BigInt(word);
      word = 0;
    }
    return bits;
  }

  /** The lane that was stored in just these bytes, if it is more than bits and is still whole. */
  readRich(offset: number, sizeBytes: number): Lane | undefined {
    const { latest } = this;
    if (latest?.offset === offset && latest.sizeBytes === sizeBytes) return latest.lane;
    const lane = this.fragments.get(offset)?.lane;
    for (let byte = 0; byte < sizeBytes; byte++) {
      const at = this.position(offset, sizeBytes, byte);
      const fragment = this.contents[at] === content.fragment ? this.fragments.get(at) : undefined;
      if (!fragment || fragment.lane !== lane || fragment.byte !== byte || fragment.sizeBytes !== sizeBytes)
        return undefined;
    }
    return lane;
  }

  /** What the bytes hold, the least significant first. Neighbouring bytes of one lane are one piece. */
  pieces(offset: number, sizeBytes: number): BitPiece[] {
    const pieces: BitPiece[] = [];
    for (let byte = 0; byte < sizeBytes; byte++) {
      const piece = this.pieceAt(this.position(offset, sizeBytes, byte));
      const last = pieces.at(-1);
      const continues =
        last && piece.shift > 0 && last.lane === piece.lane && last.shift + last.widthBits === piece.shift;
      if (continues) pieces[pieces.length - 1] = { ...last, widthBits: last.widthBits + 8 };
      else pieces.push(piece);
    }
    return pieces;
  }

  /** The size of the whole lane that lies at this offset, or 1 if there is none. */
  laneSizeAt(offset: number): number {
    const fragment = this.contents[offset] === content.fragment ? this.fragments.get(offset) : undefined;
    return fragment && this.readRich(offset, fragment.sizeBytes) !== undefined ? fragment.sizeBytes : 1;
  }

  /** The lanes in it that are more than bits. */
  *richLanes(): Iterable<Lane> {
    for (const [at, { lane }] of this.fragments) if (this.contents[at] === content.fragment) yield lane;
  }

  /** Whether this is undef here, and the other holds something that undef allows. */
  undefAllows(other: Bytes, offset: number): boolean {
    return this.contents[offset] === content.undef && other.contents[offset] <= content.undef;
  }

  /** Whether both hold the same plain byte here. */
  plainlyEqual(other: Bytes, offset: number): boolean {
    const plain = this.contents[offset] === content.plain && other.contents[offset] === content.plain;
    return plain && this.data[offset] === other.data[offset];
  }

  private position(offset: number, sizeBytes: number, byte: number): number {
    return offset + (this.bigEndian ? sizeBytes - 1 - byte : byte);
  }

  private pieceAt(at: number): BitPiece {
    const held = this.contents[at];
    const fragment = held === content.fragment ? this.fragments.get(at) : undefined;
    if (fragment)
      return { lane: fragment.lane, laneBits: 8 * fragment.sizeBytes, shift: 8 * fragment.byte, widthBits: 8 };
    const lane = held === content.plain ? BigInt(this.data[at]) : held === content.undef ? undefByte : POISON;
    return { lane, laneBits: 8, shift: 0, widthBits: 8 };
  }
}
