import { stepLimitReason } from '../../interp/reference/function-body.ts';
import type { Judge, Judgement, Mismatch } from '../../interp/refinement/judge.ts';
import { countCodes, indicesWith, screening } from '../../interp/refinement/screening.ts';
import type { Input, InputBatch } from '../../interp/signature/inputs.ts';
import { placement } from '../../interp/signature/shape.ts';
import type { Effort } from './effort.ts';
import { severityOf, wrongNumberSeverity } from './finding.ts';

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

/** The judge, and how it is asked about one input of a batch. Made when first needed: most pairs never need it. */
export interface Court {
  readonly judge: Judge;
  decide(input: Input, maxSteps: number): Judgement;
}

/** One batch before the court. */
interface Hearing {
  readonly batch: InputBatch;
  readonly decide: ((index: number, maxSteps: number) => Judgement) | undefined;
  readonly isFiltered: boolean;
  readonly runsBefore: number;
}

/** Some inputs of a batch. Once a budget is spent most batches ask nothing, so the list is made only when it is wanted. */
interface Docket {
  readonly count: number;
  readonly list: () => Uint32Array;
}

const docketOf = (indices: Uint32Array): Docket => ({ count: indices.length, list: () => indices });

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
export class Trial {
  /** The inputs that agree, those that test nothing, and those that a limit or the budget left unjudged. */
  agreed = 0;
  vacuous = 0;
  skipped = 0;
  /** Whether every behaviour on every input so far was judged. */
  complete = true;
  undecided: string | undefined;
  worst: { readonly input: Input; readonly mismatch: Mismatch } | undefined;
  private court: Court | undefined;
  private readonly openCourt: () => Court;
  private readonly effort: Effort;
  private readonly budgetSteps: number;
  private runs = 0;
  private judged = 0;
  private chosenLeft: number;
  private excusableLeft: number;
  private overlappingLeft: number;
  private unknownLeft: number;
  private readonly long: { readonly input: Input; readonly side: 'old' | 'new'; readonly reason: string }[] = [];

  constructor(openCourt: () => Court, effort: Effort, budgetSteps: number, exhaustive: boolean) {
    this.openCourt = openCourt;
    this.effort = effort;
    this.budgetSteps = budgetSteps;
    this.excusableLeft = effort.excusableInputs;
    this.overlappingLeft = effort.overlappingInputs;
    this.unknownLeft = effort.referenceInputs;
    // A proof needs every input with a choice in it, if there are not too many.
    this.chosenLeft = effort.chosenInputs * (exhaustive && effort.sweeps > 0 ? 32 : 1);
  }

  get inputs(): number {
    return this.agreed + this.vacuous + this.judged;
  }

  get isOver(): boolean {
    return this.worst !== undefined && (severityOf(this.worst.mismatch) >= wrongNumberSeverity || this.isSpent);
  }

  get isSpent(): boolean {
    const steps = (this.court?.judge.steps ?? 0) + this.runs * runOverheadSteps;
    // Once the verdict is no pass, further runs can only turn it into a mismatch, which they seldom do.
    const runsAllowed =
      this.undecided === undefined ? this.effort.referenceRuns : Math.min(this.effort.referenceRuns, runsWhenUndecided);
    return steps > this.budgetSteps || this.runs >= runsAllowed;
  }

  /** Without codes, every input needs the reference. `decide` takes the place of the court's own. */
  examine(batch: InputBatch, codes: Uint8Array | undefined, decide?: Hearing['decide']): void {
    const given = codes ?? new Uint8Array(batch.count).fill(screening.suspect);
    const counts = countCodes(given);
    this.agreed += counts[screening.agree];
    this.vacuous += counts[screening.vacuous];
    if (counts[screening.agree] + counts[screening.vacuous] === batch.count) return;
    const hearing = { batch, decide, isFiltered: codes !== undefined, runsBefore: this.runs };
    const having = (code: number): Docket => ({
      count: counts[code],
      list: () => indicesWith(given, code, counts[code]),
    });
    const wantsUnknown = (): boolean => this.long.length < longInputsTried && this.unknownLeft-- > 0;
    const hasOwnBuffers = ownBuffersTest(batch);
    const unknown = having(screening.unknown).list();
    const unasked =
      this.ask(hearing, having(screening.suspect), () => true) +
      this.ask(hearing, having(screening.excusable), () => this.excusableLeft-- > 0) +
      this.ask(hearing, having(screening.approximate), () => this.undecided === undefined && this.excusableLeft-- > 0) +
      this.ask(hearing, docketOf(unknown.filter(hasOwnBuffers)), wantsUnknown);
    this.skipped += unasked;
    // The filter runs no input whose pointers overlap. The reference takes a sample, and the rest do not count.
    const overlapping = docketOf(unknown.filter((index) => !hasOwnBuffers(index)));
    this.ask(hearing, overlapping, () => wantsUnknown() && this.overlappingLeft-- > 0);
    const agreeing = this.ask(hearing, having(screening.chosen), () => this.chosenLeft-- > 0);
    this.agreed += agreeing;
  }

  /** Gives the inputs that were too long for a short run the full limit, as far as `allowance` steps go. */
  retryLongInputs(allowance: { steps: number }): void {
    const urgent = this.long.filter(({ side }) => side === 'new' || this.agreed === 0);
    for (const entry of urgent.length > 0 ? urgent : this.long.slice(0, 1)) {
      if (this.worst) return;
      const maxSteps = urgent.length > 0 ? this.effort.maxSteps : Math.min(this.effort.maxSteps, this.budgetSteps / 4);
      const spentBefore = this.court?.judge.steps ?? 0;
      const retried = entry.reason === stepLimitReason && allowance.steps > 0;
      const judgement = retried ? this.decide(entry.input, maxSteps) : ({ ...entry, kind: 'gave-up' } as const);
      allowance.steps -= (this.court?.judge.steps ?? 0) - spentBefore;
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
    { batch, decide, isFiltered, runsBefore }: Hearing,
    { count, list }: Docket,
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
      this.record(input, decide ? this.counted(decide(index, maxSteps)) : this.decide(input, maxSteps));
      left--;
    }
    if (left > 0) this.complete = false;
    return left;
  }

  private decide(input: Input, maxSteps: number): Judgement {
    this.court ??= this.openCourt();
    return this.counted(this.court.decide(input, maxSteps));
  }

  private counted(judgement: Judgement): Judgement {
    this.court ??= this.openCourt();
    this.runs++;
    return judgement;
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
