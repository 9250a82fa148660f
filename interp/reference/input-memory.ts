import { POISON } from '../semantics/lane-semantics.ts';
import { bufferAddresses } from '../signature/addresses.ts';
import { elementBytes, fillerByte } from '../signature/buffer-plan.ts';
import { type Input, type InputSlot, slotsOf } from '../signature/inputs.ts';
import { hostOwner, placement } from '../signature/placement.ts';
import { repeatThroughout } from '../signature/repetition.ts';
import type { InputObject, InputShape } from '../signature/shape.ts';
import type { Allocation } from './allocation.ts';
import { Bytes } from './bytes.ts';
import { type Lane, nullPointer, Pointer } from './lanes.ts';

/** Every program of a pipeline runs on the same input, some many times. */
const filled = new WeakMap<Input, Map<InputObject, Bytes>>();

interface Placed {
  readonly object: InputObject;
  readonly allocation: Allocation;
  /** The indices of the slots that fill it. */
  readonly slots: readonly number[];
}

/** Turns an input into buffers and pointers. Both programs get the same addresses. */
export class InputMemory {
  readonly buffers: Allocation[] = [];
  private readonly shape: InputShape;
  private readonly bigEndian: boolean;
  private readonly globals: ReadonlyMap<string, Allocation>;
  private readonly byName = new Map<string, Placed>();
  private readonly byOwner = new Map<number | string, Placed>();
  private readonly placementSlots = new Map<number | string, number>();

  constructor(shape: InputShape, bigEndian: boolean, globals: ReadonlyMap<string, Allocation> = new Map()) {
    this.shape = shape;
    this.bigEndian = bigEndian;
    this.globals = globals;
    const bases = bufferAddresses(shape.objects);
    for (const [at, object] of shape.objects.entries()) {
      const { role, owner, name, sizeBytes, visible } = object;
      const own: Allocation = { kind: 'buffer', name, base: BigInt(bases[at]), sizeBytes, constant: false, visible };
      const allocation = (role === 'global' && globals.get(String(owner))) || own;
      if (role === 'buffer') this.buffers.push(allocation);
      const slots = slotsOf(shape.slots, role, owner);
      this.byName.set(name, { object, allocation, slots });
      if (role === 'buffer') this.byOwner.set(owner, { object, allocation, slots });
    }
    for (const [index, { role, owner }] of shape.slots.entries())
      if (role === 'placement') this.placementSlots.set(owner, index);
  }

  /**
   * The value of the pointer parameter at this position, or of the pointer in memory that has this owner. Either may
   * lie in the buffer of another.
   */
  pointerFor(owner: number | string, input: Input): Lane {
    const placed = (whose: number | string): bigint | 'poison' =>
      input[this.placementSlots.get(whose) ?? -1] ?? placement.own;
    const value = placed(owner);
    if (value === 'poison') return POISON;
    if (value === placement.null) return nullPointer;
    const global = this.globals.get(this.shape.pointees[placement.globalOf(value)]);
    if (global) return new Pointer(global.base + BigInt(placement.offsetOf(value)), global);
    const host = hostOwner(this.shape.objects, value);
    const shares = host !== undefined && placed(host) === placement.own;
    return shares ? this.origin(host, placement.offsetOf(value)) : this.origin(owner, 0);
  }

  /** How far into this object the pointer to it points. */
  originOf(name: string): number {
    return this.byName.get(name)?.object.originBytes ?? 0;
  }

  /** Undefined if the input does not fill this object. */
  contentsOf(name: string, input: Input): Bytes | undefined {
    const placed = this.byName.get(name);
    if (!placed) return undefined;
    const known = filled.get(input) ?? new Map<InputObject, Bytes>();
    const bytes = known.get(placed.object);
    // Pointers in it name this program's allocations.
    if (bytes?.bigEndian === this.bigEndian && placed.object.pointers.length === 0) return bytes;
    filled.set(input, known.set(placed.object, this.fill(placed, input)));
    return known.get(placed.object);
  }

  private fill(placed: Placed, input: Input): Bytes {
    const { originBytes, sizeBytes, repetition, pointers } = placed.object;
    const bytes = new Bytes(sizeBytes, this.bigEndian);
    bytes.data.fill(fillerByte);
    const put = (slot: number): void => {
      const { index, type } = this.shape.slots[slot];
      const value = input[slot];
      bytes.write(originBytes + index, elementBytes(type), value === 'poison' ? POISON : value, type);
    };
    placed.slots.forEach(put);
    if (repetition) {
      repeatThroughout(bytes.data, originBytes, repetition);
      const liesOutside = ({ index, type }: InputSlot): boolean =>
        index < 0 || index + elementBytes(type) > repetition.periodBytes;
      placed.slots.filter((slot) => liesOutside(this.shape.slots[slot])).forEach(put);
    }
    for (const { offsetBytes, sizeBytes, owner } of pointers)
      bytes.write(originBytes + offsetBytes, sizeBytes, this.pointerFor(owner, input));
    bytes.written.fill(0);
    return bytes;
  }

  private origin(owner: number | string, offsetBytes: number): Pointer {
    const { object, allocation } = this.byOwner.get(owner) as Placed;
    return new Pointer(allocation.base + BigInt(object.originBytes + offsetBytes), allocation);
  }
}
