import { Indeterminate, Pending, peek } from '../reference/lanes.ts';
import { type RunOutcome, visibleLanes } from '../reference/outcome.ts';

/**
 * Whether the old program freezes poison, and gives one result for all the values that were tried. A new behaviour
 * with another result is then unlikely to be one that was merely not tried, as when one `freeze` has become two.
 */
export function ignoresFrozenValues(outcomes: Iterable<RunOutcome>): boolean {
  let first: unknown[] | undefined;
  for (const outcome of outcomes) {
    if (outcome.kind !== 'returned' || !outcome.guessed) return false;
    const lanes = visibleLanes(outcome);
    const open = lanes.filter((lane) => lane instanceof Indeterminate);
    if (open.some(({ origin, sample }) => origin !== 'freeze' || sample instanceof Pending)) return false;
    const values = lanes.map(peek);
    first ??= values;
    if (values.length !== first.length || first.some((value, at) => value !== values[at])) return false;
  }
  return true;
}
