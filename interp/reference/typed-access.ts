import type { DataLayout } from '../ir/layout.ts';
import { laneCount, type ScalarType, type Type } from '../ir/types.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import { joinPieces, regroup } from './bit-pieces.ts';
import type { Bytes } from './bytes.ts';
import { allOnes, type Lane, Pointer, sampleOf } from './lanes.ts';
import type { AbstractMachine } from './machine.ts';
import { exposeAddress } from './pointer-actions.ts';

const isAddress = (lane: Lane): boolean => lane instanceof Pointer && lane.allocation !== undefined;

function readBits(machine: AbstractMachine, bytes: Bytes, offset: number, widthBits: number, isPointer: boolean): Lane {
  const sizeBytes = Math.ceil(widthBits / 8);
  const plain = bytes.readPlain(offset, sizeBytes);
  if (plain !== undefined && !isPointer && widthBits % 8 === 0) return plain;
  const rich = plain === undefined ? bytes.readRich(offset, sizeBytes) : undefined;
  const whole = plain ?? rich ?? joinPieces(machine, bytes.pieces(offset, sizeBytes));
  if (isPointer && plain)
    machine.memory.readsAddressBits ||= !!machine.memory.allocationOf(new Pointer(plain, undefined));
  else if (plain === undefined && !(isPointer && sampleOf(whole) instanceof Pointer))
    machine.memory.readsAddressBits ||= rich
      ? isAddress(sampleOf(rich))
      : bytes.pieces(offset, sizeBytes).some(({ lane }) => isAddress(sampleOf(lane)));
  if (isPointer) return whole;
  const lane = sampleOf(whole) instanceof Pointer ? exposeAddress(machine, whole) : whole;
  if (widthBits % 8 === 0) return lane;
  // Such a load is defined only after a store of the same type.
  if (typeof lane === 'bigint' && lane > allOnes(widthBits) && machine.settings.side === 'old') return POISON;
  return joinPieces(machine, [{ lane, laneBits: 8 * sizeBytes, shift: 0, widthBits }]);
}

/** Loads and stores values of one type. */
export class TypedAccess {
  readonly sizeBytes: number;
  private readonly bigEndian: boolean;
  private readonly places: readonly { type: ScalarType | undefined; offsetBytes: number; widthBits: number }[];
  /** The widths of the lanes of a vector such as `<8 x i1>`, which is stored as one integer. */
  private readonly packed: readonly number[] | undefined;
  private readonly padded: boolean;

  constructor(layout: DataLayout, type: Type) {
    this.sizeBytes = layout.storeSize(type);
    this.bigEndian = layout.bigEndian;
    this.packed = layout.packsBits(type) ? new Array<number>(laneCount(type)).fill(layout.laneBits(type)) : undefined;
    this.places = this.packed
      ? [{ type: undefined, offsetBytes: 0, widthBits: this.packed.length * this.packed[0] }]
      : layout.lanePlaces(type).map((place) => ({ ...place, widthBits: layout.laneBits(place.type) }));
    this.padded = this.places.reduce((total, place) => total + Math.ceil(place.widthBits / 8), 0) < this.sizeBytes;
  }

  load(machine: AbstractMachine, bytes: Bytes, offset: number): Lane[] {
    const lanes = new Array<Lane>(this.places.length);
    for (let index = 0; index < lanes.length; index++) {
      const { type, offsetBytes, widthBits } = this.places[index];
      lanes[index] = readBits(machine, bytes, offset + offsetBytes, widthBits, type?.kind === 'pointer');
    }
    return this.packed ? regroup(machine, lanes, [this.places[0].widthBits], this.packed, this.bigEndian) : lanes;
  }

  store(machine: AbstractMachine, bytes: Bytes, offset: number, given: readonly Lane[]): void {
    const lanes = this.packed
      ? regroup(machine, given, this.packed, [this.places[0].widthBits], this.bigEndian)
      : given;
    // Padding is not observable: it becomes undef in the old program, and so matches whatever the new one leaves.
    if (this.padded && machine.settings.side === 'old') bytes.fillUndef(offset, offset + this.sizeBytes);
    for (let index = 0; index < this.places.length; index++) {
      const { type, offsetBytes, widthBits } = this.places[index];
      bytes.write(offset + offsetBytes, Math.ceil(widthBits / 8), lanes[index], type);
    }
  }
}
