import { readFileSync } from 'node:fs';
import { packagePath } from '../system/version.ts';
import { oneLine } from '../system/words.ts';

export const runtimeText = (name: string): string => readFileSync(packagePath(`runtime/${name}`), 'utf8');

/** Gives a command the text, as it is, on standard input. */
export function hereDocument(command: string, text: string): string {
  let end = 'END';
  while (text.split('\n').includes(end)) end += '_';
  return `${command} <<'${end}'\n${text.replace(/\n*$/, '\n')}${end}`;
}

export const fileInWork = (name: string, text: string): string => hereDocument(`cat >"$work/${name}"`, text);

export const comment = (text: string): string => `# ${oneLine(text)}`;

export const paragraphs = (...parts: readonly (string | false | undefined)[]): string =>
  `${parts.flatMap((part) => (part ? part.trimEnd() : [])).join('\n\n')}\n`;
