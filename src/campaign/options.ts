import type { Feature } from '../../fuzz/generator/features.ts';
import type { SubjectSpec } from '../subjects/open.ts';
import type { Detail } from '../subjects/subject.ts';
import type { MismatchClass } from '../triage/cause.ts';

/** All that determines what a campaign finds in program `k`. */
export interface CampaignOptions {
  readonly seed: number;
  readonly subject: SubjectSpec;
  readonly detail: Detail;
  readonly triple: string | undefined;
  readonly without: readonly Feature[];
  readonly ignore: readonly MismatchClass[];
}
