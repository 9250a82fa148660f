import { join } from 'node:path';
import type { Run } from '../campaign/run.ts';
import { shortfallsOfRun } from '../campaign/shortfall.ts';
import { byStanding, type RankedGroup, rankedGroups } from '../campaign/standing.ts';
import { commonestFirst, folderOf } from '../campaign/summary.ts';
import { caveatOf } from '../subjects/open.ts';
import { oneLine, plural } from '../system/words.ts';
import { titleOf } from './bug-report.ts';
import { pageFile } from './html/page.ts';
import { countStandings, knownLines, standingTitles } from './known.ts';
import { replayCommand } from './replay.ts';
import { describeTotals } from './results.ts';

const reasonsShown = 5;

/** `more` gives further lines for a group, or undefined to leave it out. */
export function describeRun(
  folder: string,
  run: Run,
  more: (group: RankedGroup) => readonly string[] | undefined = () => [],
): string {
  const { tally, options, directory, learning } = run;
  const groups = rankedGroups(run);
  const describe = (group: RankedGroup): string[] => {
    const extra = more(group);
    if (!extra) return [];
    const dir = join(folder, folderOf(group));
    const lines = [
      ...(group.lines ?? []),
      ...extra,
      ...(group.stage ? [oneLine(`stage     ${group.stage}`)] : []),
      ...knownLines(group),
      ...(group.status ? [`baseline  ${group.status}`] : []),
      `files     ${dir}`,
      `replay    ${replayCommand(group, join(dir, 'before.ll'), directory)}`,
    ];
    return [
      `${titleOf(group)} (${plural(group.count, 'program')}, id ${group.id})`,
      ...lines.map((line) => `  ${line}`),
      '',
    ];
  };
  const counts = countStandings(groups);
  const described = byStanding(groups).flatMap(([standing, members]) => {
    const lines = members.flatMap(describe);
    return counts && lines.length > 0 ? [`== ${standingTitles[standing]} ==`, '', ...lines] : lines;
  });
  return [
    ...described,
    ...new Set([caveatOf(options.subject), ...groups].flatMap((each) => each?.caveat ?? [])),
    describeTotals(tally.totals, 'program') +
      (options.detail === 'end-to-end' ? ' (end to end, not pass by pass)' : ''),
    ...commonestFirst(tally.unchecked)
      .slice(0, reasonsShown)
      .map(([reason, count]) => `  ${count} ${reason}`),
    ...(learning
      ? [
          `${plural(learning.firstSeen.size, 'new rewrite')}, of ${learning.seen.size} known; the pool is in ${oneLine(learning.folder)}`,
        ]
      : []),
    ...shortfallsOfRun(run).map((cause) => `too little was checked: ${cause}`),
    `${plural(groups.length, 'group')} of findings${counts ? ` (${counts})` : ''}; the run folder is ${folder}, and its page is ${join(folder, pageFile)}`,
  ].join('\n');
}
