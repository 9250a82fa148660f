import type { FormatName } from '../../float/format.ts';
import type { NumberType } from '../../ir/types.ts';
import { freedomMarks, mark, nanMarks } from '../marks.ts';
import { columnsEnd } from '../workspace.ts';

// How paged memory lies in the workspace. The bytes of a program's objects are numbered end to end by their *position*.
// An input gets its own copy of a page of them when it first touches it, so a run costs what it uses.

export const pageShift = 4;
export const pageLength = 1 << pageShift;
export const maxPositions = 2 ** 22;
export const maxObjects = 256;
/** A batch is brought into the workspace in slices of at most so many inputs. An input's *row* is its place in one. */
export const maxRows = 4096;

const mebi = 2 ** 20;

export const region = {
  /** Where the next page goes. */
  poolTop: columnsEnd,
  /** The length of a row of `table` in bytes. */
  rowBytes: columnsEnd + 4,
  /** For each input of the chunk, four times its row. */
  rows: columnsEnd + 64,
  /** An `objectField` record for each object. */
  objects: columnsEnd + 8192,
  /** For each row, all the bits of the words of its pages in `kept`. */
  summaries: columnsEnd + 16_384,
  /** A `useField` record for each object and row. */
  uses: columnsEnd + mebi,
  /** For each position, the word that it starts as, and the address in `sources` of the byte that goes into that. */
  map: columnsEnd + 24 * mebi,
  /** The columns of a slice. The first is zero. */
  sources: columnsEnd + 64 * mebi,
  /** For each page and input, the address of its copy; 0 if it has none, and negated if its contents are void. */
  table: columnsEnd + 128 * mebi,
  pool: columnsEnd + 192 * mebi,
  /** A `keptField` record for each page of the caller's that an input of the chunk has written. */
  kept: columnsEnd + 288 * mebi,
} as const;

export const objectField = { position: 0, address: 4, alignLimit: 8, isConstant: 12, sizeBytes: 16 } as const;
/** `depth` is `farthest` less the first byte used, so that a record of zeros says that none is. */
export const useField = { depth: 0, to: 4, alignBytes: 8, isDead: 12, sizeBytes: 16 } as const;
export const farthest = 2 ** 30;
export const usesAt = (object: number): number => region.uses + object * maxRows * useField.sizeBytes;

/** Each byte of a page has a word, and after that the classes of the accesses that have read and written it. */
export const pageField = {
  entry: 0,
  lane: 4,
  page: 8,
  isWritten: 12,
  bytes: 16,
  sizeBytes: 16 + 8 * pageLength,
} as const;

/** In words. */
export const keptField = { input: 0, page: 1, bytes: 2, size: 2 + pageLength } as const;

/** The word of one byte. Its marks are those of the lane that it is part of, with NaN marks only for a NaN. */
export const byteWord = {
  marks: mark.poison | freedomMarks | mark.computed | mark.signalling | mark.eitherSign | mark.otherPayload,
  numberMarks: (mark.poison | freedomMarks) & ~nanMarks,
  dataShift: 11,
  written: 1 << 19,
  formatShift: 22,
  placeShift: 25,
  /** Which byte of its lane it is, and whether another follows. */
  place: 7 << 25,
  continues: 1 << 28,
  pointer: 1 << 29,
  /** All that tells what kind of lane it is part of. */
  tag: 0xff << 22,
} as const;

/** By their numbers in a word, less one. */
export const taggedFormats: readonly FormatName[] = ['half', 'bfloat', 'float', 'double'];

export type StoredType = NumberType | 'pointer';

export function tagOf(type: StoredType, byte: number): number {
  if (type !== 'pointer' && type.kind === 'int') return 0;
  const kind =
    type === 'pointer' ? byteWord.pointer : (taggedFormats.indexOf(type.format.name) + 1) << byteWord.formatShift;
  return kind | (byte << byteWord.placeShift) | (byte + 1 < sizeOf(type) ? byteWord.continues : 0);
}

export const sizeOf = (type: StoredType): number => (type === 'pointer' ? 8 : type.widthBits / 8);

/**
 * A pointer is an `i64` lane. Its low word is its offset, and its high word its *provenance*: the number, kind and size
 * of its object. Null has object 0, an empty buffer at address 0.
 */
export const provenance = { object: maxObjects - 1, kind: 3 << 8, sizeShift: 10 } as const;
export const objectKind = { buffer: 0, global: 1 << 8, stack: 2 << 8, calleeStack: 3 << 8 } as const;
