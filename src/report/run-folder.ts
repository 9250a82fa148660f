import { existsSync, mkdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError } from '../../interp/base/errors.ts';
import { spell } from '../../interp/reference/shown-values.ts';
import { coverageKinds } from '../campaign/coverage.ts';
import type { Run } from '../campaign/run.ts';
import { runSchema, summarySchema } from '../campaign/schemas.ts';
import { folderOf, type Summary, summaryOf } from '../campaign/summary.ts';
import { type Group, groupsOf } from '../campaign/tally.ts';
import { toCsv } from '../report/csv.ts';
import { pageFile, pageKind, reportPage } from '../report/html/page.ts';
import { replayCommand } from '../report/replay.ts';
import { lockFile } from '../system/lock.ts';
import {
  type FolderSettings,
  insistOnDistinct,
  insistOnOutputFolder,
  OutputFolder,
  recordFile,
  writeIfAbsent,
} from '../system/outputs.ts';
import { holdsPartOf, readStored, toJson, writeAtomically } from '../system/stored.ts';
import { classes } from '../triage/classes.ts';
import { isMadeFrom, writeFinding } from './finding-folder.ts';

type Warn = (message: string) => void;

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
  const { tally, learning, ...rest } = readStored(join(folder, runFile), 'run', runSchema);
  // What is wrong with a folder should not be papered over by writing it anew.
  if (existsSync(join(folder, 'summary.json'))) readStored(join(folder, 'summary.json'), 'summary', summarySchema);
  const coverage = Object.fromEntries(coverageKinds.map((kind) => [kind, new Map(tally.coverage[kind])]));
  return {
    ...rest,
    learning: learning && { ...learning, seen: new Map(learning.seen), firstSeen: new Map(learning.firstSeen) },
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

const madeFiles = ['summary.json', 'findings.csv', pageFile];

/** Refuses a folder that a run cannot be written into. `baseline` is another file that the command may write. */
export function insistOnRunFolder(folder: string, baseline?: string): void {
  insistOnOutputFolder('--out', folder, { '--baseline': baseline });
  const own = [runFile, recordFile, lockFile, 'findings', 'lost', ...madeFiles].map((name) => join(folder, name));
  if (baseline !== undefined) insistOnDistinct('--baseline', baseline, { 'a part of the run folder': own });
  if (holdsRun(folder)) return;
  const [taken] = new OutputFolder(folder, { onWarning: () => {} }).foreign([recordFile, ...madeFiles]);
  if (taken)
    throw new InputError(`${join(folder, taken)} exists and is not a run's; move it away, or give another --out`);
}

/** The top of a run folder. Where it has no record, its files are held against `stored`, the run that they were made from. */
function topOf(path: string, stored: Run | undefined, onWarning: Warn): OutputFolder {
  const wrote = (name: string, text: string): boolean | 'perhaps' => {
    if (!stored) return false;
    if (name === 'summary.json') return holdsPartOf(text, summaryOf(stored));
    if (name === 'findings.csv') return text === findingsCsv(summaryOf(stored));
    // Each release draws its own page, so an edit inside an earlier one's cannot be seen.
    return name === pageFile && pageKind.recognises(text) && (text === reportPage(stored, path) || 'perhaps');
  };
  return new OutputFolder(path, { wrote, onWarning });
}

/** Writes a stored run's page into its folder, and nothing else. */
export function writeOwnPage(folder: string, onWarning: Warn): void {
  const run = readRun(folder);
  const top = topOf(folder, run, onWarning);
  if (top.foreign([pageFile]).length > 0)
    throw new InputError(`${join(folder, pageFile)} is not as halfcheck wrote it; move it away, or give another --out`);
  top.update({ [pageFile]: reportPage(run, folder) });
}

/** Writes a run as it grows. */
export class RunFolder {
  readonly path: string;
  private readonly run: Run;
  /** What each finding's folder was last written from. */
  private readonly written = new Map<string, Pick<Group, 'files' | 'count' | 'trials'>>();
  /** The run as the folder held it at first. */
  private readonly stored: Run | undefined;
  private readonly onWarning: Warn;

  constructor(path: string, run: Run, onWarning: Warn) {
    this.path = path;
    this.run = run;
    this.stored = holdsRun(path) ? readRun(path) : undefined;
    this.onWarning = onWarning;
  }

  /** With `final`, the counts in the findings' own files are brought up to date too, and the page is written. */
  save(final: boolean): Summary {
    const { run, path } = this;
    this.saveRun();
    const groups = groupsOf(run.tally, run.options.ignore);
    for (const group of groups) {
      const last = this.written.get(group.id);
      if (last?.files !== group.files || last.trials !== group.trials || (final && last.count !== group.count))
        this.saveFinding(group);
    }
    for (const { program, text, reason } of run.tally.lost)
      writeIfAbsent(join(path, 'lost', `program-${program}.ll`), `${reason.replace(/^/gm, '; ')}\n${text}`);
    return this.saveTop(final);
  }

  /** For a run whose findings are saved already, and have only been ranked anew. */
  saveOverview(): void {
    this.saveRun();
    this.saveTop(true);
  }

  private saveRun(): void {
    mkdirSync(this.path, { recursive: true });
    const mapsAsLists = (_: string, value: unknown): unknown => (value instanceof Map ? [...value] : value);
    writeAtomically(join(this.path, runFile), `${JSON.stringify({ format: 1, ...this.run }, mapsAsLists)}\n`);
  }

  private saveTop(final: boolean): Summary {
    const { run, path, stored, onWarning } = this;
    const summary = summaryOf(run);
    topOf(path, stored, onWarning).update({
      'findings.csv': findingsCsv(summary),
      'summary.json': toJson(summary),
      ...(final && { [pageFile]: reportPage(run, path) }),
    });
    return summary;
  }

  private saveFinding(group: Group): void {
    const { seconds, forms, ...rest } = group;
    const dir = folderOf(group);
    const folder = resolve(this.path, dir);
    const replay = replayCommand(group, join(folder, 'before.ll'), this.run.directory);
    const finding = { ...rest, dir, replay };
    writeFinding(folder, finding, this.run.subject, this.settingsFor(group, folder));
    // A smaller example of the group may have another class, and so another folder.
    for (const kind of [...classes, undefined]) {
      const earlier = resolve(this.path, folderOf({ ...group, class: kind }));
      if (earlier === folder || !existsSync(earlier)) continue;
      if (!new OutputFolder(earlier, this.settingsFor(group, earlier)).remove())
        this.onWarning(`${earlier} holds your files or edits, so it is left as it is; its group is now in ${dir}`);
    }
    this.written.set(group.id, group);
  }

  private settingsFor({ id }: Group, folder: string): FolderSettings {
    const { stored, onWarning } = this;
    const example = stored?.tally.groups.get(id)?.example;
    return { wrote: example && ((name, text) => isMadeFrom(example, stored.subject, folder, name, text)), onWarning };
  }
}
