import { isKnownZero } from '../../interp/batch/collector.ts';
import { mark } from '../../interp/batch/marks.ts';
import type { BatchResult } from '../../interp/batch/result.ts';
import { Chooser } from '../../interp/reference/chooser.ts';
import type { Interpreter } from '../../interp/reference/interpreter.ts';
import type { RunOutcome } from '../../interp/reference/outcome.ts';
import type { Effort } from '../../interp/refinement/effort.ts';
import {
  allowanceFor,
  longInputsTried,
  type Postponed,
  shortRunSteps,
} from '../../interp/refinement/postponed-inputs.ts';
import { endlessInputsTried, type RefinementTest } from '../../interp/refinement/refinement-test.ts';
import { type Input, InputBatch, wordsPerValue } from '../../interp/signature/inputs.ts';
import { everyIndex } from '../subjects/native/row-layout.ts';

const runOverheadSteps = 40;
/** Larger than any batch, so that steps of this size visit every input, and the first few are spread out. */
const scatteringPrime = 1_299_709;

/** The inputs of a batch that may be run. */
export interface Admitted {
  /** Those that the filter has a result for, in order, and then `referred` that only the reference knows. */
  readonly chosen: Uint32Array;
  readonly referred: number;
  /** How many others have UB or hold poison. */
  readonly vacuous: number;
}

/** Says that a batch is there to make up what a pass lacks. */
export interface Needed {
  /** In place of a short run. */
  readonly runSteps?: number;
  /** So many inputs at its start are admitted at any cost. */
  readonly first?: number;
}

function sortByStatus(
  { count, poison }: InputBatch,
  status: Uint32Array | undefined,
): { filtered: Uint32Array; unknown: number[]; vacuous: number } {
  const columns = poison.filter((column) => column !== undefined);
  if (status && isKnownZero(status) && columns.length === 0)
    return { filtered: everyIndex(count), unknown: [], vacuous: 0 };
  const filtered = new Uint32Array(count);
  const unknown: number[] = [];
  let [kept, vacuous] = [0, 0];
  for (let input = 0; input < count; input++) {
    let poisoned = 0;
    for (let at = 0; at < columns.length; at++) poisoned |= columns[at][input];
    const marks = status ? status[input] : mark.gaveUp;
    if (poisoned || marks & mark.ub) vacuous++;
    else if (marks & mark.gaveUp) unknown.push(input);
    else filtered[kept++] = input;
  }
  return { filtered: kept === count ? everyIndex(count) : filtered.subarray(0, kept), unknown, vacuous };
}

/** At most `room` of the inputs, evenly spread, so that every kind of input keeps its share. */
export function thinned(admitted: Admitted, room: number): Admitted {
  const { chosen, referred } = admitted;
  if (chosen.length <= room) return admitted;
  // The reference has paid for its inputs, and only they can have pointers that overlap.
  const filtered = chosen.length - referred;
  const keptReferred = Math.min(referred, Math.max(room >> 1, room - filtered));
  const spaced = (some: Uint32Array, count: number): number[] =>
    Array.from({ length: count }, (_, at) => some[Math.floor((at * some.length) / count)]);
  const kept = [
    ...spaced(chosen.subarray(0, filtered), room - keptReferred),
    ...spaced(chosen.subarray(filtered), keptReferred),
  ];
  return { ...admitted, chosen: Uint32Array.from(kept), referred: keptReferred };
}

/** The inputs of a batch from one index up to another. */
export function pieceOf(batch: InputBatch, from: number, to: number): InputBatch {
  const piece = new InputBatch(batch.slots, Math.min(to, batch.count) - from);
  for (const [slot, { type }] of batch.slots.entries()) {
    piece.columns[slot].set(batch.columns[slot].subarray(from * wordsPerValue(type), to * wordsPerValue(type)));
    piece.poison[slot] = batch.poison[slot]?.subarray(from, to);
  }
  piece.kinds = batch.kinds?.subarray(from, to);
  piece.expectedSteps = batch.expectedSteps;
  return piece;
}

/** Lets an input be run only if it holds no poison and an engine has seen the program end on it without UB. */
export class Admission {
  /** Why the reference gave up on an input, if it did. */
  longInputReason: string | undefined;
  private readonly interpreter: () => Interpreter;
  private readonly effort: Effort;
  private readonly test: RefinementTest;
  private steps = 0;
  private longRuns = 0;
  private referralsLeft: number;

  /** With `samples`, the reference is asked about only some of the inputs that the filter gives up on. */
  constructor(interpreter: () => Interpreter, effort: Effort, test: RefinementTest, samples: boolean) {
    this.interpreter = interpreter;
    this.effort = effort;
    this.test = test;
    this.referralsLeft = samples ? effort.referenceInputs : Number.POSITIVE_INFINITY;
  }

  /** The inputs that are left out are postponed. With `need`, the reference goes on past its budget. */
  admit(batch: InputBatch, expected: BatchResult | undefined, need?: Needed): Admitted {
    const { filtered, unknown, ...counts } = sortByStatus(batch, expected?.status);
    const { effort, test } = this;
    const referred: number[] = [];
    const tested = need && test.tested.copy();
    for (const input of tested ? filtered : []) tested?.add(batch.kindOf(input));
    const longBefore = this.longRuns;
    for (let turn = 0; turn < unknown.length; turn++) {
      const input = unknown[(turn * scatteringPrime) % unknown.length];
      const isUnlimited = test.judgesAll && this.longRuns < endlessInputsTried;
      const isAffordable = this.steps < effort.budgetSteps && this.referralsLeft-- > 0;
      const hasHope = this.longRuns - longBefore < longInputsTried + 8 * referred.length;
      // The judge runs each input again.
      const isNeeded =
        input < (need?.first ?? 0) || (tested?.wants(batch.kindOf(input)) && 2 * this.steps < effort.limitSteps);
      if (!isUnlimited && !(hasHope && (isAffordable || isNeeded || test.judgesAll))) {
        test.postponed.add(batch, input, false);
        continue;
      }
      const limit = isUnlimited
        ? effort.maxSteps
        : Math.min(effort.maxSteps, need?.runSteps ?? Math.max(shortRunSteps, 4 * (batch.expectedSteps ?? 0)));
      const { kind } = this.run(batch.row(input), limit);
      if (kind === 'gave-up') test.postponed.add(batch, input, !isUnlimited);
      else if (kind !== 'returned') counts.vacuous++;
      else {
        referred.push(input);
        tested?.add(batch.kindOf(input));
      }
    }
    if (referred.length === 0) return { chosen: filtered, referred: 0, ...counts };
    const chosen = new Uint32Array(filtered.length + referred.length);
    chosen.set(filtered);
    chosen.set(referred, filtered.length);
    return { chosen, referred: referred.length, ...counts };
  }

  /** The postponed inputs that end within the full limit, of the few that are tried, and the most steps that one took. */
  findLongInputs(): { ended: Postponed[]; longestSteps: number } {
    const { maxSteps } = this.effort;
    const ended: Postponed[] = [];
    const stepsBefore = this.steps;
    const longestSteps = this.test.postponed.deepen(maxSteps, allowanceFor(maxSteps), (entry, limit) => {
      const { kind, steps } = this.run(entry.input(), limit);
      if (kind !== 'gave-up') ended.push(entry);
      return kind === 'gave-up' ? undefined : steps;
    });
    this.steps = stepsBefore;
    return { ended, longestSteps };
  }

  private run(input: Input, maxSteps: number): RunOutcome {
    const outcome = this.interpreter().run(input, { side: 'old', chooser: new Chooser(), maxSteps });
    this.steps += outcome.steps + runOverheadSteps;
    if (outcome.kind === 'gave-up') [this.longRuns, this.longInputReason] = [this.longRuns + 1, outcome.reason];
    return outcome;
  }
}
