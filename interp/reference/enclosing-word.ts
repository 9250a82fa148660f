import { POISON } from '../semantics/lane-semantics.ts';
import { fillerByte } from '../signature/buffer-plan.ts';
import type { Allocation } from './allocation.ts';
import { Bytes } from './bytes.ts';
import { type Lane, Pointer, peek } from './lanes.ts';
import { type AbstractMachine, undefinedBehaviour } from './machine.ts';
import type { Located } from './promises/ledger.ts';

// A target without narrow atomics works on the aligned word around the value, and puts the other bytes back as they were.

const wordBytes = 4;

/** `llvm.ptrmask`, by which that word is found. The pointer keeps its object. */
export const maskPointer =
  (indexBits: number) =>
  (machine: AbstractMachine, [pointers, masks]: readonly (readonly Lane[])[]): Lane[] =>
    pointers.map((lane, at) => {
      if (lane === POISON || masks[at] === POISON) return POISON;
      const { address, allocation, basis } = machine.decidePointer(lane, 'a pointer that is masked');
      if (allocation?.kind !== 'buffer') machine.dependOn({ origin: 'address', mayBePoison: false });
      const mask = machine.decide(masks[at], 'the mask of a pointer') | (-1n << BigInt(indexBits));
      return new Pointer(address & mask, allocation, basis);
    });

/** The least that a target's atomic access of these bytes may cover. */
export function widenedAccess(pointer: Pointer, sizeBytes: number): [start: Pointer, sizeBytes: number] {
  if (sizeBytes >= wordBytes) return [pointer, sizeBytes];
  return [new Pointer(pointer.address & -BigInt(wordBytes), pointer.allocation, pointer.basis), wordBytes];
}

/** Lets the new program use the word around a narrow atomic access of the old one. */
export function noteEnclosingWord({ memory }: AbstractMachine, pointer: Pointer, sizeBytes: number): void {
  const object = sizeBytes < wordBytes ? memory.allocationOf(pointer) : undefined;
  if (object) memory.uses.get(object)?.words.add(Number(widenedAccess(pointer, sizeBytes)[0].address - object.base));
}

export interface EnclosingWord extends Located {
  readonly object: Allocation;
  /** Copies the bytes back to the object. It is UB if one outside it has changed. */
  writeBack(): void;
}

/**
 * For an aligned word that a new program with atomics accesses, if its object does not provide all its bytes or, on the
 * stack, its alignment. Undefined for any other access.
 */
export function enclosingWord(
  machine: AbstractMachine,
  { address, allocation }: Pointer,
  sizeBytes: number,
): EnclosingWord | undefined {
  const { memory, settings } = machine;
  if (!machine.hasAtomics || settings.side === 'old' || sizeBytes !== wordBytes || address % 4n !== 0n)
    return undefined;
  const object =
    allocation ??
    memory.allocationOf(new Pointer(address + 3n, undefined)) ??
    memory.allocationOf(new Pointer(address, undefined));
  if (!object) return undefined;
  const start = Number(address - object.base);
  const [from, to] = [Math.max(0, start), Math.min(object.sizeBytes, start + wordBytes)];
  const isUsual = to - from === wordBytes && !machine.promises.lacksAlignment(new Pointer(address, object), wordBytes);
  if (to <= from || isUsual) return undefined;
  const locate = (writing: boolean): Located =>
    memory.locate(new Pointer(object.base + BigInt(from), object), to - from, 1, writing);
  const inside = locate(false).bytes;
  memory.uses.get(object)?.note(start, start + wordBytes, 1);
  const around = new Bytes(wordBytes, inside.bigEndian);
  around.fill(0, wordBytes, BigInt(fillerByte));
  const bytes = around.slice();
  bytes.paste(from - start, inside.slice(from, to));
  const writeBack = (): void => {
    for (let at = 0; at < wordBytes; at++) {
      const isOutside = start + at < from || start + at >= to;
      const [{ lane, shift }] = bytes.pieces(at, 1);
      const bits = peek(lane);
      if (isOutside && typeof bits === 'bigint' && Number((bits >> BigInt(shift)) & 0xffn) !== fillerByte)
        undefinedBehaviour(`an atomic access changes a byte outside ${object.name}`);
    }
    locate(true).bytes.paste(from, bytes.slice(from - start, to - start));
  };
  return { bytes, offset: 0, object, writeBack };
}
