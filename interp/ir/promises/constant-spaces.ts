import { elementOf, type Type } from '../types.ts';

/** AMDGPU's and NVPTX's address spaces for constants and kernel parameters. */
const constantSpaces: ReadonlySet<number> = new Set([4, 6, 101]);

/** An access through such a pointer promises that its bytes never change. */
export function pointsToConstants(type: Type): boolean {
  const pointer = elementOf(type);
  return pointer.kind === 'pointer' && constantSpaces.has(pointer.addressSpace);
}
