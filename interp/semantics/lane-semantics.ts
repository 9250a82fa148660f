import type { FloatFormat } from '../float/format.ts';
import type { RoundingMode } from '../float/round.ts';
import type { SmallFormat } from '../float/small-formats.ts';
import type { Flag, Predicate } from '../ir/flags.ts';

export const POISON: unique symbol = Symbol('poison');
/** Immediate undefined behaviour. */
export const UB: unique symbol = Symbol('ub');
/** Some fixed value that LLVM does not specify. */
export const ARBITRARY: unique symbol = Symbol('arbitrary');

export type LaneResult = bigint | typeof POISON | typeof UB | typeof ARBITRARY;

/** What an operation's meaning depends on besides its operands. */
export interface LaneContext {
  /** Of the first operand and of the result; `half` where that is not a float. */
  readonly from: FloatFormat;
  readonly to: FloatFormat;
  /** Of the first operand, the second operand and the result. */
  readonly widthBits: number;
  readonly secondBits: number;
  readonly resultBits: number;
  readonly flags: readonly Flag[];
  readonly predicate: Predicate;
  readonly rounding: RoundingMode;
  /** The format that the operation's metadata names. */
  readonly small?: SmallFormat;
}

/** An operation on one lane of bit patterns. Fast-math flags and the bits of NaN results are dealt with elsewhere. */
export type LaneFunction = (context: LaneContext, a: bigint, b: bigint, c: bigint) => LaneResult;

export interface LaneSemantics {
  readonly evaluate: LaneFunction;
  /** The second field, for an operation that returns two. */
  readonly second?: LaneFunction;
  /** Another result that LLVM permits. */
  readonly alternative?: LaneFunction;
  /** For a library function: what `evaluate` computes on doubles before it rounds. */
  readonly onDoubles?: (a: number, b: number) => number;
}
