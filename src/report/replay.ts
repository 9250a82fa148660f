import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import type { SubjectSpec } from '../subjects/open.ts';
import { findExecutable } from '../system/executables.ts';
import { shellQuote } from '../system/shell.ts';
import { packagePath } from '../system/version.ts';
import type { Example } from '../triage/group.ts';
import { typedInput } from '../triage/group.ts';

/** `halfcheck`, if that is this very program. */
export function ownCommand(): string[] {
  const main = packagePath('dist/src/cli/main.js');
  const found = findExecutable('halfcheck');
  // npm puts a project's own programs on the PATH only while it runs a script.
  return found && !found.includes('node_modules/.bin') && realpathSync(found) === main ? ['halfcheck'] : ['node', main];
}

/** The options that name a subject. Paths are taken from `directory`. */
export function subjectWords(spec: SubjectSpec, directory: string): string[] {
  const tool = (name: string): string => (name.includes('/') ? resolve(directory, name) : name);
  const flags = (name: string, list: readonly string[]): string[] =>
    list.length > 0 ? [`--${name}=${list.map(shellQuote).join(' ')}`] : [];
  switch (spec.kind) {
    case 'passes':
      return ['--passes', spec.passes, ...(spec.plugins ?? []).flatMap((plugin) => ['--plugin', plugin])];
    case 'opt':
      return ['--opt', tool(spec.tool), '--passes', spec.passes, ...flags('opt-flags', spec.flags)];
    case 'llc':
      return ['--llc', tool(spec.tool), '--target', spec.triple, ...flags('llc-flags', spec.flags)];
    case 'command':
      return ['--cmd', spec.command];
    case 'run-command':
      return ['--run-cmd', spec.command, ...(spec.triple === undefined ? [] : ['--target', spec.triple])];
  }
}

/** One command that shows the finding again, from any folder. `directory` is where the run was started. */
export function replayCommand(example: Example, file: string, directory: string): string {
  const { subject, reason } = example;
  const input = typedInput(example);
  const timeout = /time|hung|hang/.test(reason ?? '') ? ['--timeout', `${subject.timeoutMs}ms`] : [];
  const words = [
    ...ownCommand(),
    'check',
    resolve(file),
    ...subjectWords(subject, directory),
    ...timeout,
    ...(example.endToEnd ? ['--end-to-end'] : []),
    ...(example.maxUlp === undefined ? [] : ['--max-ulp', `${example.maxUlp}`]),
    ...(input ? ['--args', input] : []),
  ];
  // The user's own commands and flags may hold paths that we cannot tell from other words.
  const mayHoldPaths =
    'command' in subject || ('flags' in subject && subject.flags.some((flag) => /\/|\.so$/.test(flag)));
  const line = words.map(shellQuote).join(' ');
  return mayHoldPaths ? `(cd ${shellQuote(directory)} && ${line})` : line;
}
