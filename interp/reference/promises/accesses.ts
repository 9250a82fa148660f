import type { AccessTags } from '../../ir/promises/metadata.ts';
import type { Allocation } from '../allocation.ts';
import type { Pointer } from '../lanes.ts';
import { type AbstractMachine, undefinedBehaviour } from '../machine.ts';

/** What is known about an instruction that accesses memory. */
export interface AccessSite {
  readonly tags?: AccessTags;
  /** Whether LLVM's analyses may take the memory for constant. */
  readonly constant?: boolean;
  /** Whether it names a global, which may be loaded where the program did not load it. */
  readonly speculable?: boolean;
  readonly volatile?: boolean;
}

/** One load or store that is in bounds. */
export interface Access {
  readonly pointer: Pointer;
  readonly allocation: Allocation;
  readonly offset: number;
  readonly sizeBytes: number;
  readonly writes: boolean;
  readonly site: AccessSite;
  /** Later accesses of a run have higher times. */
  readonly time: number;
  /** Whether it is a load that a right pass may have added without looking at aliasing promises. */
  speculated: boolean;
  /** The offsets of the bytes that a load gets as poison. */
  poisoned?: number[];
}

/** For a promise that may be broken here, or whose breach is UB only by some readings of the rules. */
export function mayBreak(machine: AbstractMachine, reason: string): void {
  if (machine.settings.side === 'old') machine.doubt ??= `the old program may break a promise: ${reason}`;
}

export function poisonByte(access: Access, offset: number): void {
  access.poisoned ??= [];
  access.poisoned.push(offset);
}

/** For an access to a byte that an aliasing promise keeps from it. */
export function breakAliasing(access: Access, offset: number, reason: string): void {
  if (!access.speculated) undefinedBehaviour(reason);
  poisonByte(access, offset);
}

/** When each byte was last accessed in one way. */
export class ByteTimes {
  private readonly objects = new Map<Allocation, number[]>();

  in(allocation: Allocation): readonly number[] | undefined {
    return this.objects.get(allocation);
  }

  note(allocation: Allocation, from: number, to: number, time: number): void {
    let times = this.objects.get(allocation);
    if (!times) {
      times = [];
      this.objects.set(allocation, times);
    }
    for (let at = from; at < to; at++) times[at] = time;
  }

  forget(allocation: Allocation): void {
    this.objects.delete(allocation);
  }
}

/** The loads and stores of one class of accesses. */
export class AccessHistory {
  readonly reads = new ByteTimes();
  readonly writes = new ByteTimes();

  note({ allocation, writes, speculated, time }: Access, from: number, to: number): void {
    if (!speculated) (writes ? this.writes : this.reads).note(allocation, from, to, time);
  }

  /** The bytes that this class has accessed since `time`, where it or the access is a store. */
  clashes({ allocation, writes }: Access, from: number, to: number, time: number): number[] {
    const [written, read] = [this.writes.in(allocation), writes ? this.reads.in(allocation) : undefined];
    const found: number[] = [];
    if (!written && !read) return found;
    for (let at = from; at < to; at++) if ((written?.[at] ?? 0) > time || (read?.[at] ?? 0) > time) found.push(at);
    return found;
  }

  forget(allocation: Allocation): void {
    this.reads.forget(allocation);
    this.writes.forget(allocation);
  }
}
