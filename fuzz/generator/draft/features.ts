import type { OperationName } from '../../../interp/ir/operations.ts';

/**
 * What can be left out of generated programs.
 *
 * | feature | covers |
 * | --- | --- |
 * | `odd-widths` | integers other than `i1`, `i8`, `i16`, `i32` and `i64` |
 * | `branches` | all control flow, and so loops too |
 * | `flags` | `nsw`, `exact`, `nneg` and the other flags on integers |
 * | `fast-math` | every fast-math flag |
 * | `approximate` | the flags that permit rewrites, and library operations such as `sin` |
 * | `attributes` | `noundef` and `nofpclass` |
 * | `undef` | `undef` and `freeze` |
 * | `structs` | structs and arrays as values |
 */
export const features = [
  'bfloat',
  'double',
  'odd-widths',
  'vectors',
  'branches',
  'loops',
  'flags',
  'fast-math',
  'approximate',
  'attributes',
  'poison',
  'undef',
  'structs',
  'memory',
  'calls',
] as const;
export type Feature = (typeof features)[number];

export interface GeneratorOptions {
  /** The major version of the LLVM that must accept the output: 13 or later, by default 22. */
  readonly llvmVersion?: number;
  readonly triple?: string;
  readonly without?: readonly Feature[];
  readonly withoutOperations?: readonly OperationName[];
}

export function permits({ without }: GeneratorOptions, feature: Feature): boolean {
  return !without?.includes(feature) && !(feature === 'loops' && without?.includes('branches'));
}
