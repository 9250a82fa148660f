import type { Feature } from '../../interp/ir/needs.ts';
import type { Detail } from '../subjects/common/subject.ts';
import type { SubjectSpec } from '../subjects/open.ts';
import type { MismatchClass } from '../triage/cause.ts';
import type { Corpus } from './corpus.ts';

/** All that determines what a campaign finds in program `k`. */
export interface CampaignOptions {
  readonly seed: number;
  readonly subject: SubjectSpec;
  readonly detail: Detail;
  readonly triple: string | undefined;
  readonly without: readonly Feature[];
  /** If given, the programs are mutants of these files' functions: all of them, or in a run that learns, some. */
  readonly corpus?: Corpus;
  /** Set if the programs that come with halfcheck, and their mutants, are mixed with the others. */
  readonly distilled?: true;
  /** Set if programs that show new rewrites are kept and mutated. Program `k` then depends on earlier ones too. */
  readonly learns?: true;
  readonly ignore: readonly MismatchClass[];
  readonly maxUlp?: number;
}
