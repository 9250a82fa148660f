import { plural } from '../system/words.ts';
import type { Totals } from './verdict.ts';

export const defaultMinDecided = 80;

export interface DecidedShare {
  /** The least percentage of the changed functions that must be decided. 0 turns that test off. */
  readonly minDecided?: number;
}

/** Whether the subject changed nothing that there is to judge. */
export const isAllUnchanged = ({ programs, unchanged, exempt = 0 }: Totals): boolean =>
  unchanged > 0 && unchanged + exempt === programs;

/** Why these verdicts prove too little to be green, one line a cause. `firstBlamed` names a blamed function and why. */
export function shortfallsOf(totals: Totals, minDecided = defaultMinDecided, firstBlamed?: string): string[] {
  const { programs, unchanged, proved, passed, mismatch, crash, blamed = 0, exempt = 0, compiled = 0 } = totals;
  const [decided, changed] = [proved + passed + mismatch + crash + compiled, programs - unchanged - exempt];
  const causes: string[] = [];
  if (decided === 0 && !isAllUnchanged(totals)) causes.push('nothing was checked: no function was decided');
  else if (100 * decided < minDecided * changed)
    causes.push(
      `only ${Math.floor((100 * decided) / changed)}% of ${plural(changed, 'changed function')} were decided; --min-decided is ${minDecided}`,
    );
  if (blamed > 0)
    causes.push(
      `${plural(blamed, 'function')} could not be judged, through no fault of the input${firstBlamed ? `; the first is ${firstBlamed}` : ''}`,
    );
  return causes;
}
