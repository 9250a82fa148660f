import { emptyTotals, type Totals } from '../harness/verdict.ts';
import { addGroup, type Group } from '../triage/group.ts';

/** What some of a campaign's programs came to. Tallies add up in any order. */
export interface Tally {
  readonly totals: Totals;
  readonly groups: Map<string, Group>;
  /** How often each reason left a program `undecided` or `unsupported`. */
  readonly unchecked: Map<string, number>;
}

export const emptyTally = (): Tally => ({ totals: emptyTotals(), groups: new Map(), unchecked: new Map() });

export function addCount(counts: Map<string, number>, key: string, amount = 1): void {
  counts.set(key, (counts.get(key) ?? 0) + amount);
}

export function addTally(into: Tally, { totals, groups, unchecked }: Tally): void {
  for (const key of Object.keys(totals) as (keyof Totals)[]) into.totals[key] += totals[key];
  for (const group of groups.values()) addGroup(into.groups, group);
  for (const [reason, amount] of unchecked) addCount(into.unchecked, reason, amount);
}
