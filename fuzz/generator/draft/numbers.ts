import type { Random } from 'fast-check';
import { convert, fromNumber, stepped } from '../../../interp/float/arithmetic.ts';
import { double, type FloatFormat, formats, wellFormed } from '../../../interp/float/format.ts';
import type { NumberType } from '../../../interp/ir/types.ts';
import type { Bits } from '../../../interp/ir/values.ts';
import { chance, pick } from '../../random.ts';
import type { Profile } from './profile.ts';
import { times } from './weights.ts';

const ordinary = [1, 1, 1, 1, 2, 2, 0.5, 0.5, 3, 4, 1.5, 0.25, 0.75, 2.5, 5, 7, 10, 0.1, 1 / 3, 100, Math.PI];
const integerLimits = [7, 8, 15, 16, 31, 32, 63, 64].flatMap((bits) => [2 ** bits, 2 ** bits - 1, 2 ** bits - 0.5]);

/** Where the format ends or changes its step, and the midpoints there, which only a wider format can hold. */
function limitsOf({ maxExponent, minUlpExponent, precision }: FloatFormat): number[] {
  const [tiniest, minNormal, ulp] = [2 ** minUlpExponent, 2 ** (1 - maxExponent), 2 ** (1 - precision)];
  const top = 2 ** maxExponent;
  const largest = top * (2 - ulp);
  const held = [tiniest, minNormal - tiniest, minNormal, minNormal / 2, top, largest, 2 ** precision, 1 / ulp, ulp / 2];
  const between = [tiniest / 2, tiniest * 1.5, minNormal - tiniest / 2, 1 + ulp / 2, 1 + ulp * 1.5, 2 ** precision + 1];
  return [...held, tiniest, minNormal, largest, ...between, top * (2 - ulp / 2), 2 * top];
}

function perFormat<T>(make: (format: FloatFormat) => T): Record<string, T> {
  return Object.fromEntries(Object.values(formats).map((format) => [format.name, make(format)]));
}

const pools = perFormat((format) => {
  const encode = (values: readonly number[]): bigint[] => values.map((value) => fromNumber(format, value));
  const finite = (values: readonly number[]): bigint[] =>
    encode(values).filter((bits) => bits !== 0n && bits !== format.infinity);
  const { infinity, preferredNan, quietBit, magnitudeMask } = format;
  return {
    ordinary: encode(ordinary),
    nans: [preferredNan, preferredNan, preferredNan, magnitudeMask, infinity | (quietBit >> 1n), infinity + 1n],
    integerLimits: finite(integerLimits),
    limits: perFormat((other) =>
      other.exceedsDouble && format.exceedsDouble
        ? [
            1n,
            format.fractionMask,
            stepped(format, format.fractionMask, 1n),
            stepped(format, infinity, -1n),
            ...finite(limitsOf(double)),
          ]
        : finite(limitsOf(other.exceedsDouble ? format : other)),
    ),
  };
});

const randomBits = (random: Random, widthBits: number): bigint =>
  BigInt.asUintN(
    widthBits,
    times(widthBits > 64 ? 4 : 2, () => BigInt(random.nextInt() >>> 0)).reduce((high, low) => (high << 32n) | low),
  );

/** A magnitude from 1/16 to 256, with every bit of its fraction random. */
function moderate(random: Random, format: FloatFormat): bigint {
  const exponent = BigInt(random.nextInt(-4, 7)) << BigInt(format.widthBits - 1 - format.exponentBits);
  return format.one + exponent + randomBits(random, format.fractionBits);
}

function floatMagnitude(random: Random, profile: Profile, format: FloatFormat): bigint {
  const pool = pools[format.name];
  const roll = random.nextInt(0, profile.long && chance(random, 85) ? 35 : 99);
  if (roll < 28) return pick(random, pool.ordinary);
  if (roll < 36) return moderate(random, format);
  if (roll < 54) return 0n;
  if (roll < 62) return format.infinity;
  if (roll < 65) return pick(random, pool.nans);
  if (roll < 68) return randomBits(random, chance(random, 50) ? format.widthBits - 1 : format.fractionBits);
  const inPlay = pick(random, profile.floats).format;
  const narrowest = inPlay.maxExponent < format.maxExponent ? inPlay : format;
  const scale = narrowest.exceedsDouble ? double : narrowest;
  if (roll < 75) return fromNumber(format, 2 ** random.nextInt(scale.minUlpExponent, scale.maxExponent));
  const limit = pick(random, roll < 82 ? pool.integerLimits : pool.limits[inPlay.name]);
  return chance(random, 25) ? stepped(format, limit, pick(random, [1n, -1n])) : limit;
}

/** Bit patterns that mean something in a float of this format. */
export function fieldMasks({ signBit, magnitudeMask, infinity, fractionMask, quietBit, one }: FloatFormat): bigint[] {
  const signs = [signBit, signBit, signBit, magnitudeMask, magnitudeMask, magnitudeMask];
  return [...signs, infinity, infinity, signBit | infinity, fractionMask, fractionMask + 1n, quietBit, one];
}

function integerBits(random: Random, profile: Profile, widthBits: number): bigint {
  const roll = random.nextInt(0, 99);
  if (roll < 30) return pick(random, [0n, 0n, 1n, 1n, -1n, -1n, 2n]);
  if (roll < 45) return BigInt(random.nextInt(-8, 17));
  if (roll < 52) return randomBits(random, widthBits);
  const { format } = pick(random, profile.floats);
  if (roll < 64 && format.widthBits === widthBits) return pick(random, fieldMasks(format));
  const exponents = [widthBits - 1, format.precision, format.maxExponent + 1, random.nextInt(0, widthBits - 1)];
  const power = 1n << BigInt(Math.min(pick(random, exponents), widthBits - 1));
  // The last lies just past a midpoint of the format, where converting in two steps goes wrong.
  const pastMidpoint = power + (power >> BigInt(format.precision)) + 1n;
  return pick(random, [power, power, power - 1n, power - 1n, power + 1n, -power, -power - 1n, pastMidpoint]);
}

export function drawBits(random: Random, profile: Profile, type: NumberType): bigint {
  if (type.kind === 'int') return BigInt.asUintN(type.widthBits, integerBits(random, profile, type.widthBits));
  const magnitude = wellFormed(type.format, floatMagnitude(random, profile, type.format));
  return chance(random, magnitude === 0n ? 45 : 30) ? magnitude | type.format.signBit : magnitude;
}

/** The same number in a type of its kind, or its negation or neighbour. Many rewrites turn on such a relation. */
export function relatedBits(random: Random, { type: from, bits }: Bits, to: NumberType): bigint {
  const roll = random.nextInt(0, 9);
  const step = roll === 8 ? 1n : roll === 9 ? -1n : 0n;
  if (from.kind === 'int' || to.kind === 'int') {
    const value = BigInt.asIntN(from.widthBits, bits);
    return BigInt.asUintN(to.widthBits, roll < 3 ? -value : value + step);
  }
  const same = from === to ? bits : convert(from.format, to.format, bits);
  if (roll < 3) return same ^ to.format.signBit;
  const magnitude = same & to.format.magnitudeMask;
  return magnitude === 0n || magnitude >= to.format.infinity ? same : stepped(to.format, same, step);
}
