import { join } from 'node:path';
import type { Entry } from '../campaign/baseline.ts';
import type { Comparison } from '../campaign/baseline-comparison.ts';
import { addCount, type Counts } from '../campaign/coverage.ts';
import type { GateGroup, GateResult, GateRun } from '../campaign/gate.ts';
import { commonestFirst } from '../campaign/summary.ts';
import { titleOf } from '../report/bug-report.ts';
import { replayCommand } from '../report/replay.ts';
import { oneLine, plural } from '../system/words.ts';
import { describeTotals } from './results.ts';

export interface JudgedGroup extends GateGroup {
  /** `added` is new, and now written to the baseline. */
  readonly status: 'new' | 'known' | 'added';
  readonly note?: string;
  /** Its folder, with `--out`. */
  readonly dir?: string;
  /** Without a folder, it reads `before.ll` in the current one. */
  readonly replay: string;
}

/** All that a gate's reports are made from. */
export interface Outcome extends GateRun {
  readonly subject: string;
  readonly groups: readonly JudgedGroup[];
  readonly fixed: readonly Entry[];
  readonly shortfalls: readonly string[];
}

export function judgedGroup(group: GateGroup, { known }: Comparison, written: boolean, out?: string): JudgedGroup {
  const entry = known.get(group.id);
  const dir = out === undefined ? undefined : join(out, `${group.class ?? group.verdict}-${group.id}`);
  return {
    ...group,
    status: entry ? 'known' : written ? 'added' : 'new',
    note: entry?.note || undefined,
    dir,
    replay: replayCommand(group, join(dir ?? '.', 'before.ll'), process.cwd()),
  };
}

export const newGroups = ({ groups }: Outcome): JudgedGroup[] => groups.filter(({ status }) => status === 'new');

/** The functions that showed a group, the user's own first. */
export function witnessesOf({ results }: Outcome, { id }: JudgedGroup): GateResult[] {
  const isOwn = ({ origin }: GateResult): number => Number(origin === 'user');
  return results.filter(({ groups }) => groups?.includes(id)).sort((a, b) => isOwn(b) - isOwn(a));
}

export const placeOf = (result: GateResult): string => oneLine(`${result.file}: @${result.function}`);

const noted = (note: string | undefined): string => (note ? `: ${note}` : '');

export const groupTitle = (group: JudgedGroup): string =>
  oneLine(`${titleOf(group)} (${plural(group.count, 'function')}, id ${group.id})${noted(group.note)}`);

export function entryTitle({ id, class: kind, pass, operation, reason, note }: Entry): string {
  const title =
    kind === 'crash'
      ? titleOf({ verdict: kind, pass, reason })
      : titleOf({ verdict: 'mismatch', class: kind, pass, operation });
  return oneLine(`${title} (id ${id})${noted(note)}`);
}

const witnessesShown = 3;
const reasonsShown = 5;

/** What a reader needs to act on a group. */
export function groupDetails(outcome: Outcome, group: JudgedGroup): string[] {
  const { lines = [], explanation, caveat, dir, replay, files } = group;
  const witnesses = witnessesOf(outcome, group).slice(0, witnessesShown);
  const labelled = (label: string, texts: readonly (string | undefined)[]): string[] =>
    texts.filter((text) => text !== undefined).map((text, index) => (index === 0 ? label : '').padEnd(10) + text);
  return [
    ...labelled('seen in', witnesses.map(placeOf)),
    ...labelled('before.ll', files['before.ll'].split('\n').filter(Boolean)),
    ...lines,
    ...labelled('cause', [explanation?.cause]),
    ...labelled('caveat', [caveat]),
    ...labelled('files', [dir]),
    ...labelled('replay', [replay]),
  ].map(oneLine);
}

/** The commonest reasons why functions were not judged. */
export function uncheckedLines({ results }: Outcome): string[] {
  const reasons: Counts = new Map();
  for (const { verdict, reason } of results)
    if (verdict === 'unsupported' || verdict === 'undecided') addCount(reasons, `${verdict}: ${reason}`);
  return commonestFirst(reasons)
    .slice(0, reasonsShown)
    .map(([reason, count]) => oneLine(`${count} ${reason}`));
}

export function conclusionOf(outcome: Outcome): string {
  const { groups, fixed } = outcome;
  const known = groups.filter(({ status }) => status === 'known').length;
  return `${plural(groups.length - known, 'new group')}, ${known} known, ${fixed.length} fixed`;
}

export function describeOutcome(outcome: Outcome): string {
  const { groups, fixed, passes, totals } = outcome;
  const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);
  return [
    ...newGroups(outcome).flatMap((group) => [
      `new: ${groupTitle(group)}`,
      ...indented(groupDetails(outcome, group)),
      '',
    ]),
    ...groups.filter(({ status }) => status !== 'new').map((group) => `${group.status}: ${groupTitle(group)}`),
    ...fixed.map((entry) => `fixed: ${entryTitle(entry)}`),
    ...(passes.length > 0 ? ['changed  decided  pass'] : []),
    ...passes.map(
      ({ pass, changed, decided }) => `${`${changed}`.padStart(7)}${`${decided}`.padStart(9)}  ${oneLine(pass)}`,
    ),
    describeTotals(totals, 'function'),
    ...indented(uncheckedLines(outcome)),
    conclusionOf(outcome),
  ].join('\n');
}
