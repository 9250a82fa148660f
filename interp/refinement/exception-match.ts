import type { RunOutcome } from '../reference/outcome.ts';
import { exceptionNames } from '../semantics/exception-flags.ts';
import type { EffectDifference } from './promise-match.ts';

const gravest = (flags: number): string | undefined => exceptionNames.find((_, bit) => flags & (1 << bit));

/**
 * `fpexcept.strict` keeps each exception, and it and `fpexcept.maytrap` permit no new one. Their order and number are
 * open. A string is a doubt.
 */
export function matchExceptions(old: RunOutcome, actual: RunOutcome): EffectDifference | string | undefined {
  const [was, is] = [old.exceptions, actual.exceptions];
  if (!was || !is || actual.settings?.modelled || old.kind !== 'returned' || actual.kind !== 'returned')
    return undefined;
  const lost = gravest(was.promised & ~is.possible);
  const added = gravest((was.forbidsOthers ? is.certain : is.heeded) & ~was.possible);
  if (lost || added) {
    if (old.calls.length !== actual.calls.length) return 'they differ in exceptions that a callee may raise';
    const [raised, absent] = ['the', 'no'].map((word) => `${word} ${lost ?? added} exception`);
    return { kind: 'effect', symptom: 'exception', expected: lost ? raised : absent, actual: lost ? absent : raised };
  }
  const loose = gravest(was.promised & ~is.kept);
  return loose && `the new program raises the ${loose} exception, but no longer under fpexcept.strict`;
}
