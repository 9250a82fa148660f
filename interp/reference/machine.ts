import { runLimits } from '../base/limits.ts';
import type { RoundingMode } from '../float/round.ts';
import type { Instruction } from '../ir/instructions.ts';
import type { IrFunction } from '../ir/module.ts';
import type { Value } from '../ir/values.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import type { Input, InputValue } from '../signature/inputs.ts';
import type { Device } from './bounds/approximate-instruction.ts';
import type { ExactValues } from './bounds/operands.ts';
import type { Exposure } from './callees/exposure.ts';
import type { Chooser } from './chooser.ts';
import type { DenormalEnvironment } from './flushing.ts';
import {
  type Indeterminacy,
  Indeterminate,
  type Lane,
  mergeIndeterminacy,
  type Origin,
  origins,
  Pending,
  Pointer,
  rounded,
  sampleOf,
  Undef,
  Unrounded,
} from './lanes.ts';
import type { Printed } from './library/output.ts';
import type { Memory } from './memory.ts';
import type { CallRecord, ExceptionRecord, RunOutcome } from './outcome.ts';
import { PromiseLedger } from './promises/ledger.ts';
import type { Dispute, Reading } from './readings.ts';
import type { RaceDetector } from './threads/races.ts';
import type { Suspension } from './threads/suspension.ts';
import type { Thread } from './threads/thread.ts';

/** Ends a run early. It is not an `Error`, because taking a stack trace would cost more than the run. */
export class RunStop {
  readonly kind: 'ub' | 'gave-up' | 'exited';
  readonly reason: string;

  constructor(kind: RunStop['kind'], reason: string) {
    this.kind = kind;
    this.reason = reason;
  }
}

export function undefinedBehaviour(reason: string): never {
  throw new RunStop('ub', reason);
}

/**
 * For a mismatch to be real, the `old` program must be given every freedom that it might have, and the `new` one only
 * those that it certainly has.
 */
type Side = 'old' | 'new';

export type Fusion = 'never' | 'always' | 'open';

type Tracer = (fn: IrFunction, instruction: Instruction, result: readonly Lane[]) => void;

/** Whether one lane of a `select` takes its first arm. `read` gives that lane of any local. */
export type Steering = (select: Instruction, lane: number, read: (local: Value) => Lane) => boolean | undefined;

/** Told of each block that a run enters, by its index. An entry block is entered from -1. */
export type EdgeWatch = (fn: IrFunction, from: number, to: number) => void;

/** Told of each call of a function that has a body, before it runs. */
export type CallWatch = (callee: IrFunction, lanes: readonly Lane[], memory: Memory) => void;

export interface RunSettings {
  readonly side: Side;
  readonly chooser: Chooser;
  readonly maxSteps: number;
  /** Values worth trying for an undef or a frozen poison. */
  readonly hints?: readonly bigint[];
  /** Whether the new program may fuse under `contract`. The old one always may. */
  readonly fuses?: boolean;
  /**
   * Whether the target may also give a NaN with every payload bit set, as GPUs do. With `inverted` it may also clear the
   * quiet bit of that, since older MIPS processors read this bit the other way round.
   */
  readonly ownNans?: boolean | 'inverted';
  /** Whether the program is our model of a target's code. It then gets every freedom that the target might have. */
  readonly modelled?: boolean;
  /** The rules to follow to the letter, on either side. Without it, each side gets what `Side` says. */
  readonly reading?: Reading;
  /** Collects the disputed rules that the run meets. */
  readonly disputes?: Set<Dispute>;
  readonly denormals?: DenormalEnvironment;
  /** What a GPU's approximate instructions give. Without it, they give anything within their bounds. */
  readonly device?: Device;
  /** Fixes whether products are fused into sums where they may be, and rules out other contractions. */
  readonly fusion?: Fusion;
  /** The calls of an earlier run on this input, whose unknown callees do the same again. */
  readonly followed?: readonly CallRecord[];
  /** Whether every value that is made up is marked so, as when a run stands alone. */
  readonly marksInvented?: boolean;
  readonly tracer?: Tracer;
  /** Overrules the constant condition of a `select`, so that one program can stand for many variants. */
  readonly steering?: Steering;
}

export const dependenceOn = (origin: Origin): string => `the outcome depends on ${origins[origin]}`;

/** The state of one run. */
export class AbstractMachine {
  readonly settings: RunSettings;
  readonly memory: Memory;
  /** The answers to work-item queries, and what varies undefined functions, by the slot's owner. */
  readonly surroundings: ReadonlyMap<string, InputValue>;
  readonly calls: CallRecord[] = [];
  readonly output: Printed[] = [];
  /** Those of the thread that is running. */
  promises: PromiseLedger = new PromiseLedger(this);
  /** These two are set while the threads of a launch run. */
  thread: Thread | undefined;
  races: RaceDetector | undefined;
  /** Set from when a thread comes to a collective until all its calls have returned. */
  waiting: Suspension | undefined;
  input: Input = [];
  hasAtomics = false;
  /** Whether it has read an ill-formed `x86_fp80` from memory, as where two buffers overlap. */
  loadedIllFormed = false;
  exposure: Exposure | undefined;
  edgeWatch: EdgeWatch | undefined;
  callWatch: CallWatch | undefined;
  stepsLeft: number;
  depth = 0;
  rounding: RoundingMode = 'tonearest';
  exceptions: ExceptionRecord | undefined;
  /** Why this run cannot show a mismatch, if it cannot. */
  doubt: string | undefined;
  /** Whether it made up a value, so that hints could lead it elsewhere. */
  guessed = false;
  /** The last function without a body that returned a pointer. It points to no object. */
  madeUpPointer: string | undefined;
  narrowed: RunOutcome['narrowed'];
  /** Kept only for a program whose operations may be regrouped. */
  exactValues: ExactValues | undefined;

  constructor(settings: RunSettings, memory: Memory, surroundings: ReadonlyMap<string, InputValue>) {
    this.settings = settings;
    this.memory = memory;
    this.surroundings = surroundings;
    this.stepsLeft = settings.maxSteps;
  }

  /** Counts work on many bytes as steps, or a short loop over a large object would escape the step limit. */
  chargeBytes(sizeBytes: number): void {
    this.stepsLeft -= Math.min(sizeBytes, runLimits.memoryBytes) >> 4;
  }

  /** Makes the choice that a lane waits for. */
  take({ choice, options }: Pending): void {
    if (choice.taken < 0) choice.taken = this.settings.chooser.choose(options.length, choice.site);
  }

  /** The lane with its choice made. Vagueness is the caller's concern. */
  settle(lane: Lane): bigint | typeof POISON | Undef | Pointer {
    const sample = sampleOf(lane);
    if (!(sample instanceof Pending)) return sample instanceof Unrounded ? sample.bits : sample;
    this.take(sample);
    return rounded(sample.options[sample.choice.taken]);
  }

  /** Notes that the course of the run depends on a value whose behaviours are not all listed. */
  dependOn({ origin }: Indeterminacy): void {
    // Any other sample is a behaviour that the new program really has.
    if (this.settings.side === 'old' || origin === 'invented' || (this.settings.modelled && origin === 'rewrite'))
      this.doubt ??= dependenceOn(origin);
  }

  /** A result that was computed from indeterminate values. */
  markIndeterminate(lane: Lane, indeterminacy: Indeterminacy | undefined): Lane {
    if (!indeterminacy) return lane;
    if (lane === POISON) {
      if (this.settings.side === 'new') this.dependOn(indeterminacy);
      return lane;
    }
    if (!(lane instanceof Indeterminate)) return new Indeterminate(lane, indeterminacy);
    return new Indeterminate(lane.sample, mergeIndeterminacy(lane, indeterminacy) ?? indeterminacy);
  }

  /** It is UB if the lane is poison or undef. */
  requireDefined(lane: Lane, what: string): void {
    if (typeof lane === 'bigint') return;
    if (lane instanceof Indeterminate && (lane.mayBePoison || lane.origin === 'undef')) this.dependOn(lane);
    const sample = sampleOf(lane);
    const mayBePoison = sample === POISON || (sample instanceof Pending && sample.options.includes(POISON));
    if (mayBePoison && this.settle(sample) === POISON) undefinedBehaviour(`${what} is poison`);
    const varies =
      lane instanceof Indeterminate &&
      lane.origin === 'undef' &&
      sample instanceof Pending &&
      sample.choice.ofUndef &&
      !sample.computedNan;
    if (sample instanceof Undef || varies) undefinedBehaviour(`${what} is undef`);
  }

  /** The value of a lane that steers the run: a condition, a divisor, a length. */
  decide(lane: Lane, what: string): bigint {
    if (typeof lane === 'bigint') return lane;
    const value = this.decideAny(lane, what);
    return typeof value === 'bigint' ? value : value.address;
  }

  decidePointer(lane: Lane, what: string): Pointer {
    if (lane instanceof Pointer) return lane;
    const value = this.decideAny(lane, what);
    return typeof value === 'bigint' ? new Pointer(value, undefined) : value;
  }

  private decideAny(lane: Lane, what: string): bigint | Pointer {
    if (lane instanceof Indeterminate) this.dependOn(lane);
    this.requireDefined(lane, what);
    return this.settle(lane) as bigint | Pointer;
  }
}
