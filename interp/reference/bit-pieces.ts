import { POISON } from '../semantics/lane-semantics.ts';
import { combine } from './combine.ts';
import {
  type Indeterminacy,
  indeterminacyOf,
  type Lane,
  mergeIndeterminacy,
  Pending,
  Pointer,
  partlyUndef,
  rounded,
  type Settled,
  sampleOf,
  Undef,
} from './lanes.ts';
import type { AbstractMachine } from './machine.ts';

/** The `widthBits` bits of a lane from bit `shift` up. */
export interface BitPiece {
  readonly lane: Lane;
  readonly laneBits: number;
  readonly shift: number;
  readonly widthBits: number;
}

export const cut = (bits: bigint, { shift, widthBits }: BitPiece): bigint =>
  BigInt.asUintN(widthBits, bits >> BigInt(shift));

/** Buffers lie at the same addresses for both programs. Where anything else lies is the compiler's choice. */
export function addressIndeterminacy(lane: Lane): Indeterminacy | undefined {
  const sample = sampleOf(lane);
  const placed = sample instanceof Pointer && sample.allocation && sample.allocation.kind !== 'buffer';
  return placed ? { origin: 'address', mayBePoison: false } : undefined;
}

/** One lane made of pieces, the least significant first. */
export function joinPieces(machine: AbstractMachine, pieces: readonly BitPiece[]): Lane {
  const [first] = pieces;
  if (pieces.length === 1 && first.widthBits === first.laneBits) return first.lane;
  const lanes = pieces.map((piece) => piece.lane);
  if (lanes.includes(POISON)) return POISON;
  const indeterminacy = lanes.map(addressIndeterminacy).reduce(mergeIndeterminacy, indeterminacyOf(lanes));
  const join = (values: readonly bigint[]): bigint =>
    pieces.reduceRight((bits, piece, index) => (bits << BigInt(piece.widthBits)) | cut(values[index], piece), 0n);
  const samples = lanes.map(sampleOf);
  const mask = join(samples.map((sample) => (sample instanceof Undef ? sample.mask : 0n)));
  const operands = samples.map((sample): Settled | Pending => {
    if (sample instanceof Pointer) return sample.address;
    if (sample instanceof Undef) return sample.bits;
    // A lane with undef bits cannot wait for a choice as well.
    return mask !== 0n && sample instanceof Pending ? (machine.settle(sample) as Settled) : sample;
  });
  const joined = combine(machine, pieces, operands, (values) => [join(values.map(rounded) as bigint[])], undefined);
  return machine.markIndeterminate(typeof joined === 'bigint' ? partlyUndef(joined, mask) : joined, indeterminacy);
}

/** The same bits as lanes of other widths, as in a vector `bitcast`. */
export function regroup(
  machine: AbstractMachine,
  lanes: readonly Lane[],
  fromBits: readonly number[],
  toBits: readonly number[],
  bigEndian: boolean,
): Lane[] {
  if (bigEndian)
    return regroup(machine, lanes.toReversed(), fromBits.toReversed(), toBits.toReversed(), false).reverse();
  let source = 0;
  let shift = 0;
  return toBits.map((wanted) => {
    const pieces: BitPiece[] = [];
    for (let missing = wanted; missing > 0; ) {
      const widthBits = Math.min(missing, fromBits[source] - shift);
      pieces.push({ lane: lanes[source], laneBits: fromBits[source], shift, widthBits });
      missing -= widthBits;
      shift += widthBits;
      if (shift === fromBits[source]) [source, shift] = [source + 1, 0];
    }
    return joinPieces(machine, pieces);
  });
}
