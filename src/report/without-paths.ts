// A report is for other people's machines, so each path becomes its last name.

import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import type { SubjectSpec } from '../subjects/open.ts';
import { shellQuote } from '../system/shell.ts';

const pathStart = /(?:(?<![^\s='"`(,:<>|;&])|(?<=(?:^|\s)-[A-Z]))(?:~|\.{0,2})\/(?=[^\s'"`/])/;
const namesInPath = /^(?:\\ |[^\s'"`])*/;

/** The length of the longest folder of this machine with which the text starts. Only so can a path with spaces be followed. */
function folderLength(text: string): number {
  let length = 0;
  for (const { index } of text.matchAll(/(?<=.)\//g)) {
    if (!existsSync(text.slice(0, index + 1).replaceAll('\\ ', ' '))) break;
    length = index + 1;
  }
  return length;
}

/** In a command of the user's, what only looks like a path must stay, such as the script of `sed '/fadd/d'`. */
function shortened(text: string, isCommand: boolean): string {
  const start = text.search(pathStart);
  if (start < 0) return text;
  const rest = text.slice(start);
  const folder = folderLength(rest);
  const path = rest.slice(0, folder) + namesInPath.exec(rest.slice(folder))?.[0];
  // The run may be from another machine.
  const isPath = !isCommand || folder > 0 || /^(?:~|\.+|\/home|\/Users)\//.test(path);
  const name = isPath && !path.startsWith('/dev/') ? basename(path) : path;
  return text.slice(0, start) + name + shortened(rest.slice(path.length), isCommand);
}

/** The subject's own paths come first: they may be relative, or gone by now. */
export function pathRemover(subject: SubjectSpec): (text: string) => string {
  const words =
    'tool' in subject ? [subject.tool, ...subject.flags] : subject.kind === 'passes' ? (subject.plugins ?? []) : [];
  const paths = words.map((word) => word.replace(/^-[^=]*=/, '')).filter((word) => word.includes('/'));
  return (text) =>
    shortened(
      paths.reduce((rest, path) => rest.replaceAll(shellQuote(path), path).replaceAll(path, basename(path)), text),
      'command' in subject,
    );
}
