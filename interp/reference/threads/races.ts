import type { Allocation } from '../allocation.ts';
import { cut } from '../bit-pieces.ts';
import type { Bytes } from '../bytes.ts';
import { Pointer, peek, Undef } from '../lanes.ts';
import type { Located } from '../promises/ledger.ts';
import type { Thread } from './thread.ts';

/** One phase of one thread, and whether the access is atomic, as one number. */
type Stamp = number;
const phases = 2 ** 24;
const stampOf = ({ serial, phase }: Thread, isAtomic: boolean): Stamp =>
  2 * (serial * phases + phase) + Number(isAtomic);
const serialIn = (stamp: Stamp): number => Math.floor(stamp / (2 * phases));
const phaseIn = (stamp: Stamp): number => Math.floor(stamp / 2) % phases;
const isAtomic = (stamp: Stamp): boolean => stamp % 2 === 1;

/** The accesses to one byte that a later one may race with. */
interface History {
  write: Stamp | undefined;
  /** For an atomic write: those of one kind give the same result in any order. */
  kind: string | undefined;
  /** Whether that write had no order with an earlier atomic one. */
  isContended: boolean;
  reads: Stamp[];
  /** Atomic reads that an atomic write has contended with. A plain store may still race with them. */
  contendedReads: Stamp[];
}

/** A plain access races. Two atomic ones only contend, and either may be first. */
type Conflict = 'race' | 'contention';

/** The reads that conflict with a write that came later in our schedule, by address. A further run knows them from the start. */
export type Foresight = Map<bigint, Map<Stamp, Conflict>>;

export interface Race {
  readonly object: Allocation;
  readonly offset: number;
  /** The thread of a store, and that of the other access. They count through all the blocks that ran. */
  readonly threads: readonly [number, number];
}

/** What a run of several threads did that one alone cannot. */
export interface RaceReport {
  readonly stores: readonly Race[];
  readonly load: Race | undefined;
  /** Whether the foresight has grown, so that the run read values that it should not have. */
  readonly isStale: boolean;
}

export interface AtomicUse {
  /** Undefined if it does not write, and empty for a write that commutes with no other. */
  readonly kind: string | undefined;
  readonly loads: boolean;
  /** Whether the program looks at what it loads. */
  readonly isRead: boolean;
}

/** What an atomic access must know of those of other threads. */
export interface Contention {
  /** Whether another order would give it another value to read, and whether it would leave another in memory. */
  readonly inResult: boolean;
  readonly inMemory: boolean;
  /** What it reads if a plain store races with it. */
  readonly racing: Located | undefined;
}

/** Machine code has no undef. It is not zero, which might pass for the right value. */
export const junkByte = 0x5an;

function byteAt(bytes: Bytes, offset: number): bigint | undefined {
  const [piece] = bytes.pieces(offset, 1);
  const value = peek(piece.lane);
  return typeof value === 'bigint'
    ? cut(value, piece)
    : value instanceof Pointer
      ? cut(value.address, piece)
      : undefined;
}

/** Finds the accesses of two threads to one byte that no barrier puts in order, and gives them LLVM's meaning. */
export class RaceDetector implements RaceReport {
  readonly stores: Race[] = [];
  load: Race | undefined;
  /** Whether a race, or shared memory that nobody has written, gave a thread undef. */
  gaveUndef = false;
  isStale = false;
  private readonly histories = new Map<Allocation, History[]>();
  private readonly foresight: Foresight;
  private readonly shared: ReadonlySet<Allocation>;
  private readonly isModel: boolean;
  /** The bytes of the last store that raced, with what they held before it. */
  private overwritten: { readonly bytes: Bytes; readonly offset: number; readonly was: bigint | undefined }[] = [];

  constructor(shared: ReadonlySet<Allocation>, foresight: Foresight, isModel: boolean) {
    this.shared = shared;
    this.foresight = foresight;
    this.isModel = isModel;
  }

  /** Each block has shared memory of its own. */
  startBlock(): void {
    this.settle();
    for (const object of this.shared) this.histories.delete(object);
  }

  /** Two racing stores of one value leave it. Any others leave undef. */
  settle(): void {
    if (this.overwritten.length === 0) return;
    for (const { bytes, offset, was } of this.overwritten)
      if (was === undefined || was !== byteAt(bytes, offset)) this.spoil(bytes, offset);
    this.overwritten = [];
  }

  /** What a load reads: `located`, or a copy in which the bytes that race are undef. */
  read(thread: Thread, object: Allocation, offset: number, sizeBytes: number, located: Located): Located {
    const conflicts = this.noteRead(thread, object, offset, sizeBytes, false);
    if (this.shared.has(object) && located.bytes.readPlain(located.offset, sizeBytes) === undefined)
      this.gaveUndef ||= located.bytes.pieces(located.offset, sizeBytes).some(({ lane }) => lane instanceof Undef);
    return this.withoutRacingBytes(located, offset, sizeBytes, conflicts) ?? located;
  }

  private withoutRacingBytes(
    located: Located,
    offset: number,
    sizeBytes: number,
    conflicts: readonly [number, Conflict][],
  ): Located | undefined {
    const racing = conflicts.filter(([, conflict]) => conflict === 'race');
    if (racing.length === 0) return undefined;
    const bytes = located.bytes.slice(located.offset, located.offset + sizeBytes);
    for (const [at] of racing) this.spoil(bytes, at - offset);
    return { bytes, offset: 0 };
  }

  /** For a store that is about to be made. */
  write(thread: Thread, object: Allocation, { bytes, offset }: Located, sizeBytes: number): void {
    this.noteWrite(thread, object, { bytes, offset }, sizeBytes, undefined);
  }

  /** For an atomic access that is about to be made, which would load from `read`. */
  atomic(
    thread: Thread,
    object: Allocation,
    [located, read]: readonly [Located, Located],
    sizeBytes: number,
    { kind, isRead }: AtomicUse,
  ): Contention {
    const conflicts = isRead ? this.noteRead(thread, object, located.offset, sizeBytes, true) : [];
    const inMemory = kind !== undefined && this.noteWrite(thread, object, located, sizeBytes, kind);
    const racing = this.withoutRacingBytes(read, located.offset, sizeBytes, conflicts);
    return { inResult: conflicts.length > 0 && !racing, inMemory, racing };
  }

  private noteRead(
    thread: Thread,
    object: Allocation,
    offset: number,
    sizeBytes: number,
    atomically: boolean,
  ): [number, Conflict][] {
    this.settle();
    const stamp = stampOf(thread, atomically);
    const conflicts: [number, Conflict][] = [];
    for (let at = offset; at < offset + sizeBytes; at++) {
      const history = this.historyAt(object, at);
      const { write, reads } = history;
      const foreseen = this.foresight.size > 0 ? this.foresight.get(object.base + BigInt(at))?.get(stamp) : undefined;
      if (write !== undefined && !this.comesBefore(write, thread, object)) {
        const contends = atomically && isAtomic(write);
        conflicts.push([at, contends ? (foreseen ?? 'contention') : 'race']);
        if (!contends) this.load ??= { object, offset: at, threads: [serialIn(write), thread.serial] };
      } else if (foreseen ?? (history.isContended && write === stamp)) conflicts.push([at, foreseen ?? 'contention']);
      if (reads[reads.length - 1] !== stamp) reads.push(stamp);
    }
    return conflicts;
  }

  /** Whether the order of atomic writes decides what is left. */
  private noteWrite(
    thread: Thread,
    object: Allocation,
    { bytes, offset }: Located,
    sizeBytes: number,
    kind: string | undefined,
  ): boolean {
    this.settle();
    const stamp = stampOf(thread, kind !== undefined);
    let dependsOnOrder = false;
    for (let at = offset; at < offset + sizeBytes; at++) {
      const history = this.historyAt(object, at);
      const { write } = history;
      const isUnordered = write !== undefined && !this.comesBefore(write, thread, object);
      if (isUnordered && !(isAtomic(write) && isAtomic(stamp))) {
        this.stores.push({ object, offset: at, threads: [serialIn(write), thread.serial] });
        this.overwritten.push({ bytes, offset: at, was: byteAt(bytes, at) });
      }
      history.isContended = kind !== undefined && (isUnordered || (history.isContended && write === stamp));
      dependsOnOrder ||= history.isContended && (kind === '' || kind !== history.kind);
      history.write = stamp;
      history.kind = kind;
      if (kind === undefined) history.reads.push(...history.contendedReads.splice(0));
      // A read of this phase of this thread may still race with another thread's store.
      if (history.reads.length > 0)
        history.reads = history.reads.filter((read) => this.outlasts(read, stamp, thread, object, at));
    }
    return dependsOnOrder;
  }

  private outlasts(read: Stamp, write: Stamp, thread: Thread, object: Allocation, offset: number): boolean {
    if (this.comesBefore(read, thread, object))
      return serialIn(read) === thread.serial && phaseIn(read) === thread.phase;
    const conflict = isAtomic(read) && isAtomic(write) ? 'contention' : 'race';
    if (conflict === 'race') this.load ??= { object, offset, threads: [thread.serial, serialIn(read)] };
    else this.historyAt(object, offset).contendedReads.push(read);
    const address = object.base + BigInt(offset);
    const known = this.foresight.get(address) ?? new Map<Stamp, Conflict>();
    if (known.get(read) === 'race' || known.get(read) === conflict) return false;
    this.isStale = true;
    this.foresight.set(address, known.set(read, conflict));
    return false;
  }

  private comesBefore(stamp: Stamp, { serial, index, clocks }: Thread, object: Allocation): boolean {
    const other = serialIn(stamp) - serial + index;
    // A thread of another block has no place in the clock.
    return other === index || (clocks[this.shared.has(object) ? 'shared' : 'global'][other] ?? 0) >= phaseIn(stamp);
  }

  private historyAt(object: Allocation, offset: number): History {
    let histories = this.histories.get(object);
    if (!histories) {
      histories = [];
      this.histories.set(object, histories);
    }
    histories[offset] ??= { write: undefined, kind: undefined, isContended: false, reads: [], contendedReads: [] };
    return histories[offset];
  }

  private spoil(bytes: Bytes, offset: number): void {
    this.gaveUndef = true;
    if (this.isModel) bytes.write(offset, 1, junkByte);
    else bytes.fillUndef(offset, offset + 1);
  }
}
