import { type ControlSlice, influence } from '../../interp/signature/control-slice.ts';
import type { InputSlot } from '../../interp/signature/inputs.ts';
import { maxPlacementOffset, placement } from '../../interp/signature/placement.ts';
import type { InputShape } from '../../interp/signature/shape.ts';
import { groupByOwner } from './sections.ts';

/** One number that decides a function's course: a length, a stride, a flag or an id. It may span several slots. */
export interface Control {
  /** Whether it indexes or counts, as opposed to deciding one branch. */
  readonly isLength: boolean;
  readonly set: (values: Map<number, bigint>, value: number) => void;
}

/** Scattered indices stay below this, so that each names a slot of its own. */
const scatteredIndices = 90;

function integerControl(slot: number, { type }: InputSlot, isLength: boolean): Control {
  return { isLength, set: (values, value) => values.set(slot, BigInt.asUintN(type.widthBits, BigInt(value))) };
}

function halfControl(slot: number, shift: bigint, isLength: boolean): Control {
  const set: Control['set'] = (values, value) => {
    const other = (values.get(slot) ?? 0n) & ~(0xffff_ffffn << shift);
    values.set(slot, other | (BigInt.asUintN(32, BigInt(value)) << shift));
  };
  return { isLength, set };
}

/** An even value makes the indices rise, as the row offsets of a sparse matrix do. An odd one scatters them. */
function arrayControl(group: readonly number[], slots: readonly InputSlot[]): Control {
  const set: Control['set'] = (values, value) => {
    for (const [at, slot] of group.entries()) {
      const index =
        value % 2 === 0 ? 1 + (at * value) / 2 : (Math.imul(at + value, 0x9e3779b1) >>> 12) % scatteredIndices;
      values.set(slot, BigInt.asUintN(slots[slot].type.widthBits, BigInt(index)));
    }
  };
  return { isLength: true, set };
}

/** A pointer that is only compared, and follows an array among the parameters, is taken for the end of that array. */
function endControls({ slots, objects }: InputShape): Control[] {
  return slots.flatMap(({ role, owner, choices = [] }, slot): Control[] => {
    if (role !== 'placement' || typeof owner !== 'number') return [];
    const [begin, end] = [owner - 1, owner].map((position) => objects.find((object) => object.owner === position));
    const unitBytes = begin?.repetition?.unitBytes;
    const isUnread =
      end?.pointers.length === 0 && !slots.some((other) => other.role === 'buffer' && other.owner === owner);
    if (!unitBytes || !isUnread || !choices.includes(placement.inside(owner - 1, 0))) return [];
    const offsetFor = (value: number): number =>
      Math.min(Math.abs(value), Math.floor(maxPlacementOffset / unitBytes) - 1) * unitBytes;
    return [
      { isLength: true, set: (values, value) => values.set(slot, placement.inside(owner - 1, offsetFor(value))) },
    ];
  });
}

/** `slices` are those of the forms of one function. */
export function controlsOf(shape: InputShape, slices: readonly ControlSlice[]): Control[] {
  const { slots, parameterTypes } = shape;
  const lone = slots.flatMap((slot, index): Control[] => {
    const { role, owner, use } = slot;
    if (use === 'length' || use === 'guard') return [integerControl(index, slot, use === 'length')];
    if (role !== 'argument' || typeof owner !== 'number' || slot.type.kind !== 'int') return [];
    if (parameterTypes[owner].kind === 'vector') return [];
    const strongest = Math.max(...slices.map((slice) => slice.ofParameter(owner)));
    if (strongest === influence.none) return [];
    const isLength = strongest === influence.length;
    return slot.type.widthBits === 64 && slices.some((slice) => slice.isPair(owner))
      ? [0n, 32n].map((shift) => halfControl(index, shift, isLength))
      : [integerControl(index, slot, isLength)];
  });
  const arrays = groupByOwner(slots, ({ use }) => use === 'index').map((group) => arrayControl(group, slots));
  return [...lone, ...arrays, ...endControls(shape)];
}

export function lengthSlotsOf(controls: readonly Control[]): Set<number> {
  const values = new Map<number, bigint>();
  for (const { isLength, set } of controls) if (isLength) set(values, 0);
  return new Set(values.keys());
}
