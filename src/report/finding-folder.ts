import { existsSync, readFileSync } from 'node:fs';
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

/** The group's earlier example may have had one of these that its present one lacks. */
const optionalFiles = ['after.ll', 'after.s', 'after.ptx', 'alive2.ll'];

const fileNames = [...optionalFiles, 'before.ll', 'original.ll', 'repro.sh', 'test.ll', 'report.md', 'finding.json'];

/** Refuses, before the work, a folder in which a finding's files would meet someone else's. */
export function insistOnFindingFolder(option: string, folder: string, others: OtherPaths): void {
  insistOnOutputFolder(option, folder, others);
  for (const [role, paths = []] of Object.entries(others)) {
    for (const name of [...fileNames, recordFile])
      insistOnDistinct(join(folder, name), join(folder, name), { [role]: paths });
  }
  if (!existsSync(folder)) return;
  const [taken] = new OutputFolder(folder, { onWarning: () => {} }).foreign([recordFile, ...fileNames]);
  if (taken)
    throw new InputError(
      `${join(folder, taken)} is not as halfcheck wrote it; move it away, or give another ${option}`,
    );
}

/** Writes a finding's folder. The keys of `finding` go into `finding.json`. */
export function writeFinding(
  folder: string,
  finding: Example & { readonly replay: string },
  subject: SubjectIdentity,
  settings: FolderSettings,
): void {
  const { files, size, ...rest } = finding;
  new OutputFolder(folder, settings).update({
    ...Object.fromEntries(optionalFiles.map((name) => [name, undefined])),
    ...files,
    'report.md': bugReport(finding, subject, finding.replay),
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
  if (name === 'report.md') return text === bugReport(example, subject, `${particularsIn(folder).replay}`);
  return text === example.files[name];
}
