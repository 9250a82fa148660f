import type { Example } from '../triage/group.ts';
import type { OpenedSubject } from '../triage/reduction.ts';
import { type Entry, entryOf } from './baseline.ts';
import { type RecheckOptions, recheck } from './recheck.ts';

/** A run's groups against a baseline. */
export interface Comparison {
  /** The entry of each of the run's groups that has one, by the group's id. */
  readonly known: ReadonlyMap<string, Entry>;
  readonly fixed: readonly Entry[];
  /** What the baseline would hold if it were updated. */
  readonly updated: readonly Entry[];
}

export async function compareGroups(
  groups: readonly Example[],
  entries: readonly Entry[],
  opened: OpenedSubject,
  options: RecheckOptions,
): Promise<Comparison> {
  const found = new Map(groups.map((group) => [group.id, group]));
  const known = new Map(entries.filter(({ id }) => found.has(id)).map((entry) => [entry.id, entry]));
  const fixed: Entry[] = [];
  const updated = new Map<string, Entry>();
  const keep = (entry: Entry): void => {
    const notes = new Set([updated.get(entry.id)?.note, entry.note].filter(Boolean));
    updated.set(entry.id, { ...entry, note: [...notes].join('; ') });
  };
  const renewed = (entry: Entry, group: Example): Entry => ({ ...entry, ...entryOf(group), note: entry.note });
  const unstored = groups.filter(({ id }) => !known.has(id));
  for (const entry of entries) {
    const { state, ids } = await recheck(entry, opened, options);
    const current = unstored.length > 0 ? await ids() : [];
    const heirs = unstored.filter(({ id }) => current.includes(id));
    for (const heir of heirs) {
      known.set(heir.id, entry);
      keep(renewed(entry, heir));
    }
    const group = found.get(entry.id);
    if (group) keep(state === 'fixed' ? renewed(entry, group) : entry);
    else if (state === 'fixed') fixed.push(entry);
    else if (heirs.length === 0) keep(entry);
  }
  for (const group of unstored) if (!known.has(group.id)) keep(entryOf(group));
  return { known, fixed, updated: [...updated.values()] };
}
