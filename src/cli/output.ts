import type { Listener } from '../api/options.ts';
import { toJson } from '../system/stored.ts';
import { logSafe, logSafeJson, printable } from '../system/words.ts';

export function print(text: string): void {
  process.stdout.write(`${printable(text)}\n`);
}

export function printJson(value: object): void {
  process.stdout.write(logSafeJson(toJson({ format: 1, ...value })));
}

export function printIr(ir: string): void {
  process.stdout.write(logSafe(ir));
}

/** The only way to give a CI runner a command. */
export function printWorkflowCommand(command: string, stream: 'stdout' | 'stderr'): void {
  process[stream].write(`::${printable(command.slice('::'.length))}\n`);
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

export function noteCaveats(results: readonly { readonly caveat?: string }[]): void {
  for (const caveat of new Set(results.flatMap((result) => result.caveat ?? []))) note(caveat);
}

const warned = new Set<string>();

function warn(message: string): void {
  if (!warned.has(message)) note(`warning: ${message}`);
  warned.add(message);
}

export const listener: Listener = { onWarning: warn, onNote: note, onProgress: showProgress };
