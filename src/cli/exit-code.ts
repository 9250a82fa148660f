import { exitCodes } from './command.ts';
import { note } from './output.ts';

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
