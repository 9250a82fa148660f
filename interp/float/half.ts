import * as arithmetic from './arithmetic.ts';
import { parseDecimal, shortestDecimal } from './decimal.ts';
import { bfloat, double, type FloatFormat, float, half, isInfinite, isNan, isZero } from './format.ts';
import { decode, round, toInteger } from './round.ts';

/** How a fraction is dropped: by cutting it off, or to the nearest integer with ties to even. */
export type IntegerRounding = 'towardzero' | 'tonearest';

const formatsByName = { bfloat, float, double } as const;

function checked(value: number, least: number, most: number, what: string): bigint {
  if (Number.isInteger(value) && value >= least && value <= most) return BigInt(value);
  throw new RangeError(`${value} is not ${what}`);
}

/** An immutable IEEE 754 binary16 value. Every result is exact, then rounded once to nearest even. */
export class Half {
  /** The 16 bits, a NaN's payload included. */
  readonly bits: number;

  private constructor(bits: bigint) {
    this.bits = Number(bits);
    Object.freeze(this);
  }

  static fromBits(bits: number): Half {
    return new Half(checked(bits, 0, 0xffff, 'a 16-bit pattern'));
  }

  /** Rounds straight from double, never through float. */
  static fromDouble(value: number): Half {
    return new Half(arithmetic.fromNumber(half, value));
  }

  /** Takes `value` as a float: one that is not is first rounded to float. */
  static fromFloat(value: number): Half {
    return Half.fromDouble(Math.fround(value));
  }

  static fromInt16(value: number): Half {
    return Half.fromInteger(checked(value, -32768, 32767, 'a signed 16-bit integer'));
  }

  static fromUint16(value: number): Half {
    return Half.fromInteger(checked(value, 0, 65535, 'an unsigned 16-bit integer'));
  }

  static fromInteger(value: bigint): Half {
    return new Half(arithmetic.fromInteger(half, value));
  }

  /** From the bits of a value of another format. */
  static convert(format: keyof typeof formatsByName, bits: bigint): Half {
    return new Half(arithmetic.convert(formatsByName[format], half, bits));
  }

  /** Reads `1.5`, `-6e-8`, `inf` or `nan`. */
  static parse(text: string): Half {
    const exact = parseDecimal(text.trim());
    if (!exact) throw new SyntaxError(`'${text}' is not a number`);
    return new Half(round(half, exact));
  }

  toBits(): number {
    return this.bits;
  }

  /** Exact, as is `toFloat`: both formats hold every half. */
  toDouble(): number {
    return arithmetic.toNumber(half, this.pattern);
  }

  toFloat(): number {
    return this.toDouble();
  }

  /** The bits of this value in another format. */
  convertTo(format: keyof typeof formatsByName): bigint {
    return arithmetic.convert(half, formatsByName[format], this.pattern);
  }

  /** Undefined for an infinity or a NaN. */
  toInteger(rounding: IntegerRounding = 'towardzero'): bigint | undefined {
    return toInteger(decode(half, this.pattern), rounding);
  }

  /** Undefined if the result does not fit, where LLVM has poison. */
  toInt16(rounding: IntegerRounding = 'towardzero'): number | undefined {
    return this.wholeWithin(-32768, 32767, rounding);
  }

  toUint16(rounding: IntegerRounding = 'towardzero'): number | undefined {
    return this.wholeWithin(0, 65535, rounding);
  }

  add(other: Half): Half {
    return this.with(arithmetic.add, other);
  }

  subtract(other: Half): Half {
    return this.with(arithmetic.subtract, other);
  }

  multiply(other: Half): Half {
    return this.with(arithmetic.multiply, other);
  }

  divide(other: Half): Half {
    return this.with(arithmetic.divide, other);
  }

  /** LLVM's `frem` and C's `fmod`: the quotient is cut toward zero. */
  remainder(other: Half): Half {
    return this.with(arithmetic.truncatedRemainder, other);
  }

  /** IEEE 754's: the quotient is rounded to nearest even. */
  ieeeRemainder(other: Half): Half {
    return this.with(arithmetic.ieeeRemainder, other);
  }

  /** this × factor + addend, rounded once. */
  fma(factor: Half, addend: Half): Half {
    return new Half(arithmetic.fusedMultiplyAdd(half, this.pattern, factor.pattern, addend.pattern));
  }

  sqrt(): Half {
    return new Half(arithmetic.squareRoot(half, this.pattern));
  }

  negate(): Half {
    return new Half(this.pattern ^ half.signBit);
  }

  abs(): Half {
    return new Half(this.pattern & half.magnitudeMask);
  }

  copySign(sign: Half): Half {
    return new Half((this.pattern & half.magnitudeMask) | (sign.pattern & half.signBit));
  }

  /** The zeros are equal, and a NaN is unordered with everything. */
  compare(other: Half): arithmetic.Ordering {
    return arithmetic.compare(half, this.pattern, other.pattern);
  }

  equals(other: Half): boolean {
    return this.compare(other) === 'equal';
  }

  /** The only comparison that is true of a NaN. */
  notEquals(other: Half): boolean {
    return !this.equals(other);
  }

  lessThan(other: Half): boolean {
    return this.compare(other) === 'less';
  }

  lessOrEqual(other: Half): boolean {
    return this.lessThan(other) || this.equals(other);
  }

  greaterThan(other: Half): boolean {
    return other.lessThan(this);
  }

  greaterOrEqual(other: Half): boolean {
    return other.lessOrEqual(this);
  }

  /** As in C, everything but a zero is true. */
  and(other: Half): boolean {
    return !this.isZero() && !other.isZero();
  }

  or(other: Half): boolean {
    return !this.isZero() || !other.isZero();
  }

  isZero(): boolean {
    return isZero(half, this.pattern);
  }

  isInfinite(): boolean {
    return isInfinite(half, this.pattern);
  }

  isNaN(): boolean {
    return isNan(half, this.pattern);
  }

  /** The shortest decimal that `parse` reads back as this value. */
  toString(): string {
    return shortestDecimal(half, this.pattern);
  }

  private get pattern(): bigint {
    return BigInt(this.bits);
  }

  private with(operation: (format: FloatFormat, a: bigint, b: bigint) => bigint, other: Half): Half {
    return new Half(operation(half, this.pattern, other.pattern));
  }

  private wholeWithin(least: number, most: number, rounding: IntegerRounding): number | undefined {
    const whole = this.toInteger(rounding);
    return whole !== undefined && whole >= least && whole <= most ? Number(whole) : undefined;
  }
}
