import { fingerprint } from '../../interp/ir/fingerprint.ts';
import { hasDenormalModes } from '../../interp/ir/float-environment.ts';
import type { JudgeOptions } from '../check/options.ts';
import { openSubject } from '../subjects/open.ts';
import { unlessRefused } from '../system/errors.ts';
import { evidenceOf } from '../triage/evidence.ts';
import type { Example } from '../triage/group.ts';
import { typedInput } from '../triage/group.ts';
import { type Identity, identityOf } from '../triage/identity.ts';
import { keyFailures } from '../triage/keyed-failures.ts';
import type { OpenedSubject } from '../triage/reduction.ts';
import { crashSignature } from '../triage/signature.ts';
import type { StoredProgram } from './baseline.ts';
import { type Entry, linesOf, programIn } from './baseline.ts';
import type { Replay } from './failure-record.ts';
import { failuresNow, replay } from './failure-record.ts';

/** A run whose groups are held against a baseline. */
export interface BaselineContext {
  readonly opened: OpenedSubject;
  /** For the entries' own programs. */
  readonly judging: JudgeOptions;
  /** The passes that changed something in this run. */
  readonly activePasses: readonly string[];
  readonly onWarning: (message: string) => void;
  readonly onProgress?: (text: string) => void;
}

/** What an entry's own program does now. With `unrecorded` it fails in its class, and format 1 does not say how. */
export type EntryState = Replay | 'unrecorded';

/** The passes that the program was reduced with, since earlier ones may hide its fault. */
export async function subjectFor(
  { passes, pass = '' }: Pick<Entry, 'passes' | 'pass'>,
  { opened, activePasses }: BaselineContext,
): Promise<OpenedSubject> {
  if (!('passes' in opened.spec) || passes === undefined || passes === opened.spec.passes) return opened;
  if (!activePasses.includes(pass)) return opened;
  const spec = { ...opened.spec, passes };
  const subject = await openSubject(spec).catch(unlessRefused);
  return subject ? { spec, subject } : opened;
}

/** Releases up to 0.3 gave one of the first to what has one of the second now. */
const vagueClasses: readonly string[] = ['value', 'subnormal'];
const laterClasses: readonly string[] = ['value', 'split-fma', 'reassociation', 'rounding-direction', 'narrowed'];
const numberClasses = [...laterClasses, 'contraction', 'double-rounding', 'excess-precision'];

/** All that format 1 tells of a failure is its pass, and its class or message. */
export function fitsEntry(
  entry: Entry,
  failure: Pick<Example, 'pass' | 'class' | 'reason'>,
  { spec }: OpenedSubject,
): boolean {
  if (failure.pass !== entry.pass && !('command' in spec)) return false;
  // An earlier release may have given any class to a wrong number that needs a denormal mode.
  if (failure.class === 'subnormal' && numberClasses.includes(entry.class) && hasDenormalModes(programIn(entry).fn))
    return true;
  if (failure.class !== undefined)
    return (
      failure.class === entry.class || (vagueClasses.includes(entry.class) && laterClasses.includes(failure.class))
    );
  return (
    entry.class === 'crash' &&
    crashSignature(failure.reason ?? '') === crashSignature(entry.reason ?? failure.reason ?? '')
  );
}

export async function stateOf(entry: Entry, context: BaselineContext): Promise<EntryState> {
  const opened = await subjectFor(entry, context);
  if (entry.failure) return replay(opened, entry, entry.failure, context.judging);
  const failures = await failuresNow(opened.subject, entry, context.judging);
  if (!failures?.length) return failures ? 'fixed' : 'unknown';
  const fits = failures.some((failure) =>
    fitsEntry(entry, failure.verdict === 'crash' ? failure : evidenceOf(failure.finding), opened),
  );
  return fits ? 'unrecorded' : 'unknown';
}

/** The ids that the entry's program has today, just as it is. */
export async function identitiesNow(entry: Entry, context: BaselineContext): Promise<Identity[]> {
  const opened = await subjectFor(entry, context);
  const identities: Identity[] = [];
  for (const failure of (await failuresNow(opened.subject, entry, context.judging)) ?? [])
    if (fitsEntry(entry, failure.verdict === 'crash' ? failure : evidenceOf(failure.finding), opened))
      identities.push(await identityOf(opened.subject, failure));
  return identities;
}

/** The groups that the entry's program is reduced to today. */
export async function reducedAgain(entry: Entry, context: BaselineContext): Promise<Example[]> {
  const { judging, onWarning } = context;
  const opened = await subjectFor(entry, context);
  const failures = (await failuresNow(opened.subject, entry, judging)) ?? [];
  const keyed = await keyFailures(opened, programIn(entry), failures, {
    link: judging.link,
    ignored: judging.ignored,
    isNew: () => true,
    onWarning,
  });
  return keyed.flatMap(({ example }) => (example && fitsEntry(entry, example, opened) ? [example] : []));
}

export const storedProgramOf = (example: Example): StoredProgram => ({
  input: typedInput(example),
  function: example.function,
  program: linesOf(example.files['before.ll']),
});

export const isSameProgram = (a: StoredProgram, b: StoredProgram): boolean =>
  fingerprint(programIn(a)) === fingerprint(programIn(b));
