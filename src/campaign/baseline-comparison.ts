import { version } from '../system/version.ts';
import { formsBeyond } from '../triage/forms.ts';
import type { Example } from '../triage/group.ts';
import type { Baseline, Entry } from './baseline.ts';
import type { BaselineContext, EntryState } from './entry-state.ts';
import { isSameProgram, reducedAgain, stateOf, storedProgramOf } from './entry-state.ts';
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

export async function holdEntries(
  baseline: Baseline,
  groups: readonly FoundGroup[],
  context: BaselineContext,
): Promise<HeldEntry[]> {
  const unlisted = groups.filter(({ id }) => !baseline.groups.some((entry) => entry.id === id));
  const held: HeldEntry[] = [];
  for (const entry of baseline.groups) {
    const state = await stateOf(entry, context);
    let group = groups.find(({ id }) => id === entry.id);
    if (!group && unlisted.length > 0 && (state === 'same' || state === 'unrecorded')) {
      // Another release may give its fault another id. This one would reduce it further only to another fault.
      const ids = (await reducedAgain(entry, context))
        .filter((example) => baseline.halfcheck !== version || isSameProgram(entry, storedProgramOf(example)))
        .map(({ id }) => id);
      group = unlisted.find(({ id }) => ids.includes(id));
    }
    held.push({ entry, state, group });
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
export const newForms = ({ forms = [] }: Entry, group: FoundGroup): string[] =>
  formsBeyond(Object.keys(group.forms), forms);

/** A campaign's programs are fresh, so an entry excuses a group: the same rewrite, on types on which it was wrong then. */
export function campaignComparison(held: readonly HeldEntry[]): Comparison {
  const excuses = ({ entry, state }: HeldEntry, group: FoundGroup): boolean =>
    state === 'unrecorded'
      ? isSameProgram(entry, storedProgramOf(group))
      : state === 'same' && newForms(entry, group).length === 0;
  const [known, newTypes] = [new Map<string, Entry>(), new Map<string, string[]>()];
  for (const each of held) {
    const { entry, state, group } = each;
    if (group && excuses(each, group)) known.set(group.id, entry);
    else if (group && state === 'same')
      newTypes.set(
        group.id,
        newForms(entry, group).map((form) => `${form} (program ${group.forms[form]})`),
      );
  }
  return { ...comparisonOf(held, known), newTypes };
}
