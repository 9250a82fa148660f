import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';

/** A killed process that nobody has waited for yet is a zombie. */
export function isRunning(pid: string): boolean {
  if (!existsSync('/proc/self')) return spawnSync('ps', ['-p', pid]).status === 0;
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
