import type { Random } from 'fast-check';
import { permits } from '../../../interp/ir/needs.ts';
import type { Type } from '../../../interp/ir/types.ts';
import { chance } from '../../random.ts';
import type { Draft } from '../draft/draft.ts';
import type { GeneratorOptions } from '../draft/options.ts';
import { kindOf, lanewise, type Piece } from '../draft/piece.ts';
import { byWeight } from '../draft/weights.ts';
import { maybeUsed } from '../gpu/calls.ts';
import type { GpuPlan } from '../gpu/plan.ts';
import type { Outline } from '../outlines.ts';
import { drawPiece, suits } from '../pieces/catalogue.ts';
import { intrinsicCall } from './intrinsics.ts';
import { writeKernel } from './kernel.ts';
import { libraryCall } from './library.ts';
import { outlinesLoweredInIr, patternOutlines, patternPieces } from './patterns.ts';

const pieces = byWeight<Piece>([{ makes: lanewise, weight: 16, cost: 1, emit: intrinsicCall }, ...patternPieces]);

/** AMDGPU's own pieces among the usual ones. */
function drawAmdgcnPiece(draft: Draft, type: Type, budget: number): Piece | undefined {
  const piece = draft.chance(40) ? draft.pick(pieces) : undefined;
  return piece?.makes.includes(kindOf(type)) && suits(piece, draft, type) ? piece : drawPiece(draft, type, budget);
}

const usedCall: Outline['write'] = (draft) => maybeUsed(draft, intrinsicCall(draft));

const forBackEnd = byWeight<Outline>([
  { weight: 9, budget: [0, 0], write: usedCall },
  { weight: 6, budget: [1, 4], write: usedCall },
  { weight: 2, budget: [0, 1], needs: ['fast-math'], write: usedCall },
  { weight: 1, budget: [0, 0], needs: ['undef', 'poison'], write: usedCall },
  { weight: 2, budget: [0, 2], needs: ['approximate'], write: (draft) => intrinsicCall(draft) },
  // LLVM folds many of them with code of its own.
  { weight: 4, budget: [0, 0], write: (draft) => draft.folded(0, () => intrinsicCall(draft)) },
  { weight: 1, budget: [0, 0], needs: ['approximate'], write: (draft) => draft.folded(0, () => intrinsicCall(draft)) },
  ...patternOutlines,
]);

const forPasses = [
  ...forBackEnd,
  ...byWeight<Outline>([
    ...outlinesLoweredInIr.map((each) => ({ ...each, weight: 3 * each.weight })),
    { weight: 3, budget: [0, 1], needs: ['calls'], write: libraryCall },
    { weight: 3, budget: [0, 1], needs: ['calls', 'approximate'], write: libraryCall },
  ]),
];

/** Undefined for a program that any target takes. For other targets nothing is drawn, so their programs stay as they are. */
export function drawAmdgcnPlan(random: Random, options: GeneratorOptions): GpuPlan | undefined {
  if (!options.triple?.startsWith('amdgcn') || options.portable) return undefined;
  const { isBackEnd, llvmVersion = 22 } = options;
  const isKernel = chance(random, 5) && isBackEnd && permits(options, 'memory') && llvmVersion >= 15;
  const hasPieces = chance(random, isBackEnd ? 35 : 50);
  if (!isKernel && !hasPieces) return undefined;
  return {
    outlines: hasPieces && chance(random, 70) ? (isBackEnd ? forBackEnd : forPasses) : undefined,
    drawPiece: hasPieces ? drawAmdgcnPiece : undefined,
    writeKernel: isKernel ? writeKernel : undefined,
  };
}
