import { existsSync } from 'node:fs';
import type { InferredOptionTypes } from 'yargs';
import { InputError } from '../../interp/base/errors.ts';
import { linker } from '../builtins/linker.ts';
import { type Baseline, readBaseline, writeBaseline } from '../campaign/baseline.ts';
import type { Comparison } from '../campaign/baseline-comparison.ts';
import { compareGroups } from '../campaign/baseline-comparison.ts';
import type { Run } from '../campaign/run.ts';
import { shortfallsOf } from '../campaign/shortfall.ts';
import { groupsOf } from '../campaign/tally.ts';
import { entryTitle } from '../report/gate.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { plural } from '../system/words.ts';
import { exitCodes } from './command.ts';
import { flag, text } from './option-values.ts';
import { note, warn } from './output.ts';

export const baselineOptions = {
  baseline: text('A file of known groups; only other groups fail'),
  'update-baseline': flag('Add new groups to --baseline, and drop fixed ones'),
} as const;

type BaselineArgs = InferredOptionTypes<typeof baselineOptions> & { readonly 'exit-zero'?: boolean };

/** Called before any work, so that a bad file is refused at once. */
export function baselineFrom({ baseline: path, 'update-baseline': updates }: BaselineArgs): Baseline | undefined {
  if (path === undefined) {
    if (updates) throw new InputError('--update-baseline needs --baseline, the file to write');
    return undefined;
  }
  if (existsSync(path)) return readBaseline(path);
  if (!updates) throw new InputError(`the baseline ${path} does not exist; --update-baseline creates it`);
  return { groups: [] };
}

/** Writes the baseline if that was asked for and enough was checked. Gives whether it did. */
export function updateBaseline(
  { baseline: path, 'update-baseline': updates }: BaselineArgs,
  baseline: Baseline | undefined,
  { updated }: Comparison,
  shortfalls: readonly string[],
): boolean {
  if (!updates || path === undefined) return false;
  if (shortfalls.length > 0) {
    note(`${path} is not written, because too little was checked`);
    return false;
  }
  writeBaseline(path, { ...baseline, groups: [...updated] });
  note(`wrote ${plural(updated.length, 'group')} to ${path}`);
  return true;
}

export function gateExitCode(args: BaselineArgs, newGroups: number, shortfalls: readonly string[]): number {
  for (const cause of shortfalls) note(`halfcheck: ${cause}`);
  if (newGroups > 0 && !args['exit-zero'] && !args['update-baseline']) return exitCodes.found;
  return shortfalls.length > 0 ? exitCodes.nothingChecked : exitCodes.ok;
}

export interface CampaignStanding {
  /** The ids of each kind. */
  readonly ids: Readonly<Record<'new' | 'known' | 'fixed', readonly string[]>>;
  readonly lines: readonly string[];
  /** Undefined where the baseline makes no difference to it. */
  readonly exitCode: number | undefined;
}

/** Holds a campaign's groups against a baseline. */
export async function campaignStanding(
  args: BaselineArgs,
  baseline: Baseline,
  { tally, options }: Run,
  subject: Subject,
): Promise<CampaignStanding> {
  const groups = groupsOf(tally, options.ignore);
  const settings = { link: linker([]), activePasses: [...tally.coverage.changed.keys()], onWarning: warn };
  const comparison = await compareGroups(groups, baseline.groups, { spec: options.subject, subject }, settings);
  const { known, fixed } = comparison;
  const shortfalls = shortfallsOf(tally.totals, [], []);
  updateBaseline(args, baseline, comparison, shortfalls);
  const fresh = groups.map(({ id }) => id).filter((id) => !known.has(id));
  return {
    ids: { new: fresh, known: [...known.keys()], fixed: fixed.map(({ id }) => id) },
    lines: [
      ...[...known].map(([id, entry]) => `known: ${entryTitle({ ...entry, id })}`),
      ...fixed.map((entry) => `fixed: ${entryTitle(entry)}`),
      `${plural(fresh.length, 'new group')}, ${known.size} known, ${fixed.length} fixed`,
    ],
    exitCode: groups.length > 0 || args['update-baseline'] ? gateExitCode(args, fresh.length, shortfalls) : undefined,
  };
}
