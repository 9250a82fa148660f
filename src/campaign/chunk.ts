import { misfit } from '../../fuzz/mutate/misfit.ts';
import { type Program, programOf } from '../../interp/ir/module.ts';
import { lacking, needsOf } from '../../interp/ir/needs.ts';
import { vacuousReason } from '../../interp/refinement/refinement-test.ts';
import { checkFunctions, checkTogether, confirmerFor } from '../check/check.ts';
import { DecidedPrograms } from '../check/decided.ts';
import { type Inputs, listedInputs } from '../check/input-source.ts';
import { type CheckResult, count, exempted } from '../check/verdict.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { failuresBehindLoop, isMadeEndless } from '../triage/endless-loop.ts';
import type { FunctionResult } from '../triage/evidence.ts';
import { functionResultOf } from '../triage/evidence.ts';
import { type Failure, failuresIn } from '../triage/failure.ts';
import { keyOf } from '../triage/group.ts';
import { type KeyedFailure, keyFailures } from '../triage/keyed-failures.ts';
import { recognise } from '../triage/known-bugs.ts';
import { failingParts } from '../triage/localise.ts';
import { cover } from './coverage.ts';
import { Feedback } from './feedback.ts';
import { SmallestShowing } from './learning.ts';
import type { CampaignOptions } from './options.ts';
import { OutputDigest } from './sample.ts';
import type { CampaignPlan, Chunk, ProgramSource } from './source.ts';
import { acceptedBy, openSource } from './source.ts';
import { type ChunkResult, emptyTally, type FailedProgram, isBetter, noteUnjudged, type Rank } from './tally.ts';

/** Checks a campaign's programs, some at a time. */
export class ChunkRunner {
  /** The earliest program that each key is known from. */
  private readonly known = new Map<string, number>();
  /** Those of the examples that the run is known to hold, by their groups. */
  private readonly ranks = new Map<string, Rank>();
  private readonly decided = new DecidedPrograms();
  private readonly subject: Subject;
  private readonly options: CampaignOptions;
  private readonly source: ProgramSource;
  private readonly smallest: SmallestShowing | undefined;
  private readonly onWarning: (message: string) => void;

  constructor(subject: Subject, plan: CampaignPlan, onWarning: (message: string) => void) {
    this.subject = subject;
    this.options = plan.options;
    this.source = openSource(subject, plan);
    this.smallest = plan.learned && new SmallestShowing(plan.learned);
    this.onWarning = onWarning;
  }

  /** Whether this is the key's earliest program so far. */
  learn(key: string, program: number): boolean {
    const isEarliest = this.isEarliest(key, program);
    if (isEarliest) this.known.set(key, program);
    return isEarliest;
  }

  async run(indices: readonly number[], ranks: readonly Rank[] = []): Promise<ChunkResult> {
    for (const rank of ranks) this.ranks.set(rank.id, rank);
    const { subject, smallest } = this;
    const start = performance.now();
    const chunk = this.source(indices);
    const { programs, file, options } = chunk;
    const feedback = smallest && new Feedback(subject);
    const output = file ? undefined : new OutputDigest(feedback?.subject ?? subject);
    const given = await this.check(chunk, output?.subject ?? subject);
    const sightings = smallest?.sightingsIn(indices, programs, given, feedback as Feedback);
    const checked = performance.now();
    const failures = given.map((result, at) => this.failuresOf(chunk, programs[at], result));
    const names = programs.map(({ fn }) => fn.name);
    const confirmer = file || !subject.sharesRuns ? undefined : confirmerFor(subject, chunk.module, names, options);
    // A gate reduces whole functions, so that a known fault in one part cannot stand for another.
    const parts =
      subject.kind === 'backend' && !file ? await failingParts(subject, failures.flat(), options) : undefined;

    const tally = emptyTally();
    const failed: FailedProgram[] = [];
    const results: FunctionResult[] = [];
    for (const [at, program] of programs.entries()) {
      let [result, standing] = [given[at], await this.withParts(chunk, failures[at], indices[at], parts)];
      // The first failure with each key has to be repeated; the later ones are taken on its word.
      const isUnconfirmed = (failure: Failure): boolean =>
        failures[at].includes(failure) && this.isEarliest(keyOf(failure), indices[at]);
      if (confirmer && standing.some(isUnconfirmed)) {
        result = await confirmer.confirm(program, result);
        standing = this.failuresOf(chunk, program, result);
      }
      if (result.verdict === 'undecided' && isMadeEndless(result)) {
        standing = await failuresBehindLoop(subject, program, options);
        // The finding makes the run red, unless a baseline knows it.
        if (standing.length > 0) result = { ...result, blamesSubject: undefined, exempt: true };
      }
      // A program of our own that has no defined result is no lack of the subject's or the user's.
      if (result.verdict === 'undecided' && result.reason === vacuousReason && file?.origin !== 'user')
        result = { ...result, exempt: true };
      const keyed = await this.keyedOf(chunk, program, indices[at], standing);
      const { verdict, inputs } = result;
      cover(tally.coverage, program, result);
      noteUnjudged(tally, indices[at], `@${program.fn.name}`, result);
      if (verdict !== 'mismatch' && verdict !== 'crash' && keyed.length === 0) count(tally.totals, result);
      else failed.push({ program: indices[at], verdict, inputs, keyed });
      if (file)
        results.push({
          ...functionResultOf(file.file, program.fn.name, result),
          ...recognise(this.options.subject, program, result),
        });
    }
    Object.assign(tally.workMs, { all: performance.now() - start, reducing: performance.now() - checked });
    return { tally, failed, results, sightings, sample: output?.sampleOf(indices, given) };
  }

  private async check({ module, programs, options, file }: Chunk, subject: Subject): Promise<CheckResult[]> {
    const accepts = acceptedBy(subject, this.options);
    const lacks = programs.map((program) =>
      file?.origin === 'distilled'
        ? misfit(program, accepts)
        : file?.origin === 'corpus'
          ? lacking(needsOf(program), accepts)
          : undefined,
    );
    const names = programs.filter((_, at) => !lacks[at]).map(({ fn }) => fn.name);
    if (!file) return checkTogether(subject, module, names, { ...options, decided: this.decided });
    const results = await checkFunctions(subject, module, names, options);
    return lacks.map((lack) => {
      const result = lack ? exempted(`left out for this subject: ${lack}`) : (results.shift() as CheckResult);
      if (subject.kind !== 'backend' || result.verdict === 'unsupported' || result.verdict === 'crash') return result;
      // A back end changes every function that it compiles, which `--require-pass` goes by.
      return {
        ...result,
        changes: [{ pass: subject.pipeline, decided: !['undecided', 'compiled'].includes(result.verdict) }],
      };
    });
  }

  private readonly isOutdone = (example: Rank): boolean => {
    const known = this.ranks.get(example.id);
    return known !== undefined && !isBetter(example, known);
  };

  private isEarliest(key: string, program: number): boolean {
    return program < (this.known.get(key) ?? Number.POSITIVE_INFINITY);
  }

  private failuresOf({ module }: Chunk, program: Program, result: CheckResult): Failure[] {
    // The functions that it needs are in the chunk's module, not in its own.
    const failing = result.company ? (programOf(module, program.fn.name) as Program) : program;
    return failuresIn(failing, result);
  }

  /** A part of a program stands for the whole if it fails by itself. */
  private async withParts(
    { options }: Chunk,
    failures: readonly Failure[],
    index: number,
    parts: ReadonlyMap<Failure, Failure> | undefined,
  ): Promise<Failure[]> {
    const stands = async (part: Failure): Promise<boolean> => {
      if (part.verdict === 'crash') return false;
      if (!this.isEarliest(keyOf(part), index)) return true;
      const { shape, input } = part.finding;
      const onItsInput = { ...options, givenInputs: (): Inputs[] => [listedInputs(shape, [input])] };
      const [alone] = await checkTogether(this.subject, part.program.module, [part.program.fn.name], onItsInput);
      return alone.verdict === 'mismatch';
    };
    const chosen: Failure[] = [];
    for (const whole of failures) {
      const part = parts?.get(whole);
      chosen.push(part && (await stands(part)) ? part : whole);
    }
    return chosen;
  }

  private keyedOf(
    chunk: Chunk,
    program: Program,
    index: number,
    failures: readonly Failure[],
  ): Promise<KeyedFailure[]> {
    const { subject, onWarning } = this;
    const options = {
      link: chunk.options.link,
      ignored: chunk.options.ignored,
      isNew: (key: string): boolean => this.learn(key, index),
      isOutdone: this.isOutdone,
      onWarning,
    };
    return keyFailures({ spec: this.options.subject, subject }, program, failures, options);
  }
}
