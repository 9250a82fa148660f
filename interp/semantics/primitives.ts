import type { RoundingMode } from '../float/round.ts';
import type { OperationName } from '../ir/operations.ts';
import { primitivePrefix } from './callees.ts';
import { cospi, erf, erfc, lgamma, normalize, powr, rootn, sinpi, tgamma } from './special-functions.ts';

/** An approximate function that LLVM has no operation for. Shipped bodies call it as `llvm.halfcheck.NAME`. */
export interface Primitive {
  readonly compute: (...operands: number[]) => number;
  /** Whether it is monotonic from one value of an operand to another of the same sign. If absent, it always is. */
  readonly isMonotonic?: (low: number, high: number) => boolean;
  /** How far `compute` itself may be from the true value, if that is more than a few ulps of a double. */
  readonly ownError?: (result: number) => number;
}

const withinQuadrant = (low: number, high: number): boolean =>
  Math.floor(2 * low) === Math.floor(2 * high) && !Number.isInteger(2 * low);
const gammaMinimum = 1.461_632_144_968_362;
const besideMinimum = (low: number, high: number): boolean => low > gammaMinimum || (low > 0 && high < gammaMinimum);
const relative = (result: number): number => Math.abs(result) * 2 ** -42;

export const primitives = {
  cbrt: { compute: Math.cbrt },
  rsqrt: { compute: (x) => 1 / Math.sqrt(x) },
  hypot: { compute: Math.hypot },
  normalize: { compute: normalize },
  expm1: { compute: Math.expm1 },
  log1p: { compute: Math.log1p },
  asinh: { compute: Math.asinh },
  acosh: { compute: Math.acosh },
  atanh: { compute: Math.atanh },
  sinpi: { compute: sinpi, isMonotonic: withinQuadrant },
  cospi: { compute: cospi, isMonotonic: withinQuadrant },
  tanpi: { compute: (x) => sinpi(x) / cospi(x), isMonotonic: withinQuadrant },
  asinpi: { compute: (x) => Math.asin(x) / Math.PI },
  acospi: { compute: (x) => Math.acos(x) / Math.PI },
  atanpi: { compute: (x) => Math.atan(x) / Math.PI },
  atan2pi: { compute: (y, x) => Math.atan2(y, x) / Math.PI },
  degrees: { compute: (x) => x * (180 / Math.PI) },
  radians: { compute: (x) => x * (Math.PI / 180) },
  pown: { compute: (x, n) => x ** n },
  powr: { compute: powr },
  rootn: { compute: rootn, ownError: relative },
  erf: { compute: erf },
  erfc: { compute: erfc, ownError: relative },
  tgamma: { compute: tgamma, isMonotonic: besideMinimum, ownError: relative },
  lgamma: { compute: lgamma, isMonotonic: besideMinimum, ownError: (result) => relative(Math.abs(result) + 1) },
} satisfies Record<string, Primitive>;

export type PrimitiveName = keyof typeof primitives;

/** The name of basic arithmetic that rounds in a mode of its own, whatever the processor's. */
export const directedPrimitive = (op: OperationName, mode: RoundingMode): string =>
  `${primitivePrefix}directed.${op}.${mode}`;

/** The name of the test whether a pointer leads into a GPU's `global`, `local` or `shared` memory. */
export const spacePrimitive = (space: string): string => `${primitivePrefix}space.${space}`;
