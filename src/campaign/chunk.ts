import type { Program } from '../../interp/ir/module.ts';
import { mergeModules } from '../../interp/ir/reach.ts';
import { linker } from '../builtins/linker.ts';
import { checkFunctions, onlyInCompany } from '../check/check.ts';
import { quick } from '../check/effort.ts';
import { count, type Ruling } from '../check/verdict.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { type Failure, failuresIn, standsAlone } from '../triage/failure.ts';
import { keyOf } from '../triage/group.ts';
import { isIgnored, type Sighting, sightingsIn } from '../triage/keyed-failures.ts';
import { failingParts } from '../triage/localise.ts';
import { addCount, cover } from './coverage.ts';
import type { CampaignOptions } from './options.ts';
import { programSource } from './programs.ts';
import { type ChunkResult, emptyTally, type FailedProgram } from './tally.ts';

/** Generates and checks a campaign's programs, some at a time. */
export class ChunkRunner {
  /** The earliest program that each key is known from. */
  private readonly known = new Map<string, number>();
  private readonly link = linker([]);
  private readonly subject: Subject;
  private readonly options: CampaignOptions;
  private readonly programAt: (index: number) => Program;
  private readonly onWarning: (message: string) => void;

  constructor(subject: Subject, options: CampaignOptions, onWarning: (message: string) => void) {
    this.subject = subject;
    this.options = options;
    this.programAt = programSource(subject, options);
    this.onWarning = onWarning;
  }

  /** Whether this is the key's earliest program so far. */
  learn(key: string, program: number): boolean {
    const isEarliest = this.isEarliest(key, program);
    if (isEarliest) this.known.set(key, program);
    return isEarliest;
  }

  async run(indices: readonly number[]): Promise<ChunkResult> {
    const { subject, link } = this;
    const { detail, ignore } = this.options;
    const start = performance.now();
    const programs = indices.map(this.programAt);
    const module = mergeModules(programs.map((program) => program.module));
    const names = programs.map(({ fn }) => fn.name);
    const rulings = await checkFunctions(subject, module, names, { effort: quick, detail, link, unconfirmed: true });
    const checked = performance.now();
    const failures = rulings.map((ruling, at) =>
      failuresIn(programs[at], ruling).filter((failure) => !isIgnored(failure, ignore)),
    );
    const parts = subject.kind === 'backend' ? await failingParts(subject, failures.flat(), link) : undefined;
    const tally = emptyTally();
    const failed: FailedProgram[] = [];
    for (const [at, given] of rulings.entries()) {
      const sightings = await this.sightingsOf(programs[at], indices[at], failures[at], parts);
      const isRefuted = failures[at].length > 0 && sightings.length === 0;
      const ruling: Ruling = isRefuted ? { verdict: 'undecided', inputs: given.inputs, reason: onlyInCompany } : given;
      const { verdict, inputs, reason } = ruling;
      cover(tally.coverage, programs[at], ruling);
      if (verdict === 'undecided' || verdict === 'unsupported') addCount(tally.unchecked, `${verdict}: ${reason}`);
      if (verdict !== 'mismatch' && verdict !== 'crash') count(tally.totals, ruling);
      else failed.push({ program: indices[at], verdict, inputs, sightings });
    }
    Object.assign(tally.workMs, { all: performance.now() - start, reducing: performance.now() - checked });
    return { tally, failed };
  }

  private isEarliest(key: string, program: number): boolean {
    return program < (this.known.get(key) ?? Number.POSITIVE_INFINITY);
  }

  /** The first failure with each key has to stand with its function alone; the later ones are taken on its word. */
  private async stands(failure: Failure, index: number): Promise<boolean> {
    return !this.isEarliest(keyOf(failure), index) || standsAlone(this.subject, failure, this.link);
  }

  private async sightingsOf(
    program: Program,
    index: number,
    failures: readonly Failure[],
    parts: ReadonlyMap<Failure, Failure> | undefined,
  ): Promise<Sighting[]> {
    const { subject, link, onWarning } = this;
    const standing: Failure[] = [];
    for (const whole of failures) {
      const part = parts?.get(whole);
      if (part && !isIgnored(part, this.options.ignore) && (await this.stands(part, index))) standing.push(part);
      else if (await this.stands(whole, index)) standing.push(whole);
    }
    const options = { link, ignore: [], isNew: (key: string): boolean => this.learn(key, index), onWarning };
    return sightingsIn({ spec: this.options.subject, subject }, program, standing, options);
  }
}
