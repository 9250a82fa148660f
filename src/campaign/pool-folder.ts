import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { joinPools, type Pool, programIn } from '../../fuzz/feedback/pool.ts';
import { InputError } from '../../interp/base/errors.ts';
import { FolderInUse, insistOnLockable, lockFolder } from '../system/lock.ts';
import { insistOnOutputFolder, type OtherPaths, type OutputKind, outputFile } from '../system/outputs.ts';
import { isSameFile } from '../system/paths.ts';
import { type Learning, poolOf } from './learning.ts';
import { poolText, readPool } from './pool-file.ts';

const poolFile = 'pool.json';
const poolKind: OutputKind = { name: "a pool of halfcheck's", recognises: (text) => /"programs"\s*:/.test(text) };
const savingGapMs = 600_000;
const waiting = { gapMs: 100, mostMs: 120_000 } as const;

function poolIn(folder: string): Pool {
  const path = join(folder, poolFile);
  return lstatSync(path, { throwIfNoEntry: false }) ? readPool(path) : { programs: [] };
}

/** The pool that `--learn` names; empty if there is none yet. A folder that could not be written later is refused now. */
export function openPoolFolder(folder: string, runFolder: string | undefined, others: OtherPaths = {}): Pool {
  if (runFolder !== undefined && isSameFile(folder, runFolder))
    throw new InputError('--learn and --out name the same folder; give the pool one of its own');
  insistOnOutputFolder('--learn', folder, others);
  insistOnLockable(folder, '--learn');
  const pool = poolIn(folder);
  const path = join(folder, poolFile);
  outputFile('--learn', path, poolKind, others);
  for (const [at, entry] of pool.programs.entries()) {
    try {
      if (!programIn(entry)) throw new InputError('it defines no @f');
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      throw new InputError(`${path} is damaged: at programs.${at}.text: ${error.message}`);
    }
  }
  return pool;
}

/** Joins a pool with what the folder holds by now, which other shards may be adding to as well. */
export async function addToPoolFolder(folder: string, pool: Pool): Promise<void> {
  let unlock: (() => void) | undefined;
  for (let waitedMs = 0; !unlock; waitedMs += waiting.gapMs) {
    try {
      unlock = lockFolder(folder);
    } catch (error) {
      if (!(error instanceof FolderInUse) || waitedMs >= waiting.mostMs) throw error;
      await pause(waiting.gapMs);
    }
  }
  try {
    outputFile('--learn', join(folder, poolFile), poolKind).write(poolText(joinPools([poolIn(folder), pool])));
  } finally {
    unlock();
  }
}

/** Adds what a run learns to its folder now and then, so that a kill loses little, and when the work ends. */
export async function whileKeepingPool(
  learning: Learning | undefined,
  onWarning: (message: string) => void,
  work: () => Promise<unknown>,
): Promise<void> {
  const save = async (): Promise<void> => learning && addToPoolFolder(learning.folder, poolOf(learning));
  const saveOrWarn = (): Promise<void> => save().catch(({ message }) => onWarning(`the pool is not saved: ${message}`));
  const timer = setInterval(saveOrWarn, savingGapMs);
  try {
    await work();
  } catch (error) {
    await saveOrWarn();
    throw error;
  } finally {
    clearInterval(timer);
  }
  await save();
}
