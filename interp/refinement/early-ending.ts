import type { CallRecord, RunOutcome } from '../reference/outcome.ts';
import type { CallWeight } from './match.ts';

// A function without a body may exit or loop for ever, unless a promise in force rules that out.

/** The run's calls, up to the last that must be kept and may end the run, which now does. Undefined if there is none. */
export function endedEarly(
  { calls, claims }: RunOutcome,
  weigh: (callee: string) => CallWeight,
): CallRecord[] | undefined {
  const last = calls.findLastIndex(({ callee, conduct }) => {
    const known = claims?.get(callee);
    const isKept = !conduct.clues && (weigh(callee) === 'result' || weigh(callee) === 'unordered');
    return isKept && known !== undefined && !known.has('returns');
  });
  // A pass may move a call that has only its own state past those of other callees.
  const isMovable = ({ callee }: CallRecord): boolean => weigh(callee) === 'unordered' && callee !== calls[last].callee;
  if (last < 0 || calls.some(isMovable)) return undefined;
  return [...calls.slice(0, last), { ...calls[last], conduct: { ...calls[last].conduct, ends: true } }];
}

/** A callee that need not return, and that only one of the runs calls. Equal calls may be merged, so none are counted. */
export function unmatchedCallee(old: RunOutcome, actual: RunOutcome): string | undefined {
  if (!actual.claims || actual.settings?.modelled) return undefined;
  const onlyIn = ({ claims }: RunOutcome, other: RunOutcome): string | undefined =>
    [...(claims ?? [])].find(([callee, known]) => !known.has('returns') && !other.claims?.has(callee))?.[0];
  return onlyIn(old, actual) ?? onlyIn(actual, old);
}
