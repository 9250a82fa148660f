import { type Exact, finite, infinite, notANumber } from './exact.ts';
import { type FloatFormat, half } from './format.ts';
import { type RoundingMode, round, roundUnbounded } from './round.ts';

/**
 * Which patterns are no numbers:
 * - `ieee`: those with the highest exponent, as in half.
 * - `fn`: the highest magnitude, which is a NaN.
 * - `fnuz`: the one that would be -0, which is a NaN. The bias is one higher.
 * - `none`: none.
 */
type Specials = 'ieee' | 'fn' | 'fnuz' | 'none';

/** Under the names that `llvm.convert.to.arbitrary.fp` gives them. */
const declarations = {
  Float8E4M3FN: [4, 3, 'fn'],
  Float8E5M2: [5, 2, 'ieee'],
  Float8E4M3FNUZ: [4, 3, 'fnuz'],
  Float8E5M2FNUZ: [5, 2, 'fnuz'],
  Float6E2M3FN: [2, 3, 'none'],
  Float6E3M2FN: [3, 2, 'none'],
  Float4E2M1FN: [2, 1, 'none'],
} satisfies Record<string, readonly [exponentBits: number, fractionBits: number, specials: Specials]>;

export type SmallFormatName = keyof typeof declarations;

/** A format of at most 8 bits. LLVM has no type for one and no arithmetic, so its values lie in integers. */
export interface SmallFormat
  extends Pick<FloatFormat, 'widthBits' | 'fractionBits' | 'precision' | 'minUlpExponent' | 'signBit'> {
  readonly name: SmallFormatName;
  readonly specials: Specials;
  /** The bits of the largest finite value. */
  readonly largest: bigint;
  /** Every NaN, the preferred one first. */
  readonly nans: readonly bigint[];
}

function defineSmallFormat(name: SmallFormatName): SmallFormat {
  const [exponentBits, fractionBits, specials] = declarations[name];
  const bias = 2 ** (exponentBits - 1) - (specials === 'fnuz' ? 0 : 1);
  const signBit = 1n << BigInt(exponentBits + fractionBits);
  const reserved = { ieee: 1n << BigInt(fractionBits), fn: 1n, fnuz: 0n, none: 0n }[specials];
  const nanPlaces = { ieee: [2n, 1n, 3n], fn: [1n], fnuz: [], none: [] }[specials];
  return {
    name,
    specials,
    widthBits: 1 + exponentBits + fractionBits,
    fractionBits,
    precision: fractionBits + 1,
    minUlpExponent: 1 - bias - fractionBits,
    signBit,
    largest: signBit - 1n - reserved,
    nans: specials === 'fnuz' ? [signBit] : nanPlaces.flatMap((place) => [signBit - place, 2n * signBit - place]),
  };
}

export const smallFormats = Object.fromEntries(
  (Object.keys(declarations) as SmallFormatName[]).map((name) => [name, defineSmallFormat(name)]),
) as Readonly<Record<SmallFormatName, SmallFormat>>;

export function decodeSmall(format: SmallFormat, bits: bigint): Exact {
  if (format.nans.includes(bits)) return notANumber;
  const negative = bits >= format.signBit;
  const magnitude = bits & (format.signBit - 1n);
  if (magnitude > format.largest) return infinite(negative);
  const steps = Math.max(0, (Number(magnitude) >> format.fractionBits) - 1);
  return finite(negative, magnitude - BigInt(steps << format.fractionBits), format.minUlpExponent + steps);
}

/**
 * Rounds to the format's precision, and only then looks at its range: unlike in IEEE 754, a result overflows in every
 * mode. Undefined for a NaN or an overflow that the format cannot hold.
 */
export function roundSmall(
  format: SmallFormat,
  value: Exact,
  mode: RoundingMode,
  saturates: boolean,
): bigint | undefined {
  const { largest, specials, signBit } = format;
  if (value.kind === 'nan') return format.nans[0];
  let magnitude = value.kind === 'finite' ? roundUnbounded(format, value, mode) : signBit;
  if (magnitude > largest) {
    if (!saturates && specials !== 'ieee') return undefined;
    magnitude = saturates ? largest : largest + 1n;
  }
  return value.negative && (magnitude > 0n || specials !== 'fnuz') ? magnitude + signBit : magnitude;
}

/** The same value as a half, which holds them all. A NaN keeps its sign and payload; that of FNUZ has neither. */
export function smallAsHalf(format: SmallFormat, bits: bigint): bigint {
  const value = decodeSmall(format, bits);
  if (value.kind !== 'nan' || format.specials === 'fnuz') return round(half, value);
  const payload = (bits << BigInt(half.fractionBits - format.fractionBits)) & half.fractionMask;
  return (bits >= format.signBit ? half.signBit : 0n) | half.infinity | payload;
}
