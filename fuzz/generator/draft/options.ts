import type { Capabilities } from '../../../interp/ir/needs.ts';

/** What a subject does with scalable vectors and the vector intrinsics. */
export interface VectorPrograms {
  /** A back end has scalable vectors only with the registers, and only some operations on them. */
  readonly isBackEnd?: boolean;
  /** Set if the target has scalable registers. */
  readonly leastVscale?: number;
  /** Makes every operand a plain input. */
  readonly isProbe?: boolean;
}

export interface GeneratorOptions extends Capabilities {
  readonly triple?: string;
  /** Without it, no program has either. */
  readonly vectorPrograms?: VectorPrograms;
  /** Keeps programs free of the target's own intrinsics, assembly and kernels. */
  readonly portable?: boolean;
  /** Set for a GPU's back end, which compiles kernels but has no library. */
  readonly isBackEnd?: boolean;
  /** The target's intrinsics that the subject cannot compile. */
  readonly withoutIntrinsics?: readonly string[];
  /** Set if the subject computes with vectors of `half`, but cannot pass them, as with x87. */
  readonly passesNoHalfVectors?: boolean;
  /** Whether some programs flush subnormals. */
  readonly denormalModes?: boolean;
  /** Whether some programs have constrained operations: in a dynamic mode, also in a static one, or also in several. */
  readonly strictfp?: 'dynamic' | 'in-one-mode' | 'with-set-rounding';
  /** The types and operations that the subject cannot compile when constrained. `minimum` stands for `maximum` too. */
  readonly withoutConstrained?: readonly string[];
}
