/** The sizes of a block or a grid along x, y and z. */
export type Dim3 = readonly [number, number, number];

export const volumeOf = ([x, y, z]: Dim3): number => x * y * z;
export const spellDim3 = (sizes: Dim3): string => sizes.join(',').replace(/(?:,1)+$/, '');

/** What every GPU allows. */
export const hardware = { threads: 1024, block: [1024, 1024, 64], grid: [2 ** 31 - 1, 65_535, 65_535] } as const;

/** What a block or a grid must have and this one lacks. */
export function launchProblem(kind: 'block' | 'grid', sizes: Dim3): string | undefined {
  if (!sizes.every((size) => Number.isInteger(size) && size >= 1)) return 'whole numbers of at least 1';
  if (sizes.some((size, axis) => size > hardware[kind][axis])) return `sizes of at most ${hardware[kind].join(',')}`;
  return kind === 'block' && volumeOf(sizes) > hardware.threads ? `at most ${hardware.threads} threads` : undefined;
}
