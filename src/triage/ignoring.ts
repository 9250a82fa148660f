import { symptomOf } from '../../interp/refinement/symptom.ts';
import type { JudgeOptions } from '../check/options.ts';
import { causeOf, type MismatchClass, replayedCause } from './cause.ts';
import { suspects } from './suspects.ts';

/** What makes a check drop the inputs on which a function is wrong in one of these ways. */
export function ignoring(ignore: readonly MismatchClass[] = []): JudgeOptions['ignored'] {
  if (ignore.length === 0) return undefined;
  const changes = suspects.filter((suspect) => ignore.includes(suspect.class));
  return (finding) => {
    const own = causeOf(finding);
    if (ignore.includes(own.class)) return { like: own.replayed?.() };
    // A contraction or a flush may itself turn the sign of a zero.
    const cause = symptomOf(finding.mismatch) === 'signed-zero' ? replayedCause(finding, changes) : undefined;
    return cause && { like: cause.replayed?.() };
  };
}
