import { chmodSync, existsSync, lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../interp/base/errors.ts';
import type { SubjectIdentity } from '../subjects/common/subject.ts';
import {
  type FolderSettings,
  insistOnDistinct,
  insistOnOutputFolder,
  type OtherPaths,
  OutputFolder,
  recordFile,
} from '../system/outputs.ts';
import { holdsPartOf, toJson } from '../system/stored.ts';
import type { Example } from '../triage/group.ts';
import { bugReport } from './bug-report.ts';
import { earlierReport } from './earlier-report.ts';

/** The group's earlier example may have had one of these that its present one lacks. */
const optionalFiles = ['after.ll', 'after.s', 'after.ptx', 'alive2.ll', 'repro.sh', 'test.ll'];

export const findingFiles = [...optionalFiles, 'before.ll', 'original.ll', 'report.md', 'finding.json'];

/** Refuses, before the work, a folder in which a finding's files would meet someone else's. */
export function insistOnFindingFolder(option: string, folder: string, others: OtherPaths): void {
  insistOnOutputFolder(option, folder, others);
  for (const [role, paths = []] of Object.entries(others)) {
    for (const name of [...findingFiles, recordFile])
      insistOnDistinct(join(folder, name), join(folder, name), { [role]: paths });
  }
  if (!existsSync(folder)) return;
  const [taken] = new OutputFolder(folder, { onWarning: () => {} }).foreign([recordFile, ...findingFiles]);
  if (taken)
    throw new InputError(
      `${join(folder, taken)} is not as halfcheck wrote it; move it away, or give another ${option}`,
    );
}

/** As `OutputFolder.update`. A new script is made executable; a file that is replaced keeps its mode. */
export function updateFinding(
  folder: string,
  settings: FolderSettings,
  files: Readonly<Record<string, string | undefined>>,
): void {
  const script = join(folder, 'repro.sh');
  const isNew = !lstatSync(script, { throwIfNoEntry: false });
  new OutputFolder(folder, settings).update(files);
  if (!isNew || files['repro.sh'] === undefined) return;
  const { mode } = lstatSync(script);
  chmodSync(script, mode | ((mode & 0o444) >> 2));
}

/** Writes a finding's folder. The keys of `finding` go into `finding.json`. */
export function writeFinding(
  folder: string,
  finding: Example & { readonly replay: string },
  subject: SubjectIdentity,
  settings: FolderSettings,
): void {
  const { files, size, ...rest } = finding;
  updateFinding(folder, settings, {
    ...Object.fromEntries(optionalFiles.map((name) => [name, undefined])),
    ...files,
    'report.md': bugReport(finding, subject),
    'finding.json': toJson({ format: 1, ...rest }),
  });
}

/** What a `finding.json` says beyond its example: its counts may be behind, and its folder may have been moved. */
function particularsIn(folder: string): Record<string, unknown> {
  try {
    const { count, program, dir, replay } = JSON.parse(readFileSync(join(folder, 'finding.json'), 'utf8'));
    return { count, program, dir, replay };
  } catch {
    return {};
  }
}

/** For a folder with no record: whether a file is what `writeFinding` made of this example. */
export function isMadeFrom(
  example: Example,
  subject: SubjectIdentity,
  folder: string,
  name: string,
  text: string,
): boolean {
  if (name === 'finding.json') return holdsPartOf(text, { format: 1, ...example, ...particularsIn(folder) });
  if (name === 'report.md')
    return [bugReport(example, subject), earlierReport(example, subject, `${particularsIn(folder).replay}`)].includes(
      text,
    );
  return text === example.files[name];
}
