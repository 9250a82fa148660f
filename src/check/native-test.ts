import { type BatchProgram, type BatchResult, compileBatch, compileWithCells } from '../../interp/batch/engine.ts';
import { isNan, isZero } from '../../interp/float/format.ts';
import { asWritten } from '../../interp/ir/module.ts';
import { Pointer } from '../../interp/reference/lanes.ts';
import type { RunOutcome } from '../../interp/reference/outcome.ts';
import { Trace } from '../../interp/reference/trace.ts';
import type { Effort } from '../../interp/refinement/effort.ts';
import { IgnoredInputs } from '../../interp/refinement/ignored-inputs.ts';
import { Judge, type Judgement, type Mismatch } from '../../interp/refinement/judge.ts';
import type { Difference } from '../../interp/refinement/match.ts';
import { batchOf, shortRunSteps } from '../../interp/refinement/postponed-inputs.ts';
import { RefinementTest, vacuousReason } from '../../interp/refinement/refinement-test.ts';
import { screen } from '../../interp/refinement/screen.ts';
import { screening } from '../../interp/refinement/screening.ts';
import type { WrongResults } from '../../interp/refinement/wrong-results.ts';
import type { Input, InputBatch } from '../../interp/signature/inputs.ts';
import type { TargetRules } from '../subjects/common/subject.ts';
import type { Sent } from '../subjects/native/call-layout.ts';
import type { NativeEntry } from '../subjects/native/entries.ts';
import { hang, type Stop } from '../subjects/native/machine.ts';
import { pointersIn } from '../subjects/native/row-addresses.ts';
import type { Rows } from '../subjects/native/row-layout.ts';
import { heapName } from '../subjects/native/stub-text.ts';
import type { ToolFailure } from '../system/errors.ts';
import { Admission, type Needed, pieceOf, thinned } from './admission.ts';
import { type Inputs, searchedInputs } from './input-source.ts';
import type { JudgeOptions } from './options.ts';
import type { CheckResult } from './verdict.ts';
import { unsupported, verdictOn, verdictOnFailure } from './verdict.ts';

/** The rows of one batch take no more than this. */
const batchBytes = 32 * 2 ** 20;

/** A batch on its way through the machine. */
export interface Round extends Sent {
  readonly expected: BatchResult | undefined;
  /** The rows from this one on are of inputs that the filter gave up on. */
  readonly firstReferred: number;
  /** How many inputs are not run as they have UB or hold poison. */
  readonly vacuous: number;
}

/**
 * A store that leaves memory as it was cannot be told from no store. Where the old contents are nearly the right number,
 * as after an update in place, a slightly wrong result is the likelier of the two.
 */
function asStoredIfClose(difference: Difference): Difference {
  if (difference.kind !== 'value') return difference;
  const { place, type, expected, actual } = difference;
  if (place.kind !== 'memory' || place.storedBy !== 'old' || type.kind !== 'float') return difference;
  if (typeof expected !== 'bigint' || typeof actual !== 'bigint') return difference;
  const bothAre = (test: typeof isNan): boolean => test(type.format, expected) && test(type.format, actual);
  const isClose = bothAre(isNan) || bothAre(isZero) || (expected - actual) ** 2n === 1n;
  return isClose ? { ...difference, place: { ...place, storedBy: 'both' } } : difference;
}

/** Whether the difference may come only from where things lie in the real memory. */
function mayStemFromAddresses({ before: { memory }, differences }: Mismatch): boolean {
  const isUnread = (one: Difference): boolean =>
    one.kind === 'value' && one.expected instanceof Pointer && !(one.actual instanceof Pointer);
  return (
    memory.readsAddressBits ||
    differences.every(isUnread) ||
    memory.changedAllocations().some((allocation) => pointersIn(memory.bytesOf(allocation)).hasPart)
  );
}

/** One function's compiled code against the reference, on one set of inputs. */
export class NativeTest {
  readonly entry: NativeEntry;
  /** Set once the test has ended without a comparison. */
  ending: CheckResult | undefined;
  private readonly pass: string | undefined;
  private readonly target: TargetRules;
  private readonly effort: Effort;
  private readonly inputs: Inputs;
  private readonly filter: BatchProgram | undefined;
  /** How many rows one round may have. */
  private readonly room: number;
  private readonly batches: Iterator<InputBatch>;
  private readonly reserve: Iterator<InputBatch> | undefined;
  private readonly seeksHang: boolean;
  private hasHung = false;
  private hasTriedLong = false;
  /** What the machine lacked to finish a row. */
  private lack: string | undefined;
  private readonly test: RefinementTest;
  private readonly admission: Admission;
  private readonly wrongResults: WrongResults | undefined;
  /** Made when first needed: the filter settles most functions. */
  private openJudge: Judge | undefined;

  constructor(
    entry: NativeEntry,
    pass: string | undefined,
    target: TargetRules,
    { effort, wrongResults, ignored, expectsHang = false }: JudgeOptions,
    given?: Inputs,
  ) {
    const { program, shape } = entry.layout;
    this.entry = entry;
    this.seeksHang = expectsHang;
    this.pass = pass;
    this.target = target;
    this.effort = effort;
    this.wrongResults = wrongResults;
    const withCells = compileWithCells(program, shape);
    this.filter = withCells ?? compileBatch(program, shape);
    // Arrays cross whole in every row, so a program that needs paged memory gets the smaller sample.
    this.inputs = given ?? searchedInputs([program], shape, effort, { filters: [withCells], poison: false });
    this.room = Math.ceil(batchBytes / Math.max(entry.layout.inputBytes, entry.layout.outputBytes));
    this.batches = this.inPieces(this.inputs.batches);
    this.reserve = this.inputs.reserve?.[Symbol.iterator]();
    const dropping =
      ignored &&
      new IgnoredInputs((failing) => ignored({ pass, before: program, after: undefined, shape, ...failing }), shape);
    this.test = new RefinementTest(() => this.openJudge?.steps ?? 0, effort, this.inputs, dropping);
    this.admission = new Admission(() => this.judge.before, effort, this.test, !!this.filter && !given);
  }

  /** Once one hang is known, the others are not worth a wait. */
  get expectsHang(): boolean {
    return this.seeksHang || this.hasHung;
  }

  /** The next inputs to run; undefined once the search is over. */
  nextRound(): Round | undefined {
    const next = this.ending || this.test.isOver ? undefined : this.batches.next();
    return next && !next.done ? this.roundOf(next.value) : undefined;
  }

  /** Once every round is judged: more inputs if too few tested something, and then the long ones. */
  extraRound(): Round | undefined {
    const { test } = this;
    if (this.ending || this.hasTriedLong) return undefined;
    const next = test.wantsSample ? this.reserve?.next() : undefined;
    if (next && !next.done) return this.roundOf(next.value, {});
    this.hasTriedLong = true;
    if (!test.wantsLongRuns) return undefined;
    const { ended, longestSteps } = this.admission.findLongInputs();
    const postponed = test.takePostponed(longestSteps);
    if (ended.length + postponed.length === 0) return undefined;
    test.reopen(ended.length);
    const steps = Math.max(longestSteps, shortRunSteps);
    const batch = batchOf(this.inputs.shape.slots, [...ended, ...postponed]);
    return this.roundOf(batch, { first: ended.length, runSteps: 4 * steps }, postponed.length > 0 ? steps : 0);
  }

  /** Judges the results of a round. With a `stop`, the row after the last one did not finish. */
  receive(round: Round, output: Uint8Array, given?: Stop): void {
    const stop = given === hang && this.hasHung ? { ...hang, blamesCode: false } : given;
    const { batch, chosen } = round;
    const { layout } = this.entry;
    const results = layout.receive(round, output);
    const { codes, actual } = this.codesFor(round, results);
    if (stop?.blamesCode) codes[chosen[results.count]] = screening.suspect;
    this.test.examine({ batch, codes, actual: stop ? undefined : actual }, (input, _, index) => {
      const row = chosen[index] === index ? index : chosen.indexOf(index);
      const judgement = this.decide(input, layout.outcome(input, round, results, row, stop), results, row);
      const wrong = judgement.kind === 'open' ? judgement.gross : judgement.kind === 'mismatch' && judgement;
      if (!wrong || !this.wrongResults) return judgement;
      this.wrongResults.addJudged(layout.shape, batch, index, wrong);
      return { kind: 'agree', complete: false };
    });
    this.hasHung ||= stop === hang && this.test.hasMismatch;
    if (stop?.isUnsupported) this.lack = stop.reason;
    const notRun = batch.count - round.vacuous - results.count - (stop?.blamesCode ? 1 : 0);
    this.test.addNotRun(notRun, stop?.blamesCode ? undefined : stop?.reason);
  }

  fail(failure: ToolFailure): void {
    const { kind, reason, company } = failure;
    this.ending =
      kind === 'crash'
        ? { verdict: kind, inputs: 0, reason, pass: this.pass, ...(company && { company }) }
        : verdictOnFailure(failure);
  }

  get result(): CheckResult {
    if (this.ending) return this.ending;
    const { program, shape } = this.entry.layout;
    const tested = this.test.summary(this.admission.longInputReason);
    const { worst, inputs } = tested;
    const reason =
      worst && this.target.emulatorFault?.(new Trace(program, shape, worst.input, worst.mismatch.before).events);
    if (reason) return { verdict: 'undecided', inputs, reason };
    const unlinked = program.module.fixedFrom && { before: asWritten(program), after: undefined };
    const pair = { pass: this.pass, before: program, after: undefined, ...(unlinked && { unlinked }), tested };
    const result = verdictOn([pair], undefined, this.inputs);
    if (this.lack && result.verdict !== 'mismatch') return unsupported(this.lack);
    const mayLackHeap =
      result.verdict === 'undecided' && result.reason === vacuousReason && program.module.globals.has(heapName);
    return mayLackHeap ? { ...result, reason: `${vacuousReason}, or needs more heap than its stubs have` } : result;
  }

  private get judge(): Judge {
    this.openJudge ??= new Judge(
      this.entry.layout.program,
      this.entry.layout.shape,
      this.target.ownNans,
      () => this.test.mayProve,
    );
    return this.openJudge;
  }

  /** Where no input may be left out, a batch that has no room in one round takes several. */
  private *inPieces(batches: Iterable<InputBatch>): Generator<InputBatch> {
    for (const batch of batches) {
      if (batch.count <= this.room || !this.test.judgesAll) yield batch;
      else for (let from = 0; from < batch.count; from += this.room) yield pieceOf(batch, from, from + this.room);
    }
  }

  private roundOf(batch: InputBatch, need?: Needed, expectedSteps = batch.expectedSteps): Round {
    this.wrongResults?.addInputs(batch);
    const expected = this.filter?.run(batch, this.effort.maxSteps, expectedSteps);
    const { chosen, referred, vacuous } = thinned(this.admission.admit(batch, expected, need), this.room);
    return { ...this.entry.layout.send(batch, chosen), expected, firstReferred: chosen.length - referred, vacuous };
  }

  private decide(input: Input, observed: RunOutcome, results: Rows, row: number): Judgement {
    const { layout } = this.entry;
    const judged = (outcome: RunOutcome): Judgement => this.judge.judgeOutcomes(input, [outcome], this.effort.maxSteps);
    const showsAddresses = layout.memory?.addresses !== undefined && observed.kind === 'returned';
    let judgement = judged(observed);
    if (showsAddresses && (judgement.kind === 'mismatch' || judgement.kind === 'undecided')) {
      const old = judgement.kind === 'mismatch' ? judgement.before : this.judge.runOld(input, this.effort.maxSteps);
      judgement = judged(layout.withPointers(observed, old, results, row));
    }
    if (judgement.kind !== 'mismatch') return judgement;
    if (mayStemFromAddresses(judgement))
      return {
        kind: 'undecided',
        reason: "it uses the bits of a pointer, and real addresses differ from the reference's",
      };
    return { ...judgement, differences: judgement.differences.map(asStoredIfClose) };
  }

  /** Inputs without a result are given as vacuous, so that the test asks nothing about them. */
  private codesFor(round: Round, results: Rows): { codes: Uint8Array; actual: BatchResult | undefined } {
    const { batch, chosen, expected } = round;
    const filtered = Math.min(round.firstReferred, results.count);
    const seen = expected && filtered > 0 ? this.entry.layout.asBatch(expected, round, results) : undefined;
    const screened = expected && seen && screen(expected, seen.observed);
    if (screened && this.wrongResults && !expected.image) {
      const wrong = [...chosen.subarray(0, filtered)].filter((input) => screened[input] === screening.suspect);
      this.wrongResults.addScreened(this.entry.layout.shape, batch, wrong, expected, seen.observed);
      for (const input of wrong) screened[input] = screening.agree;
    }
    if (screened) for (const row of seen.strays) screened[chosen[row]] = screening.suspect;
    const actual = seen?.strays.length === 0 && filtered === results.count ? seen.observed : undefined;
    if (screened && filtered === batch.count) return { codes: screened, actual };
    const codes = new Uint8Array(batch.count).fill(screening.vacuous);
    for (let row = 0; row < results.count; row++)
      codes[chosen[row]] = screened && row < filtered ? screened[chosen[row]] : screening.suspect;
    return { codes, actual };
  }
}
