import type { DataLayout } from '../ir/layout.ts';
import type { GlobalVariable } from '../ir/module.ts';

/** What a variable's declaration says. Without `align`, LLVM gives it at most this. */
export function declaredAlignment({ align, type, initializer }: GlobalVariable, layout: DataLayout): number {
  if (align !== undefined) return align;
  if (type.kind === 'struct' && type.opaque) return 1;
  const sizeBytes = layout.allocSize(type);
  const preferred = type.kind === 'struct' ? 8 : Math.min(8, 2 ** Math.ceil(Math.log2(Math.max(1, sizeBytes))));
  return Math.max(layout.alignment(type), initializer && sizeBytes >= 16 ? 16 : preferred);
}
