import { type Input, InputBatch, inputKind } from '../signature/inputs.ts';

/** Most inputs that need more steps than this need far more, so they wait until the others are done. */
export const shortRunSteps = 20_000;
/** After this many have been too long for a short run, no more are tried without need. */
export const longInputsTried = 16;
/** Enough for a pass, though some test nothing. An enumeration has no kinds, so more of its inputs are kept. */
const kept = { ofEachKind: 160, other: 320 } as const;
/** So many long inputs are tried with each share of the step limit. */
const attempts = [
  { inputs: 8, share: 1 / 64 },
  { inputs: 2, share: 1 / 8 },
  { inputs: 1, share: 1 },
] as const;

export interface Postponed {
  readonly input: () => Input;
  readonly kind: number;
}

/** The steps that one function may spend on runs that reach their limit. It is what an endless loop costs. */
export interface Allowance {
  steps: number;
}
export const allowanceFor = (maxSteps: number): Allowance => ({ steps: maxSteps });

export function batchOf(slots: InputBatch['slots'], entries: readonly Postponed[]): InputBatch {
  const batch = InputBatch.of(
    slots,
    entries.map(({ input }) => input()),
  );
  batch.kinds = Uint8Array.from(entries, ({ kind }) => kind);
  return batch;
}

/** A sample of the inputs that the filter gave up on, and that no short run of the reference has settled. */
export class PostponedInputs {
  private long: Postponed[] = [];
  private readonly others: Postponed[] = [];
  private readonly counts = [0, 0, 0, 0];

  /** Whether some input is known to be too long for a short run. */
  get hasLong(): boolean {
    return this.long.length > 0;
  }

  add(batch: InputBatch, index: number, isLong: boolean): void {
    const kind = batch.kindOf(index);
    const isTried = isLong && this.long.length < longInputsTried;
    if (!isTried && this.counts[kind]++ >= (kind === inputKind.other ? kept.other : kept.ofEachKind)) return;
    (isTried ? this.long : this.others).push({ input: () => batch.row(index), kind });
  }

  /**
   * Tries fewer and fewer long inputs with a higher and higher limit, up to `maxSteps`. `run` gives the steps of an
   * input that ends, which is then no longer postponed. The result is the most that one took, or 0 if none ended.
   */
  deepen(maxSteps: number, allowance: Allowance, run: (entry: Postponed, limit: number) => number | undefined): number {
    let longest = 0;
    for (const { inputs, share } of attempts) {
      const limit = Math.floor(maxSteps * share);
      if (limit <= shortRunSteps && share < 1) continue;
      // The last ones are of other kinds than the first, which are all special.
      for (const entry of this.long.slice(-inputs)) {
        if (allowance.steps <= 0) return longest;
        const steps = run(entry, limit);
        if (steps === undefined) allowance.steps -= limit;
        else [longest, this.long] = [Math.max(longest, steps), this.long.filter((other) => other !== entry)];
      }
    }
    return longest;
  }

  takeAll(): Postponed[] {
    return [...this.long.splice(0), ...this.others.splice(0)];
  }
}
