import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SubjectIdentity } from '../subjects/common/subject.ts';
import { type FolderSettings, OutputFolder } from '../system/outputs.ts';
import { holdsPartOf, toJson } from '../system/stored.ts';
import type { Example } from '../triage/group.ts';
import { bugReport } from './bug-report.ts';

/** The group's earlier example may have had one of these that its present one lacks. */
const optionalFiles = ['after.ll', 'after.s', 'after.ptx', 'alive2.ll'];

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
