import { isInfinite, isNan, isZero } from '../float/format.ts';
import { Undef } from '../reference/lanes.ts';
import type { Mismatch } from '../refinement/judge.ts';
import type { Difference } from '../refinement/match.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import { outputPrefix } from '../signature/shape.ts';

/** What a mismatch looks like, whatever its cause. */
export type Symptom = 'poison' | 'memory' | 'exception' | 'nan-bits' | 'signed-zero' | 'accuracy' | 'number';

function symptomOfOne(difference: Difference): Symptom {
  if (difference.kind === 'effect') return difference.symptom;
  if (difference.kind !== 'value') return difference.kind === 'ub' ? 'poison' : 'number';
  const { place, type, expected, actual } = difference;
  if (actual === POISON || actual instanceof Undef) return 'poison';
  // A stub's record starts as zeros, so an argument that is wrongly zero would look like a missing store.
  if (place.kind === 'memory' && place.storedBy !== 'both' && !place.object.startsWith(`@${outputPrefix}`))
    return 'memory';
  if (difference.bounds) return 'accuracy';
  if (type.kind !== 'float' || typeof expected !== 'bigint' || typeof actual !== 'bigint') return 'number';
  if (isNan(type.format, expected) && isNan(type.format, actual)) return 'nan-bits';
  return isZero(type.format, expected) && isZero(type.format, actual) ? 'signed-zero' : 'number';
}

export function symptomOf({ differences }: Mismatch): Symptom {
  const symptoms = new Set(differences.map(symptomOfOne));
  if (symptoms.has('poison')) return 'poison';
  if (symptoms.has('memory')) return 'memory';
  return symptoms.size === 1
    ? [...symptoms][0]
    : symptoms.has('accuracy') && !symptoms.has('number')
      ? 'accuracy'
      : 'number';
}

/** The difference to show: one that has the mismatch's symptom. */
export function leadingDifference(mismatch: Mismatch): Difference {
  const symptom = symptomOf(mismatch);
  return mismatch.differences.find((difference) => symptomOfOne(difference) === symptom) ?? mismatch.differences[0];
}

const ladder = ['exception', 'nan-bits', 'signed-zero', 'poison', 'special', 'number', 'memory'] as const;

function isOrdinary(difference: Difference): boolean {
  if (difference.kind !== 'value' || difference.type.kind !== 'float') return true;
  const { format } = difference.type;
  return [difference.expected, difference.actual].every(
    (value) => typeof value === 'bigint' && !isNan(format, value) && !isInfinite(format, value),
  );
}

/**
 * Higher is worse. One fault can turn a zero's sign on one input, overflow on another and give a wrong number on a
 * third, and the last says most about it. What no plain run shows comes below all else.
 */
export function severityOf(mismatch: Mismatch): number {
  const symptom = symptomOf(mismatch);
  const telling = mismatch.differences.some((one) => symptomOfOne(one) === symptom && isOrdinary(one));
  const rung = symptom === 'number' || symptom === 'accuracy' ? (telling ? 'number' : 'special') : symptom;
  return ladder.indexOf(rung) - (isObserved(mismatch) ? 0 : ladder.length);
}

export const isObserved = ({ needs }: Mismatch): boolean => needs !== 'other-choice';

/** Higher for a mismatch that depends less on choices. A real run may make others than a plain one, as for a NaN. */
export const certaintyOf = ({ needs }: Mismatch): number => ['other-choice', 'usual-choice', undefined].indexOf(needs);

export const isBetterShown = (mismatch: Mismatch, than: Mismatch): boolean =>
  (severityOf(mismatch) - severityOf(than) || certaintyOf(mismatch) - certaintyOf(than)) > 0;

export const wrongNumberSeverity: number = ladder.indexOf('number');
