import { limitsAccesses, limitsCourse, limitsPointer } from '../../ir/promises/breakable.ts';
import { type CallPromises, access as kinds, limitsCapture, limitsEffects } from '../../ir/promises/declared.ts';
import type { ScopeTags } from '../../ir/promises/metadata.ts';
import type { Allocation } from '../allocation.ts';
import { Indeterminate, type Lane, Pointer, sampleOf } from '../lanes.ts';
import { type AbstractMachine, undefinedBehaviour } from '../machine.ts';
import { type Access, mayBreak } from './accesses.ts';
import { Argument, Permission } from './argument.ts';
import type { ScopeHistory } from './scopes.ts';

/** What a definition or a call site promises, as far as a run may break it. */
export interface Watch {
  readonly promises: CallPromises;
  /** For messages: the callee, and each argument. */
  readonly callee: string;
  readonly names: readonly string[];
  /** Where each argument is among the lanes. */
  readonly lanes: readonly number[];
  /** Whether each argument is `byval`. */
  readonly copies: readonly boolean[];
  /** Those of a call site, which hold for every access that the callee makes. */
  readonly scoped?: ScopeTags;
}

export function needsWatching({ promises, scoped, copies }: Watch): boolean {
  const marksPointer = promises.pointers.some((pointer) => pointer?.noalias || pointer?.dereferenceable);
  return (
    marksPointer || limitsAccesses(promises) || limitsCourse(promises) || scoped !== undefined || copies.includes(true)
  );
}

/** A call in progress, whose accesses are held to its promises. */
export class WatchedCall {
  readonly watch: Watch;
  readonly arguments: Argument[] = [];
  /** The arguments, with their pointers marked. */
  readonly lanes: Lane[];
  readonly permission = new Permission();
  /** The objects that its `byval` parameters point to. */
  readonly copies: Allocation[] = [];
  /** The depth of the callee. */
  private readonly depth: number;
  /** How many objects the heap had before it. */
  private readonly heapCount: number;
  private readonly callerScopes: ScopeHistory | undefined;

  constructor(machine: AbstractMachine, watch: Watch, lanes: readonly Lane[], callerScopes: ScopeHistory | undefined) {
    this.watch = watch;
    this.depth = machine.depth + 1;
    this.heapCount = machine.memory.heap.objects.length;
    this.callerScopes = callerScopes;
    this.lanes = [...lanes];
    const marksAll = limitsEffects(watch.promises.effects);
    for (const [position, promises] of watch.promises.pointers.entries()) {
      const lane = lanes[watch.lanes[position]];
      const sample = promises && sampleOf(lane);
      const pointer = typeof sample === 'bigint' ? new Pointer(sample, undefined) : sample;
      if (!promises) continue;
      const allocation = pointer instanceof Pointer ? machine.memory.allocationOf(pointer) : undefined;
      if (!allocation && limitsCapture(promises))
        mayBreak(machine, `${watch.names[position]} points to nothing, and may be captured`);
      if (!(pointer instanceof Pointer)) continue;
      if (allocation && watch.copies[position]) this.copies.push(allocation);
      if (!marksAll && !promises.noalias && !promises.dereferenceable && !limitsPointer(promises)) continue;
      const argument = new Argument(promises, watch.names[position], pointer, allocation);
      this.arguments.push(argument);
      const marked = new Pointer(pointer.address, pointer.allocation, argument);
      this.lanes[watch.lanes[position]] = lane instanceof Indeterminate ? new Indeterminate(marked, lane) : marked;
    }
  }

  access(machine: AbstractMachine, access: Access): void {
    const { allocation, pointer, writes, site } = access;
    let [isBased, isUnclear] = [false, false];
    for (const argument of this.arguments) {
      const own = argument.accessTime === access.time;
      isBased ||= own;
      // A pointer that was made from an integer is based on whatever went into that.
      if (own || pointer.allocation || !argument.isExposed) argument.access(machine, access, own);
      else if (argument.allocation === allocation) {
        isUnclear = true;
        argument.noteOpaqueAccess(true);
        mayBreak(machine, `a pointer that is made from an integer may be based on ${argument.name}`);
      }
    }
    const { promises, callee, scoped } = this.watch;
    if (promises.tail && this.isCallers(machine, allocation))
      undefinedBehaviour(`the tail call of ${callee} accesses its caller's ${allocation.name}`);
    if (site.volatile && promises.effects.inaccessible !== kinds.both)
      mayBreak(machine, `a volatile access breaks the memory attribute of ${callee}`);
    if (!(scoped || limitsEffects(promises.effects)) || this.owns(machine, allocation)) return;
    if (scoped) this.callerScopes?.access(machine, access, scoped);
    if (isUnclear || allocation.constant || (site.constant && !writes)) return;
    const { argument, other } = promises.effects;
    this.permission.check(machine, access, isBased ? argument : other, `the memory attribute of ${callee}`);
  }

  /** Whether the callee, or a function that it called, made the object. The copy for `byval` is the caller's. */
  owns(machine: AbstractMachine, allocation: Allocation): boolean {
    const object = machine.promises.stack.find(machine.memory, allocation);
    if (!object) return machine.memory.heap.isNewer(allocation, this.heapCount);
    return object.depth > this.depth || (object.depth === this.depth && !this.copies.includes(allocation));
  }

  /** Whether it is an alloca or a `byval` parameter of the caller. */
  isCallers(machine: AbstractMachine, allocation: Allocation): boolean {
    const depth = machine.promises.stack.find(machine.memory, allocation)?.depth;
    return depth === undefined
      ? this.depth === 2 && machine.promises.isEntryCopy(allocation)
      : depth === this.depth - 1;
  }

  end(machine: AbstractMachine, result: readonly Lane[]): void {
    const outlives = (holder: Allocation): boolean =>
      machine.memory.isLive(holder) &&
      (holder.kind === 'heap' || !this.owns(machine, holder)) &&
      !this.copies.includes(holder);
    for (const argument of this.arguments) argument.end(machine, result, outlives);
  }
}
