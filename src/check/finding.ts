import { isInfinite, isNan, isZero } from '../../interp/float/format.ts';
import type { Program } from '../../interp/ir/module.ts';
import { Undef } from '../../interp/reference/lanes.ts';
import type { Mismatch } from '../../interp/refinement/judge.ts';
import type { Difference } from '../../interp/refinement/match.ts';
import { POISON } from '../../interp/semantics/lane-semantics.ts';
import type { Input } from '../../interp/signature/inputs.ts';
import type { InputShape } from '../../interp/signature/shape.ts';

/** A mismatch that the reference has confirmed. */
export interface Finding {
  /** Undefined where two programs are compared without a subject. */
  readonly pass: string | undefined;
  readonly before: Program;
  /** Undefined if it is machine code. */
  readonly after: Program | undefined;
  /** The two as the subject saw and made them, if library functions were given bodies for the run. */
  readonly unlinked?: { readonly before: Program; readonly after: Program | undefined };
  readonly shape: InputShape;
  readonly input: Input;
  readonly mismatch: Mismatch;
}

/** What a mismatch looks like, whatever its cause. */
export type Symptom = 'poison' | 'memory' | 'nan-bits' | 'signed-zero' | 'number';

function symptomOfOne(difference: Difference): Symptom {
  if (difference.kind !== 'value') return difference.kind === 'ub' ? 'poison' : 'number';
  const { place, type, expected, actual } = difference;
  if (actual === POISON || actual instanceof Undef) return 'poison';
  if (place.kind === 'memory' && place.storedBy !== 'both') return 'memory';
  if (type.kind !== 'float' || typeof expected !== 'bigint' || typeof actual !== 'bigint') return 'number';
  if (isNan(type.format, expected) && isNan(type.format, actual)) return 'nan-bits';
  return isZero(type.format, expected) && isZero(type.format, actual) ? 'signed-zero' : 'number';
}

export function symptomOf({ differences }: Mismatch): Symptom {
  const symptoms = new Set(differences.map(symptomOfOne));
  if (symptoms.has('poison')) return 'poison';
  if (symptoms.has('memory')) return 'memory';
  return symptoms.size === 1 ? [...symptoms][0] : 'number';
}

/** The difference to show: one that has the mismatch's symptom. */
export function leadingDifference(mismatch: Mismatch): Difference {
  const symptom = symptomOf(mismatch);
  return mismatch.differences.find((difference) => symptomOfOne(difference) === symptom) ?? mismatch.differences[0];
}

const ladder = ['nan-bits', 'signed-zero', 'poison', 'special', 'number', 'memory'] as const;

function isOrdinary(difference: Difference): boolean {
  if (difference.kind !== 'value' || difference.type.kind !== 'float') return true;
  const { format } = difference.type;
  return [difference.expected, difference.actual].every(
    (value) => typeof value === 'bigint' && !isNan(format, value) && !isInfinite(format, value),
  );
}

/**
 * Higher is worse. One fault can turn a zero's sign on one input, overflow on another and give a wrong number on a
 * third, and the last says most about it.
 */
export function severityOf(mismatch: Mismatch): number {
  const symptom = symptomOf(mismatch);
  const telling = mismatch.differences.some((one) => symptomOfOne(one) === 'number' && isOrdinary(one));
  return ladder.indexOf(symptom === 'number' && !telling ? 'special' : symptom);
}

export const wrongNumberSeverity: number = ladder.indexOf('number');
