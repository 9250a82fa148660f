import { alignUp } from '../ir/layout.ts';
import { runLimits } from '../limits.ts';
import { Bytes } from './bytes.ts';
import { Pointer } from './lanes.ts';
import { Stop, undefinedBehaviour } from './machine.ts';
import type { Region } from './region.ts';

/** All addresses fit in 31 bits, so that they are valid in 32-bit address spaces too. */
export const addressMap = { buffers: 0x1000_0000, globals: 0x3000_0000, stack: 0x5000_0000 } as const;

/** Passes raise the alignment of the objects that they own, so each gets more than it asks for. */
const generousAlignment = 256;

/** The first address after `end` for an object. The gap keeps one object's end from being another's start. */
export const nextAddress = (end: number, alignBytes = 1): number =>
  alignUp(end + 1, Math.max(generousAlignment, alignBytes));

/** The objects that exist before a run starts. */
export interface InitialMemory {
  readonly regions: readonly Region[];
  readonly bigEndian: boolean;
  /** Runs share these contents, and copy them before they write. */
  contentsOf(region: Region): Bytes;
}

export interface Location {
  readonly bytes: Bytes;
  readonly offset: number;
}

/** The memory of one run. */
export class Memory {
  private readonly initial: InitialMemory;
  private readonly contents = new Map<Region, Bytes>();
  private readonly copied = new Set<Region>();
  private readonly dead = new Set<Region>();
  private readonly stack: Region[] = [];
  private stackEnd: number = addressMap.stack;
  private usedBytes = 0;

  constructor(initial: InitialMemory) {
    this.initial = initial;
  }

  bytesOf(region: Region): Bytes {
    let bytes = this.contents.get(region);
    if (!bytes) {
      this.reserve(region.sizeBytes);
      bytes = this.initial.contentsOf(region);
      this.contents.set(region, bytes);
    }
    return bytes;
  }

  /** The contents, to be changed. */
  writable(region: Region): Bytes {
    if (region.kind !== 'stack' && !this.copied.has(region)) {
      this.contents.set(region, this.bytesOf(region).slice());
      this.copied.add(region);
    }
    return this.bytesOf(region);
  }

  /** What an object held before the run. */
  initialBytesOf(region: Region): Bytes {
    return this.initial.contentsOf(region);
  }

  /** The size of all that the run has had to fill with initial contents. */
  get givenBytes(): number {
    let total = 0;
    for (const { constant, kind, sizeBytes } of this.contents.keys())
      if (!constant && kind !== 'stack') total += sizeBytes;
    return total;
  }

  regionNamed(name: string): Region | undefined {
    return this.initial.regions.find((region) => region.name === name);
  }

  /** The objects that the caller can see and the run has written to. */
  changedRegions(): Region[] {
    return this.copied.size === 0 ? [] : [...this.copied].filter((region) => region.visible);
  }

  /** The object that a pointer may access. */
  regionOf({ address, region }: Pointer): Region | undefined {
    const holds = ({ base, sizeBytes }: Region): boolean => address >= base && address <= base + BigInt(sizeBytes);
    return region ?? this.initial.regions.find(holds) ?? this.stack.find(holds);
  }

  isLive(region: Region): boolean {
    return region.kind !== 'stack' || (this.contents.has(region) && !this.dead.has(region));
  }

  /** Where an access falls. It is UB if the pointer may not make it. */
  locate(pointer: Pointer, sizeBytes: number, alignBytes: number, writing = false): Location {
    const region = this.regionOf(pointer);
    if (!region) return undefinedBehaviour('an access through a pointer to no object');
    const offset = Number(pointer.address - region.base);
    if (offset < 0 || offset + sizeBytes > region.sizeBytes) undefinedBehaviour(`an access outside ${region.name}`);
    if (Number(pointer.address) % alignBytes !== 0) undefinedBehaviour(`a misaligned access to ${region.name}`);
    if (!this.isLive(region)) undefinedBehaviour(`an access to ${region.name} outside its lifetime`);
    if (writing && region.constant) undefinedBehaviour(`a store to the constant ${region.name}`);
    return { bytes: writing ? this.writable(region) : this.bytesOf(region), offset };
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
    const base = nextAddress(this.stackEnd, alignBytes);
    this.stackEnd = base + sizeBytes;
    const region: Region = { kind: 'stack', name, base: BigInt(base), sizeBytes, constant: false, visible: false };
    const bytes = new Bytes(sizeBytes, this.initial.bigEndian);
    bytes.fillUndef();
    this.contents.set(region, bytes);
    this.stack.push(region);
    return new Pointer(region.base, region);
  }

  /** Starts or ends the lifetime of a stack object. Either way its contents are lost. */
  setLive(region: Region, live: boolean): void {
    this.contents.get(region)?.fillUndef();
    if (live) this.dead.delete(region);
    else this.dead.add(region);
  }

  get stackHeight(): number {
    return this.stack.length;
  }

  /** Frees the stack objects made since the stack had this height. */
  unwindTo(height: number): void {
    while (this.stack.length > height) {
      const region = this.stack.pop() as Region;
      this.contents.delete(region);
      this.dead.delete(region);
      this.usedBytes -= region.sizeBytes + generousAlignment;
      this.stackEnd = Number(region.base) - 1;
    }
  }

  private reserve(sizeBytes: number): void {
    this.usedBytes += sizeBytes;
    if (this.usedBytes <= runLimits.memoryBytes) return;
    throw new Stop('gave-up', `a run needs more than ${runLimits.memoryBytes / 2 ** 20} MiB of memory`);
  }
}
