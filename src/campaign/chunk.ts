import type { Program } from '../../interp/ir/module.ts';
import { mergeModules } from '../../interp/ir/reach.ts';
import { checkFunctions } from '../harness/check.ts';
import { quick } from '../harness/effort.ts';
import { count } from '../harness/verdict.ts';
import { linker } from '../libraries/linker.ts';
import type { Subject } from '../subjects/subject.ts';
import { sightingsIn } from '../triage/sightings.ts';
import { addCount, cover } from './coverage.ts';
import type { CampaignOptions } from './options.ts';
import { programSource } from './programs.ts';
import { type ChunkResult, emptyTally, type FailedProgram } from './tally.ts';

/** Generates and checks a campaign's programs, some at a time. */
export class ChunkRunner {
  /** The earliest program that each key is known from. */
  private readonly known = new Map<string, number>();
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
    const isEarliest = program < (this.known.get(key) ?? Number.POSITIVE_INFINITY);
    if (isEarliest) this.known.set(key, program);
    return isEarliest;
  }

  async run(indices: readonly number[]): Promise<ChunkResult> {
    const { subject, onWarning } = this;
    const { detail, ignore, subject: spec } = this.options;
    const start = performance.now();
    const link = linker([]);
    const programs = indices.map(this.programAt);
    const module = mergeModules(programs.map((program) => program.module));
    const rulings = await checkFunctions(
      subject,
      module,
      programs.map(({ fn }) => fn.name),
      { effort: quick, detail, link },
    );
    const checked = performance.now();
    const tally = emptyTally();
    const failed: FailedProgram[] = [];
    for (const [at, ruling] of rulings.entries()) {
      const { verdict, inputs, reason } = ruling;
      const program = indices[at];
      cover(tally.coverage, programs[at], ruling);
      if (verdict === 'undecided' || verdict === 'unsupported') addCount(tally.unchecked, `${verdict}: ${reason}`);
      if (verdict !== 'mismatch' && verdict !== 'crash') count(tally.totals, ruling);
      else {
        const isNew = (key: string): boolean => this.learn(key, program);
        failed.push({
          program,
          verdict,
          inputs,
          sightings: await sightingsIn({ spec, subject }, programs[at], ruling, { link, ignore, isNew, onWarning }),
        });
      }
    }
    Object.assign(tally.workMs, { all: performance.now() - start, reducing: performance.now() - checked });
    return { tally, failed };
  }
}
