import type { Entry } from '../campaign/baseline.ts';
import type { Comparison } from '../campaign/baseline-comparison.ts';
import { addCount, type Counts } from '../campaign/coverage.ts';
import type { GateOutcome, GateResult, JudgedGroup } from '../campaign/gate.ts';
import { commonestFirst } from '../campaign/summary.ts';
import { titleOf } from '../report/bug-report.ts';
import { oneLine, plural } from '../system/words.ts';
import { knownLines } from './known.ts';
import { describeLines, runLineOf, underRun } from './lit.ts';
import { placeOf, sourceLines } from './places.ts';
import { describeTotals } from './results.ts';

export const newGroups = ({ groups }: GateOutcome): JudgedGroup[] => groups.filter(({ status }) => status === 'new');

/** The functions that showed a group, those that are not excused first, and then the user's own. */
export function functionsShowing({ results }: GateOutcome, { id }: JudgedGroup): GateResult[] {
  const rank = ({ origin, status }: GateResult): number => 2 * Number(status === 'new') + Number(origin === 'user');
  return results.filter(({ groups }) => groups?.includes(id)).sort((a, b) => rank(b) - rank(a));
}

const noted = (note: string | undefined): string => (note ? `: ${note}` : '');

export const groupTitle = (group: JudgedGroup): string =>
  oneLine(`${titleOf(group)} (${plural(group.count, 'function')}, id ${group.id})${noted(group.note)}`);

export const changedTitle = (entry: Entry): string =>
  `changed: ${entryTitle(entry)}; its program is now wrong in another way`;

export function entryTitle({ id, class: kind, pass, operation, reason, note }: Entry): string {
  const title =
    kind === 'crash'
      ? titleOf({ verdict: kind, pass, reason })
      : titleOf({ verdict: 'mismatch', class: kind, pass, operation });
  return oneLine(`${title} (id ${id})${noted(note)}`);
}

const functionsShown = 3;
const reasonsShown = 5;

/** What a reader needs to act on a group. */
export function groupDetails(outcome: GateOutcome, group: JudgedGroup): string[] {
  const { lines = [], explanation, caveat, dir, replay, files } = group;
  const showing = functionsShowing(outcome, group).slice(0, functionsShown);
  const labelled = (label: string, texts: readonly (string | undefined)[]): string[] =>
    texts.filter((text) => text !== undefined).map((text, index) => (index === 0 ? label : '').padEnd(10) + text);
  return [
    ...labelled(
      'seen in',
      showing.map((result) => placeOf(result) + underRun(result) + (result.status === 'known' ? ' (known)' : '')),
    ),
    ...showing.slice(0, 1).flatMap(sourceLines),
    ...showing.slice(0, 1).flatMap(runLineOf),
    ...labelled('before.ll', files['before.ll'].split('\n').filter(Boolean)),
    ...lines,
    ...labelled('cause', [explanation?.cause]),
    ...knownLines(group),
    ...labelled('caveat', [caveat]),
    ...labelled('files', [dir]),
    ...labelled('replay', [replay]),
  ].map(oneLine);
}

/** The commonest reasons why functions were not judged. */
export function uncheckedLines({ results }: GateOutcome): string[] {
  const reasons: Counts = new Map();
  for (const { verdict, reason } of results)
    if (verdict === 'unsupported' || verdict === 'undecided') addCount(reasons, `${verdict}: ${reason}`);
  return commonestFirst(reasons)
    .slice(0, reasonsShown)
    .map(([reason, count]) => oneLine(`${count} ${reason}`));
}

export function conclusionOf(outcome: GateOutcome): string {
  const known = outcome.groups.filter(({ status }) => status === 'known').length;
  const counts = describeCounts(outcome.groups.length - known, known, outcome);
  return outcome.totals.compiled ? `${counts}; only crashes were looked for` : counts;
}

function describeCounts(
  fresh: number,
  known: number,
  { fixed, changed }: Pick<Comparison, 'fixed' | 'changed'>,
): string {
  return `${plural(fresh, 'new group')}, ${known} known, ${fixed.length} fixed${changed.length > 0 ? `, ${changed.length} changed` : ''}`;
}

export function describeOutcome(outcome: GateOutcome): string {
  const { groups, fixed, passes, totals } = outcome;
  const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);
  return [
    ...newGroups(outcome).flatMap((group) => [
      `new: ${groupTitle(group)}`,
      ...indented(groupDetails(outcome, group)),
      '',
    ]),
    ...groups
      .filter(({ status }) => status !== 'new')
      .map(
        (group) => `${group.status}: ${groupTitle(group)}${group.upstream ? `; reported as ${group.upstream}` : ''}`,
      ),
    ...fixed.map((entry) => `fixed: ${entryTitle(entry)}`),
    ...outcome.changed.map(changedTitle),
    ...(passes.length > 0 ? ['changed  decided  pass'] : []),
    ...passes.map(
      ({ pass, changed, decided }) => `${`${changed}`.padStart(7)}${`${decided}`.padStart(9)}  ${oneLine(pass)}`,
    ),
    describeTotals(totals, 'function'),
    ...indented(uncheckedLines(outcome)),
    ...(outcome.lit ? describeLines(outcome.lit) : []),
    conclusionOf(outcome),
  ].join('\n');
}

export function describeComparison(comparison: Comparison, fresh: number): string {
  const { known, fixed, changed, newTypes = new Map() } = comparison;
  return [
    ...[...known].map(([id, entry]) => `known: ${entryTitle({ ...entry, id })}`),
    ...[...newTypes].map(([id, forms]) => oneLine(`new: the baseline has ${id}, but not on ${forms.join(', ')}`)),
    ...fixed.map((entry) => `fixed: ${entryTitle(entry)}`),
    ...changed.map(changedTitle),
    describeCounts(fresh, known.size, comparison),
  ].join('\n');
}
