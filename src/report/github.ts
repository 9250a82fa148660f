import { isAbsolute, relative } from 'node:path';
import type { GateOutcome } from '../campaign/gate.ts';
import { oneLine } from '../system/words.ts';
import {
  changedTitle,
  conclusionOf,
  entryTitle,
  functionsShowing,
  groupDetails,
  groupTitle,
  newGroups,
  uncheckedLines,
} from './gate.ts';
import { asText, fenced } from './markdown.ts';
import { describeTotals } from './results.ts';

/** GitHub drops a step's summary if it is over 1 MiB. */
const shown = { groups: 20, lines: 100, columns: 400 } as const;

function annotation(level: string, properties: Record<string, string | number | undefined>, message: string): string {
  const listed = Object.entries(properties)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${`${value}`.replace(/[%\r\n:,]/g, encodeURIComponent)}`);
  return `::${level} ${listed.join(',')}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`;
}

/** Workflow commands, one a line. GitHub takes a file's path from the root of the checkout, `workspace`. */
export function annotations(outcome: GateOutcome, workspace: string): string[] {
  const errors = newGroups(outcome).map((group) => {
    const [{ file, line }] = functionsShowing(outcome, group);
    const path = relative(workspace, file);
    const isInside = line !== undefined && !path.startsWith('../') && !isAbsolute(path);
    const properties = { ...(isInside && { file: path, line }), title: groupTitle(group) };
    return annotation('error', properties, groupDetails(outcome, group).join('\n'));
  });
  return [
    ...errors,
    ...outcome.changed.map((entry) => annotation('error', { title: 'A known fault has changed' }, changedTitle(entry))),
    ...outcome.shortfalls.map((cause) =>
      annotation('error', { title: 'halfcheck checked too little' }, oneLine(cause)),
    ),
    ...outcome.fixed.map((entry) =>
      annotation('notice', { title: 'Fixed, and can leave the baseline' }, entryTitle(entry)),
    ),
  ];
}

export function stepSummary(outcome: GateOutcome): string {
  const { subject, totals, passes, groups, fixed, shortfalls } = outcome;
  const text = (line: string): string => asText(oneLine(line));
  const clipped = (lines: readonly string[]): string[] => [
    ...lines.slice(0, shown.lines).map((line) => line.slice(0, shown.columns)),
    ...(lines.length > shown.lines ? ['…'] : []),
  ];
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0
      ? [
          `### ${title}`,
          clipped(lines)
            .map((line) => `- ${text(line)}`)
            .join('\n'),
        ]
      : [];
  const fresh = newGroups(outcome);
  const rows = passes.map(({ pass, changed, decided }) => `| ${text(pass)} | ${changed} | ${decided} |`);
  return `${[
    `## halfcheck gate: ${text(subject)}`,
    `**${conclusionOf(outcome)}.** ${describeTotals(totals, 'function')}.`,
    ...section('Too little was checked', shortfalls),
    ...fresh
      .slice(0, shown.groups)
      .flatMap((group) => [
        `### New: ${text(groupTitle(group))}`,
        fenced(clipped(groupDetails(outcome, group)).join('\n')),
      ]),
    ...section('More new groups', fresh.slice(shown.groups).map(groupTitle)),
    ...section('In the baseline', groups.filter(({ status }) => status !== 'new').map(groupTitle)),
    ...section('Changed', outcome.changed.map(changedTitle)),
    ...section('Fixed', fixed.map(entryTitle)),
    ...section('Not judged', uncheckedLines(outcome)),
    ...(rows.length > 0 ? [['| pass | changed | decided |', '| --- | ---: | ---: |', ...rows].join('\n')] : []),
  ].join('\n\n')}\n\n`;
}
