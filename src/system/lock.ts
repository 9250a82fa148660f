import { closeSync, fstatSync, ftruncateSync, mkdirSync, openSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../../interp/base/errors.ts';

const require = createRequire(import.meta.url);

/**
 * Keeps two processes from writing the same run folder. Gives the function that lets go of it.
 * The lock is the kernel's, so it lasts as long as its holder, even a stopped one. The file's text is only for people.
 */
export function lockFolder(folder: string): () => void {
  // Its version is pinned: 1.6 crashes Node 20 as it loads.
  const { tryLock }: { tryLock(descriptor: number): boolean } = require('fs-native-extensions');
  const path = join(folder, 'lock');
  mkdirSync(folder, { recursive: true });
  const descriptor = openSync(path, 'a+');
  // A file with no name was held when it was opened, and locking it would keep nobody out.
  if (!tryLock(descriptor) || fstatSync(descriptor).nlink === 0) {
    const holder = readFileSync(descriptor, 'utf8').trim().replace(' ', ' on ');
    closeSync(descriptor);
    throw new InputError(`${folder} is being written by ${holder ? `process ${holder}` : 'another process'}`);
  }
  ftruncateSync(descriptor);
  writeSync(descriptor, `${process.pid} ${hostname()}\n`);
  return () => {
    rmSync(path, { force: true });
    closeSync(descriptor);
  };
}
