import { availableParallelism } from 'node:os';
import { type LitResult, runsOf } from '../campaign/lit-result.ts';
import { checkFiles } from '../campaign/sharing/shared-check.ts';
import { functionFilter } from '../check/chosen-functions.ts';
import { bySubject, type LitPlan, type LitTest, planTests } from '../lit/plan.ts';
import type { SubjectOptions } from '../subjects/choice.ts';
import type { Detail } from '../subjects/common/subject.ts';
import { droppedFeaturesWarning } from '../subjects/native/retarget.ts';
import { caveatOf } from '../subjects/open.ts';
import type { CheckSettings, Listener } from './options.ts';

export interface LitSettings extends CheckSettings {
  readonly jobs?: number;
  /** Only the RUN line that starts on this line. */
  readonly runLine?: number;
}

/** A function's features have become its subject's flags, so none is lost. */
export const litListener = (listener: Listener): Listener => ({
  ...listener,
  onWarning: (message) => void (message === droppedFeaturesWarning || listener.onWarning(message)),
});

/** The plan, cut down to the functions that are wanted. */
export async function litPlan(
  tests: readonly LitTest[],
  choice: SubjectOptions,
  { jobs = availableParallelism(), runLine, functions }: LitSettings,
  listener: Listener,
): Promise<LitPlan> {
  const plan = await planTests(tests, choice, { jobs, runLine, ...litListener(listener) });
  if (plan.jobs.length === 0) return plan;
  const isWanted = functionFilter(functions, [...new Set(plan.jobs.flatMap(({ names }) => names))]);
  const chosen = plan.jobs.map((job) => ({ ...job, names: job.names.filter(isWanted) }));
  return { ...plan, jobs: chosen.filter(({ names }) => names.length > 0) };
}

/** The results, one subject after the other. */
export async function* checkPlan(
  plan: LitPlan,
  { jobs = availableParallelism(), ...settings }: LitSettings & { readonly detail?: Detail },
  listener: Listener,
): AsyncGenerator<LitResult> {
  const { onWarning } = litListener(listener);
  for (const own of bySubject(plan.jobs).values()) {
    const runs = runsOf(own).values();
    for await (const result of checkFiles(own, {
      subject: own[0].spec,
      settings,
      jobs,
      onWarning,
      onProgress: () => {},
    }))
      yield { ...result, ...caveatOf(own[0].spec), run: runs.next().value };
  }
}
