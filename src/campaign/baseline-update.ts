import { InputError } from '../../interp/base/errors.ts';
import type { SubjectSpec } from '../subjects/open.ts';
import { version } from '../system/version.ts';
import { distinct } from '../triage/edits.ts';
import { formsShown } from '../triage/forms.ts';
import type { Example } from '../triage/group.ts';
import type { Baseline, Entry } from './baseline.ts';
import { baselineSubject, inPlaceOf, programIn } from './baseline.ts';
import type { FoundGroup, HeldEntry } from './baseline-comparison.ts';
import { newForms } from './baseline-comparison.ts';
import type { BaselineContext } from './entry-state.ts';
import { storedProgramOf, subjectFor } from './entry-state.ts';
import { recordFailure } from './failure-record.ts';

const describeSubject = ({ kind, passes, target }: NonNullable<Baseline['subject']>): string =>
  [kind, passes, target?.replace(/(^| )--/g, '$1-')].filter(Boolean).join(' ');

/** Under another subject no entry would fail, so all would be dropped as fixed. */
export function insistOnSubject(path: string, { subject }: Baseline, spec: SubjectSpec): void {
  const [own, given] = [subject && describeSubject(subject), describeSubject(baselineSubject(spec))];
  if (own === undefined || own === given) return;
  throw new InputError(
    `${path} is the baseline of '${own}', not of '${given}'; give each subject a file of its own, or change its "subject"`,
  );
}

/** Format 1 names no subject, but each entry names its pass. */
function isOfAnotherSubject({ pass = '' }: Entry, { opened, activePasses }: BaselineContext): boolean {
  const stem = (name: string): string => name.replace(/[:<].*/s, '');
  return !('command' in opened.spec) && ![opened.subject.pipeline, ...activePasses].map(stem).includes(stem(pass));
}

/** The entry with its program's failure as it is now. */
async function recorded(entry: Entry, context: BaselineContext): Promise<Entry> {
  const opened = await subjectFor(entry, context);
  const failure = await recordFailure(opened.subject, entry, context.judging);
  const forms = await formsShown(opened, programIn(entry), context.judging.link);
  return { ...entry, failure: inPlaceOf(entry.failure, failure), forms };
}

function entryOf(example: Example, earlier?: Entry): Entry {
  const { id, pass, operation, verdict, reason, subject } = example;
  return {
    ...earlier,
    id,
    pass,
    class: example.class ?? 'crash',
    operation,
    reason: verdict === 'crash' ? reason : undefined,
    note: earlier?.note ?? '',
    passes: 'passes' in subject ? subject.passes : undefined,
    ...storedProgramOf(example),
  };
}

const formsOf = (...entries: Entry[]): string[] => distinct(entries.flatMap(({ forms = [] }) => forms));

/** Two entries that have become one keep all that people wrote in either. */
export function joined(entry: Entry, other: Entry | undefined): Entry {
  if (!other) return entry;
  const notes = new Set([other.note, entry.note].flatMap((note) => note.split('; ')).filter(Boolean));
  const functions = [...(other.functions ?? []), ...(entry.functions ?? [])];
  const failure = entry.failure ? inPlaceOf(other.failure, entry.failure) : other.failure;
  return {
    ...other,
    ...entry,
    failure,
    forms: formsOf(entry, other),
    note: [...notes].join('; '),
    functions: functions.length > 0 ? functions : undefined,
  };
}

/** Entries by id after a run: one for each of its groups, and those that still fail or still excuse a function. */
export async function updatedEntries(
  held: readonly HeldEntry[],
  groups: readonly FoundGroup[],
  context: BaselineContext,
): Promise<Map<string, Entry>> {
  const entries = new Map<string, Entry>();
  const keep = (entry: Entry): void => void entries.set(entry.id, joined(entry, entries.get(entry.id)));
  for (const { entry, state, group } of held) {
    const stillFails = state === 'same' || state === 'unrecorded';
    if (group && (group.id !== entry.id || !stillFails)) {
      const renewed = await recorded(entryOf(group, entry), context);
      keep(stillFails ? { ...renewed, forms: formsOf(renewed, entry) } : renewed);
    } else if (state === 'unrecorded' || (state === 'changed' && entry.functions)) keep(await recorded(entry, context));
    else if (state === 'same' || state === 'unknown' || entry.functions) keep(entry);
    else if (!entry.failure && isOfAnotherSubject(entry, context)) keep(entry);
  }
  for (const [at, group] of groups.entries()) {
    context.onProgress?.(`recording group ${at + 1} of ${groups.length} in the baseline`);
    const entry = entries.get(group.id) ?? (await recorded(entryOf(group), context));
    entries.set(group.id, {
      ...entry,
      forms: [...new Set([...(entry.forms ?? []), ...newForms(entry, group)])].sort(),
    });
  }
  return entries;
}

export function updatedBaseline(baseline: Baseline, entries: Iterable<Entry>, { opened }: BaselineContext): Baseline {
  const subject = { ...baseline.subject, ...baselineSubject(opened.spec) };
  return { ...baseline, halfcheck: version, subject, groups: [...entries] };
}
