// Which lane of its warp a thread reads in a shuffle.

/** A lane; or the thread's own value, the fallback operand, or zero. */
export type Source = number | 'own' | 'fallback' | 'zero';

/** `shfl` of the PTX ISA. `c` packs the last lane of a segment and the mask that cuts the warp into segments. */
export function ptxSource(mode: string, lane: number, b: number, c: number): Source {
  const [offset, clamp, segment] = [b & 31, c & 31, (c >> 8) & 31];
  const first = lane & segment;
  const limit = first | (clamp & ~segment);
  if (mode === 'up') return lane - offset >= limit ? lane - offset : 'own';
  const source = mode === 'down' ? lane + offset : mode === 'bfly' ? lane ^ offset : first | (offset & ~segment);
  return source <= limit ? source : 'own';
}

const inQuad = (lane: number, pattern: number): number => (lane & ~3) | ((pattern >> (2 * (lane & 3))) & 3);

/** AMDGPU's `ds_swizzle`, in its quad and bit-mask modes. */
export function swizzleSource(lane: number, pattern: number): number {
  if (pattern & 0x8000) return inQuad(lane, pattern);
  return (lane & 32) | ((((lane & pattern) | (pattern >> 5)) ^ (pattern >> 10)) & 31);
}

/** AMDGPU's data-parallel primitives. Undefined where the source lies outside the row of 16 lanes, or the wave. */
export function dppSource(lane: number, control: number, waveSize: number): number | undefined {
  const [row, inRow, amount] = [lane & ~15, lane & 15, control & 15];
  if (control <= 0xff) return inQuad(lane, control);
  const byKind: Readonly<Record<number, number | undefined>> = {
    256: inRow + amount < 16 ? lane + amount : undefined,
    272: inRow >= amount ? lane - amount : undefined,
    288: row | ((inRow - amount) & 15),
    336: row | amount,
    352: row | (inRow ^ amount),
  };
  const byControl: Readonly<Record<number, number | undefined>> = {
    304: lane + 1 < waveSize ? lane + 1 : undefined,
    308: (lane + 1) % waveSize,
    312: lane > 0 ? lane - 1 : undefined,
    316: (lane + waveSize - 1) % waveSize,
    320: lane ^ 15,
    321: lane ^ 7,
    322: row > 0 ? row - 1 : undefined,
    323: lane >= 32 ? 31 : undefined,
  };
  return control in byControl ? byControl[control] : byKind[control & ~15];
}
