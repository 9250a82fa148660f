import { existsSync } from 'node:fs';
import { InputError } from '../../interp/base/errors.ts';
import { type Baseline, readBaseline, writeBaseline } from '../campaign/baseline.ts';
import { plural } from '../system/words.ts';
import type { Listener } from './options.ts';

export interface BaselineSettings {
  readonly baseline?: string;
  readonly updateBaseline?: boolean;
}

/** Called before any work, so that a bad file is refused at once. */
export function baselineFrom({ baseline: path, updateBaseline }: BaselineSettings): Baseline | undefined {
  if (path === undefined) {
    if (updateBaseline) throw new InputError('--update-baseline needs --baseline, the file to write');
    return undefined;
  }
  if (existsSync(path)) return readBaseline(path);
  if (!updateBaseline) throw new InputError(`the baseline ${path} does not exist; --update-baseline creates it`);
  return { groups: [] };
}

/** Writes the baseline if that was asked for and enough was checked. Gives whether it did. */
export function saveBaseline(
  { baseline: path, updateBaseline }: BaselineSettings,
  baseline: Baseline,
  shortfalls: readonly string[],
  { onNote }: Listener,
): boolean {
  if (!updateBaseline || path === undefined) return false;
  if (shortfalls.length === 0) writeBaseline(path, baseline);
  onNote?.(
    shortfalls.length > 0
      ? `${path} is not written, because too little was checked`
      : `wrote ${plural(baseline.groups.length, 'group')} to ${path}`,
  );
  return shortfalls.length === 0;
}
