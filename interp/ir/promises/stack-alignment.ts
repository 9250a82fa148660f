import type { Alloca } from '../instructions.ts';
import type { DataLayout } from '../layout.ts';

/** What an alloca asks for. Without `align` it gets its type's preferred alignment, which may be up to 8 bytes. */
export function stackAlignment(layout: DataLayout, { align, allocated }: Alloca): number {
  if (align !== undefined) return align;
  const isScalar = allocated.kind === 'int' || allocated.kind === 'float';
  const natural = isScalar ? 2 ** Math.ceil(Math.log2(layout.storeSize(allocated))) : 8;
  return Math.max(layout.alignment(allocated), natural);
}
