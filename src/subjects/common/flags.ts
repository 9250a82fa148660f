import { commonRange, type VscaleRange } from '../../../interp/ir/vectors/lengths.ts';

/** What an LLVM tool's flags give this option, in their order. */
export const valuesOf = (flags: readonly string[], option: string): string[] =>
  flags.flatMap((flag, at) => {
    const [, name, value = flags[at + 1] ?? ''] = flag.match(/^--?([^=]+)(?:=(.*))?/) ?? [];
    return name === option ? value : [];
  });

/** The least and the most bits that the flags promise of a vector register. */
export function vectorBitsIn(flags: readonly string[], prefix: string): [least: number, most: number] {
  const [least, most] = ['min', 'max'].map((end) => Number(valuesOf(flags, `${prefix}-vector-bits-${end}`).at(-1)));
  return [Math.max(0, least || 0), most > 0 ? most : Number.POSITIVE_INFINITY];
}

export function vscaleRangeIn(flags: readonly string[]): VscaleRange {
  const rangeFor = (prefix: string, bitsPerVscale: number): VscaleRange => {
    const [least, most] = vectorBitsIn(flags, prefix);
    return [2 ** Math.ceil(Math.log2(least / bitsPerVscale)), most / bitsPerVscale];
  };
  return commonRange([rangeFor('aarch64-sve', 128), rangeFor('riscv-v', 64)]);
}
