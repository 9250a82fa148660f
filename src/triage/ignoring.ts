import { symptomOf } from '../../interp/refinement/symptom.ts';
import type { JudgeOptions } from '../check/options.ts';
import { causeFrom, causeOf, type MismatchClass } from './cause.ts';
import { fitsOf } from './fits.ts';
import { roundingSuspects } from './rounding-suspects.ts';
import { suspectsFor } from './suspects.ts';

/** What makes a check drop the inputs on which a function is wrong in one of these ways. */
export function ignoring(ignore: readonly MismatchClass[] = []): JudgeOptions['ignored'] {
  if (ignore.length === 0) return undefined;
  return (finding) => {
    const own = causeOf(finding);
    // An input that fits another class may be of a rare fault, beside the common one that is ignored.
    if (ignore.includes(own.class) && ignore.includes(own.unconfirmed ?? own.class)) return { like: own.replayed?.() };
    const changes = [...suspectsFor(finding), ...roundingSuspects].filter((suspect) => ignore.includes(suspect.class));
    // A contraction or a flush may itself turn the sign of a zero.
    const [fit] = symptomOf(finding.mismatch) === 'signed-zero' ? fitsOf(finding, changes) : [];
    return fit && { like: causeFrom(fit).replayed?.() };
  };
}
