import { runLimits } from '../base/limits.ts';
import { remembering } from '../base/remembering.ts';
import { byName } from '../ir/module.ts';
import { addressMap, generousAlignment, nextAddress } from '../signature/addresses.ts';
import type { Allocation } from './allocation.ts';
import { Bytes } from './bytes.ts';
import { Pointer } from './lanes.ts';
import { Heap } from './library/heap.ts';
import { RunStop, undefinedBehaviour } from './machine.ts';
import { ObjectUse } from './object-use.ts';

/** The objects that exist before a run starts. */
interface InitialMemory {
  readonly allocations: readonly Allocation[];
  readonly bigEndian: boolean;
  /** Runs share these contents, and copy them before they write. */
  contentsOf(allocation: Allocation): Bytes;
}

interface Location {
  readonly bytes: Bytes;
  readonly offset: number;
}

export interface Stack {
  readonly objects: Allocation[];
  end: number;
}

export const emptyStack = (): Stack => ({ objects: [], end: addressMap.stack });

const allocationsByName = remembering((allocations: readonly Allocation[]) => byName(allocations.toReversed()));

/** The memory of one run. */
export class Memory {
  /** What the run has needed of each buffer and global. */
  readonly uses = new Map<Allocation, ObjectUse>();
  /**
   * Set once a load has read a pointer as a number or a number as an object's address, or a cast has given the bits of
   * a pointer that is to no buffer. Real addresses differ.
   */
  readsAddressBits = false;
  readonly heap = new Heap();
  /** The size of all the heap objects that have been given contents. */
  heapBytes = 0;
  /** That of the thread that is running. */
  stack: Stack = emptyStack();
  private readonly initial: InitialMemory;
  private readonly contents = new Map<Allocation, Bytes>();
  private readonly copied = new Set<Allocation>();
  private readonly dead = new Set<Allocation>();
  private usedBytes = 0;

  constructor(initial: InitialMemory) {
    this.initial = initial;
  }

  bytesOf(allocation: Allocation): Bytes {
    let bytes = this.contents.get(allocation);
    if (!bytes) {
      this.reserve(allocation.sizeBytes);
      bytes = allocation.kind === 'heap' ? this.blank(allocation) : this.initial.contentsOf(allocation);
      this.contents.set(allocation, bytes);
    }
    return bytes;
  }

  /** A heap object gets its contents at the first access, so one that is only handed on may have any size. */
  isFilled(allocation: Allocation): boolean {
    return this.contents.has(allocation);
  }

  /** For a run that has ended, and so has no limit to reach. Undefined if no run could have filled the object. */
  finalBytesOf(allocation: Allocation): Bytes | undefined {
    const fits = allocation.sizeBytes <= runLimits.memoryBytes;
    return this.contents.get(allocation) ?? (fits ? this.blank(allocation) : undefined);
  }

  /** The contents, to be changed. */
  writable(allocation: Allocation): Bytes {
    if (allocation.kind !== 'stack' && allocation.kind !== 'heap' && !this.copied.has(allocation)) {
      this.contents.set(allocation, this.bytesOf(allocation).slice());
      this.copied.add(allocation);
    }
    return this.bytesOf(allocation);
  }

  /** Gives an object its initial contents again. What the run has written still counts as written. */
  reset(allocation: Allocation): void {
    if (!this.copied.has(allocation)) return;
    const bytes = this.initial.contentsOf(allocation).slice();
    bytes.written.set(this.bytesOf(allocation).written);
    this.contents.set(allocation, bytes);
  }

  /** 1 for each byte of a buffer or global that the run has written; undefined if there is none. */
  writtenIn(allocation: Allocation): Uint8Array | undefined {
    return this.copied.has(allocation) ? this.bytesOf(allocation).written : undefined;
  }

  /** What an object held before the run. */
  initialBytesOf(allocation: Allocation): Bytes {
    return this.initial.contentsOf(allocation);
  }

  /** The size of all that the run has had to fill with initial contents. */
  get givenBytes(): number {
    let total = 0;
    for (const { constant, kind, sizeBytes } of this.contents.keys())
      if (!constant && kind !== 'stack' && kind !== 'heap') total += sizeBytes;
    return total;
  }

  allocationNamed(name: string): Allocation | undefined {
    return allocationsByName(this.initial.allocations).get(name);
  }

  /** The objects that the caller can see and the run has written to. */
  changedAllocations(): Allocation[] {
    return this.copied.size === 0 ? [] : [...this.copied].filter((allocation) => allocation.visible);
  }

  /** The object that a pointer may access. */
  allocationOf({ address, allocation }: Pointer): Allocation | undefined {
    if (allocation) return allocation;
    const holds = ({ base, sizeBytes }: Allocation): boolean => address >= base && address <= base + BigInt(sizeBytes);
    return this.initial.allocations.find(holds) ?? this.stack.objects.find(holds) ?? this.heap.objectAt(address);
  }

  isLive(allocation: Allocation): boolean {
    if (allocation.kind !== 'stack') return !this.heap.freed.has(allocation);
    return this.contents.has(allocation) && !this.dead.has(allocation);
  }

  /** Where an access falls. It is UB if the pointer may not make it. */
  locate(pointer: Pointer, sizeBytes: number, alignBytes: number, writing = false): Location {
    const allocation = this.allocationOf(pointer);
    if (!allocation) return undefinedBehaviour('an access through a pointer to no object');
    const offset = Number(pointer.address - allocation.base);
    if (offset < 0 || offset + sizeBytes > allocation.sizeBytes)
      undefinedBehaviour(`an access outside ${allocation.name}`);
    if (Number(pointer.address) % alignBytes !== 0) undefinedBehaviour(`a misaligned access to ${allocation.name}`);
    if (allocation.kind === 'stack') {
      const bytes = this.dead.has(allocation) ? undefined : this.contents.get(allocation);
      return bytes ? { bytes, offset } : undefinedBehaviour(`an access to ${allocation.name} outside its lifetime`);
    }
    if (this.heap.freed.has(allocation)) undefinedBehaviour(`an access to ${allocation.name} after it is freed`);
    if (allocation.kind === 'heap') return { bytes: this.bytesOf(allocation), offset };
    if (writing && allocation.constant) undefinedBehaviour(`a store to the constant ${allocation.name}`);
    const bytes = writing ? this.writable(allocation) : this.bytesOf(allocation);
    if (sizeBytes === 0) return { bytes, offset };
    this.useOf(allocation).note(offset, offset + sizeBytes, alignBytes);
    // A store writes its padding too.
    for (let at = offset; writing && at < offset + sizeBytes; at++) bytes.written[at] = 1;
    return { bytes, offset };
  }

  /** For a load in machine code, which may run past its object's end as long as it is aligned to its size. */
  locateWidened(pointer: Pointer, sizeBytes: number, alignBytes: number): Location {
    const found = this.locate(pointer, alignBytes >= sizeBytes ? 1 : sizeBytes, alignBytes);
    if (found.offset + sizeBytes <= found.bytes.data.length) return found;
    const bytes = new Bytes(sizeBytes, this.initial.bigEndian);
    bytes.paste(0, found.bytes.slice(found.offset));
    return { bytes, offset: 0 };
  }

  allocate(name: string, sizeBytes: number, alignBytes: number): Pointer {
    // Even an empty object takes up addresses.
    this.reserve(sizeBytes + generousAlignment);
    const base = nextAddress(this.stack.end, alignBytes);
    this.stack.end = base + sizeBytes;
    const allocation: Allocation = {
      kind: 'stack',
      name,
      base: BigInt(base),
      sizeBytes,
      constant: false,
      visible: false,
    };
    const bytes = new Bytes(sizeBytes, this.initial.bigEndian);
    bytes.fillUndef();
    this.contents.set(allocation, bytes);
    this.stack.objects.push(allocation);
    return new Pointer(allocation.base, allocation);
  }

  /** For a heap object, or a buffer whose object in the caller starts at this offset. */
  free(allocation: Allocation, offset: number): void {
    this.heap.freed.set(allocation, offset);
    if (allocation.kind === 'heap' && this.contents.delete(allocation)) this.usedBytes -= allocation.sizeBytes;
  }

  /** Starts or ends the lifetime of a stack object. Either way its contents are lost. */
  setLive(allocation: Allocation, live: boolean): void {
    this.contents.get(allocation)?.fillUndef();
    if (live) this.dead.delete(allocation);
    else this.dead.add(allocation);
  }

  get stackHeight(): number {
    return this.stack.objects.length;
  }

  /** Frees the stack objects made since the stack had this height. */
  unwindTo(height: number): void {
    while (this.stack.objects.length > height) {
      const allocation = this.stack.objects.pop() as Allocation;
      this.contents.delete(allocation);
      this.dead.delete(allocation);
      this.usedBytes -= allocation.sizeBytes + generousAlignment;
      this.stack.end = Number(allocation.base) - 1;
    }
  }

  private blank(allocation: Allocation): Bytes {
    const bytes = new Bytes(allocation.sizeBytes, this.initial.bigEndian);
    if (!this.heap.zeroed.has(allocation)) bytes.fillUndef();
    this.heapBytes += allocation.sizeBytes;
    return bytes;
  }

  private useOf(allocation: Allocation): ObjectUse {
    let use = this.uses.get(allocation);
    if (!use) {
      use = new ObjectUse();
      this.uses.set(allocation, use);
    }
    return use;
  }

  private reserve(sizeBytes: number): void {
    this.usedBytes += sizeBytes;
    if (this.usedBytes <= runLimits.memoryBytes) return;
    throw new RunStop('gave-up', `a run needs more than ${runLimits.memoryBytes / 2 ** 20} MiB of memory`);
  }
}
