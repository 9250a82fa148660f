import { type BatchProgram, type BatchResult, compileBatch } from '../../interp/batch/engine.ts';
import { mark } from '../../interp/batch/marks.ts';
import { screening } from '../../interp/batch/screening.ts';
import type { Input, InputBatch } from '../../interp/inputs.ts';
import type { Program } from '../../interp/ir/module.ts';
import { Chooser } from '../../interp/reference/chooser.ts';
import { Judge, type Judgement } from '../../interp/reference/judge.ts';
import { Pointer } from '../../interp/reference/lanes.ts';
import type { Outcome } from '../../interp/reference/outcome.ts';
import { inputShape } from '../../interp/shape.ts';
import type { Effort } from '../harness/effort.ts';
import { type Inputs, searchedInputs } from '../harness/input-source.ts';
import { type Court, Trial } from '../harness/trial.ts';
import { doubtOf, type Ruling } from '../harness/verdict.ts';
import { Crossing, type Sent, stopped } from './crossing.ts';
import type { Machine, Stop } from './machine.ts';
import { Rows } from './row-layout.ts';

/** Inputs that need more steps than this are run only if there are no others. */
const shortRunSteps = 20_000;
const runOverheadSteps = 40;
/** Larger than any batch, so that steps of this size visit every input, and the first few are spread out. */
const scatteringPrime = 1_299_709;
/** The rows of one batch take no more than this. */
const batchBytes = 32 * 2 ** 20;

/** What is known of an input before it is run. */
const admission = { leftOut: 0, undefinedBehaviour: 1, filtered: 2, referred: 3 } as const;

/** A batch on its way through the machine. */
export interface Round extends Sent {
  readonly expected: BatchResult | undefined;
  readonly admissions: Uint8Array;
}

/** One function's compiled code against the reference, on one set of inputs. */
export class FunctionTest {
  readonly crossing: Crossing;
  readonly trial: Trial;
  /** Set once the test has ended in some way that the trial does not know of. */
  ending: Ruling | undefined;
  private readonly machine: Machine;
  private readonly effort: Effort;
  private readonly exhaustive: boolean;
  private readonly filter: BatchProgram | undefined;
  private readonly batches: Iterator<InputBatch>;
  /** Made when first needed: the filter settles most functions. */
  private readonly judge: () => Judge;
  private stepsLeft: number;
  private referralsLeft: number;
  private longInputReason: string | undefined;

  constructor(program: Program, machine: Machine, effort: Effort, given?: Inputs) {
    const shape = given?.shape ?? inputShape(program);
    this.machine = machine;
    this.effort = effort;
    this.filter = compileBatch(program, shape);
    const inputs = given ?? searchedInputs([program], shape, effort, { filtered: !!this.filter, poison: false });
    this.exhaustive = inputs.exhaustive;
    this.batches = inputs.batches[Symbol.iterator]();
    this.stepsLeft = effort.budgetSteps;
    this.referralsLeft = this.filter && !given ? effort.referenceInputs : Number.POSITIVE_INFINITY;
    let judge: Judge | undefined;
    this.judge = (): Judge => {
      judge ??= new Judge(program, shape, machine.ownNans);
      return judge;
    };
    this.crossing = new Crossing(program, shape, () => this.judge().before);
    // Only `receive` knows what the code did, so the court cannot be asked again about an input.
    const court = (): Court => ({ judge: this.judge(), decide: () => ({ kind: 'vacuous' }) });
    this.trial = new Trial(court, effort, effort.budgetSteps, inputs.exhaustive);
  }

  /** The next inputs to run; undefined once the test is over. */
  nextRound(): Round | undefined {
    const next = this.ending || this.trial.isOver ? undefined : this.batches.next();
    if (!next || next.done) return undefined;
    const batch = next.value;
    const expected = this.filter?.run(batch);
    const admissions = this.admit(batch, expected);
    const chosen = new Uint32Array(batch.count);
    const room = Math.max(1, batchBytes / Math.max(this.crossing.inputBytes, this.crossing.outputBytes));
    let rows = 0;
    for (let input = 0; input < batch.count && rows < room; input++)
      if (admissions[input] >= admission.filtered) chosen[rows++] = input;
    return { ...this.crossing.send(batch, chosen.subarray(0, rows)), expected, admissions };
  }

  /** Judges the results of a round. With a `stop`, the row after the last one did not finish. */
  receive(round: Round, output: Uint8Array, stop?: Stop): void {
    const { batch, chosen, expected, admissions } = round;
    const { trial, crossing } = this;
    const results = new Rows(output, crossing.outputBytes);
    const screened = expected && crossing.screen(expected, round, results);
    const codes = new Uint8Array(batch.count).fill(screening.vacuous);
    for (let row = 0; row < results.count; row++) {
      const input = chosen[row];
      codes[input] = screened && admissions[input] === admission.filtered ? screened[input] : screening.suspect;
    }
    if (stop?.blamesCode) codes[chosen[results.count]] = screening.suspect;
    else if (stop) trial.undecided ??= stop.reason;
    trial.examine(batch, codes, (index) => {
      const [input, row] = [batch.row(index), chosen.indexOf(index)];
      const memory = this.judge().before.memoryFor(input);
      const finished = row < results.count;
      return this.decide(
        input,
        finished ? crossing.outcome(memory, round, results, row) : stopped(memory, `${stop?.reason}`),
      );
    });
    let unrun = batch.count - results.count - (stop?.blamesCode ? 1 : 0);
    for (let input = 0; input < batch.count; input++) if (admissions[input] === admission.undefinedBehaviour) unrun--;
    trial.vacuous -= unrun;
    trial.skipped += unrun;
    if (unrun > 0) trial.complete = false;
  }

  get ruling(): Ruling {
    const { trial, ending } = this;
    const { program, shape } = this.crossing;
    const { inputs, worst } = trial;
    const pass = this.machine.pipeline;
    if (ending) return ending;
    if (worst)
      return { verdict: 'mismatch', inputs, findings: [{ pass, before: program, after: undefined, shape, ...worst }] };
    const skipped = trial.skipped || undefined;
    const reason = (trial.agreed === 0 && !trial.undecided && this.longInputReason) || doubtOf(trial);
    if (reason !== undefined) return { verdict: 'undecided', inputs, skipped, pass, reason };
    const closed = shape.slots.every(({ role }) => role === 'argument') && !this.crossing.memory;
    return { verdict: this.exhaustive && closed && trial.complete ? 'proved' : 'passed', inputs, skipped };
  }

  private decide(input: Input, observed: Outcome): Judgement {
    const judgement = this.judge().judgeOutcomes(input, [observed], this.effort.maxSteps);
    if (judgement.kind !== 'mismatch') return judgement;
    const differences = judgement.differences.filter(
      (one) => !(one.kind === 'value' && one.expected instanceof Pointer),
    );
    if (differences.length > 0) return { ...judgement, differences };
    return { kind: 'undecided', reason: "it stores a pointer, and real addresses differ from the reference's" };
  }

  /** An input is run only if it holds no poison and an engine has seen the program end on it without UB. */
  private admit(batch: InputBatch, expected: BatchResult | undefined): Uint8Array {
    const admissions = new Uint8Array(batch.count);
    const poison = batch.poison.filter((column) => column !== undefined);
    const unknown: number[] = [];
    for (let input = 0; input < batch.count; input++) {
      if (poison.length > 0 && poison.some((column) => column[input])) continue;
      const status = expected ? expected.status[input] : mark.gaveUp;
      if (status & mark.ub) admissions[input] = admission.undefinedBehaviour;
      else if (status & mark.gaveUp) unknown.push(input);
      else admissions[input] = admission.filtered;
    }
    let long: number | undefined;
    const refer = (input: number, maxSteps: number): void => {
      const settings = { side: 'old', chooser: new Chooser(), maxSteps, ownNans: this.machine.ownNans } as const;
      const { kind, steps, reason } = this.judge().before.run(batch.row(input), settings);
      this.stepsLeft -= steps + runOverheadSteps;
      if (kind === 'gave-up') [long, this.longInputReason] = [long ?? input, reason];
      else admissions[input] = kind === 'returned' ? admission.referred : admission.undefinedBehaviour;
    };
    const hadBudget = this.stepsLeft > 0;
    for (let turn = 0; turn < unknown.length && this.stepsLeft > 0 && this.referralsLeft-- > 0; turn++) {
      refer(unknown[(turn * scatteringPrime) % unknown.length], Math.min(shortRunSteps, this.effort.maxSteps));
    }
    const hasOthers = this.trial.agreed > 0 || admissions.some((each) => each >= admission.filtered);
    if (long !== undefined && hadBudget && !hasOthers) refer(long, this.effort.maxSteps);
    return admissions;
  }
}
