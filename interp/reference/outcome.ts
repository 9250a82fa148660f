import type { RoundingMode } from '../float/round.ts';
import type { ScalarType } from '../ir/types.ts';
import type { Allocation } from './allocation.ts';
import type { Conduct } from './callees/history.ts';
import { type Lane, Pointer, sampleOf } from './lanes.ts';
import type { Printed } from './library/output.ts';
import type { RunSettings } from './machine.ts';
import type { Memory } from './memory.ts';
import type { Guarantee, VolatileAccess } from './promises/ledger.ts';
import type { RaceReport } from './threads/races.ts';

/** A call of a function that has no body. */
export interface CallRecord {
  readonly callee: string;
  readonly types: readonly ScalarType[];
  readonly lanes: readonly Lane[];
  readonly conduct: Conduct;
  /** For each lane, whether it is a pointer that the callee may keep. */
  readonly keeps: readonly boolean[];
}

/** The floating-point exceptions of a run, as sets of bits. */
export interface ExceptionRecord {
  /** Those that any operation certainly raised, and those that one may have. */
  certain: number;
  possible: number;
  /** Those that were certainly raised without `fpexcept.ignore`. */
  heeded: number;
  /** Those that were certainly raised under `fpexcept.strict`, and those that may have been. */
  promised: number;
  kept: number;
  /** Whether no operation of the program ignores them. */
  readonly forbidsOthers: boolean;
}

/** What one run did. Its lanes may still wait for choices. */
export interface RunOutcome {
  /** A run has `exited` if it called a function that does not return. */
  readonly kind: 'returned' | 'exited' | 'ub' | 'gave-up';
  /** The cause of `ub` or `gave-up`. */
  readonly reason?: string;
  readonly lanes: readonly Lane[];
  readonly memory: Memory;
  readonly calls: readonly CallRecord[];
  /** The rounding mode that it leaves behind. Undefined where that was not looked at. */
  readonly rounding?: RoundingMode;
  /** Undefined where they were not looked at. */
  readonly exceptions?: Readonly<ExceptionRecord>;
  /** What it printed. */
  readonly output?: readonly Printed[];
  /** Undefined where they cannot be seen, as on a real back end. */
  readonly volatiles?: readonly VolatileAccess[];
  /** What it took for granted of each function without a body that it called. */
  readonly claims?: ReadonlyMap<string, ReadonlySet<string>>;
  /** Undefined where they cannot be seen. */
  readonly guarantees?: ReadonlySet<Guarantee>;
  /** Set if all the threads of a block ran. */
  readonly races?: RaceReport;
  /**
   * Whether a race, an absent lane or unwritten shared memory has left undef in its results, or it loaded an
   * ill-formed `x86_fp80`.
   */
  readonly isSpoilt?: boolean;
  /** Set if it gave up in a loop that is certain never to end. */
  readonly endless?: boolean;
  readonly steps: number;
  /** Why this run cannot show a mismatch, if it cannot. */
  readonly doubt?: string;
  readonly guessed?: boolean;
  /** Set if it took an approximate operation's result for exact, as its bounds left one value. */
  readonly narrowed?: 'by-bounds' | 'by-estimate';
  /** Undefined if the outcome was observed on a real back end. */
  readonly settings?: RunSettings;
}

/** Every lane that the caller can see and that may be more than bits. */
export function visibleLanes({ lanes, memory, calls, output = [] }: RunOutcome): Lane[] {
  const visible = lanes.slice();
  for (const allocation of memory.changedAllocations())
    for (const lane of memory.bytesOf(allocation).richLanes()) visible.push(lane);
  for (const call of calls) for (const lane of call.lanes) visible.push(lane);
  const escaped = new Set<Allocation>();
  for (const lane of memory.heap.objects.length > 0 ? visible : []) {
    const sample = sampleOf(lane);
    const object = sample instanceof Pointer ? sample.allocation : undefined;
    if (object?.kind !== 'heap' || escaped.has(object) || !memory.isFilled(object)) continue;
    escaped.add(object);
    for (const held of memory.bytesOf(object).richLanes()) visible.push(held);
  }
  for (const { lane, conversion } of output) if (conversion || typeof lane !== 'bigint') visible.push(lane);
  return visible;
}
