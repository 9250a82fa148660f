import type { Listener } from '../api/options.ts';
import type { Totals } from '../check/verdict.ts';
import { toJson } from '../system/stored.ts';
import { printable } from '../system/words.ts';
import { exitCodes } from './command.ts';

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function printJson(value: object): void {
  process.stdout.write(toJson({ format: 1, ...value }));
}

let progressShown = false;

/** Rewrites one line on a terminal, and prints nothing elsewhere. An empty text clears the line. */
export function showProgress(text: string): void {
  if (!process.stderr.isTTY || (text === '' && !progressShown)) return;
  process.stderr.write(`\r\x1b[K${printable(text).slice(0, (process.stderr.columns || 80) - 1)}`);
  progressShown = text !== '';
}

export function note(text: string): void {
  showProgress('');
  process.stderr.write(`${printable(text)}\n`);
}

const warned = new Set<string>();

function warn(message: string): void {
  if (!warned.has(message)) note(`warning: ${message}`);
  warned.add(message);
}

export const listener: Listener = { onWarning: warn, onNote: note, onProgress: showProgress };

export function gateExitCode(
  args: { 'exit-zero'?: boolean; 'update-baseline'?: boolean },
  newGroups: number,
  shortfalls: readonly string[],
): number {
  for (const cause of shortfalls) note(`halfcheck: ${cause}`);
  if (newGroups > 0 && !args['exit-zero'] && !args['update-baseline']) return exitCodes.found;
  return shortfalls.length > 0 ? exitCodes.nothingChecked : exitCodes.ok;
}

/** A run that checked nothing must not look like one that found nothing. */
export function exitCodeFor(totals: Totals, exitZero: boolean): number {
  if (totals.mismatch + totals.crash > 0) return exitZero ? exitCodes.ok : exitCodes.found;
  if (totals.proved + totals.passed > 0) return exitCodes.ok;
  if (totals.unchanged === totals.programs && totals.programs > 0) {
    warn('every function was left unchanged, so nothing was run');
    return exitCodes.ok;
  }
  note('halfcheck: nothing was checked: no function was proved or passed');
  return exitCodes.nothingChecked;
}
