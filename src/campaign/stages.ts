import type { Example } from '../triage/group.ts';
import { withStage } from '../triage/stage.ts';
import type { Tally } from './tally.ts';

interface Pace {
  readonly jobs: number;
  /** It leaves the rest as they are, for a resumed run. */
  readonly signal?: AbortSignal;
}

export async function withStages<T extends Example>(examples: readonly T[], { jobs, signal }: Pace): Promise<T[]> {
  const staged = [...examples];
  const waiting = examples.entries();
  const work = async (): Promise<void> => {
    for (const [at, example] of waiting)
      if (!signal?.aborted) staged[at] = { ...example, ...(await withStage(example)) };
  };
  await Promise.all(Array.from({ length: jobs }, work));
  return staged;
}

/** Done when a campaign ends, since a smaller example may replace a group's until then. */
export async function stageGroups({ groups }: Tally, pace: Pace): Promise<void> {
  const entries = [...groups];
  const examples = await withStages(
    entries.map(([, { example }]) => example),
    pace,
  );
  for (const [at, [id, entry]] of entries.entries()) groups.set(id, { ...entry, example: examples[at] });
}
