import * as fs from 'node:fs';
import { createRequire } from 'node:module';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../../interp/base/errors.ts';

const require = createRequire(import.meta.url);

export const lockFile = 'lock';

export class FolderInUse extends InputError {}

/** `process 12 on host`. Anything else under the lock's name is the user's, and is refused. */
function holderOf(path: string, option = '--out'): string {
  const stats = fs.lstatSync(path, { throwIfNoEntry: false });
  const text = !stats ? '' : stats.isFile() && stats.size < 1024 ? fs.readFileSync(path, 'utf8') : undefined;
  if (text === undefined || !/^(?:\d+ \S*\n)?$/.test(text))
    throw new InputError(`${path} exists and is not a lock of halfcheck's; move it away, or give another ${option}`);
  return text ? `process ${text.trim().replace(' ', ' on ')}` : 'another process';
}

export const insistOnLockable = (folder: string, option: string): void => void holderOf(join(folder, lockFile), option);

/**
 * Keeps two processes from writing the same run folder. Gives the function that lets go of it.
 * The lock is the kernel's, so it lasts as long as its holder, even a stopped one. The file's text is only for people.
 */
export function lockFolder(folder: string): () => void {
  // Its version is pinned: 1.6 crashes Node 20 as it loads.
  const { tryLock }: { tryLock(descriptor: number): boolean } = require('fs-native-extensions');
  const path = join(folder, lockFile);
  fs.mkdirSync(folder, { recursive: true });
  const holder = holderOf(path);
  let descriptor: number;
  try {
    descriptor = fs.openSync(path, 'a+');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EACCES' || !fs.existsSync(path)) throw error;
    throw new InputError(`${folder} is being written by ${holder} of another user; if that has ended, delete ${path}`);
  }
  // A file with no name was held when it was opened, and locking it would keep nobody out.
  if (!tryLock(descriptor) || fs.fstatSync(descriptor).nlink === 0) {
    fs.closeSync(descriptor);
    throw new FolderInUse(`${folder} is being written by ${holder}`);
  }
  const { uid, ino } = fs.fstatSync(descriptor);
  // Whoever may write the folder must be able to ask for the lock, or one that a kill left would shut them out.
  if (uid === process.geteuid?.()) fs.fchmodSync(descriptor, 0o644 | (fs.statSync(folder).mode & 0o022));
  fs.ftruncateSync(descriptor);
  fs.writeSync(descriptor, `${process.pid} ${hostname()}\n`);
  return () => {
    if (fs.lstatSync(path, { throwIfNoEntry: false })?.ino === ino) fs.rmSync(path);
    fs.closeSync(descriptor);
  };
}
