import { runLimits } from '../base/limits.ts';
import type { BatchResult } from '../batch/result.ts';
import { stepLimitReason } from '../reference/function-body.ts';
import { type Input, type InputBatch, inputKind } from '../signature/inputs.ts';
import { placement } from '../signature/placement.ts';
import type { Effort } from './effort.ts';
import { type Decide, type FailingInput, type Witnesses, witnessesIn } from './failing-inputs.ts';
import type { IgnoredInputs } from './ignored-inputs.ts';
import type { Judgement, Mismatch } from './judge.ts';
import { OrdinaryInputs, ordinaryInputsJudged } from './ordinary-inputs.ts';
import { type Allowance, longInputsTried, type Postponed, PostponedInputs, shortRunSteps } from './postponed-inputs.ts';
import { countCodes, indicesWith, screening } from './screening.ts';
import { spread } from './spread.ts';
import { isBetterShown, severityOf, symptomOf, wrongNumberSeverity } from './symptom.ts';
import { inputsForPass, TestedInputs } from './tested-inputs.ts';

/** What a run costs besides its instructions, in steps. */
const runOverheadSteps = 20;
/** Once `after` inputs have been too long, a short run is shorter still. */
const shorterRun = { after: 3, steps: 2_500 } as const;
/** Each batch gets this many runs whatever the budget, since the last one holds the only poison inputs. */
const runsPerBatch = 12;
/** Fewer where inputs differ only in what unknown callees give, as for a `main`, and none has tested anything. */
const runsWhenUndecided = { usual: 512, withoutInputs: 32 } as const;
/** After a mismatch of a mild kind, this many inputs of each batch are tried in search of a wrong number. */
const triesForWorse = 32;
const fewWitnesses = 4;
/** After so many of the user's inputs have reached the step limit, the rest get a short run. */
export const endlessInputsTried = 3;
/** How many steps, and how many times those of the old program, a new one must take to be held endless. */
const endless = { leastSteps: 1_000_000, leastFactor: 16, ampleFactor: 1024 } as const;
const newOnly = 'in the new program only, ';
export const vacuousReason = 'on every input tried, the old program has UB or gives only poison';
export const endlessReason = `${newOnly}${stepLimitReason}`;

/** What a test must know of its inputs. */
export interface InputClaims {
  /** Whether they are all the inputs there are. */
  readonly exhaustive: boolean;
  /** How many must test something for a pass, if not the usual number. */
  readonly needed?: number;
  /** Whether someone chose just these, so that each is judged and no other is sought. */
  readonly listed?: boolean;
  /** Whether they come on top of a search, so that they need not test anything. */
  readonly isExtra?: boolean;
  /** Set if no proof will rest on the test, though it may have every input. */
  readonly provesNothing?: boolean;
  /** Set if nothing is reported, and the caller asks only whether there is a proof, or for one failing input. */
  readonly question?: 'proof' | 'failing-input';
}

/** A batch, and what the filter made of it. Without codes, every input needs the reference. */
export interface Screened {
  readonly batch: InputBatch;
  readonly codes?: Uint8Array;
  /** What the new program gave. */
  readonly actual?: BatchResult;
  /** In place of a short run, for inputs that were postponed. */
  readonly runSteps?: number;
}

interface BatchInHand extends Screened {
  readonly decide: Decide;
  readonly runsBefore: number;
}

/** Some inputs of a batch. Once a budget is spent most batches ask nothing, so the list is made only when it is wanted. */
interface Selection {
  readonly count: number;
  readonly list: () => Uint32Array;
}
const selectionOf = (indices: Uint32Array): Selection => ({ count: indices.length, list: () => indices });

function atMost(count: number): () => boolean {
  let left = count;
  return () => left-- > 0;
}

/** A pass needs every `differing` input judged, enough `unknown` and `approximate` ones, and no `extra` one. */
type Need = 'differing' | 'unknown' | 'approximate' | 'extra';

export interface TestSummary {
  readonly inputs: number;
  /** The inputs that a limit or the budget left unjudged. */
  readonly skipped: number;
  /** Whether every behaviour on every input was judged. */
  readonly complete: boolean;
  readonly worst: FailingInput | undefined;
  /** Why a test that found no mismatch is no pass either. */
  readonly doubt: string | undefined;
  /** Whether the doubt is the new program's doing. */
  readonly blamesSubject: boolean;
  /** The greatest distance seen in an approximate value. */
  readonly ulps: number | undefined;
}

/** Tells whether each pointer of an input has a buffer of its own. */
function ownBuffersTest({ slots, columns }: InputBatch): (index: number) => boolean {
  const placements = columns.filter((_, slot) => slots[slot].role === 'placement');
  const own = Number(placement.own);
  return (index) => placements.every((column) => column[index] === own);
}

/** The comparison of two programs over many inputs: it takes the filter's codes, and asks the reference about the rest. */
export class RefinementTest {
  readonly tested: TestedInputs;
  readonly postponed = new PostponedInputs();
  /** The inputs that were dropped, as they are wrong in a way that is ignored. */
  dropped = 0;
  private vacuous = 0;
  /** The inputs that differ in approximate values, and so far tell nothing. */
  private open = 0;
  private ulps: number | undefined;
  private readonly ordinary: OrdinaryInputs;
  private skipped = 0;
  /** Those of the skipped on which the filter saw a difference. */
  private differing = 0;
  private complete: boolean;
  private undecided: string | undefined;
  private blame: string | undefined;
  private worst: TestSummary['worst'];
  private witnessed: { readonly batch: InputBatch; readonly witnesses: Witnesses } | undefined;
  private readonly stepsUsed: () => number;
  private readonly effort: Effort;
  private readonly claims: InputClaims;
  private readonly ignored: IgnoredInputs | undefined;
  private hasInputs = true;
  private runs = 0;
  private judged = 0;
  private chosenLeft: number;
  private excusableLeft: number;
  private overlappingLeft: number;
  private unknownLeft: number;
  private longRuns = 0;
  private longReason: string | undefined;

  /** `stepsUsed` tells what the reference has spent on this test so far. */
  constructor(stepsUsed: () => number, effort: Effort, claims: InputClaims, ignored?: IgnoredInputs) {
    this.stepsUsed = stepsUsed;
    this.tested = new TestedInputs(claims.needed);
    this.effort = effort;
    this.claims = claims;
    this.complete = !claims.provesNothing;
    this.ignored = ignored;
    this.ordinary = new OrdinaryInputs(!claims.exhaustive && !claims.listed);
    this.excusableLeft = effort.excusableInputs;
    this.overlappingLeft = effort.overlappingInputs;
    this.unknownLeft = effort.referenceInputs;
    // A proof needs every input with a choice in it, if there are not too many.
    this.chosenLeft = effort.chosenInputs * (claims.exhaustive && effort.sweeps > 0 ? 32 : 1);
  }

  /** `longReason` tells why the old program did not end on some input, where only the caller has seen that. */
  summary(longReason = this.longReason): TestSummary {
    const { tested, vacuous, judged, dropped, skipped, complete, worst, blame, ulps } = this;
    const doubt =
      blame ?? this.undecided ?? (this.claims.isExtra ? undefined : (this.ordinary.doubt ?? this.lack(longReason)));
    const inputs = tested.count + vacuous + judged + dropped;
    return { inputs, skipped: skipped + this.open, complete, worst, doubt, ulps, blamesSubject: blame !== undefined };
  }

  /** For inputs that were found to agree without being in any batch. */
  addAgreeing(count: number): void {
    this.tested.add(inputKind.other, count);
  }

  /** For inputs that were coded as vacuous only because the compiled code was not run on them, maybe for a reason. */
  addNotRun(count: number, reason?: string): void {
    this.vacuous -= count;
    this.skipped += count;
    this.complete &&= count === 0;
    this.undecided ??= reason;
  }

  /** For inputs that were skipped, and are about to be examined after all. */
  reopen(count: number): void {
    this.skipped -= count;
  }

  /** The postponed inputs, if a pass needs them. They are not worth a run if no long input was seen to end. */
  takePostponed(longestSteps: number): Postponed[] {
    const taken = this.isShort && (longestSteps > 0 || !this.postponed.hasLong) ? this.postponed.takeAll() : [];
    this.reopen(taken.length);
    return taken;
  }

  /** Whether a proof may still rest on it, so that each input must also hold under every version's reading. */
  get mayProve(): boolean {
    return this.claims.exhaustive && this.complete;
  }

  get hasMismatch(): boolean {
    return this.worst !== undefined;
  }

  get isOver(): boolean {
    if (this.claims.question === 'proof') return this.worst !== undefined || !this.complete;
    return this.worst !== undefined && (severityOf(this.worst.mismatch) >= wrongNumberSeverity || this.isSpent);
  }

  /** Whether no budget may leave an input out. */
  get judgesAll(): boolean {
    return this.claims.listed || (this.effort.judgesAll && this.mayPass && this.skipped === 0);
  }

  /** Whether more inputs are all that a pass lacks. */
  get isShort(): boolean {
    const hasAll = this.claims.listed || (this.claims.exhaustive && this.skipped === 0);
    return this.isOwed && !hasAll && this.tested.shortfall !== undefined;
  }

  /** Whether another sample could make up what is lacking. */
  get wantsSample(): boolean {
    return this.isShort && (this.tested.count > 0 || !this.tested.hasSample);
  }

  /** Whether long inputs are worth the full limit. */
  get wantsLongRuns(): boolean {
    return !this.worst && !this.blame && !this.claims.listed && (this.effort.limitSteps > 0 || this.tested.count === 0);
  }

  examine(screened: Screened, decide: Decide): void {
    this.askAboutBatch(screened, decide);
    this.takeGrossError();
  }

  private inHand({ batch, codes, actual, runSteps }: Screened, decide: Decide): BatchInHand {
    return { batch, codes, actual, runSteps, decide, runsBefore: this.runs };
  }

  private askAboutBatch(screened: Screened, decide: Decide): void {
    const { batch, codes } = screened;
    this.hasInputs = batch.slots.some(({ role }) => role !== 'environment');
    if (batch.isProbe) {
      const inHand = this.inHand(screened, decide);
      for (let index = 0; index < batch.count && !this.worst; index++) this.askAbout(inHand, index, 'extra');
      return;
    }
    const given = codes ?? new Uint8Array(batch.count).fill(screening.unknown);
    const counts = countCodes(given);
    this.tested.noteKinds(batch, given);
    this.addAgreeing(counts[screening.agree]);
    this.vacuous += counts[screening.vacuous];
    if (counts[screening.agree] + counts[screening.vacuous] === batch.count) return;
    if (this.mustLeaveSome(counts)) this.complete = false;
    if (this.claims.question === 'proof' && !this.complete) return;
    const inHand = this.inHand(screened, decide);
    const having = (code: number): Selection => ({
      count: counts[code],
      list: () => indicesWith(given, code, counts[code]),
    });
    const always = (): boolean => true;
    if (!codes) {
      this.ask(inHand, having(screening.unknown), 'unknown', always);
      return;
    }
    if (counts[screening.near] + counts[screening.approximate] > 0) this.ordinary.noteBatch(batch, codes);
    const wantsExcusable = (): boolean => this.excusableLeft-- > 0;
    const wantsUnknown = (): boolean => this.longRuns < longInputsTried && this.unknownLeft-- > 0;
    const hasOwnBuffers = ownBuffersTest(batch);
    const unknown = having(screening.unknown).list();
    const far = this.askAboutOrdinary(inHand, having(screening.approximate).list());
    this.ask(inHand, having(screening.suspect), 'differing', always);
    this.ask(inHand, having(screening.unfinished), 'unknown', always);
    this.ask(inHand, having(screening.excusable), 'differing', wantsExcusable);
    this.ask(inHand, selectionOf(far), 'approximate', atMost(this.effort.approximateInputs));
    this.ask(inHand, having(screening.near), 'approximate', atMost(this.effort.nearInputs));
    this.ask(inHand, selectionOf(unknown.filter(hasOwnBuffers)), 'unknown', wantsUnknown);
    this.ask(inHand, having(screening.long), 'unknown', () => false);
    // The filter leaves out some inputs whose pointers overlap. The reference takes a sample, and the rest do not count.
    const overlapping = selectionOf(unknown.filter((index) => !hasOwnBuffers(index)));
    this.ask(inHand, overlapping, 'extra', () => this.judgesAll || (wantsUnknown() && this.overlappingLeft-- > 0));
    this.addAgreeing(this.ask(inHand, having(screening.chosen), 'extra', () => this.chosenLeft-- > 0));
  }

  /** Whether a batch has more inputs of some code than will be judged, which rules out a proof before any is. */
  private mustLeaveSome(counts: Uint32Array): boolean {
    if (this.claims.listed) return false;
    const { approximateInputs, inputs, judgesAll } = this.effort;
    const mostApproximate = ordinaryInputsJudged + approximateInputs + inputsForPass + inputs;
    return (
      counts[screening.chosen] > this.chosenLeft || (!judgesAll && counts[screening.approximate] > mostApproximate)
    );
  }

  /** Of the inputs that differ in approximate values, ordinary ones have the tightest bounds. Gives the others. */
  private askAboutOrdinary(inHand: BatchInHand, far: Uint32Array): Uint32Array {
    const first = new Set<number>();
    for (const position of spread(this.ordinary.wantsMore ? far.length : 0)) {
      if (this.ordinary.counts(inHand.batch, far[position])) first.add(far[position]);
      if (first.size === ordinaryInputsJudged) break;
    }
    this.ask(inHand, selectionOf(Uint32Array.from(first)), 'differing', () => true);
    this.takeGrossError();
    return first.size > 0 ? far.filter((index) => !first.has(index)) : far;
  }

  private takeGrossError(): void {
    const gross = this.worst ? undefined : this.ordinary.mismatch;
    if (gross && !this.ignored?.drops(gross)) this.worst = gross;
  }

  /** Gives inputs that were too long for a short run up to the full limit. The result is the most steps that one took. */
  retryLongInputs(allowance: Allowance, decide: Decide): number {
    return this.postponed.deepen(this.effort.maxSteps, allowance, ({ input, kind }, limit) => {
      if (!this.wantsLongRuns) return 0;
      const spentBefore = this.stepsUsed();
      const judgement = this.judge(input(), limit, 0, decide);
      if (judgement.kind === 'gave-up') return undefined;
      this.reopen(1);
      this.record(input(), kind, judgement);
      return this.stepsUsed() - spentBefore;
    });
  }

  private get mayPass(): boolean {
    return !this.worst && this.undecided === undefined && this.differing === 0;
  }

  private get steps(): number {
    return this.stepsUsed() + (this.ignored?.steps ?? 0) + this.runs * runOverheadSteps;
  }

  /** Whether the runs that a pass needs are still made, though the budget may be spent. */
  private get isOwed(): boolean {
    return this.mayPass && this.steps < this.effort.limitSteps;
  }

  private get isSpent(): boolean {
    // Once the verdict is no pass, further runs can only turn it into a mismatch, which they seldom do.
    const undecidedRuns = runsWhenUndecided[this.hasInputs || this.tested.count > 0 ? 'usual' : 'withoutInputs'];
    const runsAllowed =
      this.undecided === undefined ? this.effort.referenceRuns : Math.min(this.effort.referenceRuns, undecidedRuns);
    return this.steps > this.effort.budgetSteps || this.runs >= runsAllowed;
  }

  /** Whether a pass still lacks inputs, and those that differ in approximate values are likely to give them. */
  private lacksApproximate({ kinds }: InputBatch): boolean {
    const { tested, open } = this;
    const lacks = tested.count < tested.needed || (kinds !== undefined && tested.lacksKindIn(kinds));
    return this.isOwed && lacks && open < this.effort.inputs / 4;
  }

  /** Why the inputs that agree are not enough for a pass. */
  private lack(longReason: string | undefined): string | undefined {
    const { tested, skipped, differing, dropped, claims } = this;
    if (differing > 0) return `the step budget ran out with ${differing} of the inputs on which they differ unjudged`;
    if (tested.count === 0 && dropped > 0) return 'every input that tested something is wrong in an ignored way';
    if (this.open > tested.count && tested.shortfall && !claims.listed)
      return `${tested.shortfall}: the bounds of its approximate values decide nothing on the others`;
    if (this.open > 0 && claims.listed) return 'the bounds of its approximate values decide nothing on a given input';
    const limit = longReason ?? (skipped > 0 ? 'the step budget ran out' : undefined);
    if (tested.count === 0) return longReason ?? (this.vacuous > 0 || !limit ? vacuousReason : limit);
    if (skipped > 0 && (claims.listed || this.effort.judgesAll))
      return `only ${tested.count} of the inputs tested something, and ${skipped} were left unjudged: ${limit}`;
    const shortfall = skipped === 0 && (claims.listed || claims.exhaustive) ? undefined : tested.shortfall;
    const cause = dropped > 0 ? 'the others are wrong in an ignored way' : 'the others have UB or give only poison';
    return shortfall && `${shortfall}: ${limit ?? cause}`;
  }

  /** Whether the reference can make up what a pass lacks, at the rate of its runs since it had these figures. */
  private isWithinReach(start: { steps: number; count: number; runs: number; longRuns: number }): boolean {
    const gained = this.tested.count - start.count;
    if (this.longRuns - start.longRuns >= longInputsTried + 8 * gained) return false;
    if (this.runs - start.runs < runsPerBatch) return true;
    const stepsEach = (this.steps - start.steps) / Math.max(1, gained);
    return this.steps + stepsEach * (this.tested.needed - this.tested.count) < this.effort.limitSteps || gained === 0;
  }

  /** Asks the reference about these inputs for as long as they are wanted or needed, and gives the number that are left. */
  private ask(inHand: BatchInHand, { count, list }: Selection, need: Need, wanted: () => boolean): number {
    if (count === 0) return 0;
    const { batch, codes, actual, runsBefore } = inHand;
    const { maxSteps } = this.effort;
    const isExplained =
      (need === 'differing' || need === 'approximate') && actual
        ? this.ignored?.explainerFor(batch, actual, maxSteps)
        : undefined;
    const start = { steps: this.steps, count: this.tested.count, runs: this.runs, longRuns: this.longRuns };
    let indices: Uint32Array | undefined;
    let left = count;
    let sinceMismatch = 0;
    let asks = true;
    for (const position of spread(count)) {
      if (this.isOver || (this.worst && codes && sinceMismatch++ >= triesForWorse)) break;
      const isAffordable: boolean = asks && !(this.isSpent && this.runs >= runsBefore + runsPerBatch) && wanted();
      const isFree: boolean = isAffordable || this.claims.listed || (need !== 'extra' && this.judgesAll);
      const isOwed = need === 'differing' ? this.isOwed : need === 'approximate' && this.lacksApproximate(batch);
      if (need !== 'unknown' && !isFree && !isOwed) break;
      // An enumeration has all its inputs only once they are judged.
      const isShort = this.isShort || (this.isOwed && this.tested.count < this.tested.needed);
      asks &&= need !== 'unknown' || isFree || (isShort && this.isWithinReach(start));
      if (!asks && !isShort) break;
      indices ??= list();
      const index = indices[position];
      if (need === 'unknown' && !(asks && (isFree || this.tested.wants(batch.kindOf(index))))) {
        this.postponed.add(batch, index, false);
        continue;
      }
      left--;
      if (isExplained?.(index)) this.drop();
      else this.askAbout(inHand, index, need);
    }
    if (left > 0) this.complete = false;
    if (need !== 'extra') this.skipped += left;
    if (need === 'differing') this.differing += left;
    return left;
  }

  /** Only a wrong number has a cause to confirm. They are sought again in a later batch while there are few. */
  private witnessesFor(mismatch: Mismatch, { batch, codes, decide }: BatchInHand): Witnesses | undefined {
    if (this.claims.question || symptomOf(mismatch) !== 'number') return undefined;
    const { wrong = [], right = [] } = this.witnessed?.witnesses ?? {};
    if (this.witnessed?.batch !== batch && wrong.length < fewWitnesses) {
      const more = witnessesIn(batch, codes, decide, mismatch.before.steps);
      const witnesses = {
        wrong: [...wrong, ...more.wrong],
        right: right.length > more.right.length ? right : more.right,
      };
      this.witnessed = { batch, witnesses };
    }
    return this.witnessed?.witnesses;
  }

  private askAbout(inHand: BatchInHand, index: number, need: Need): void {
    const { batch, codes, decide, runSteps } = inHand;
    // Other inputs that were too long must not cost a differing one its run, which a pass cannot do without.
    const isUnlimited =
      (need === 'differing' && this.differing === 0) ||
      ((need === 'differing' || this.judgesAll) && this.longRuns < endlessInputsTried);
    const shortSteps = runSteps ?? (this.longRuns < shorterRun.after ? shortRunSteps : shorterRun.steps);
    const limit = isUnlimited ? this.effort.maxSteps : Math.min(this.effort.maxSteps, shortSteps);
    const input = batch.row(index);
    this.runs++;
    const judgement = this.judge(input, limit, index, decide);
    const witnesses = judgement.kind === 'mismatch' ? this.witnessesFor(judgement, inHand) : undefined;
    this.record(input, batch.kindOf(index), judgement, witnesses);
    const isApproximate = judgement.kind === 'open' || (judgement.kind === 'agree' && !judgement.complete);
    if (isApproximate && (!codes || codes[index] > screening.near))
      this.ordinary.noteJudged(input, judgement, this.ordinary.counts(batch, index));
    if (judgement.kind !== 'gave-up') return;
    if (need === 'differing') this.differing++;
    if (judgement.reason === stepLimitReason && limit < this.effort.maxSteps) this.postponed.add(batch, index, true);
  }

  /** An input on which only the new program reaches `limit` is given the full limit at once. */
  private judge(input: Input, limit: number, index: number, decide: Decide): Judgement {
    const first = decide(input, limit, index);
    if (first.kind !== 'gave-up' || first.side === 'old' || this.undecided?.startsWith(newOnly)) return first;
    const { maxSteps, limitSteps } = this.effort;
    const judgement = first.reason === stepLimitReason && limit < maxSteps ? decide(input, maxSteps, index) : first;
    if (judgement.kind !== 'gave-up') return judgement;
    this.undecided = `${newOnly}${judgement.reason}`;
    const { oldSteps } = first;
    // A limit below the documented one may stop a right program that is merely long, such as one in soft float.
    const ample = Math.min(runLimits.steps, Math.max(endless.leastSteps, endless.ampleFactor * oldSteps));
    const isRetried = judgement.reason === stepLimitReason && maxSteps < ample;
    const goesOn = !isRetried || (limitSteps > 0 && decide(input, ample, index).kind === 'gave-up');
    if (goesOn && endless.leastFactor * oldSteps <= Math.max(maxSteps, ample)) this.blame ??= this.undecided;
    return judgement;
  }

  private drop(): void {
    this.dropped++;
    this.complete = false;
  }

  private record(input: Input, kind: number, judgement: Judgement, witnesses?: Witnesses): void {
    if (judgement.kind !== 'vacuous' && !(judgement.kind === 'agree' && judgement.complete)) this.complete = false;
    if ('ulps' in judgement && judgement.ulps !== undefined) this.ulps = Math.max(this.ulps ?? 0, judgement.ulps);
    if (judgement.kind === 'agree') this.tested.add(kind);
    else if (judgement.kind === 'open') this.open++;
    else if (judgement.kind === 'vacuous') this.vacuous++;
    else if (judgement.kind === 'gave-up') {
      this.skipped++;
      this.longRuns++;
      this.longReason ??= judgement.reason;
    } else if (judgement.kind === 'mismatch' && this.ignored?.drops({ input, mismatch: judgement, witnesses }))
      this.drop();
    else {
      this.judged++;
      if (judgement.kind === 'undecided') this.undecided ??= judgement.reason;
      else if (!this.worst || isBetterShown(judgement, this.worst.mismatch))
        this.worst = {
          input,
          mismatch: judgement,
          witnesses: witnesses && (this.ignored?.kept(witnesses) ?? witnesses),
        };
    }
  }
}
