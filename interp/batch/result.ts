import type { NumberType } from '../ir/types.ts';
import { mark } from './marks.ts';
import type { MemoryImage } from './paged/image.ts';
import type { Use } from './uses.ts';
import type { Units } from './workspace.ts';

/** One lane of a function's result, for every input. */
export interface ResultLane {
  readonly type: NumberType;
  /** The bits, and for more than 32 of them the high words. */
  readonly low: Units;
  readonly high: Units | undefined;
  /** Here `mark.computed` says that it is a computed NaN; for an `i16`, that it is the bits of a half one. */
  readonly marks: Uint32Array;
}

/** A number in memory that the program may write and the caller can read. */
export interface StoredLane {
  readonly final: ResultLane;
  readonly initial: () => ResultLane;
}

export interface MadeUse extends Use {
  /** Not zero for the inputs that make it. */
  readonly made: Uint32Array;
  /** Whether it holds for every input that ends without UB. */
  readonly isAlways: boolean;
}

type BatchOutcome = 'ub' | 'gave-up' | readonly (bigint | 'poison')[];

/** One behaviour of a program for each input of a batch. Columns of zeros are shared, so none may be written. */
export class BatchResult {
  readonly count: number;
  readonly lanes: readonly ResultLane[];
  /** `mark.ub`, `mark.gaveUp`, and the freedoms through which another behaviour might have UB. */
  readonly status: Uint32Array;
  /** The freedoms that decided which way an input went. They bear on all its lanes. */
  readonly pathMarks: Uint32Array;
  /** By the object's name and the offset from its start, as in `%p 8`. All other memory is as it was. */
  readonly stored: ReadonlyMap<string, StoredLane>;

  /** What the program took for granted about the caller's memory. Machine code does not tell. */
  readonly uses: readonly MadeUse[];
  /** For a program with paged memory, in place of those two. */
  image: MemoryImage | undefined;
  /** For any other: runs it again with paged memory, if it can be, so that it can be compared with such a one. */
  asPaged: (() => BatchResult | undefined) | undefined;
  /** Runs it again on the same inputs, each time with other signs where those are open. */
  otherBehaviours: (() => Iterable<BatchResult>) | undefined;

  constructor(
    status: Uint32Array,
    pathMarks: Uint32Array,
    lanes: readonly ResultLane[],
    stored: ReadonlyMap<string, StoredLane> = new Map(),
    uses: readonly MadeUse[] = [],
  ) {
    this.uses = uses;
    this.stored = stored;
    this.count = status.length;
    this.status = status;
    this.pathMarks = pathMarks;
    this.lanes = lanes;
  }

  outcome(input: number): BatchOutcome {
    if (this.status[input] & mark.ub) return 'ub';
    if (this.status[input] & mark.gaveUp) return 'gave-up';
    return this.lanes.map(({ low, high, marks }) =>
      marks[input] & mark.poison ? 'poison' : (BigInt(high?.[input] ?? 0) << 32n) | BigInt(low[input]),
    );
  }
}
