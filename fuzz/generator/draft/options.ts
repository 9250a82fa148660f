import type { Capabilities } from '../../../interp/ir/needs.ts';

export interface GeneratorOptions extends Capabilities {
  readonly triple?: string;
  /** Keeps programs free of the target's own intrinsics, assembly and kernels. */
  readonly portable?: boolean;
  /** The target's intrinsics that the subject cannot compile. */
  readonly withoutIntrinsics?: readonly string[];
  /** Whether some programs flush subnormals. */
  readonly denormalModes?: boolean;
  /** Whether some programs have constrained operations, and whether they may also call `llvm.set.rounding`. */
  readonly strictfp?: 'with-set-rounding' | 'in-one-mode';
}
