import { existsSync } from 'node:fs';
import { InputError } from '../../interp/base/errors.ts';
import { type Baseline, readBaseline, writeBaseline } from '../campaign/baseline.ts';
import type { HeldEntry } from '../campaign/baseline-comparison.ts';
import { insistOnSubject } from '../campaign/baseline-update.ts';
import type { SubjectSpec } from '../subjects/open.ts';
import { plural } from '../system/words.ts';
import type { Listener } from './options.ts';

export interface BaselineSettings {
  readonly baseline?: string;
  readonly updateBaseline?: boolean;
}

/** Called before any work, so that a bad file is refused at once. Lit tests have no one subject. */
export function baselineFrom(
  { baseline: path, updateBaseline }: BaselineSettings,
  spec?: SubjectSpec,
): Baseline | undefined {
  if (path === undefined) {
    if (updateBaseline) throw new InputError('--update-baseline needs --baseline, the file to write');
    return undefined;
  }
  if (!existsSync(path)) {
    if (!updateBaseline) throw new InputError(`the baseline ${path} does not exist; --update-baseline creates it`);
    return { groups: [] };
  }
  const baseline = readBaseline(path);
  if (updateBaseline && spec) insistOnSubject(path, baseline, spec);
  return baseline;
}

/** Writes the baseline if that was asked for and enough was checked. Gives whether it did. */
export async function saveBaseline(
  { baseline: path, updateBaseline }: BaselineSettings,
  updated: () => Promise<Baseline>,
  shortfalls: readonly string[],
  { onNote }: Listener,
): Promise<boolean> {
  if (!updateBaseline || path === undefined) return false;
  if (shortfalls.length > 0) {
    onNote?.(`${path} is not written, because too little was checked`);
    return false;
  }
  const baseline = await updated();
  writeBaseline(path, baseline);
  onNote?.(`wrote ${plural(baseline.groups.length, 'group')} to ${path}`);
  return true;
}

/** Format 1 excuses so little that a user should hear why. */
export function noteOldFormat(
  { baseline: path, updateBaseline }: BaselineSettings,
  held: readonly HeldEntry[],
  { onNote }: Listener,
): void {
  if (!updateBaseline && held.some(({ state }) => state === 'unrecorded'))
    onNote?.(`${path} has entries of format 1, which excuse only their own programs; --update-baseline converts them`);
}
