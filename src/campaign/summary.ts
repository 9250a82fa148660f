import type { Totals } from '../check/verdict.ts';
import type { SubjectIdentity } from '../subjects/common/subject.ts';
import { caveatOf } from '../subjects/open.ts';
import type { Counts } from './coverage.ts';
import type { CampaignOptions } from './options.ts';
import { isUnfinished, type Run, type Shard } from './run.ts';
import { shortfallsOfRun } from './shortfall.ts';
import { type RankedGroup, rankedGroups } from './standing.ts';
import type { Group } from './tally.ts';

interface FindingSummary
  extends Omit<RankedGroup, 'formerId' | 'files' | 'size' | 'explanation' | 'seconds' | 'subject' | 'forms'> {
  /** Relative to the run folder. */
  readonly dir: string;
}

/** The contents of `summary.json`. */
export interface Summary {
  readonly format: 1;
  readonly halfcheck: string;
  readonly options: CampaignOptions;
  readonly subject: SubjectIdentity;
  /** What weakens every result of the run. */
  readonly caveat?: string;
  readonly shards: readonly Shard[];
  readonly totals: Totals;
  /** Why too little was checked for the run to be green; empty if enough was. */
  readonly shortfalls: readonly string[];
  /** Set if the run, or a shard of it, stopped before its limits. */
  readonly cutShort?: true;
  readonly unchecked: Readonly<Record<string, number>>;
  /** How many programs each pass changed, and how many of those changes were decided. */
  readonly passes: readonly { readonly pass: string; readonly changed: number; readonly decided: number }[];
  /** With `--learn`: how many rewrites are known, and how many of them are new in this run. */
  readonly rewrites?: { readonly known: number; readonly new: number };
  readonly findings: readonly FindingSummary[];
  /** All that differs between two runs of one campaign. */
  readonly timing: {
    readonly seconds: number;
    readonly workerSeconds: number;
    readonly reducingSeconds: number;
    /** When each group was first seen, by its id. */
    readonly firstSeen: Readonly<Record<string, number>>;
  };
}

export const folderOf = ({ id, class: kind, verdict }: Pick<Group, 'id' | 'class' | 'verdict'>): string =>
  `findings/${kind ?? verdict}-${id}`;

export const commonestFirst = (counts: Counts): [string, number][] =>
  [...counts].sort(([a, m], [b, n]) => n - m || a.localeCompare(b));

export function summaryOf(run: Run): Summary {
  const { halfcheck, options, subject, shards, tally, elapsedMs, learning } = run;
  const groups = rankedGroups(run);
  const { changed, decided } = tally.coverage;
  return {
    format: 1,
    halfcheck,
    options,
    subject,
    ...caveatOf(options.subject),
    shards,
    totals: tally.totals,
    shortfalls: shortfallsOfRun(run),
    ...(shards.some((shard) => isUnfinished(run, shard)) && { cutShort: true }),
    unchecked: Object.fromEntries(commonestFirst(tally.unchecked)),
    passes: commonestFirst(changed).map(([pass, count]) => ({ pass, changed: count, decided: decided.get(pass) ?? 0 })),
    ...(learning && { rewrites: { known: learning.seen.size, new: learning.firstSeen.size } }),
    findings: groups.map(({ id, count, files, size, explanation, seconds, subject, forms, formerId, ...rest }) => ({
      id,
      count,
      dir: folderOf({ id, ...rest }),
      ...rest,
    })),
    timing: {
      seconds: elapsedMs / 1000,
      workerSeconds: Math.round(tally.workMs.all) / 1000,
      reducingSeconds: Math.round(tally.workMs.reducing) / 1000,
      firstSeen: Object.fromEntries(groups.map(({ id, seconds }) => [id, seconds])),
    },
  };
}
