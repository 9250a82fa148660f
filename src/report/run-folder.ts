import { existsSync, mkdirSync, readdirSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError } from '../../interp/base/errors.ts';
import { spell } from '../../interp/reference/shown-values.ts';
import { coverageKinds } from '../campaign/coverage.ts';
import type { Run } from '../campaign/run.ts';
import { runSchema, summarySchema } from '../campaign/schemas.ts';
import { folderOf, type Summary, summaryOf } from '../campaign/summary.ts';
import { type Group, groupsOf } from '../campaign/tally.ts';
import { bugReport } from '../report/bug-report.ts';
import { toCsv } from '../report/csv.ts';
import { pageFile, reportPage } from '../report/html/page.ts';
import { replayCommand } from '../report/replay.ts';
import type { SubjectIdentity } from '../subjects/common/subject.ts';
import { readStored, toJson, writeAtomically } from '../system/stored.ts';
import type { Example } from '../triage/group.ts';

/** The whole run. Every other file of the folder is made from it. */
const runFile = 'run.json';

export const holdsRun = (folder: string): boolean =>
  [runFile, 'summary.json', 'findings'].some((name) => existsSync(join(folder, name)));

export function readRun(folder: string): Run {
  if (!existsSync(join(folder, runFile))) {
    const stats = existsSync(folder) ? statSync(folder) : undefined;
    throw new InputError(
      `${folder} is not a run folder: ${stats?.isDirectory() ? `it has no ${runFile}` : stats ? 'it is a file' : 'it does not exist'}`,
    );
  }
  const { tally, ...rest } = readStored(join(folder, runFile), 'run', runSchema);
  // What is wrong with a folder should not be papered over by writing it anew.
  if (existsSync(join(folder, 'summary.json'))) readStored(join(folder, 'summary.json'), 'summary', summarySchema);
  const coverage = Object.fromEntries(coverageKinds.map((kind) => [kind, new Map(tally.coverage[kind])]));
  return {
    ...rest,
    tally: {
      ...tally,
      coverage,
      unchecked: new Map(tally.unchecked),
      keys: new Map(tally.keys),
      groups: new Map(tally.groups),
    },
  } as unknown as Run;
}

function findingsCsv({ findings }: Summary): string {
  const rows = findings.map(({ args, expected, actual, ...rest }) => ({
    ...rest,
    args: args?.map((value) => spell(value)).join(', '),
    expected: expected && spell(expected),
    actual: actual && spell(actual),
  }));
  return toCsv(rows, 'id count verdict pass class operation instructions args expected actual reason dir'.split(' '));
}

/** Writes a finding's folder. The keys of `finding` go into `finding.json`. */
export function writeFinding(
  folder: string,
  finding: Example & { readonly replay: string },
  subject: SubjectIdentity,
): void {
  const { files, size, ...rest } = finding;
  const all = {
    ...files,
    'report.md': bugReport(finding, subject, finding.replay),
    'finding.json': toJson({ format: 1, ...rest }),
  };
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries(all)) writeAtomically(join(folder, name), text);
  // The group's earlier example may have had a file that this one lacks.
  for (const name of readdirSync(folder).filter((name) => /^(?:after|alive2)\./.test(name) && !(name in all)))
    rmSync(join(folder, name));
}

/** Writes a run as it grows. */
export class RunFolder {
  readonly path: string;
  private readonly run: Run;
  /** What each finding's folder was last written from. */
  private readonly written = new Map<string, Pick<Group, 'files' | 'count'>>();

  constructor(path: string, run: Run) {
    this.path = path;
    this.run = run;
  }

  /** With `final`, the counts in the findings' own files are brought up to date too, and the page is written. */
  save(final: boolean): Summary {
    const { run, path } = this;
    mkdirSync(path, { recursive: true });
    const mapsAsLists = (_: string, value: unknown): unknown => (value instanceof Map ? [...value] : value);
    writeAtomically(join(path, runFile), `${JSON.stringify({ format: 1, ...run }, mapsAsLists)}\n`);
    const groups = groupsOf(run.tally, run.options.ignore);
    for (const group of groups) {
      const last = this.written.get(group.id);
      if (last?.files !== group.files || (final && last.count !== group.count)) this.saveFinding(group);
    }
    for (const { program, text, reason } of run.tally.lost) {
      const file = join(path, 'lost', `program-${program}.ll`);
      mkdirSync(join(path, 'lost'), { recursive: true });
      if (!existsSync(file)) writeAtomically(file, `${reason.replace(/^/gm, '; ')}\n${text}`);
    }
    const summary = summaryOf(run);
    writeAtomically(join(path, 'findings.csv'), findingsCsv(summary));
    writeAtomically(join(path, 'summary.json'), toJson(summary));
    if (final) writeAtomically(join(path, pageFile), reportPage(run, path));
    return summary;
  }

  private saveFinding(group: Group): void {
    const { seconds, forms, ...rest } = group;
    const dir = folderOf(group);
    const folder = resolve(this.path, dir);
    mkdirSync(folder, { recursive: true });
    // A smaller example of the group may have another class, and so another folder.
    const namesakes = readdirSync(join(this.path, 'findings')).filter(
      (name) => name.endsWith(`-${group.id}`) && `findings/${name}` !== dir,
    );
    for (const name of namesakes) rmSync(join(this.path, 'findings', name), { recursive: true });
    const replay = replayCommand(group, join(folder, 'before.ll'), this.run.directory);
    const finding = { ...rest, dir, replay };
    writeFinding(folder, finding, this.run.subject);
    this.written.set(group.id, group);
  }
}
