/**
 * A number before rounding: ±significand × 2^exponent, an infinity or a NaN.
 *
 * A quotient or root may have no finite expansion. It is then cut well below the precision asked for and its last bit is
 * set ("round to odd"), which every later rounding treats just as it would the true value.
 */
export interface Exact {
  readonly kind: 'finite' | 'infinite' | 'nan';
  readonly negative: boolean;
  readonly significand: bigint;
  readonly exponent: number;
}

export function finite(negative: boolean, significand: bigint, exponent: number): Exact {
  return { kind: 'finite', negative, significand, exponent };
}

export function infinite(negative: boolean): Exact {
  return { kind: 'infinite', negative, significand: 1n, exponent: 0 };
}

export const notANumber: Exact = { kind: 'nan', negative: false, significand: 1n, exponent: 0 };

export const fromInteger = (value: bigint): Exact => finite(value < 0n, value < 0n ? -value : value, 0);

const smallIntegers: readonly bigint[] = Array.from({ length: 512 }, (_, n) => BigInt(n));

/** `BigInt(n)` for shift counts, without allocating for the common ones. */
export const big = (n: number): bigint => (n >= 0 && n < 512 ? smallIntegers[n] : BigInt(n));

const manyBits = 1n << 256n;

export function bitLength(value: bigint): number {
  if (value > manyBits) {
    const digits = value.toString(16);
    return 4 * digits.length + 28 - Math.clz32(Number.parseInt(digits[0], 16));
  }
  let length = 0;
  let rest = value;
  for (; rest > 0xffffffffn; rest >>= 32n) length += 32;
  return length + 32 - Math.clz32(Number(rest));
}

export function negate(a: Exact): Exact {
  return { kind: a.kind, negative: !a.negative, significand: a.significand, exponent: a.exponent };
}

/** Both significands at the smaller of the two exponents. */
function align(a: Exact, b: Exact): [x: bigint, y: bigint, exponent: number] {
  return a.exponent > b.exponent
    ? [a.significand << big(a.exponent - b.exponent), b.significand, b.exponent]
    : [a.significand, b.significand << big(b.exponent - a.exponent), a.exponent];
}

/** `cancelsToNegative` is the sign of the zero that opposite values give, which IEEE 754 sets only when rounding down. */
export function sum(a: Exact, b: Exact, cancelsToNegative = false): Exact {
  if (a.kind !== 'finite' || b.kind !== 'finite') {
    if (a.kind === 'nan' || b.kind === 'nan' || (a.kind === b.kind && a.negative !== b.negative)) return notANumber;
    return a.kind === 'infinite' ? a : b;
  }
  const [x, y, exponent] = align(a, b);
  if (a.negative === b.negative) return finite(a.negative, x + y, exponent);
  if (x > y) return finite(a.negative, x - y, exponent);
  return finite(x === y ? cancelsToNegative : b.negative, y - x, exponent);
}

export const difference = (a: Exact, b: Exact): Exact => sum(a, negate(b));

export function product(a: Exact, b: Exact): Exact {
  const negative = a.negative !== b.negative;
  const significand = a.significand * b.significand;
  if (a.kind === 'finite' && b.kind === 'finite') return finite(negative, significand, a.exponent + b.exponent);
  return a.kind === 'nan' || b.kind === 'nan' || significand === 0n ? notANumber : infinite(negative);
}

/** Bits kept of an inexact quotient or root: at least double's 53, a rounding bit, and room to spare. */
const inexactBits = (precision: number): number => Math.max(53, precision) + 7;

export function quotient(a: Exact, b: Exact, precision: number): Exact {
  const negative = a.negative !== b.negative;
  if (a.kind === 'nan' || b.kind === 'nan') return notANumber;
  if (a.kind === 'infinite') return b.kind === 'infinite' ? notANumber : infinite(negative);
  if (b.kind === 'infinite') return finite(negative, 0n, 0);
  if (b.significand === 0n) return a.significand === 0n ? notANumber : infinite(negative);
  const shift = Math.max(0, inexactBits(precision) + bitLength(b.significand) - bitLength(a.significand));
  const dividend = a.significand << big(shift);
  const whole = dividend / b.significand;
  const odd = whole * b.significand === dividend ? whole : whole | 1n;
  return finite(negative, odd, a.exponent - b.exponent - shift);
}

function floorSquareRoot(value: bigint): bigint {
  // Newton's iteration falls steadily to the floor from any start above it.
  let root = 1n << big((bitLength(value) + 1) >> 1);
  for (;;) {
    const next = (root + value / root) >> 1n;
    if (next >= root) return root;
    root = next;
  }
}

export function squareRoot(a: Exact, precision: number): Exact {
  if (a.significand === 0n) return a;
  if (a.negative) return notANumber;
  if (a.kind !== 'finite') return a;
  const shift = 2 * inexactBits(precision) + (a.exponent & 1);
  const radicand = a.significand << big(shift);
  const root = floorSquareRoot(radicand);
  return finite(false, root * root === radicand ? root : root | 1n, (a.exponent - shift) / 2);
}

/** a - n × b, where n is a / b cut toward zero (C's `fmod`, LLVM's `frem`) or rounded to nearest even (IEEE's). */
export function remainder(a: Exact, b: Exact, quotientRounding: 'towardzero' | 'tonearest'): Exact {
  if (a.kind !== 'finite' || b.kind === 'nan' || b.significand === 0n) return notANumber;
  if (b.kind === 'infinite') return a;
  const [x, y, exponent] = align(a, b);
  const rest = x % y;
  const roundsUp = quotientRounding === 'tonearest' && (2n * rest > y || (2n * rest === y && (x / y) % 2n === 1n));
  return roundsUp ? finite(!a.negative, y - rest, exponent) : finite(a.negative, rest, exponent);
}

/** a × 2^power. */
export function scale(a: Exact, power: number): Exact {
  return a.kind === 'finite' ? finite(a.negative, a.significand, a.exponent + power) : a;
}
