import type { IrFunction } from '../../../interp/ir/module.ts';
import type { NvvmIntrinsic } from '../../../interp/nvvm/intrinsics.ts';
import type { Draft, PieceSource } from '../draft/draft.ts';
import type { Outline } from '../outlines.ts';

/** What a program has that only one kind of GPU takes. Whatever is left out is as in any program. */
export interface GpuPlan {
  readonly outlines?: readonly Outline[];
  readonly drawPiece?: PieceSource;
  readonly writeKernel?: (draft: Draft, outline: Outline) => IrFunction;
  readonly intrinsics?: readonly NvvmIntrinsic[];
}
