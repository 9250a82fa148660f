import { Unsupported } from '../base/errors.ts';
import type { DataLayout } from '../ir/layout.ts';
import type { GlobalVariable } from '../ir/module.ts';
import { i8, isNumber, laneCount, type NumberType } from '../ir/types.ts';
import { constantLanes } from '../ir/values.ts';
import { elementBytes, fillerByte } from '../signature/buffer-plan.ts';
import { type InputSlot, slotsOf } from '../signature/inputs.ts';
import { repeatedOffset } from '../signature/repetition.ts';
import type { InputObject } from '../signature/shape.ts';
import type { BatchLane, PlanStep } from './plan.ts';
import type { Column } from './workspace.ts';

const maxInitialLanes = 4096;

/** One number of an object's initial contents: an input slot, or else fixed bits. */
export interface Initial {
  readonly offsetBytes: number;
  readonly type: NumberType;
  readonly slot?: number;
  readonly bits: bigint;
}

/** Bytes that are always written together, held in one variable. */
export interface Cell {
  readonly offsetBytes: number;
  readonly sizeBytes: number;
  readonly lane: BatchLane;
  readonly initial: Initial | undefined;
  written: boolean;
}

/** An alloca, a global or a buffer. Its cells are made as the program is found to touch them. */
export interface MemoryObject {
  readonly sizeBytes: number;
  /** Where the aligned address lies, if not at its start. */
  readonly originBytes?: number;
  /** For a buffer: how well that address is aligned. */
  readonly alignBytes?: number;
  /** For a buffer, of which the caller need give only what is used. */
  readonly bufferName?: string;
  /** For a global: its alignment, and whether that is the module's own to choose. */
  readonly declared?: { readonly name: string; readonly alignBytes: number; readonly isOwn: boolean };
  readonly constant: boolean;
  /** The cell that holds each byte. */
  readonly cells: Map<number, Cell>;
  /** Its name, if the caller can read it afterwards. */
  readonly visibleAs?: string;
  /** The number that holds a byte at the start. An alloca has none, and is divided as it is accessed. */
  readonly initialAt?: (offsetBytes: number) => Initial;
  /** For an alloca: the mask of the inputs for which it is dead, and the steps that make its cells undef. */
  readonly stack?: { readonly dead: Column; readonly resets: PlanStep[] };
}

/** Where a pointer may point: `offsetBytes` plus any multiple of `strideBytes`, which is 0 for a fixed place. */
export interface PointerTarget {
  readonly object: MemoryObject;
  readonly offsetBytes: number;
  readonly strideBytes: number;
}

function byByte(numbers: readonly Initial[]): Map<number, Initial> {
  const covering = new Map<number, Initial>();
  for (const number of numbers) {
    for (let byte = 0; byte < elementBytes(number.type); byte++) covering.set(number.offsetBytes + byte, number);
  }
  return covering;
}

/** The division depends only on the shape, so the cells of two programs can be compared. */
export function inputObject(object: InputObject, slots: readonly InputSlot[], constant: boolean): MemoryObject {
  const { role, owner, name, originBytes, sizeBytes, repetition, pointers } = object;
  if (pointers.length > 0 || (role === 'global' && originBytes > 0)) throw new Unsupported(`the layout of ${name}`);
  const numbers = slotsOf(slots, role, owner).map(
    (slot): Initial => ({ offsetBytes: originBytes + slots[slot].index, type: slots[slot].type, slot, bits: 0n }),
  );
  const covering = byByte(numbers);
  const initialAt = (offsetBytes: number): Initial => {
    const source =
      repetition && !covering.has(offsetBytes)
        ? originBytes + repeatedOffset(repetition, offsetBytes - originBytes)
        : offsetBytes;
    const shift = offsetBytes - source;
    const number = covering.get(source);
    if (repetition && shift !== 0 && number) {
      const [from, to] = [number.offsetBytes, number.offsetBytes + elementBytes(number.type)];
      const isWhole = from >= originBytes && to <= originBytes + repetition.periodBytes && from + shift >= 0;
      const isOverlaid = [...Array(to - from).keys()].some((byte) => covering.has(from + shift + byte));
      if (!isWhole || isOverlaid) throw new Unsupported(`the repeated part of ${name}`);
    }
    return number
      ? { ...number, offsetBytes: number.offsetBytes + shift }
      : { offsetBytes, type: i8, bits: BigInt(fillerByte) };
  };
  return {
    sizeBytes,
    originBytes: originBytes + (object.skewBytes ?? 0),
    alignBytes: object.alignBytes,
    bufferName: role === 'buffer' ? name : undefined,
    constant,
    cells: new Map(),
    visibleAs: object.visible ? name : undefined,
    initialAt,
  };
}

/** A global that starts as its initialiser says. */
export function initialisedObject(
  { name, type, initializer, constant }: GlobalVariable,
  layout: DataLayout,
): MemoryObject {
  if (!initializer || laneCount(type) > maxInitialLanes) throw new Unsupported(`the contents of @${name}`);
  const values = constantLanes(initializer);
  const covering = byByte(
    layout.lanePlaces(type).map(({ offsetBytes, type }, at) => {
      const value = values[at];
      if (value?.kind !== 'bits' || !isNumber(type)) throw new Unsupported(`the contents of @${name}`);
      return { offsetBytes, type, bits: value.bits };
    }),
  );
  const initialAt = (offsetBytes: number): Initial => covering.get(offsetBytes) ?? { offsetBytes, type: i8, bits: 0n };
  return { sizeBytes: layout.allocSize(type), constant, cells: new Map(), initialAt };
}
