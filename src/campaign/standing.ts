import type { Run } from './run.ts';
import { type Group, groupsOf } from './tally.ts';

/** The kinds of group, in the order in which a reader should look at them. */
const standings = ['new', 'known', 'unobserved'] as const;
export type Standing = (typeof standings)[number];

export interface RankedGroup extends Group {
  /** If the run was held against a baseline: whether that excuses it. */
  readonly status?: 'new' | 'known';
}

/** A group is known if the user's baseline has it, or if it is one of the bugs that ship with halfcheck. */
export function standingOf({ observed, status, knownBug }: RankedGroup): Standing {
  if (observed === false) return 'unobserved';
  return status === 'known' || knownBug !== undefined ? 'known' : 'new';
}

/** New before known, and unobserved last. Within those, what the baseline lacks goes first, and then the worst. */
export function rankedGroups({ tally, options, excused }: Run): RankedGroup[] {
  const rank = (group: RankedGroup): number =>
    2 * standings.indexOf(standingOf(group)) + Number(group.status === 'known');
  return groupsOf(tally, options.ignore)
    .map((group): RankedGroup => (excused ? { ...group, status: excused.includes(group.id) ? 'known' : 'new' } : group))
    .sort((a, b) => rank(a) - rank(b));
}

/** Those standings that have groups. */
export function byStanding(groups: readonly RankedGroup[]): [Standing, RankedGroup[]][] {
  return standings
    .map((standing): [Standing, RankedGroup[]] => [standing, groups.filter((one) => standingOf(one) === standing)])
    .filter(([, members]) => members.length > 0);
}
