import type { LitJob, RunPlace } from '../lit/test-reader.ts';
import type { FunctionResult } from '../triage/evidence.ts';

/** With `--lit`, a function has one result for each command of a RUN line that compiles it. */
export interface LitResult extends FunctionResult {
  readonly run?: RunPlace & { readonly subject: string };
  /** In `check`, the command that shows a failure again. */
  readonly replay?: string;
}

/** What ties each result of these jobs to its RUN line, in the order of the results. */
export const runsOf = (jobs: readonly LitJob[]): NonNullable<LitResult['run']>[] =>
  jobs.flatMap(({ run, subject, names }) => names.map(() => ({ ...run, subject: subject.description })));
