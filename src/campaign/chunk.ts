import type { Program } from '../../interp/ir/module.ts';
import { lacking, needsOf } from '../../interp/ir/needs.ts';
import { checkFunctions, checkTogether, confirmAlone, unconfirmed } from '../check/check.ts';
import type { JudgeOptions } from '../check/options.ts';
import { type CheckResult, count, exempted } from '../check/verdict.ts';
import type { Subject } from '../subjects/common/subject.ts';
import type { FunctionResult } from '../triage/evidence.ts';
import { functionResultOf } from '../triage/evidence.ts';
import { type Failure, failuresIn } from '../triage/failure.ts';
import { keyOf } from '../triage/group.ts';
import { isIgnored, type KeyedFailure, keyFailures } from '../triage/keyed-failures.ts';
import { failingParts } from '../triage/localise.ts';
import { cover } from './coverage.ts';
import type { CampaignOptions } from './options.ts';
import type { CampaignPlan, Chunk, ProgramSource } from './source.ts';
import { acceptedBy, openSource } from './source.ts';
import { type ChunkResult, emptyTally, type FailedProgram, noteUnjudged } from './tally.ts';

/** Checks a campaign's programs, some at a time. */
export class ChunkRunner {
  /** The earliest program that each key is known from. */
  private readonly known = new Map<string, number>();
  private readonly subject: Subject;
  private readonly options: CampaignOptions;
  private readonly source: ProgramSource;
  private readonly onWarning: (message: string) => void;

  constructor(subject: Subject, plan: CampaignPlan, onWarning: (message: string) => void) {
    this.subject = subject;
    this.options = plan.options;
    this.source = openSource(subject, plan);
    this.onWarning = onWarning;
  }

  /** Whether this is the key's earliest program so far. */
  learn(key: string, program: number): boolean {
    const isEarliest = this.isEarliest(key, program);
    if (isEarliest) this.known.set(key, program);
    return isEarliest;
  }

  async run(indices: readonly number[]): Promise<ChunkResult> {
    const { subject } = this;
    const { ignore } = this.options;
    const start = performance.now();
    const chunk = this.source(indices);
    const { programs, file, options } = chunk;
    const given = await this.check(chunk);
    const checked = performance.now();
    const failures = given.map((result, at) =>
      failuresIn(programs[at], result).filter((failure) => !isIgnored(failure, ignore)),
    );
    // A gate reduces whole functions, so that a known fault in one part cannot stand for another.
    const parts =
      subject.kind === 'backend' && !file ? await failingParts(subject, failures.flat(), options.link) : undefined;

    const tally = emptyTally();
    const failed: FailedProgram[] = [];
    const results: FunctionResult[] = [];
    for (const [at, program] of programs.entries()) {
      const keyed = await this.keyedOf(chunk, program, indices[at], failures[at], parts);
      const result = failures[at].length > 0 && keyed.length === 0 ? unconfirmed(given[at]) : given[at];
      const { verdict, inputs } = result;
      cover(tally.coverage, program, result);
      noteUnjudged(tally, indices[at], `@${program.fn.name}`, result);
      if (verdict !== 'mismatch' && verdict !== 'crash') count(tally.totals, result);
      else failed.push({ program: indices[at], verdict, inputs, keyed });
      if (file) results.push(functionResultOf(file.file, program.fn.name, result, ignore));
    }
    Object.assign(tally.workMs, { all: performance.now() - start, reducing: performance.now() - checked });
    return { tally, failed, results };
  }

  private async check({ module, programs, options, file }: Chunk): Promise<CheckResult[]> {
    const { subject } = this;
    const accepts = acceptedBy(subject, this.options);
    const lacks = programs.map((program) =>
      file?.origin === 'corpus' ? lacking(needsOf(program), accepts) : undefined,
    );
    const names = programs.filter((_, at) => !lacks[at]).map(({ fn }) => fn.name);
    if (!file) return checkTogether(subject, module, names, options);
    const results = await checkFunctions(subject, module, names, options);
    return lacks.map((lack) => {
      const result = lack ? exempted(`left out for this subject: ${lack}`) : (results.shift() as CheckResult);
      if (subject.kind !== 'backend' || result.verdict === 'unsupported' || result.verdict === 'crash') return result;
      // A back end changes every function that it compiles, which `--require-pass` goes by.
      return { ...result, changes: [{ pass: subject.pipeline, decided: result.verdict !== 'undecided' }] };
    });
  }

  private isEarliest(key: string, program: number): boolean {
    return program < (this.known.get(key) ?? Number.POSITIVE_INFINITY);
  }

  /** The first failure with each key has to stand with its function alone; the later ones are taken on its word. */
  private async stands(failure: Failure, index: number, options: JudgeOptions): Promise<boolean> {
    if (failure.verdict === 'crash' || !this.isEarliest(keyOf(failure), index)) return true;
    const confirmed = await confirmAlone(this.subject, failure.program, failure.finding, options);
    return confirmed !== undefined && confirmed.pass === failure.pass;
  }

  private async keyedOf(
    { options: judging, file }: Chunk,
    program: Program,
    index: number,
    failures: readonly Failure[],
    parts: ReadonlyMap<Failure, Failure> | undefined,
  ): Promise<KeyedFailure[]> {
    const { subject, onWarning } = this;
    const { link } = judging;
    const standing: Failure[] = [];
    for (const whole of failures) {
      const part = parts?.get(whole);
      if (part && !isIgnored(part, this.options.ignore) && (await this.stands(part, index, judging)))
        standing.push(part);
      else if (file || (await this.stands(whole, index, judging))) standing.push(whole);
    }
    const options = { link, ignore: [], isNew: (key: string): boolean => this.learn(key, index), onWarning };
    return keyFailures({ spec: this.options.subject, subject }, program, standing, options);
  }
}
