import { alignUp } from '../ir/layout.ts';
import { pageBytes } from './buffer-promises.ts';
import type { InputObject } from './shape.ts';

/** All addresses fit in 31 bits, so that they are valid in 32-bit address spaces too. */
export const addressMap = {
  buffers: 0x1000_0000,
  globals: 0x3000_0000,
  stack: 0x5000_0000,
  heap: 0x6000_0000,
} as const;

/** Passes raise the alignment of the objects that they own, so each gets more than it asks for. */
export const generousAlignment = 256;

/** The first address after `end` for an object. The gap keeps one object's end from being another's start. */
export const nextAddress = (end: number, alignBytes = 1): number =>
  alignUp(end + 1, Math.max(generousAlignment, alignBytes));

/** Where each object starts if it is a buffer. Both programs and both engines have it there. */
export function bufferAddresses(objects: readonly InputObject[]): number[] {
  let end: number = addressMap.buffers;
  return objects.map(({ role, originBytes, sizeBytes, alignBytes = pageBytes, skewBytes = 0 }) => {
    const base =
      nextAddress(end + originBytes + skewBytes, pageBytes) + (alignBytes % pageBytes) - originBytes - skewBytes;
    if (role === 'buffer') end = base + sizeBytes;
    return base;
  });
}
