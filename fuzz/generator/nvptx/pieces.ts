import { floatType, halfType, type Type, vectorType } from '../../../interp/ir/types.ts';
import type { Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import { numbers, type Piece } from '../draft/piece.ts';
import { byWeight } from '../draft/weights.ts';
import { callIntrinsic, maybeUsed } from '../gpu/calls.ts';
import type { Outline } from '../outlines.ts';
import { drawPiece } from '../pieces/catalogue.ts';
import { assemblyIdiom, spelledOut } from './inline-ptx.ts';
import { drawIntrinsic, operandsFor } from './intrinsics.ts';

function intrinsicCall(draft: Draft, type?: Type): Value {
  const { name, result, operands } = drawIntrinsic(draft, type);
  return callIntrinsic(draft, name, result, operandsFor(draft, operands));
}

const instruction = (draft: Draft, type?: Type): Value => spelledOut(draft, drawIntrinsic(draft, type));

const pieces = byWeight<Piece>([
  { makes: numbers, weight: 6, cost: 1, emit: intrinsicCall },
  { makes: numbers, weight: 1, cost: 1, emit: instruction },
  { makes: numbers, weight: 3, cost: 1, emit: assemblyIdiom },
]);

/** NVPTX's own pieces among the usual ones. One that cannot make the type declines. */
export function drawNvptxPiece(draft: Draft, type: Type, budget: number): Piece | undefined {
  return draft.chance(40) ? draft.pick(pieces) : drawPiece(draft, type, budget);
}

function anyIdiom(draft: Draft): Value {
  const types = [halfType, halfType, floatType, ...(draft.has('vectors') ? [vectorType(2, halfType)] : [])];
  return maybeUsed(draft, assemblyIdiom(draft, draft.pick(types)));
}

/** These start from an intrinsic or a statement of inline PTX, whatever its types. */
export const nvptxOutlines: readonly Outline[] = byWeight<Outline>([
  { weight: 8, budget: [0, 0], write: (draft) => maybeUsed(draft, intrinsicCall(draft)) },
  { weight: 5, budget: [1, 4], write: (draft) => maybeUsed(draft, intrinsicCall(draft)) },
  { weight: 1, budget: [0, 2], needs: ['approximate'], write: (draft) => intrinsicCall(draft) },
  // LLVM folds many of them with code of its own.
  { weight: 4, budget: [0, 0], write: (draft) => draft.folded(0, () => intrinsicCall(draft)) },
  { weight: 2, budget: [0, 3], write: (draft) => maybeUsed(draft, instruction(draft)) },
  { weight: 3, budget: [0, 3], write: anyIdiom },
  { weight: 2, budget: [0, 3], needs: ['vectors'], write: anyIdiom },
]);
