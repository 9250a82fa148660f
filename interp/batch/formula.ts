import type { LaneContext } from '../semantics/lane-semantics.ts';
import type { Mask, Quad } from './simd.ts';

export interface FormulaResult {
  readonly value: Quad;
  /** The second field, for an operation that returns two. */
  readonly second?: Quad;
  readonly poison?: Mask;
  readonly arbitrary?: Mask;
  /** Takes the place of `arbitrary` for the second field. */
  readonly secondArbitrary?: Mask;
  /** Where LLVM permits another result too. */
  readonly chosen?: Mask;
  /** Where the formula does not hold, and the result has to be computed one input at a time. */
  readonly deferred?: Mask;
}

/**
 * An operation as a SIMD expression of its operands, or undefined if there is none for these types. It touches no
 * memory, so formulas compose. Fast-math flags, UB and the operands' marks are dealt with elsewhere.
 */
export type Formula = (context: LaneContext, a: Quad, b: Quad, c: Quad) => FormulaResult | undefined;
