interface FormatDeclaration {
  readonly exponentBits: number;
  readonly fractionBits: number;
  /** How the name of an intrinsic spells it. */
  readonly suffix: string;
  /** What a literal of its own bits starts with. Without one, a literal holds the bits of a double. */
  readonly hexPrefix?: string;
  /** Whether the significand's leading bit is stored, between the exponent and the fraction. */
  readonly storesIntegerBit?: boolean;
}

/** Under the names of LLVM's types. */
const declarations = {
  half: { exponentBits: 5, fractionBits: 10, suffix: 'f16', hexPrefix: '0xH' },
  bfloat: { exponentBits: 8, fractionBits: 7, suffix: 'bf16', hexPrefix: '0xR' },
  float: { exponentBits: 8, fractionBits: 23, suffix: 'f32' },
  double: { exponentBits: 11, fractionBits: 52, suffix: 'f64' },
  x86_fp80: { exponentBits: 15, fractionBits: 63, suffix: 'f80', hexPrefix: '0xK', storesIntegerBit: true },
  fp128: { exponentBits: 15, fractionBits: 112, suffix: 'f128', hexPrefix: '0xL' },
} satisfies Record<string, FormatDeclaration>;

export type FormatName = keyof typeof declarations;

/** A binary IEEE 754 format. Values of it are held as bit patterns, because a `number` may lose a NaN's payload. */
export interface FloatFormat extends FormatDeclaration {
  readonly name: FormatName;
  readonly widthBits: number;
  /** Whether it has values that a `number` cannot hold. */
  readonly exceedsDouble: boolean;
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
  /** 0 where that bit is implicit. */
  readonly integerBit: bigint;
  readonly infinity: bigint;
  readonly preferredNan: bigint;
  readonly one: bigint;
}

export function defineFormat(name: FormatName, declaration: FormatDeclaration): FloatFormat {
  const { exponentBits, fractionBits, suffix, hexPrefix, storesIntegerBit } = declaration;
  const significandBits = fractionBits + (storesIntegerBit ? 1 : 0);
  const widthBits = 1 + exponentBits + significandBits;
  const integerBit = storesIntegerBit ? 1n << BigInt(fractionBits) : 0n;
  const maxExponent = 2 ** (exponentBits - 1) - 1;
  const signBit = 1n << BigInt(widthBits - 1);
  const fractionMask = (1n << BigInt(fractionBits)) - 1n;
  const quietBit = 1n << BigInt(fractionBits - 1);
  const infinity = signBit - 1n - fractionMask;
  return {
    name,
    suffix,
    hexPrefix,
    storesIntegerBit,
    widthBits,
    exceedsDouble: exponentBits > 11 || fractionBits > 52,
    exponentBits,
    fractionBits,
    precision: fractionBits + 1,
    maxExponent,
    minUlpExponent: 1 - maxExponent - fractionBits,
    signBit,
    magnitudeMask: signBit - 1n,
    fractionMask,
    quietBit,
    integerBit,
    infinity,
    preferredNan: infinity | quietBit,
    one: (BigInt(maxExponent) << BigInt(significandBits)) | integerBit,
  };
}

export const formats = Object.fromEntries(
  Object.entries(declarations).map(([name, declaration]) => [name, defineFormat(name as FormatName, declaration)]),
) as Readonly<Record<FormatName, FloatFormat>>;
export const { half, bfloat, float, double, x86_fp80, fp128 } = formats;
/** Those whose every value a `number` holds. */
export const formatsUpToDouble: readonly FloatFormat[] = Object.values(formats).filter((each) => !each.exceedsDouble);

/** The bits without a stored integer bit. In this form, neighbouring values differ by one. */
export function withoutIntegerBit({ integerBit, fractionMask }: FloatFormat, bits: bigint): bigint {
  return integerBit === 0n ? bits : ((bits >> 1n) & ~fractionMask) | (bits & fractionMask);
}

/** The inverse of `withoutIntegerBit`. */
export function withIntegerBit({ integerBit, fractionMask, magnitudeMask }: FloatFormat, bits: bigint): bigint {
  if (integerBit === 0n) return bits;
  const top = (bits & ~fractionMask) << 1n;
  return top | (top & magnitudeMask ? integerBit : 0n) | (bits & fractionMask);
}

/** With the integer bit that the exponent implies. This changes x87's unnormals, pseudo-denormals and pseudo-NaNs. */
export const wellFormed = (format: FloatFormat, bits: bigint): bigint =>
  withIntegerBit(format, withoutIntegerBit(format, bits));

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

/** Turns a value's bits into the digits of its literal, and back: that of an `fp128` has the low half first. */
export const inLiteralOrder = (format: FloatFormat, bits: bigint): bigint =>
  format === fp128 ? (BigInt.asUintN(64, bits) << 64n) | (bits >> 64n) : bits;
