import { spellName } from '../../interp/ir/names.ts';
import type { Totals } from '../check/verdict.ts';
import type { LitSummary } from '../lit/plan.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { languageOf } from '../system/languages.ts';
import { worstFirst } from '../triage/group.ts';
import type { Entry } from './baseline.ts';
import type { FoundGroup } from './baseline-comparison.ts';
import type { Schedule } from './campaign.ts';
import { runCampaign } from './campaign.ts';
import type { FixedFile, FixedSet } from './fixed-source.ts';
import { locate } from './fixed-source.ts';
import type { LitResult } from './lit-result.ts';
import type { Run } from './run.ts';
import type { Summary } from './summary.ts';
import { summaryOf } from './summary.ts';
import type { ChunkResult } from './tally.ts';
import { groupsOf } from './tally.ts';

export interface GateResult extends LitResult {
  readonly origin: FixedFile['origin'];
  /** Where the user's file defines the function, if that file is IR. */
  readonly line?: number;
  /** The ids of the groups that its failures belong to. */
  readonly groups?: readonly string[];
  /** For a function that fails: whether the baseline excuses it. */
  readonly status?: JudgedGroup['status'];
}

interface GateGroup extends FoundGroup {
  /** How many functions showed it. */
  readonly count: number;
}

export interface GateRun {
  readonly totals: Totals;
  readonly passes: Summary['passes'];
  /** Worst first. */
  readonly groups: readonly GateGroup[];
  readonly results: readonly GateResult[];
}

export interface JudgedGroup extends Omit<GateGroup, 'forms'> {
  /** `added` is new, and now written to the baseline. */
  readonly status: 'new' | 'known' | 'added';
  readonly note?: string;
  /** Its folder, with `--out`. */
  readonly dir?: string;
  /** Without a folder, it reads `before.ll` in the current one. */
  readonly replay: string;
}

/** All that a gate's reports are made from. */
export interface GateOutcome extends Omit<GateRun, 'groups'> {
  readonly subject: string;
  readonly groups: readonly JudgedGroup[];
  readonly fixed: readonly Entry[];
  /** The entries whose own program is wrong in another way now. Like a new group, they fail the gate. */
  readonly changed: readonly Entry[];
  readonly shortfalls: readonly string[];
  readonly lit?: LitSummary;
}

export function lineOf(text: string, name: string): number | undefined {
  const isHeader = (line: string): boolean => /^\s*define\b/.test(line) && line.includes(`@${spellName(name)}(`);
  return text.split('\n').findIndex(isHeader) + 1 || undefined;
}

/** Runs a campaign over a fixed set, and ties each function to its groups. */
export async function runGate(
  run: Run,
  subject: Subject,
  schedule: Schedule & { readonly fixed: FixedSet },
): Promise<GateRun> {
  const chunks: ChunkResult[] = [];
  await runCampaign(run, subject, { ...schedule, onChunk: (chunk) => chunks.push(chunk) });
  const found = groupsOf(run.tally, run.options.ignore);
  const failed = new Map(chunks.flatMap((chunk) => chunk.failed).map(({ program, keyed }) => [program, keyed]));
  const results = chunks
    .flatMap((chunk) => chunk.results)
    .map((result, index): GateResult => {
      const { origin, text } = locate(schedule.fixed, index).file;
      const ids = new Set(failed.get(index)?.map(({ key }) => run.tally.keys.get(key)?.id ?? ''));
      const groups = [...ids].filter((id) => found.some((group) => group.id === id));
      if (groups.length > 0)
        return {
          ...result,
          origin,
          line: origin === 'user' && !languageOf(result.file) ? lineOf(text, result.function) : undefined,
          groups,
        };
      return { ...result, origin };
    });
  const groups = found.map(({ program, seconds, ...group }) => ({
    ...group,
    count: results.filter((result) => result.groups?.includes(group.id)).length,
  }));
  return { totals: run.tally.totals, passes: summaryOf(run).passes, groups: groups.sort(worstFirst), results };
}
