import type { SubjectIdentity } from '../subjects/common/subject.ts';
import type { Example } from '../triage/group.ts';
import { titleOf } from './bug-report.ts';
import { asProse, asText, fenced } from './markdown.ts';

/** `report.md` as it was before folders had a record. Only this tells such a file from one that was edited. */
export function earlierReport(example: Example, { description, version }: SubjectIdentity, replay: string): string {
  const { files, command, lines, explanation, reason, caveat } = example;
  const output = Object.keys(files).find((name) => name.startsWith('after.'));
  return `${[
    `# ${asText(titleOf(example))}`,
    `Found in ${asText(description)}${version ? ` (${asText(version)})` : ''}. \`before.ll\`:`,
    fenced(files['before.ll'], 'llvm'),
    command && fenced(command, 'sh'),
    output && `gives\n\n${fenced(files[output], output === 'after.ll' ? 'llvm' : '')}`,
    lines ? fenced(lines.join('\n')) : `fails with\n\n${fenced(reason ?? '')}`,
    explanation && `**Cause.** ${asProse(explanation.cause)}`,
    caveat && asText(caveat),
    files['alive2.ll'] && '`alive2.ll` holds the two programs as `@src` and `@tgt`, for `alive-tv alive2.ll`.',
    `To check it again:\n\n${fenced(replay, 'sh')}`,
  ]
    .filter(Boolean)
    .join('\n\n')}\n`;
}
