import { isKnownZero } from '../../interp/batch/collector.ts';
import { mark } from '../../interp/batch/marks.ts';
import type { BatchResult } from '../../interp/batch/result.ts';
import { Chooser } from '../../interp/reference/chooser.ts';
import type { Interpreter } from '../../interp/reference/interpreter.ts';
import type { Effort } from '../../interp/refinement/effort.ts';
import type { InputBatch } from '../../interp/signature/inputs.ts';
import { everyIndex } from '../subjects/native/row-layout.ts';

/** Inputs that need more steps than this are run only if there are no others. */
const shortRunSteps = 20_000;
const runOverheadSteps = 40;
/** Larger than any batch, so that steps of this size visit every input, and the first few are spread out. */
const scatteringPrime = 1_299_709;

/** The inputs of a batch that may be run. */
export interface Admitted {
  /** Those that the filter has a result for, in order, and then `referred` that only the reference knows. */
  readonly chosen: Uint32Array;
  readonly referred: number;
  /** How many others have UB. */
  readonly vacuous: number;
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
    if (poisoned) continue;
    if (marks & mark.ub) vacuous++;
    else if (marks & mark.gaveUp) unknown.push(input);
    else filtered[kept++] = input;
  }
  return { filtered: kept === count ? everyIndex(count) : filtered.subarray(0, kept), unknown, vacuous };
}

/** Lets an input be run only if it holds no poison and an engine has seen the program end on it without UB. */
export class Admission {
  /** Why the reference gave up on an input, if it did. */
  longInputReason: string | undefined;
  private readonly interpreter: () => Interpreter;
  private readonly maxSteps: number;
  private stepsLeft: number;
  private referralsLeft: number;
  private hasAdmitted = false;

  /** With `samples`, the reference is asked about only some of the inputs that the filter gives up on. */
  constructor(interpreter: () => Interpreter, effort: Effort, samples: boolean) {
    this.interpreter = interpreter;
    this.maxSteps = effort.maxSteps;
    this.stepsLeft = effort.budgetSteps;
    this.referralsLeft = samples ? effort.referenceInputs : Number.POSITIVE_INFINITY;
  }

  admit(batch: InputBatch, expected: BatchResult | undefined): Admitted {
    const { filtered, unknown, ...counts } = sortByStatus(batch, expected?.status);
    const referred: number[] = [];
    let long: number | undefined;
    const refer = (input: number, maxSteps: number): void => {
      const settings = { side: 'old', chooser: new Chooser(), maxSteps } as const;
      const { kind, steps, reason } = this.interpreter().run(batch.row(input), settings);
      this.stepsLeft -= steps + runOverheadSteps;
      if (kind === 'gave-up') [long, this.longInputReason] = [long ?? input, reason];
      else if (kind === 'returned') referred.push(input);
      else counts.vacuous++;
    };
    for (let turn = 0; turn < unknown.length && this.stepsLeft > 0 && this.referralsLeft-- > 0; turn++)
      refer(unknown[(turn * scatteringPrime) % unknown.length], Math.min(shortRunSteps, this.maxSteps));
    this.hasAdmitted ||= filtered.length + referred.length > 0;
    if (long !== undefined && !this.hasAdmitted) refer(long, this.maxSteps);
    if (referred.length === 0) return { chosen: filtered, referred: 0, ...counts };
    const chosen = new Uint32Array(filtered.length + referred.length);
    chosen.set(filtered);
    chosen.set(referred, filtered.length);
    return { chosen, referred: referred.length, ...counts };
  }
}
