import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../../interp/base/errors.ts';

function isRunning(pid: number): boolean {
  try {
    process.kill(pid, 0);
    // A process that was killed stays listed until its parent notices.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

function holderOf(path: string): number | undefined {
  const [pid, host] = readFileSync(path, 'utf8').trim().split(' ');
  return host === hostname() && Number(pid) > 0 && Number(pid) !== process.pid && isRunning(Number(pid))
    ? Number(pid)
    : undefined;
}

/** Keeps two processes of one machine from writing the same run folder. Gives the function that lets go of it. */
export function lockFolder(folder: string): () => void {
  const path = join(folder, 'lock');
  const claim = (flag: string): void => writeFileSync(path, `${process.pid} ${hostname()}\n`, { flag });
  mkdirSync(folder, { recursive: true });
  try {
    claim('wx');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
    const holder = holderOf(path);
    if (holder !== undefined)
      throw new InputError(`${folder} is being written by process ${holder}; if that is not halfcheck, delete ${path}`);
    claim('w');
  }
  return () => rmSync(path, { force: true });
}
