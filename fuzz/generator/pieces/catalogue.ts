import type { Type } from '../../../interp/ir/types.ts';
import type { Draft } from '../draft/draft.ts';
import { type Kind, kindOf, type Piece } from '../draft/piece.ts';
import { weighted } from '../draft/weights.ts';
import { aggregatePieces } from './aggregates.ts';
import { algebraPieces } from './algebra.ts';
import { bitPieces } from './bits.ts';
import { branchPieces } from './branches.ts';
import { callPieces } from './calls.ts';
import { classPieces } from './classes.ts';
import { comparePieces } from './compares.ts';
import { conversionPieces } from './conversions.ts';
import { lanePieces, reductionPieces } from './lanes.ts';
import { loopPieces } from './loops.ts';
import { memoryPieces } from './memory.ts';
import { selectPieces } from './selects.ts';
import { floatTablePieces, integerTablePieces } from './table.ts';

const pieces: readonly Piece[] = [
  ...floatTablePieces,
  ...integerTablePieces,
  ...algebraPieces,
  ...selectPieces,
  ...comparePieces,
  ...classPieces,
  ...conversionPieces,
  ...bitPieces,
  ...lanePieces,
  ...reductionPieces,
  ...branchPieces,
  ...loopPieces,
  ...aggregatePieces,
  ...memoryPieces,
  ...callPieces,
];

const indicesFor = (kind: Kind): number[] =>
  weighted(pieces.map(({ makes, weight }, index) => [index, makes.includes(kind) ? weight : 0]));

const indices: Readonly<Record<Kind, readonly number[]>> = {
  float: indicesFor('float'),
  int: indicesFor('int'),
  bool: indicesFor('bool'),
  aggregate: indicesFor('aggregate'),
};

export function suits({ needs, fits }: Piece, draft: Draft, type: Type): boolean {
  return (!needs || draft.has(needs)) && (!fits || fits(type, draft));
}

/** A piece that makes the type within the budget, or just over it. Undefined if a few draws find none. */
export function drawPiece(draft: Draft, type: Type, budget: number): Piece | undefined {
  const candidates = indices[kindOf(type)];
  for (let draws = 0; draws < 30; draws++) {
    const index = draft.pick(candidates);
    const piece = pieces[index];
    const muted = (draft.profile.muted >>> (index % 32)) & 1;
    if (!muted && piece.cost <= budget + 1 && suits(piece, draft, type)) return piece;
  }
  return undefined;
}
