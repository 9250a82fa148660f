import { InputError } from '../../interp/base/errors.ts';
import { defaultMinDecided } from '../check/shortfall.ts';
import { joinLearning } from './learning.ts';
import { conflictBetween, isUnfinished, type Run } from './run.ts';
import { addTally, emptyTally } from './tally.ts';

export interface Merged {
  readonly run: Run;
  /** The shards that none of the runs holds, and those that stopped before their end, as `1/3`. */
  readonly missing: readonly string[];
  readonly unfinished: readonly string[];
}

/** The groups that were excused in every shard that has them. */
function excusedIn(runs: readonly Run[]): string[] | undefined {
  if (runs.some(({ excused }) => !excused)) return undefined;
  const ids = new Set(runs.flatMap(({ excused = [] }) => excused));
  return [...ids]
    .filter((id) => runs.every(({ tally, excused }) => !tally.groups.has(id) || excused?.includes(id)))
    .sort();
}

/** Joins the shards of one campaign. Each run comes with its folder's name. */
export function mergeRuns(runs: readonly (readonly [folder: string, run: Run])[]): Merged {
  // A run of an earlier release does not list the subject's files, and so fits any.
  const [firstFolder, first] = runs.find(([, run]) => run.subject.files) ?? runs[0];
  const holders = new Map<number, string>();
  for (const [folder, run] of runs) {
    const conflict =
      conflictBetween(first, run) ??
      (first.programs === run.programs
        ? undefined
        : `--programs differs: ${first.programs ?? 'none'} and ${run.programs ?? 'none'}`);
    if (conflict) throw new InputError(`${firstFolder} and ${folder} were run with different options: ${conflict}`);
    for (const { index, of } of run.shards) {
      if (holders.has(index))
        throw new InputError(`shard ${index}/${of} is repeated: it is in ${holders.get(index)} and in ${folder}`);
      holders.set(index, folder);
    }
  }
  const ordered = runs.map(([, run]) => run).sort((a, b) => a.shards[0].index - b.shards[0].index);
  const tally = emptyTally();
  for (const run of ordered) addTally(tally, run.tally);
  // Each shard had a time limit of its own, which the merged run does not keep.
  const shards = ordered
    .flatMap((run) => run.shards.map((shard) => ({ ...shard, cutShort: isUnfinished(run, shard) })))
    .sort((a, b) => a.index - b.index);
  const minDecided = Math.max(...ordered.map((run) => run.minDecided ?? defaultMinDecided));
  const { of } = shards[0];
  return {
    run: {
      ...ordered[0],
      subject: first.subject,
      shards,
      tally,
      learning: first.learning && joinLearning(ordered.flatMap(({ learning }) => learning ?? [])),
      excused: excusedIn(ordered),
      minDecided,
      elapsedMs: Math.max(...ordered.map(({ elapsedMs }) => elapsedMs)),
    },
    missing: Array.from({ length: of }, (_, index) => index)
      .filter((index) => !holders.has(index))
      .map((index) => `${index}/${of}`),
    unfinished: shards.filter(({ cutShort }) => cutShort).map(({ index }) => `${index}/${of}`),
  };
}
