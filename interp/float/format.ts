export type FormatName = 'half' | 'bfloat' | 'float' | 'double';

/** A binary IEEE 754 format. Values of it are held as bit patterns, because a `number` may lose a NaN's payload. */
export interface FloatFormat {
  readonly name: FormatName;
  readonly widthBits: number;
  readonly fractionBits: number;
  /** Significant bits, the implicit one included. */
  readonly precision: number;
  /** The largest finite values lie in [2^maxExponent, 2^(maxExponent + 1)). This is also the bias. */
  readonly maxExponent: number;
  /** The smallest subnormal is 2^minUlpExponent. */
  readonly minUlpExponent: number;
  readonly signBit: bigint;
  readonly magnitudeMask: bigint;
  readonly fractionMask: bigint;
  readonly quietBit: bigint;
  readonly infinity: bigint;
  readonly preferredNan: bigint;
  readonly one: bigint;
}

function defineFormat(name: FormatName, exponentBits: number, fractionBits: number): FloatFormat {
  const maxExponent = 2 ** (exponentBits - 1) - 1;
  const signBit = 1n << BigInt(exponentBits + fractionBits);
  const fractionMask = (1n << BigInt(fractionBits)) - 1n;
  const quietBit = 1n << BigInt(fractionBits - 1);
  const infinity = signBit - 1n - fractionMask;
  return {
    name,
    widthBits: 1 + exponentBits + fractionBits,
    fractionBits,
    precision: fractionBits + 1,
    maxExponent,
    minUlpExponent: 1 - maxExponent - fractionBits,
    signBit,
    magnitudeMask: signBit - 1n,
    fractionMask,
    quietBit,
    infinity,
    preferredNan: infinity | quietBit,
    one: BigInt(maxExponent) << BigInt(fractionBits),
  };
}

export const half: FloatFormat = defineFormat('half', 5, 10);
export const bfloat: FloatFormat = defineFormat('bfloat', 8, 7);
export const float: FloatFormat = defineFormat('float', 8, 23);
export const double: FloatFormat = defineFormat('double', 11, 52);
export const formats: Readonly<Record<FormatName, FloatFormat>> = { half, bfloat, float, double };

export const isNan = (format: FloatFormat, bits: bigint): boolean => (bits & format.magnitudeMask) > format.infinity;
export const isInfinite = (format: FloatFormat, bits: bigint): boolean =>
  (bits & format.magnitudeMask) === format.infinity;
export const isZero = (format: FloatFormat, bits: bigint): boolean => bits === 0n || bits === format.signBit;
export const isNegative = (format: FloatFormat, bits: bigint): boolean => bits >= format.signBit;
export const isSubnormal = (format: FloatFormat, bits: bigint): boolean =>
  (bits & format.infinity) === 0n && !isZero(format, bits);
export const isSignalling = (format: FloatFormat, bits: bigint): boolean =>
  isNan(format, bits) && (bits & format.quietBit) === 0n;

/** The bits of the mask that `llvm.is.fpclass` and `nofpclass` take, under the names that `nofpclass` uses. */
export const floatClasses = {
  snan: 1,
  qnan: 2,
  ninf: 4,
  nnorm: 8,
  nsub: 16,
  nzero: 32,
  pzero: 64,
  psub: 128,
  pnorm: 256,
  pinf: 512,
  nan: 3,
  inf: 516,
  norm: 264,
  sub: 144,
  zero: 96,
  all: 1023,
} as const;

/** The one bit of `floatClasses` that describes the value. */
export function classOf(format: FloatFormat, bits: bigint): number {
  if (isNan(format, bits)) return isSignalling(format, bits) ? floatClasses.snan : floatClasses.qnan;
  const negative = isNegative(format, bits);
  if (isInfinite(format, bits)) return negative ? floatClasses.ninf : floatClasses.pinf;
  if (isZero(format, bits)) return negative ? floatClasses.nzero : floatClasses.pzero;
  if (isSubnormal(format, bits)) return negative ? floatClasses.nsub : floatClasses.psub;
  return negative ? floatClasses.nnorm : floatClasses.pnorm;
}

/** A NaN's fraction in another format: aligned at the top, so narrowing drops low bits and may leave zero. */
export function movePayload(from: FloatFormat, to: FloatFormat, bits: bigint): bigint {
  return (bits & from.fractionMask) << BigInt(to.fractionBits - from.fractionBits);
}
