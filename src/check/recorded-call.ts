import { alignUp } from '../../interp/ir/layout.ts';
import type { IrFunction } from '../../interp/ir/module.ts';
import { i8, i32, laneCount, type NumberType } from '../../interp/ir/types.ts';
import type { Allocation } from '../../interp/reference/allocation.ts';
import { firstBits } from '../../interp/reference/behaviour.ts';
import type { Bytes } from '../../interp/reference/bytes.ts';
import { type Lane, Pointer, peek } from '../../interp/reference/lanes.ts';
import type { Memory } from '../../interp/reference/memory.ts';
import { seenIn } from '../../interp/refinement/match.ts';
import { elementBytes, fillerByte } from '../../interp/signature/buffer-plan.ts';
import { pageBytes } from '../../interp/signature/buffer-promises.ts';
import type { Input, InputSlot, InputValue } from '../../interp/signature/inputs.ts';
import { loadedName } from '../../interp/signature/overlap.ts';
import { placement } from '../../interp/signature/placement.ts';
import type { InputObject, InputShape } from '../../interp/signature/shape.ts';

/** One call, with the memory that it could reach, as an input of the callee. */
export interface RecordedCall {
  readonly shape: InputShape;
  readonly input: Input;
}

/** A call that can reach more is not recorded. */
const most = { bytes: 2 ** 17, pointers: 512 } as const;

/** A pointer parameter, a pointer in memory, or a variable. */
interface Reference extends Pick<InputObject, 'role' | 'owner' | 'name'> {
  /** Undefined for a pointer to nothing that can be copied, which is given as null. */
  readonly allocation: Allocation | undefined;
  readonly offset: number;
}

/** The pointers that lie whole in an object. */
function pointersIn(bytes: Bytes): { offset: number; sizeBytes: number; lane: Lane }[] {
  const found: ReturnType<typeof pointersIn> = [];
  for (let offset = 0; offset < bytes.data.length; offset += bytes.laneSizeAt(offset)) {
    const sizeBytes = bytes.laneSizeAt(offset);
    const lane = sizeBytes > 1 ? bytes.readRich(offset, sizeBytes) : undefined;
    if (lane !== undefined && peek(lane) instanceof Pointer) found.push({ offset, sizeBytes, lane });
  }
  return found;
}

/** Copies what one call can reach. Each object becomes a buffer, unless the callee names it as a variable. */
class Recorder {
  private readonly usual: InputShape;
  private readonly memory: Memory;
  private readonly references: Reference[] = [];
  private readonly slots: InputSlot[] = [];
  private readonly input: InputValue[] = [];

  constructor(usual: InputShape, memory: Memory) {
    this.usual = usual;
    this.memory = memory;
  }

  record({ parameters }: IrFunction, lanes: readonly Lane[]): RecordedCall | undefined {
    const { usual, memory, references } = this;
    const left = [...lanes];
    const given = parameters.map(({ type }) => left.splice(0, laneCount(type)));
    for (const slot of usual.slots) {
      const bits = slot.role === 'argument' ? firstBits(given[Number(slot.owner)][slot.index]) : slot.choices?.[0];
      if (/^(?:argument|query|environment)$/.test(slot.role)) this.add(slot, typeof bits === 'bigint' ? bits : 0n);
    }
    for (const [position, { name, type }] of parameters.entries())
      if (type.kind === 'pointer') this.refer(position, `%${name}`, given[position][0]);
    for (const { role, owner, name } of usual.objects)
      if (role === 'global')
        references.push({ role, owner, name, allocation: memory.allocationNamed(name), offset: 0 });
    const held = this.followPointers();
    if (!held) return undefined;
    const objects = references.map((reference) => this.objectFor(reference, held));
    return { shape: { ...usual, slots: this.slots, objects }, input: this.input };
  }

  private refer(owner: number | string, name: string, lane: Lane): void {
    const pointer = peek(lane);
    const object = pointer instanceof Pointer ? this.memory.allocationOf(pointer) : undefined;
    const offset = object ? Number((pointer as Pointer).address - object.base) : -1;
    const isData = object && object.kind !== 'function' && this.memory.isLive(object);
    const allocation = isData && offset >= 0 && offset <= object.sizeBytes ? object : undefined;
    this.references.push({ role: 'buffer', owner, name, allocation, offset });
  }

  /** The pointers in each object, by their offsets from its start. Undefined if there is too much to copy. */
  private followPointers(): Map<Allocation, InputObject['pointers']> | undefined {
    const held = new Map<Allocation, InputObject['pointers']>();
    let sizeBytes = 0;
    for (const { allocation, name, offset: origin } of this.references) {
      if (!allocation || held.has(allocation)) continue;
      sizeBytes += allocation.sizeBytes;
      if (sizeBytes > most.bytes || this.references.length > most.pointers) return undefined;
      const pointers = pointersIn(this.memory.bytesOf(allocation)).map(({ offset, sizeBytes, lane }) => {
        const owner = loadedName(name, offset - origin);
        this.refer(owner, owner, lane);
        return { offsetBytes: offset, sizeBytes, owner };
      });
      held.set(allocation, pointers);
    }
    return held;
  }

  private objectFor(reference: Reference, held: ReadonlyMap<Allocation, InputObject['pointers']>): InputObject {
    const { role, owner, name, allocation, offset } = reference;
    const usual = this.usual.objects.find((object) => object.owner === owner);
    const empty = { role, owner, name, originBytes: 0, sizeBytes: 0, repetition: undefined, pointers: [] };
    const object = { ...empty, visible: usual?.visible ?? true };
    const host = role === 'global' ? reference : this.hostOf(reference);
    if (role === 'buffer') {
      const number = typeof host.owner === 'number' ? host.owner : placement.loadedHost(this.references.indexOf(host));
      const place = host === reference ? placement.own : placement.inside(number, offset - host.offset);
      this.add({ role: 'placement', type: i32, owner, index: 0 }, allocation ? place : placement.null);
    }
    if (!allocation || host !== reference) return object;
    const pointers = held.get(allocation) ?? [];
    this.addContents(reference, allocation, pointers);
    return {
      ...object,
      originBytes: offset,
      sizeBytes: allocation.sizeBytes,
      // The object starts a page, so it is aligned at least as well as it was.
      ...(role === 'buffer' && { alignBytes: pageBytes, skewBytes: alignUp(offset, pageBytes) - offset }),
      pointers: pointers.map((pointer) => ({ ...pointer, offsetBytes: pointer.offsetBytes - offset })),
    };
  }

  /** Of the pointers into one object, the lowest owns the buffer. */
  private hostOf({ allocation }: Reference): Reference {
    const sharers = this.references.filter((each) => each.role === 'buffer' && each.allocation === allocation);
    return sharers.reduce((lowest, each) => (each.offset < lowest.offset ? each : lowest));
  }

  private addContents({ role, owner, offset }: Reference, allocation: Allocation, held: InputObject['pointers']): void {
    const bytes = this.memory.bytesOf(allocation);
    const likely = this.usual.slots.find((slot) => slot.role === role && slot.owner === owner)?.type ?? i8;
    const starts = [0, ...held.map(({ offsetBytes, sizeBytes }) => offsetBytes + sizeBytes)];
    for (const [gap, start] of starts.entries()) {
      const end = held[gap]?.offsetBytes ?? allocation.sizeBytes;
      for (let at = start; at < end; ) {
        const stored = bytes.typeStoredAt(at) ?? (at % elementBytes(likely) === 0 ? likely : i8);
        const fits = stored.kind !== 'pointer' && stored.widthBits % 8 === 0 && at + elementBytes(stored) <= end;
        const type: NumberType = fits ? stored : i8;
        const bits = seenIn(bytes.pieces(at, elementBytes(type)));
        const filler = BigInt(`0x${fillerByte.toString(16).repeat(elementBytes(type))}`);
        this.add({ role, type, owner, index: at - offset }, typeof bits === 'bigint' ? bits : filler);
        at += elementBytes(type);
      }
    }
  }

  private add(slot: InputSlot, value: InputValue): void {
    this.slots.push(slot);
    this.input.push(value);
  }
}

/** `usual` is the callee's shape for the search. Undefined if the call can reach too much memory. */
export const recordCall = (
  callee: IrFunction,
  usual: InputShape,
  lanes: readonly Lane[],
  memory: Memory,
): RecordedCall | undefined => new Recorder(usual, memory).record(callee, lanes);
