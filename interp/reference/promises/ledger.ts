import type { Module } from '../../ir/module.ts';
import { POISON } from '../../semantics/lane-semantics.ts';
import type { Allocation } from '../allocation.ts';
import type { Bytes } from '../bytes.ts';
import { historyOf } from '../callees/history.ts';
import { type Lane, Pointer } from '../lanes.ts';
import type { AbstractMachine } from '../machine.ts';
import type { Callable } from '../scope.ts';
import { type Access, type AccessSite, mayBreak } from './accesses.ts';
import { basesOf } from './argument.ts';
import { InvariantBytes } from './invariants.ts';
import type { ScopeHistory } from './scopes.ts';
import { isSmallLocal, StackObjects } from './stack-objects.ts';
import { TypeHistory } from './types.ts';
import { type Watch, WatchedCall } from './watched-call.ts';

export interface VolatileAccess {
  readonly writes: boolean;
  readonly allocation: Allocation;
  readonly offset: number;
  readonly sizeBytes: number;
  /** What a store wrote. */
  readonly bytes: Bytes | undefined;
  /** Whether it is of an aggregate, or part of a `memcpy` or `memset`, which a pass may split. */
  readonly splittable: boolean;
  /** How many calls that may use any memory came before it. */
  readonly callsBefore: bigint;
}

/** What an atomic access or a fence has guaranteed to other threads. */
export interface Guarantee {
  readonly what: string;
  /** Undefined for the whole system. */
  readonly scope: string | undefined;
  readonly isFence: boolean;
  /** The name of the object, if the caller can see it. A pass may split and rename the others. */
  readonly object?: string;
}

export const atomicRead = 'an atomic read';
export const atomicWrite = 'an atomic write';

/** Where an access falls. */
export interface Located {
  readonly bytes: Bytes;
  readonly offset: number;
}

/** Holds one run to the promises that its program makes about memory and calls. */
export class PromiseLedger {
  /** The innermost comes last. */
  readonly calls: WatchedCall[] = [];
  readonly stack = new StackObjects();
  readonly volatiles: VolatileAccess[] = [];
  /** What the run took for granted of each function without a body that it called. */
  readonly claims: Map<string, Set<string>>;
  readonly guarantees: Set<Guarantee>;
  /** Those of the function that is running. */
  scopes: ScopeHistory | undefined;
  /** Counts volatile accesses, calls of functions without a body, and changes to any object but a small local. */
  effects = 0;
  time = 1;
  /** Whether the run was found to be in a loop that never ends. */
  endless = false;
  invariants: InvariantBytes | undefined;
  private types: TypeHistory | undefined;
  private readonly machine: AbstractMachine;

  /** `outer` is that of the whole run, if this is one thread's. */
  constructor(machine: AbstractMachine, outer?: PromiseLedger) {
    this.machine = machine;
    this.claims = outer?.claims ?? new Map();
    this.guarantees = outer?.guarantees ?? new Set();
  }

  /** Takes in the record of a thread. Volatile accesses have an order only within one. */
  adopt({ volatiles }: PromiseLedger): void {
    for (const access of volatiles) this.volatiles.push(access);
  }

  /** Runs a call, on arguments that are marked so that its promises can be followed. */
  watching(watch: Watch, lanes: readonly Lane[], run: Callable): Lane[] {
    const call = new WatchedCall(this.machine, watch, lanes, this.scopes);
    this.calls.push(call);
    const result = run(this.machine, call.lanes);
    return this.machine.waiting ? this.machine.waiting.andThen((late) => this.ended(late)) : this.ended(result);
  }

  private ended(result: Lane[]): Lane[] {
    this.calls.pop()?.end(this.machine, result);
    return result;
  }

  /** For the stack object that was made last, which belongs to the call at this depth. */
  noteAllocated({ allocation }: Pointer, depth: number, alignBytes: number): void {
    if (allocation) this.stack.add(this.machine.memory, allocation, { depth, alignBytes });
  }

  isEntryCopy(allocation: Allocation): boolean {
    return this.calls[0]?.copies.includes(allocation) === true;
  }

  /** Where a load is to read from. That is a copy if a promise makes some bytes poison. */
  load(module: Module, pointer: Pointer, sizeBytes: number, site: AccessSite, located: Located): Located {
    const access = this.check(module, pointer, sizeBytes, false, site);
    if (!access?.poisoned) return located;
    const bytes = located.bytes.slice(located.offset, located.offset + sizeBytes);
    for (const offset of access.poisoned) bytes.write(offset - access.offset, 1, POISON);
    return { bytes, offset: 0 };
  }

  /** For a store that has been made, of these lanes among others. */
  stored(module: Module, pointer: Pointer, sizeBytes: number, site: AccessSite, lanes: Iterable<Lane>): void {
    if (!isSmallLocal(pointer.allocation)) this.effects++;
    const access = this.check(module, pointer, sizeBytes, true, site);
    if (!access || this.calls.length === 0) return;
    for (const lane of lanes)
      if (typeof lane !== 'bigint') for (const argument of basesOf(lane)) argument.holders.add(access.allocation);
  }

  noteVolatile(pointer: Pointer, sizeBytes: number, writes: boolean, splittable: boolean): void {
    const { memory } = this.machine;
    const allocation = memory.allocationOf(pointer) as Allocation;
    const offset = Number(pointer.address - allocation.base);
    const bytes = writes ? memory.bytesOf(allocation).slice(offset, offset + sizeBytes) : undefined;
    this.effects++;
    // A record costs memory, which the step limit must bound.
    this.machine.stepsLeft -= 64;
    this.volatiles.push({
      writes,
      allocation,
      offset,
      sizeBytes,
      bytes,
      splittable,
      callsBefore: historyOf(this.machine).writes.other,
    });
  }

  /** For a pointer whose address the program looks at. */
  expose(pointer: Pointer): void {
    const object = this.stack.find(this.machine.memory, pointer.allocation);
    if (object) object.alignBytes = Number.POSITIVE_INFINITY;
    for (const argument of basesOf(pointer)) argument.isExposed = true;
  }

  /** Whether the object may lie at an address with less alignment. Its address here has more than it asks for. */
  lacksAlignment(lane: Lane, alignBytes: number): boolean {
    const object = lane instanceof Pointer ? this.stack.find(this.machine.memory, lane.allocation) : undefined;
    return object !== undefined && object.alignBytes < alignBytes && !this.machine.settings.modelled;
  }

  /** For an object whose lifetime starts or ends. */
  forget(allocation: Allocation): void {
    if (!isSmallLocal(allocation)) this.effects++;
    this.types?.forget(allocation);
    this.scopes?.forget(allocation);
    for (const call of this.calls) for (const argument of call.arguments) argument.forget(allocation);
  }

  private check(
    module: Module,
    pointer: Pointer,
    sizeBytes: number,
    writes: boolean,
    site: AccessSite,
  ): Access | undefined {
    const { machine, calls } = this;
    const { tags } = site;
    if (calls.length === 0 && !tags && !this.invariants) return undefined;
    const allocation = machine.memory.allocationOf(pointer) as Allocation;
    const offset = Number(pointer.address - allocation.base);
    const time = ++this.time;
    let speculable = site.speculable === true;
    for (let argument = pointer.basis; argument; argument = argument.outer) {
      argument.accessTime = time;
      speculable ||= argument.promises.dereferenceable;
    }
    const speculated = speculable && !writes && machine.settings.side === 'new';
    const access: Access = { pointer, allocation, offset, sizeBytes, writes, site, time, speculated };
    machine.stepsLeft -= calls.length >> 2;
    for (const call of calls) call.access(machine, access);
    if (tags?.invariant) this.invariants ??= new InvariantBytes();
    this.invariants?.access(machine, access);
    if (!tags) return access;
    if (tags.unmodelled) mayBreak(machine, `!${tags.unmodelled} is not modelled`);
    // Metadata is dropped from a load that is speculated.
    access.speculated = false;
    if (tags.scoped) this.scopes?.access(machine, access, tags.scoped);
    if (tags.types.length > 0) {
      this.types ??= new TypeHistory();
      this.types.access(machine, module, access);
    }
    return access;
  }
}
