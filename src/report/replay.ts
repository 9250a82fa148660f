import { realpathSync } from 'node:fs';
import { resolve } from 'node:path';
import { findExecutable } from '../system/executables.ts';
import { shellQuote } from '../system/shell.ts';
import { packagePath } from '../system/version.ts';
import { checkWords } from '../triage/check-words.ts';
import type { Example } from '../triage/group.ts';

/** `halfcheck`, if that is this very program. */
export function ownCommand(): string[] {
  const main = packagePath('dist/src/cli/main.js');
  const found = findExecutable('halfcheck');
  // npm puts a project's own programs on the PATH only while it runs a script.
  return found && !found.includes('node_modules/.bin') && realpathSync(found) === main ? ['halfcheck'] : ['node', main];
}

/** One command that shows the finding again, from any folder. `directory` is where the run was started. */
export function replayCommand(example: Example, file: string, directory: string): string {
  const { subject } = example;
  const words = [...ownCommand(), 'check', resolve(file), ...checkWords(example, directory)];
  // The user's own commands and flags may hold paths that we cannot tell from other words.
  const mayHoldPaths =
    'command' in subject || ('flags' in subject && subject.flags.some((flag) => /\/|\.so$/.test(flag)));
  const line = words.map(shellQuote).join(' ');
  return mayHoldPaths ? `(cd ${shellQuote(directory)} && ${line})` : line;
}
