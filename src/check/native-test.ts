import { type BatchProgram, type BatchResult, compileBatch } from '../../interp/batch/engine.ts';
import { isNan, isZero } from '../../interp/float/format.ts';
import type { Program } from '../../interp/ir/module.ts';
import { Pointer } from '../../interp/reference/lanes.ts';
import type { RunOutcome } from '../../interp/reference/outcome.ts';
import { Judge, type Judgement } from '../../interp/refinement/judge.ts';
import type { Difference } from '../../interp/refinement/match.ts';
import { screening } from '../../interp/refinement/screening.ts';
import type { Input, InputBatch } from '../../interp/signature/inputs.ts';
import { inputShape } from '../../interp/signature/shape.ts';
import { Crossing, type Sent, stopped } from '../subjects/native/call-layout.ts';
import type { Machine, Stop } from '../subjects/native/machine.ts';
import { Rows } from '../subjects/native/row-layout.ts';
import { Admission } from './admission.ts';
import type { Effort } from './effort.ts';
import { type Inputs, searchedInputs } from './input-source.ts';
import { type Court, Trial } from './refinement-test.ts';
import { doubtOf, type Ruling } from './verdict.ts';

/** The rows of one batch take no more than this. */
const batchBytes = 32 * 2 ** 20;

/** A batch on its way through the machine. */
export interface Round extends Sent {
  readonly expected: BatchResult | undefined;
  /** The rows from this one on are of inputs that the filter gave up on. */
  readonly firstReferred: number;
  /** How many inputs are not run as they have UB. */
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
  private readonly admission: Admission;

  constructor(program: Program, machine: Machine, effort: Effort, given?: Inputs) {
    const shape = given?.shape ?? inputShape(program);
    this.machine = machine;
    this.effort = effort;
    this.filter = compileBatch(program, shape);
    const inputs = given ?? searchedInputs([program], shape, effort, { filters: [this.filter], poison: false });
    this.exhaustive = inputs.exhaustive;
    this.batches = inputs.batches[Symbol.iterator]();
    let judge: Judge | undefined;
    this.judge = (): Judge => {
      judge ??= new Judge(program, shape, machine.ownNans);
      return judge;
    };
    this.crossing = new Crossing(program, shape, () => this.judge().before);
    this.admission = new Admission(() => this.judge().before, effort, !!this.filter && !given);
    // Only `receive` knows what the code did, so the court cannot be asked again about an input.
    const court = (): Court => ({ judge: this.judge(), decide: () => ({ kind: 'vacuous' }) });
    this.trial = new Trial(court, effort, effort.budgetSteps, inputs.exhaustive);
  }

  /** The next inputs to run; undefined once the test is over. */
  nextRound(): Round | undefined {
    const next = this.ending || this.trial.isOver ? undefined : this.batches.next();
    if (!next || next.done) return undefined;
    const batch = next.value;
    const expected = this.filter?.run(batch, this.effort.maxSteps);
    const { chosen, referred, vacuous } = this.admission.admit(batch, expected);
    const room = Math.ceil(batchBytes / Math.max(this.crossing.inputBytes, this.crossing.outputBytes));
    const sent = this.crossing.send(batch, chosen.subarray(0, room));
    return { ...sent, expected, firstReferred: chosen.length - referred, vacuous };
  }

  /** Judges the results of a round. With a `stop`, the row after the last one did not finish. */
  receive(round: Round, output: Uint8Array, stop?: Stop): void {
    const { batch, chosen } = round;
    const { trial, crossing } = this;
    const results = new Rows(output, crossing.outputBytes);
    const codes = this.codesFor(round, results);
    if (stop?.blamesCode) codes[chosen[results.count]] = screening.suspect;
    else if (stop) trial.undecided ??= stop.reason;
    trial.examine(batch, codes, (index) => {
      const [input, row] = [batch.row(index), chosen[index] === index ? index : chosen.indexOf(index)];
      const memory = this.judge().before.memoryFor(input);
      const finished = row < results.count;
      return this.decide(
        input,
        finished ? crossing.outcome(memory, round, results, row) : stopped(memory, `${stop?.reason}`),
      );
    });
    const unrun = batch.count - round.vacuous - results.count - (stop?.blamesCode ? 1 : 0);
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
    const reason = (trial.agreed === 0 && !trial.undecided && this.admission.longInputReason) || doubtOf(trial);
    if (reason !== undefined) return { verdict: 'undecided', inputs, skipped, pass, reason };
    const closed = shape.slots.every(({ role }) => role === 'argument') && !this.crossing.memory;
    return { verdict: this.exhaustive && closed && trial.complete ? 'proved' : 'passed', inputs, skipped };
  }

  private decide(input: Input, observed: RunOutcome): Judgement {
    const judgement = this.judge().judgeOutcomes(input, [observed], this.effort.maxSteps);
    if (judgement.kind !== 'mismatch') return judgement;
    const differences = judgement.differences.filter(
      (one) => !(one.kind === 'value' && one.expected instanceof Pointer),
    );
    if (differences.length > 0) return { ...judgement, differences: differences.map(asStoredIfClose) };
    return { kind: 'undecided', reason: "it stores a pointer, and real addresses differ from the reference's" };
  }

  /** Inputs without a result are given as vacuous, so that the trial asks nothing about them. */
  private codesFor(round: Round, results: Rows): Uint8Array {
    const { batch, chosen, expected } = round;
    const filtered = Math.min(round.firstReferred, results.count);
    const screened = expected && filtered > 0 ? this.crossing.screen(expected, round, results) : undefined;
    if (screened && filtered === batch.count) return screened;
    const codes = new Uint8Array(batch.count).fill(screening.vacuous);
    for (let row = 0; row < results.count; row++)
      codes[chosen[row]] = screened && row < filtered ? screened[chosen[row]] : screening.suspect;
    return codes;
  }
}
