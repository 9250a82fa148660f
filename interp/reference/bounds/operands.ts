import type { FloatFormat } from '../../float/format.ts';
import { POISON } from '../../semantics/lane-semantics.ts';
import { Indeterminate, type Lane, openOptions, Pending, rounded, Unrounded } from '../lanes.ts';
import { numberOf, type Range } from './bounds.ts';
import { type Interval, notANumber, point, spanning, widenedByUlps } from './interval.ts';
import { either, leaf, type Terms } from './terms.ts';

/** The values among a lane's options. They are NaN if it is certainly a NaN, and undefined if they cannot be told. */
export function listedValues(format: FloatFormat, lane: Lane): Interval | undefined {
  if (typeof lane === 'bigint') return point(numberOf(format, lane));
  const options = lane instanceof Pending ? openOptions(lane) : lane instanceof Unrounded ? [lane] : [POISON];
  if (options.includes(POISON)) return undefined;
  const numbers = options.map((option) => numberOf(format, rounded(option as bigint) as bigint));
  if (numbers.some(Number.isNaN)) return numbers.every(Number.isNaN) ? notANumber : undefined;
  const values = spanning(...numbers);
  return options.some((option) => option instanceof Unrounded) ? widenedByUlps(format, values, 0.5) : values;
}

/**
 * How the exact values of one run were computed. Passes regroup an operation with `reassoc` together with operands
 * that lack the flag. An exact lane is only bits, so it is known here by its magnitude, and the worst origin counts.
 */
export class ExactValues {
  private readonly origins = new Map<number, Terms>();

  note(value: number, terms: Terms): void {
    const known = this.origins.get(Math.abs(value));
    this.origins.set(Math.abs(value), known ? either(known, terms) : either(leaf(point(value)), terms));
  }

  termsOf(values: Interval): Terms {
    const [first, last] = [values.low, values.high].map((end) => this.origins.get(Math.abs(end)));
    return first && last ? either(first, last) : (first ?? last ?? leaf(values));
  }
}

/** Undefined if nothing is known of the lane's values. */
export function rangeOf(format: FloatFormat, lane: Lane, exact: ExactValues | undefined): Range | undefined {
  if (lane instanceof Indeterminate) return lane.bounds?.format === format ? lane.bounds : undefined;
  const values = listedValues(format, lane);
  return values && { values, real: values, terms: exact?.termsOf(values) ?? leaf(values) };
}
