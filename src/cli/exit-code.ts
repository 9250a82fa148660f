import { exitCodes } from './command.ts';
import { flag } from './option-values.ts';
import { note } from './output.ts';

/** What tells `git bisect run` that a commit cannot be judged. It takes 2 and 3 to mean a bad one. */
const skipCommit = 125;

export const bisectOption = {
  bisect: flag(`Exit with ${skipCommit} in place of 2 and 3, so that \`git bisect run\` skips the commit`),
} as const;

/** Read from the words, since it must also hold for a command line that cannot be parsed. */
export const asksToBisect = (words: readonly string[]): boolean =>
  words.some((word) => word === '--bisect' || word === '--bisect=true');

export const forBisecting = (code: number): number =>
  code === exitCodes.badInput || code === exitCodes.nothingChecked ? skipCommit : code;

/** The exit code of `check`, `compare`, `gate` and `fuzz`. Findings can be excused, but never a shortfall. */
export function exitCodeOf(
  args: { readonly 'exit-zero'?: boolean; readonly 'update-baseline'?: boolean },
  newFindings: number,
  shortfalls: readonly string[],
): number {
  noteShortfalls(shortfalls);
  if (newFindings > 0 && !args['exit-zero'] && !args['update-baseline']) return exitCodes.found;
  return shortfalls.length > 0 ? exitCodes.nothingChecked : exitCodes.ok;
}

export function noteShortfalls(shortfalls: readonly string[]): void {
  for (const cause of shortfalls) note(`halfcheck: ${cause}`);
}
