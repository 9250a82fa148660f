import { accessSync, constants, existsSync, fstatSync, lstatSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';

/** Where a path leads, also if its end, or the target of a link on the way, is yet to be made. */
export function followLinks(path: string): string {
  // It throws for a loop of links.
  const stats = statSync(path, { throwIfNoEntry: false });
  // A pipe, such as /dev/stdin may be, has no path of its own.
  if (stats) return stats.isFile() || stats.isDirectory() ? realpathSync.native(path) : path;
  const folder = followLinks(dirname(path));
  if (!lstatSync(path, { throwIfNoEntry: false })) return join(folder, basename(path));
  const target = readlinkSync(path);
  return followLinks(isAbsolute(target) ? target : `${folder}/${target}`);
}

/** A number is a file descriptor. */
function identityOf(file: string | number): string | undefined {
  const options = { bigint: true, throwIfNoEntry: false } as const;
  const stats = typeof file === 'number' ? fstatSync(file, options) : statSync(file, options);
  return stats && `${stats.dev}:${stats.ino}`;
}

/** By whatever links the two are reached, and whether or not the file exists. The second may be `-`, standard input. */
export const isSameFile = (path: string, other: string): boolean =>
  (identityOf(path) ?? followLinks(path)) === (identityOf(other === '-' ? 0 : other) ?? followLinks(other));

export function standardStreamAt(path: string): 'stdout' | 'stderr' | undefined {
  const identity = identityOf(path);
  return identity === identityOf(1) ? 'stdout' : identity === identityOf(2) ? 'stderr' : undefined;
}

/** Throws the system's error unless files can be made in the folder, once it is made itself. */
export function insistOnWritableFolder(path: string): void {
  if (existsSync(path)) accessSync(`${path}/.`, constants.W_OK | constants.X_OK);
  else insistOnWritableFolder(dirname(path));
}
