import { ordinal } from '../float/arithmetic.ts';
import { type FloatFormat, isNan } from '../float/format.ts';
import { type Bounds, licence, numberOf, regroupingLicences } from '../reference/bounds/bounds.ts';
import { everything, holds, hull, type Interval, isBounded, overlap, point } from '../reference/bounds/interval.ts';
import { listedValues } from '../reference/bounds/operands.ts';
import { Indeterminate, type Lane, sampleOf } from '../reference/lanes.ts';

/**
 * What the bounds of an old value say of a new one: that it is `inside` or `outside` them; that it is `gross`, or
 * outside only what an estimate usually gives; or nothing, as they are too `wide`.
 */
export type Placing = 'inside' | 'outside' | 'gross' | 'wide';

export const boundsOf = (lane: Lane | undefined): Bounds | undefined =>
  lane instanceof Indeterminate ? lane.bounds : undefined;

/** Bounds that leave a value's sign or size open would let any result through. */
function areTight({ format, values }: Bounds, sample: number): boolean {
  const least = 2 ** format.minUlpExponent;
  return isBounded(values) ? values.high - values.low <= Math.abs(sample) + 16 * least : values.low * values.high > 0;
}

/** `own` are the bounds of the new value, whose bits in this behaviour are `bits`. */
export function placing(old: Bounds, sample: bigint, bits: bigint, own: Bounds | undefined, isModel: boolean): Placing {
  const { format, licences, values } = old;
  if (format.exceedsDouble) {
    const [place, { ordinals }] = [ordinal(format, bits), old];
    if (!ordinals || (own && !own.ordinals)) return 'wide';
    if (isNan(format, bits) || place < ordinals[0] || place > ordinals[1]) return 'outside';
    return ordinals[1] - ordinals[0] <= format.fractionMask ? 'inside' : 'wide';
  }
  const actual = numberOf(format, bits);
  const isEstimate = (licences & licence.estimate) !== 0;
  if (holds(values, actual)) return areTight(old, numberOf(format, sample)) ? 'inside' : 'wide';
  // An estimate is often wrong at zero or far out, where it gives no number at all.
  if (isEstimate) return Number.isFinite(actual) ? 'gross' : 'wide';
  // A pass chose the new order of evaluation, and a target chooses its own error, so neither is held to one result.
  const isLoose =
    own?.format === format &&
    (isModel || (licences & regroupingLicences) !== 0 || (own.licences & licence.instruction) !== 0);
  const possible: Interval = isLoose && !Number.isNaN(actual) ? hull(own.values, point(actual)) : point(actual);
  if (isLoose && own.values === everything) return 'wide';
  if (!overlap(values, possible)) return 'outside';
  return isLoose && areTight(own, actual) ? 'inside' : 'wide';
}

/** Whether each value of an old lane that lists its values is beyond all that an approximate new one can be. */
export function isOutOfReach(old: Lane, own: Bounds): boolean {
  const values = listedValues(own.format, sampleOf(old));
  return values !== undefined && own.values !== everything && !overlap(own.values, values);
}

/** How many of the format's values lie from one to the other; undefined with a NaN. */
export function ulpsBetween(format: FloatFormat, a: bigint, b: bigint): number | undefined {
  return isNan(format, a) || isNan(format, b) ? undefined : Math.abs(Number(ordinal(format, a) - ordinal(format, b)));
}

const flagLicences = licence.reassoc | licence.arcp | licence.afn | licence.instruction;

/** Whether the new value has a licence to be inexact that the old one lacks. Without `old`, that is exact. */
export function hasNewLicence(old: Bounds | undefined, own: Bounds): boolean {
  // Regrouping covers a reciprocal.
  const had = (old?.licences ?? 0) | (old && old.licences & licence.reassoc ? licence.arcp : 0);
  const isLooser = (own.licences & licence.fpmath) !== 0 && !(had & licence.afn) && own.ulps > (old?.ulps ?? 0);
  return isLooser || (own.licences & flagLicences & ~had) !== 0;
}
