import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Totals } from '../harness/verdict.ts';
import { toCsv } from '../report/csv.ts';
import { spell } from '../report/values.ts';
import type { SubjectIdentity } from '../subjects/subject.ts';
import type { Example, Group } from '../triage/group.ts';
import type { CampaignOptions } from './options.ts';
import type { Tally } from './tally.ts';

export interface FindingSummary extends Omit<Example, 'files' | 'rank'> {
  readonly id: string;
  readonly count: number;
  /** Relative to the run folder. */
  readonly dir: string;
}

/** The contents of `summary.json`. */
export interface Summary {
  readonly format: 1;
  readonly options: CampaignOptions;
  readonly subject: SubjectIdentity;
  readonly totals: Totals;
  readonly unchecked: Readonly<Record<string, number>>;
  readonly findings: readonly FindingSummary[];
}

export const toJson = (value: unknown): string => `${JSON.stringify(value, undefined, 2)}\n`;

function summarise({ id, count, example: { files, rank, ...rest } }: Group): FindingSummary {
  return { id, count, dir: `findings/${rest.class ?? rest.verdict}-${id}`, ...rest };
}

export function writeRunFolder(
  folder: string,
  options: CampaignOptions,
  subject: SubjectIdentity,
  tally: Tally,
): Summary {
  const groups = [...tally.groups.values()].sort((a, b) => b.count - a.count || a.id.localeCompare(b.id));
  const findings = groups.map((group) => {
    const finding = summarise(group);
    mkdirSync(join(folder, finding.dir), { recursive: true });
    const files = { ...group.example.files, 'finding.json': toJson({ format: 1, ...finding }) };
    for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, finding.dir, name), text);
    return finding;
  });
  const { description, version, llvmVersion, hash } = subject;
  const unchecked = Object.fromEntries([...tally.unchecked].sort(([a, m], [b, n]) => n - m || a.localeCompare(b)));
  const summary: Summary = {
    format: 1,
    options,
    subject: { description, version, llvmVersion, hash },
    totals: tally.totals,
    unchecked,
    findings,
  };
  const rows = findings.map(({ args, expected, actual, ...rest }) => ({
    ...rest,
    args: args?.map((value) => spell(value)).join(', '),
    expected: expected && spell(expected),
    actual: actual && spell(actual),
  }));
  const columns = [
    'id',
    'count',
    'verdict',
    'pass',
    'class',
    'operation',
    'args',
    'expected',
    'actual',
    'reason',
    'dir',
  ];
  writeFileSync(join(folder, 'findings.csv'), toCsv(rows, columns));
  writeFileSync(join(folder, 'summary.json'), toJson(summary));
  return summary;
}
