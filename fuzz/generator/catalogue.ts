import type { Type } from '../../interp/ir/types.ts';
import type { Draft } from './draft.ts';
import { type Kind, kindOf, type Piece } from './piece.ts';
import { aggregatePieces } from './pieces/aggregates.ts';
import { algebraPieces } from './pieces/algebra.ts';
import { bitPieces } from './pieces/bits.ts';
import { branchPieces } from './pieces/branches.ts';
import { callPieces } from './pieces/calls.ts';
import { classPieces } from './pieces/classes.ts';
import { comparePieces } from './pieces/compares.ts';
import { conversionPieces } from './pieces/conversions.ts';
import { lanePieces, reductionPieces } from './pieces/lanes.ts';
import { loopPieces } from './pieces/loops.ts';
import { memoryPieces } from './pieces/memory.ts';
import { selectPieces } from './pieces/selects.ts';
import { floatTablePieces, integerTablePieces } from './pieces/table.ts';
import { weighted } from './weights.ts';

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
