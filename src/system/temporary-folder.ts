import { randomBytes } from 'node:crypto';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SetupError } from './errors.ts';
import { onAbandon } from './janitor.ts';
import { shellQuote } from './shell.ts';

function makeFolder(): { readonly path: string; readonly remove: () => void } {
  const path = join(tmpdir(), `halfcheck-${randomBytes(6).toString('hex')}`);
  // The clean-up is arranged first, so that there is no moment at which the folder could be left behind.
  const release = onAbandon(`rm -rf -- ${shellQuote(path)}`);
  try {
    mkdirSync(path, { mode: 0o700 });
  } catch (error) {
    release();
    const { code } = error as NodeJS.ErrnoException;
    throw new SetupError(`cannot make a folder in ${tmpdir()} (${code}): set TMPDIR to a writable one`);
  }
  const remove = (): void => {
    rmSync(path, { recursive: true, force: true });
    release();
  };
  return { path, remove };
}

/** `use` makes as many folders as it needs. They are removed afterwards, even if this thread is killed. */
export async function withTemporaryFolders<T>(use: (newFolder: () => string) => Promise<T> | T): Promise<T> {
  let root: ReturnType<typeof makeFolder> | undefined;
  try {
    return await use(() => {
      if (root) return mkdtempSync(join(root.path, 'part'));
      root = makeFolder();
      return root.path;
    });
  } finally {
    root?.remove();
  }
}

export const withTemporaryFolder = <T>(use: (folder: string) => Promise<T> | T): Promise<T> =>
  withTemporaryFolders((newFolder) => use(newFolder()));
