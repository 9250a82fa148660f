import { version } from '../system/version.ts';
import { formsBeyond } from '../triage/forms.ts';
import type { Example } from '../triage/group.ts';
import type { Baseline, Entry } from './baseline.ts';
import type { BaselineContext, EntryState } from './entry-state.ts';
import { identitiesNow, isSameProgram, reducedAgain, stateOf, storedProgramOf } from './entry-state.ts';
import type { Group } from './tally.ts';

/** A group of a run, with the forms in which its failures showed. */
export type FoundGroup = Example & Pick<Group, 'forms'>;

/** What has become of a baseline's entries. */
export interface Comparison {
  /** The entry of each of the run's groups that is excused, by the group's id. */
  readonly known: ReadonlyMap<string, Entry>;
  readonly fixed: readonly Entry[];
  /** Those whose own program is wrong in another way now, though no group says so. */
  readonly changed: readonly Entry[];
  /** For each group of a campaign that is new only for its types: those, each with its first program. */
  readonly newTypes?: ReadonlyMap<string, readonly string[]>;
}

/** An entry, what its program does now, and the run's group of the same fault if there is one. */
export interface HeldEntry {
  readonly entry: Entry;
  readonly state: EntryState;
  readonly group: FoundGroup | undefined;
}

/** A mismatch that release 0.3 or an earlier one found, in a run that was resumed. Those do not say if it was observed. */
const hasFormerId = ({ verdict, observed }: FoundGroup): boolean => verdict === 'mismatch' && observed === undefined;

/** The groups that the entry's fault has today. Another release may have given it another id, or several. */
async function groupsOfEntry(
  entry: Entry,
  state: EntryState,
  baseline: Baseline,
  groups: readonly FoundGroup[],
  context: BaselineContext,
): Promise<FoundGroup[]> {
  const named = groups.filter(({ id }) => id === entry.id);
  if (state !== 'same' && state !== 'unrecorded') return named;
  if (groups.length === 0 || (named.length > 0 && !groups.some(hasFormerId))) return named;
  const identities = await identitiesNow(entry, context);
  const isCurrent = identities.some(({ id }) => id === entry.id);
  // Former ids tell fewer faults apart, so they count only for an entry or a group that has no other.
  const isOwn = (group: FoundGroup): boolean =>
    (!isCurrent && group.formerId === entry.id) ||
    identities.some(({ id, formerId }) => group.id === id || (hasFormerId(group) && group.id === formerId));
  const own = [...new Set([...named, ...groups.filter(isOwn)])];
  const unlisted = groups.filter(({ id }) => !baseline.groups.some((other) => other.id === id));
  if (own.length > 0 || unlisted.length === 0) return own;
  // Another release may reduce it further. This one would do so only to another fault.
  const ids = (await reducedAgain(entry, context))
    .filter((example) => baseline.halfcheck !== version || isSameProgram(entry, storedProgramOf(example)))
    .map(({ id }) => id);
  return unlisted.filter(({ id }) => ids.includes(id)).slice(0, 1);
}

/** An entry whose fault has several groups is held once for each. */
export async function holdEntries(
  baseline: Baseline,
  groups: readonly FoundGroup[],
  context: BaselineContext,
): Promise<HeldEntry[]> {
  const held: HeldEntry[] = [];
  for (const [at, entry] of baseline.groups.entries()) {
    context.onProgress?.(`trying entry ${at + 1} of ${baseline.groups.length} of the baseline`);
    const state = await stateOf(entry, context);
    const [group, ...more] = await groupsOfEntry(entry, state, baseline, groups, context);
    held.push(
      { entry, state, group },
      ...more.map((other) => ({ entry: { ...entry, functions: undefined }, state, group: other })),
    );
  }
  return held;
}

/** `known` holds the groups that are excused. */
export function comparisonOf(held: readonly HeldEntry[], known: ReadonlyMap<string, Entry>): Comparison {
  const unmet = held.filter(({ entry, group }) => !group && ![...known.values()].includes(entry));
  const having = (state: EntryState): Entry[] => unmet.filter((each) => each.state === state).map(({ entry }) => entry);
  const changed = held.filter(({ state, group }) => state === 'changed' && (!group || known.has(group.id)));
  return { known, fixed: having('fixed'), changed: changed.map(({ entry }) => entry) };
}

/** The forms of a group that its entry does not know. */
export const newForms = ({ forms = [] }: Pick<Entry, 'forms'>, group: FoundGroup): string[] =>
  formsBeyond(Object.keys(group.forms), forms);

/** A campaign's programs are fresh, so an entry excuses a group: the same rewrite, on types on which it was wrong then. */
export function campaignComparison(held: readonly HeldEntry[]): Comparison {
  const [known, newTypes] = [new Map<string, Entry>(), new Map<string, string[]>()];
  for (const group of new Set(held.flatMap((each) => each.group ?? []))) {
    const own = held.filter((each) => each.group === group);
    const recorded = own.filter(({ state }) => state === 'same').map(({ entry }) => entry);
    // What was several groups for an earlier release has the types of them all.
    const beyond = newForms({ forms: recorded.flatMap(({ forms = [] }) => forms) }, group);
    const entry =
      (beyond.length === 0 ? (recorded.find(({ note }) => note) ?? recorded[0]) : undefined) ??
      own.find((each) => each.state === 'unrecorded' && isSameProgram(each.entry, storedProgramOf(group)))?.entry;
    if (entry) known.set(group.id, entry);
    else if (recorded.length > 0)
      newTypes.set(
        group.id,
        beyond.map((form) => `${form} (program ${group.forms[form]})`),
      );
  }
  return { ...comparisonOf(held, known), newTypes };
}
