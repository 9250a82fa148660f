import { stepLimitReason } from '../../interp/reference/function-body.ts';
import type { Judgement } from '../../interp/refinement/judge.ts';
import { countCodes, indicesWith, screening } from '../../interp/refinement/screening.ts';
import type { Input, InputBatch } from '../../interp/signature/inputs.ts';
import { placement } from '../../interp/signature/shape.ts';
import type { Effort } from './effort.ts';
import type { Mismatch } from './judge.ts';
import { severityOf, wrongNumberSeverity } from './symptom.ts';

/** What a run costs besides its instructions, in steps. */
const runOverheadSteps = 20;
/** Most inputs that need more steps than this need far more, so they wait until the others are done. */
const shortRunSteps = [20_000, 20_000, 20_000, 2_500];
/** Each batch gets this many runs whatever the budget, since the last one holds the only poison inputs. */
const runsPerBatch = 12;
const runsWhenUndecided = 512;
/** After a mismatch of a mild kind, this many inputs of each batch are tried in search of a wrong number. */
const triesForWorse = 32;
/** Inputs on which the batch engine gave up get no more runs once this many have been too long here too. */
const longInputsTried = 16;

/** Asks the reference about input `index` of a batch. */
export type Decide = (input: Input, maxSteps: number, index: number) => Judgement;

interface BatchInHand {
  readonly batch: InputBatch;
  readonly decide: Decide;
  readonly isFiltered: boolean;
  readonly runsBefore: number;
}

/** Some inputs of a batch. Once a budget is spent most batches ask nothing, so the list is made only when it is wanted. */
interface Selection {
  readonly count: number;
  readonly list: () => Uint32Array;
}
const selectionOf = (indices: Uint32Array): Selection => ({ count: indices.length, list: () => indices });

type LongInput = Extract<Judgement, { kind: 'gave-up' }> & { readonly input: Input };

export interface TestSummary {
  readonly inputs: number;
  /** The inputs that a limit or the budget left unjudged. */
  readonly skipped: number;
  /** Whether every behaviour on every input was judged. */
  readonly complete: boolean;
  readonly worst: { readonly input: Input; readonly mismatch: Mismatch } | undefined;
  /** Why a test that found no mismatch is no pass either. */
  readonly doubt: string | undefined;
}

/** Every index below `count`, in an order whose every beginning is spread over the whole range. */
function* spread(count: number): Generator<number> {
  const head = Math.min(count, 16);
  for (let index = 0; index < head; index++) yield index;
  const rest = count - head;
  if (rest > 0) yield head;
  for (let gap = 2 ** Math.ceil(Math.log2(Math.max(1, rest))); gap > 1; gap /= 2) {
    for (let index = gap / 2; index < rest; index += gap) yield head + index;
  }
}

/** Tells whether each pointer of an input has a buffer of its own. */
function ownBuffersTest({ slots, columns }: InputBatch): (index: number) => boolean {
  const placements = columns.filter((_, slot) => slots[slot].role === 'placement');
  const own = Number(placement.own);
  return (index) => placements.every((column) => column[index] === own);
}

/** The comparison of two programs over many inputs: it takes the filter's codes, and asks the reference about the rest. */
export class RefinementTest {
  private agreed = 0;
  private vacuous = 0;
  private skipped = 0;
  private complete = true;
  private undecided: string | undefined;
  private worst: TestSummary['worst'];
  private readonly stepsUsed: () => number;
  private readonly effort: Effort;
  private readonly budgetSteps: number;
  private runs = 0;
  private judged = 0;
  private chosenLeft: number;
  private excusableLeft: number;
  private overlappingLeft: number;
  private unknownLeft: number;
  private readonly long: LongInput[] = [];

  /** `stepsUsed` tells what the reference has spent on this test so far. */
  constructor(stepsUsed: () => number, effort: Effort, budgetSteps: number, exhaustive: boolean) {
    this.stepsUsed = stepsUsed;
    this.effort = effort;
    this.budgetSteps = budgetSteps;
    this.excusableLeft = effort.excusableInputs;
    this.overlappingLeft = effort.overlappingInputs;
    this.unknownLeft = effort.referenceInputs;
    // A proof needs every input with a choice in it, if there are not too many.
    this.chosenLeft = effort.chosenInputs * (exhaustive && effort.sweeps > 0 ? 32 : 1);
  }

  /** `ifNoneRan` explains a test in which no input agreed, where the caller knows better. */
  summary(ifNoneRan?: string): TestSummary {
    const { agreed, vacuous, judged, skipped, complete, worst } = this;
    const idle =
      vacuous > 0 ? 'on every input tried, the old program has UB or gives only poison' : 'the step budget ran out';
    const doubt = this.undecided ?? (agreed > 0 ? undefined : (ifNoneRan ?? idle));
    return { inputs: agreed + vacuous + judged, skipped, complete, worst, doubt };
  }

  /** For inputs that were found to agree without being in any batch. */
  addAgreeing(count: number): void {
    this.agreed += count;
  }

  /** For inputs that were coded as vacuous only because the compiled code was not run on them, maybe for a reason. */
  addNotRun(count: number, reason?: string): void {
    this.vacuous -= count;
    this.skipped += count;
    this.complete &&= count === 0;
    this.undecided ??= reason;
  }

  get isOver(): boolean {
    return this.worst !== undefined && (severityOf(this.worst.mismatch) >= wrongNumberSeverity || this.isSpent);
  }

  private get isSpent(): boolean {
    const steps = this.stepsUsed() + this.runs * runOverheadSteps;
    // Once the verdict is no pass, further runs can only turn it into a mismatch, which they seldom do.
    const runsAllowed =
      this.undecided === undefined ? this.effort.referenceRuns : Math.min(this.effort.referenceRuns, runsWhenUndecided);
    return steps > this.budgetSteps || this.runs >= runsAllowed;
  }

  /** Without codes, every input needs the reference. */
  examine(batch: InputBatch, codes: Uint8Array | undefined, decide: Decide): void {
    const given = codes ?? new Uint8Array(batch.count).fill(screening.suspect);
    const counts = countCodes(given);
    this.agreed += counts[screening.agree];
    this.vacuous += counts[screening.vacuous];
    if (counts[screening.agree] + counts[screening.vacuous] === batch.count) return;
    const inHand = { batch, decide, isFiltered: codes !== undefined, runsBefore: this.runs };
    const having = (code: number): Selection => ({
      count: counts[code],
      list: () => indicesWith(given, code, counts[code]),
    });
    const wantsUnknown = (): boolean => this.long.length < longInputsTried && this.unknownLeft-- > 0;
    const hasOwnBuffers = ownBuffersTest(batch);
    const unknown = having(screening.unknown).list();
    const unasked =
      this.ask(inHand, having(screening.suspect), () => true) +
      this.ask(inHand, having(screening.excusable), () => this.excusableLeft-- > 0) +
      this.ask(inHand, having(screening.approximate), () => this.undecided === undefined && this.excusableLeft-- > 0) +
      this.ask(inHand, selectionOf(unknown.filter(hasOwnBuffers)), wantsUnknown);
    this.skipped += unasked;
    // The filter runs no input whose pointers overlap. The reference takes a sample, and the rest do not count.
    const overlapping = selectionOf(unknown.filter((index) => !hasOwnBuffers(index)));
    this.ask(inHand, overlapping, () => wantsUnknown() && this.overlappingLeft-- > 0);
    const agreeing = this.ask(inHand, having(screening.chosen), () => this.chosenLeft-- > 0);
    this.agreed += agreeing;
  }

  /** Gives the inputs that were too long for a short run the full limit, as far as `allowance` steps go. */
  retryLongInputs(allowance: { steps: number }, decide: Decide): void {
    const urgent = this.long.filter(({ side }) => side === 'new' || this.agreed === 0);
    for (const entry of urgent.length > 0 ? urgent : this.long.slice(0, 1)) {
      if (this.worst) return;
      const maxSteps = urgent.length > 0 ? this.effort.maxSteps : Math.min(this.effort.maxSteps, this.budgetSteps / 4);
      const spentBefore = this.stepsUsed();
      const retried = entry.reason === stepLimitReason && allowance.steps > 0;
      const judgement = retried ? decide(entry.input, maxSteps, 0) : entry;
      allowance.steps -= this.stepsUsed() - spentBefore;
      if (judgement.kind !== 'gave-up') {
        this.skipped--;
        this.record(entry.input, judgement);
        if (entry.side === 'old') return;
      } else if (judgement.side === 'new') this.undecided ??= `in the new program only, ${judgement.reason}`;
    }
    if (this.agreed === 0 && this.long.length > 0) this.undecided ??= this.long[0].reason;
  }

  /** Asks the reference about these inputs for as long as they are wanted, and gives the number that are left. */
  private ask(
    { batch, decide, isFiltered, runsBefore }: BatchInHand,
    { count, list }: Selection,
    wanted: () => boolean,
  ): number {
    let indices: Uint32Array | undefined;
    let left = count;
    let sinceMismatch = 0;
    for (const position of spread(count)) {
      const isSpent = this.isSpent && this.runs >= runsBefore + runsPerBatch;
      if (this.isOver || isSpent || !wanted() || (this.worst && isFiltered && sinceMismatch++ >= triesForWorse)) break;
      indices ??= list();
      const index = indices[position];
      const shortSteps = shortRunSteps[Math.min(this.long.length, shortRunSteps.length - 1)];
      const maxSteps = Math.min(this.effort.maxSteps, shortSteps);
      const input = batch.row(index);
      this.runs++;
      this.record(input, decide(input, maxSteps, index));
      left--;
    }
    if (left > 0) this.complete = false;
    return left;
  }

  private record(input: Input, judgement: Judgement): void {
    if (judgement.kind !== 'vacuous' && !(judgement.kind === 'agree' && judgement.complete)) this.complete = false;
    if (judgement.kind === 'agree') this.agreed++;
    else if (judgement.kind === 'vacuous') this.vacuous++;
    else if (judgement.kind === 'gave-up') {
      this.skipped++;
      if (this.long.length < longInputsTried || judgement.side === 'new') this.long.push({ input, ...judgement });
    } else {
      this.judged++;
      if (judgement.kind === 'undecided') this.undecided ??= judgement.reason;
      else if (!this.worst || severityOf(judgement) > severityOf(this.worst.mismatch))
        this.worst = { input, mismatch: judgement };
    }
  }
}
