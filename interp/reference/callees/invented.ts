import { convert, fromNumber } from '../../float/arithmetic.ts';
import { double, type FloatFormat, half } from '../../float/format.ts';
import { formatOf, type ScalarType } from '../../ir/types.ts';
import type { Bytes } from '../bytes.ts';
import type { Indeterminacy } from '../lanes.ts';

export const invented: Indeterminacy = { origin: 'invented', mayBePoison: true };

export function mix(hash: bigint, value: bigint): bigint {
  const mixed = BigInt.asUintN(64, (hash ^ value ^ (value >> 64n)) * 0x9e37_79b9_7f4a_7c15n + 1n);
  return mixed ^ (mixed >> 29n);
}

export const hashText = (text: string): bigint =>
  [...text].reduce((hash, letter) => mix(hash, BigInt(letter.charCodeAt(0))), 0n);

/** Of each object that a callee can read, this much counts. */
export const readLimitBytes = 4096;

interface Digest {
  readonly hash: bigint;
  /** False if some byte is more than bits, and so left out. */
  readonly isExact: boolean;
}

const digests = new WeakMap<Bytes, Digest>();

/** The bytes must not change afterwards. */
export function digestOf(bytes: Bytes): Digest {
  const known = digests.get(bytes);
  if (known) return known;
  let [hash, isExact] = [0, true];
  for (let at = 0; at < Math.min(bytes.data.length, readLimitBytes); at++) {
    const isPlain = bytes.plainlyEqual(bytes, at);
    hash = Math.imul(hash + (isPlain ? bytes.data[at] : 0) + 1, 0x0100_0193);
    isExact &&= isPlain;
  }
  const digest = { hash: BigInt(hash >>> 0), isExact };
  digests.set(bytes, digest);
  return digest;
}

/** All 16-bit lanes are taken as halves, so that a function stays the same one when a pass turns `half` into `i16`. */
export function formatSeenIn(type: ScalarType): FloatFormat | undefined {
  if (type.kind === 'pointer') return undefined;
  return type.widthBits === 16 ? half : formatOf(type);
}

/** Mostly ordinary values, since a wild one tends to make everything after it NaN or out of bounds. */
export function madeUp(hash: bigint, type: ScalarType): bigint {
  if (type.kind === 'pointer') return 0n;
  const bits = hash >> 8n;
  const format = formatSeenIn(type);
  const any = BigInt.asUintN(type.widthBits, mix(bits, 1n));
  if (hash % 4n === 0n) return format?.exceedsDouble ? convert(double, format, any) : any;
  return format
    ? fromNumber(format, Number(BigInt.asIntN(20, bits)) / 2 ** 17)
    : BigInt.asUintN(type.widthBits, bits % 16n);
}
