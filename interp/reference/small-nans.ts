import { type FloatFormat, half, isSignalling } from '../float/format.ts';
import { type SmallFormat, smallAsHalf } from '../float/small-formats.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import type { RunSettings } from './machine.ts';
import { nanPatterns } from './nan.ts';

/** What a conversion to a small format may make of a NaN that has one of the patterns `operands`. */
export function smallNans(
  from: FloatFormat,
  to: SmallFormat,
  operands: readonly bigint[],
  settings: RunSettings,
): (bigint | typeof POISON)[] {
  if (to.specials !== 'ieee') return to.nans.length > 0 ? [...to.nans] : [POISON];
  // A result in an integer is compared bit for bit, so the old program lists the payloads that a target may choose.
  if (settings.side === 'old' && !settings.reading) {
    settings.disputes?.add('leniency');
    const signals = operands.some((bits) => isSignalling(from, bits));
    return to.nans.filter((nan) => signals || !isSignalling(half, smallAsHalf(to, nan)));
  }
  const kept = (bits: bigint): bigint => bits >> BigInt(half.widthBits - to.widthBits);
  const patterns = nanPatterns(from, half, operands, false, settings).map(kept);
  return to.nans.filter((nan) => patterns.includes(nan));
}
