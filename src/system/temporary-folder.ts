import { randomBytes } from 'node:crypto';
import { mkdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SetupError } from './errors.ts';
import { onAbandon } from './janitor.ts';
import { shellQuote } from './shell.ts';

/** The folder is removed afterwards, even if this thread is killed. */
export async function withTemporaryFolder<T>(use: (folder: string) => Promise<T> | T): Promise<T> {
  const folder = join(tmpdir(), `halfcheck-${randomBytes(6).toString('hex')}`);
  // The janitor hears of it first, so that there is no moment at which it could be left behind.
  const release = onAbandon(`rm -rf -- ${shellQuote(folder)}`);
  try {
    mkdirSync(folder, { mode: 0o700 });
  } catch (error) {
    release();
    const { code } = error as NodeJS.ErrnoException;
    throw new SetupError(`cannot make a folder in ${tmpdir()} (${code}): set TMPDIR to a writable one`);
  }
  try {
    return await use(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
    release();
  }
}
