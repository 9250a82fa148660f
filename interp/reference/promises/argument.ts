import { access as kinds, limitsCapture, type PointerPromises } from '../../ir/promises/declared.ts';
import { POISON } from '../../semantics/lane-semantics.ts';
import type { Allocation } from '../allocation.ts';
import { type Lane, Pointer, sampleOf } from '../lanes.ts';
import { type AbstractMachine, undefinedBehaviour } from '../machine.ts';
import { type Access, AccessHistory, ByteTimes, breakAliasing, mayBreak, poisonByte } from './accesses.ts';

/** Holds accesses to the kinds that `readonly`, `memory(...)` and the like permit. */
export class Permission {
  private readonly written = new ByteTimes();
  /** Whether a function without a body may have written anything. */
  mayBeWritten = false;

  check(machine: AbstractMachine, access: Access, permitted: number, promise: string): void {
    if (permitted === kinds.both) return;
    const { allocation, offset, sizeBytes, writes, time } = access;
    if (writes) {
      if (!(permitted & kinds.write)) undefinedBehaviour(`a store breaks ${promise}`);
      if (!(permitted & kinds.read)) this.written.note(allocation, offset, offset + sizeBytes, time);
      return;
    }
    if (permitted & kinds.read || this.mayBeWritten) return;
    // Such a load is UB up to LLVM 15. Since then it only must not be observed.
    const written = this.written.in(allocation);
    for (let at = offset; at < offset + sizeBytes; at++) if (!written?.[at]) poisonByte(access, at);
    if (access.poisoned) mayBreak(machine, `a load breaks ${promise}`);
  }
}

/** A pointer argument during one call. Pointers that are derived from it have it as their `basis`. */
export class Argument {
  readonly promises: PointerPromises;
  readonly name: string;
  /** The argument of an outer call that it is based on in turn. */
  readonly outer: Argument | undefined;
  readonly allocation: Allocation | undefined;
  /** The time of the latest access through it. */
  accessTime = 0;
  isActive = true;
  /** Whether its address was made an integer, which a pointer may be made from again. */
  isExposed = false;
  /** Where it was stored. */
  readonly holders = new Set<Allocation>();
  private readonly offset: number;
  private readonly permission = new Permission();
  private readonly through = new AccessHistory();
  private readonly beside = new AccessHistory();
  private readonly seen = { through: false, beside: false, opaque: false };

  constructor(promises: PointerPromises, name: string, pointer: Pointer, allocation: Allocation | undefined) {
    this.promises = promises;
    this.name = name;
    this.outer = activeBasis(pointer);
    this.allocation = allocation;
    this.offset = allocation ? Number(pointer.address - allocation.base) : 0;
    if (allocation && promises.noalias && promises.writableBytes > 0) {
      const end = Math.min(this.offset + promises.writableBytes, allocation.sizeBytes);
      this.through.writes.note(allocation, Math.max(0, this.offset), end, 1);
    }
  }

  access(machine: AbstractMachine, access: Access, isBased: boolean): void {
    if (access.allocation !== this.allocation) return;
    const { noalias, permitted, initializes, deadBytes } = this.promises;
    const [from, to] = [access.offset, access.offset + access.sizeBytes];
    if (noalias) {
      const [own, other] = isBased ? [this.through, this.beside] : [this.beside, this.through];
      for (const offset of other.clashes(access, from, to, 0))
        breakAliasing(access, offset, `${this.name} is noalias, but another pointer reaches the same memory`);
      own.note(access, from, to);
      this.seen[isBased ? 'through' : 'beside'] = true;
    }
    if (!isBased) return;
    if (access.writes || !access.site.constant)
      this.permission.check(machine, access, permitted, `the attributes of ${this.name}`);
    for (const offset of initializes.length > 0 ? this.unwritten(from, to) : []) {
      if (!access.writes) poisonByte(access, offset);
      else if (access.site.volatile) undefinedBehaviour(`a volatile store initializes ${this.name}`);
    }
    if (access.writes && !noalias && initializes.length + deadBytes > 0) this.through.note(access, from, to);
  }

  /** Notes that a function without a body may have accessed its object, through it or not. */
  noteOpaqueAccess(isBased: boolean): void {
    this.seen[isBased ? 'through' : 'beside'] = this.seen.opaque = true;
    this.permission.mayBeWritten ||= isBased;
  }

  forget(allocation: Allocation): void {
    this.through.forget(allocation);
    this.beside.forget(allocation);
  }

  /** `outlives` tells whether the caller can read an object after the call. */
  end(machine: AbstractMachine, result: readonly Lane[], outlives: (holder: Allocation) => boolean): void {
    const { allocation, promises, seen } = this;
    if (promises.noalias && seen.opaque && seen.through && seen.beside)
      mayBreak(machine, `${this.name} is noalias, and a function without a body reaches its memory`);
    if (allocation && machine.memory.isLive(allocation)) this.spoil(machine, allocation);
    if (allocation && limitsCapture(promises)) {
      const held = [...this.holders].filter(outlives).flatMap((each) => [...machine.memory.bytesOf(each).richLanes()]);
      for (const [lanes, capture] of [
        [result, promises.captures.result],
        [held, promises.captures.elsewhere],
      ] as const) {
        if (capture === 'all' || !lanes.some((lane) => isBasedOn(lane, this))) continue;
        if (capture === 'nothing') undefinedBehaviour(`${this.name} is captured`);
        mayBreak(machine, `${this.name} is captured`);
      }
    }
    this.isActive = false;
  }

  /** What `initializes` left out becomes undef, and what is dead becomes poison. */
  private spoil(machine: AbstractMachine, allocation: Allocation): void {
    const { initializes, deadBytes } = this.promises;
    if (allocation.constant) return;
    for (const offset of initializes.length > 0 ? this.unwritten(0, allocation.sizeBytes) : [])
      machine.memory.writable(allocation).fillUndef(offset, offset + 1);
    if (deadBytes === 0) return;
    const from = Number.isFinite(deadBytes) ? this.offset : 0;
    this.through.writes.in(allocation)?.forEach((_, offset) => {
      if (offset >= from && offset < this.offset + deadBytes)
        machine.memory.writable(allocation).write(offset, 1, POISON);
    });
  }

  /** Those of these bytes that `initializes` names, and that have not been stored yet. */
  private unwritten(from: number, to: number): number[] {
    const written = this.allocation && this.through.writes.in(this.allocation);
    const found: number[] = [];
    for (const [start, end] of this.permission.mayBeWritten ? [] : this.promises.initializes) {
      for (let at = Math.max(from, this.offset + start); at < Math.min(to, this.offset + end); at++)
        if (!written?.[at]) found.push(at);
    }
    return found;
  }
}

function activeBasis({ basis }: Pointer): Argument | undefined {
  let argument = basis;
  while (argument && !argument.isActive) argument = argument.outer;
  return argument;
}

/** The arguments of the calls in progress that a lane is based on. */
export function basesOf(lane: Lane): Argument[] {
  const pointer = sampleOf(lane);
  const bases: Argument[] = [];
  for (let each = pointer instanceof Pointer ? pointer.basis : undefined; each; each = each.outer)
    if (each.isActive) bases.push(each);
  return bases;
}

const isBasedOn = (lane: Lane, argument: Argument): boolean => basesOf(lane).includes(argument);
