import { existsSync } from 'node:fs';
import { isAbsolute, relative } from 'node:path';
import type { GateOutcome, GateResult } from '../campaign/gate.ts';
import { describeUnused } from '../lit/shortfall.ts';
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

/** The source's line, or else that of the IR, in a file that the checkout has. */
function placeIn(workspace: string, { source, file, line }: GateResult): { file: string; line?: number } | undefined {
  const sources = [source ?? [], source?.inlinedAt ?? []].flat().filter((place) => existsSync(place.file));
  return [...sources, { file, line }]
    .map((place) => ({ file: relative(workspace, place.file), line: place.line }))
    .find((place) => place.line !== undefined && !place.file.startsWith('../') && !isAbsolute(place.file));
}

/** Workflow commands, one a line. GitHub takes a file's path from the root of the checkout, `workspace`. */
export function annotations(outcome: GateOutcome, workspace: string): string[] {
  const errors = newGroups(outcome).map((group) => {
    const properties = { ...placeIn(workspace, functionsShowing(outcome, group)[0]), title: groupTitle(group) };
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
    ...section('RUN lines not used', outcome.lit?.unused.map(describeUnused) ?? []),
    ...(rows.length > 0 ? [['| pass | changed | decided |', '| --- | ---: | ---: |', ...rows].join('\n')] : []),
  ].join('\n\n')}\n\n`;
}
