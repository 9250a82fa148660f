import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { InputError } from '../../interp/base/errors.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { poolOf } from '../campaign/learning.ts';
import type { Merged } from '../campaign/merge.ts';
import { mergeRuns } from '../campaign/merge.ts';
import { addToPoolFolder, openPoolFolder } from '../campaign/pool-folder.ts';
import type { Run } from '../campaign/run.ts';
import { findingSchema } from '../campaign/schemas.ts';
import { folderOf } from '../campaign/summary.ts';
import { groupsOf } from '../campaign/tally.ts';
import { titleOf } from '../report/bug-report.ts';
import { findingFiles, updateFinding } from '../report/finding-folder.ts';
import { pageFile, pageKind, reportPage } from '../report/html/page.ts';
import { holdsRun, insistOnRunFolder, RunFolder, readRun, writeOwnPage } from '../report/run-folder.ts';
import { SetupError } from '../system/errors.ts';
import { findExecutable } from '../system/executables.ts';
import { keptFindingSuffix, readIrText } from '../system/ir-files.ts';
import { lockFolder } from '../system/lock.ts';
import { insistOnOutputFolder, outputFile } from '../system/outputs.ts';
import { readStored } from '../system/stored.ts';
import { oneLine } from '../system/words.ts';
import type { Example } from '../triage/group.ts';
import type { VersionResult } from '../triage/versions.ts';
import { resultWithTool } from '../triage/versions.ts';
import type { Listener } from './options.ts';

export const readFinding = (file: string): Example => readStored(file, 'finding', findingSchema) as unknown as Example;

export interface MergeSettings {
  readonly out: string;
  readonly partial?: boolean;
  /** The folder that the shards' pools are added to; else one inside `out`. */
  readonly learn?: string;
}

/** Joins shards into a new run folder. */
export async function mergeFolders(
  folders: readonly string[],
  { out, partial, learn }: MergeSettings,
  { onWarning }: Listener,
): Promise<Merged> {
  const insistOnNew = (): void => {
    if (holdsRun(out)) throw new InputError(`${out} already holds a run; give another --out`);
    insistOnRunFolder(out);
  };
  insistOnNew();
  const merged = mergeRuns(folders.map((folder) => [folder, readRun(folder)]));
  const {
    missing,
    run: { learning },
  } = merged;
  if (learn !== undefined && !learning) throw new InputError('--learn needs shards that were run with --learn');
  const poolFolder = learn ?? join(out, 'pool');
  if (learning) openPoolFolder(poolFolder, out);
  const run = { ...merged.run, learning: learning && { ...learning, folder: resolve(poolFolder) } };
  const absent = `missing ${missing.length === 1 ? 'shard' : 'shards'} ${missing.join(', ')}`;
  if (missing.length > 0 && !partial) throw new InputError(`${absent}; --partial merges the rest`);
  if (missing.length > 0) onWarning(absent);
  const unlock = lockFolder(out);
  try {
    // Another run may have come and gone while the shards were being read.
    insistOnNew();
    if (learning) await addToPoolFolder(poolFolder, poolOf(learning));
    new RunFolder(out, run, onWarning).save(true);
  } finally {
    unlock();
  }
  return { ...merged, run };
}

/** Writes a run's page, and gives its path. */
export function writePage(folder: string, out: string | undefined, { onWarning }: Listener): string {
  const own = join(folder, pageFile);
  if (out === undefined || resolve(out) === resolve(own)) writeOwnPage(folder, onWarning);
  else outputFile('--out', out, pageKind).write(reportPage(readRun(folder), folder, dirname(out)));
  return out ?? own;
}

/** For each group's id, what each of these builds of the run's tool makes of it. */
export async function tryVersions(
  run: Run,
  tools: readonly string[],
  listener: Listener,
): Promise<Map<string, Record<string, VersionResult>>> {
  const { kind } = run.options.subject;
  for (const tool of tools) {
    if (!findExecutable(tool)) throw new SetupError(`cannot find ${tool}: install it, or give its full path`);
    if ((kind !== 'opt' && kind !== 'llc') || basename(tool).startsWith(kind === 'opt' ? 'llc' : 'opt'))
      throw new InputError(`${tool} cannot stand in for this run's subject, ${run.subject.description}`);
  }
  const results = new Map<string, Record<string, VersionResult>>();
  for (const group of groupsOf(run.tally, run.options.ignore)) {
    listener.onProgress?.(`trying group ${results.size + 1}`);
    const own: Record<string, VersionResult> = {};
    for (const tool of tools) own[tool] = await resultWithTool(group, tool);
    results.set(group.id, own);
  }
  return results;
}

/** Adds a finding's program to a corpus, and beside it a copy of its folder, which is not read as part of the corpus. */
export async function keepFinding(
  folder: string,
  corpus: string,
  original: boolean,
): Promise<{ path: string; isNew: boolean }> {
  const record = join(folder, 'finding.json');
  if (!existsSync(record)) throw new InputError(`${folder} is not a finding's folder: it has no finding.json`);
  const finding = readFinding(record);
  const file = join(folder, original ? 'original.ll' : 'before.ll');
  const program = await readIrText(file);
  readModule(program, file);
  const comments = [titleOf(finding), ...(original ? [] : (finding.lines ?? []))];
  const text = `${comments.map((line) => `; ${oneLine(line)}\n`).join('')}${program}`;
  const path = join(corpus, `${basename(folderOf(finding))}${original ? '-original' : ''}.ll`);
  insistOnOutputFolder('the corpus', corpus);
  const isNew = !(statSync(path, { throwIfNoEntry: false })?.isFile() && readFileSync(path, 'utf8') === text);
  if (isNew) outputFile('', path, { name: 'this program', recognises: (held) => held === text }).write(text);
  const names = findingFiles.filter((name) => existsSync(join(folder, name)));
  const files = Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')]));
  const beside = join(corpus, `${basename(folderOf(finding))}${keptFindingSuffix}`);
  // What was kept earlier stays, as its program does.
  if (!existsSync(beside)) updateFinding(beside, { onWarning: () => {} }, files);
  return { path, isNew };
}
