import { join } from 'node:path';
import type { Run } from '../campaign/run.ts';
import { shortfallsOfRun } from '../campaign/shortfall.ts';
import { commonestFirst, folderOf } from '../campaign/summary.ts';
import { type Group, groupsOf } from '../campaign/tally.ts';
import { plural } from '../system/words.ts';
import { titleOf } from './bug-report.ts';
import { pageFile } from './html/page.ts';
import { replayCommand } from './replay.ts';
import { describeTotals } from './results.ts';

const reasonsShown = 5;

/** `more` gives further lines for a group, or undefined to leave it out. */
export function describeRun(
  folder: string,
  run: Run,
  more: (group: Group) => readonly string[] | undefined = () => [],
): string {
  const { tally, options, directory } = run;
  const groups = groupsOf(tally, options.ignore);
  const described = groups.flatMap((group) => {
    const extra = more(group);
    const dir = join(folder, folderOf(group));
    const lines = [
      ...(group.lines ?? []),
      ...(extra ?? []),
      `files     ${dir}`,
      `replay    ${replayCommand(group, join(dir, 'before.ll'), directory)}`,
    ];
    return extra
      ? [
          `${titleOf(group)} (${plural(group.count, 'program')}, id ${group.id})`,
          ...lines.map((line) => `  ${line}`),
          '',
        ]
      : [];
  });
  return [
    ...described,
    ...new Set(groups.flatMap(({ caveat }) => caveat ?? [])),
    describeTotals(tally.totals, 'program') +
      (options.detail === 'end-to-end' ? ' (end to end, not pass by pass)' : ''),
    ...commonestFirst(tally.unchecked)
      .slice(0, reasonsShown)
      .map(([reason, count]) => `  ${count} ${reason}`),
    ...shortfallsOfRun(run).map((cause) => `too little was checked: ${cause}`),
    `${plural(groups.length, 'group')} of findings; the run folder is ${folder}, and its page is ${join(folder, pageFile)}`,
  ].join('\n');
}
