import type { Shape } from '../template.ts';

type Row = readonly [names: string, half: number, float: number, double: number];

/** In ulps, from "Numerical Compliance" in the OpenCL specification: the looser of its full and embedded profiles. */
const rows: readonly Row[] = [
  ['sqrt', 1.5, 4, 0],
  ['rsqrt', 1.5, 4, 4],
  ['degrees radians', 2, 2, 2],
  ['cbrt cos cospi sin sincos sinpi', 2, 4, 4],
  ['acos acosh asin asinh cosh sinh exp exp2 exp10 expm1 hypot log log2 log10 log1p', 3, 4, 4],
  ['acospi asinpi atan atanh atanpi tan tanh', 3, 5, 5],
  ['atan2 atan2pi tanpi', 3, 6, 6],
  ['erf erfc tgamma', 4, 16, 16],
  ['pow pown powr rootn', 5, 16, 16],
];

/** The error of each `half_` function. */
export const reducedUlps = 8192;

export const byFormat = <T>({ element }: Shape, half: T, float: T, double: T): T =>
  element === 'half' ? half : element === 'float' ? float : double;

/** Undefined if the function is exact, or has no bound at all. */
export function ulpsOf(name: string, type: Shape): number | undefined {
  const [, half, float, double] = rows.find(([names]) => names.split(' ').includes(name)) ?? [];
  return byFormat(type, half, float, double) || undefined;
}
