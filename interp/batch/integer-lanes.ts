import {
  and,
  hasBits,
  highWords,
  i32ToF64,
  int,
  intConstant,
  isWide,
  joinWords,
  lowWords,
  type Mask,
  type Quad,
  real,
  select,
  u32ToF64,
  xor,
} from './simd.ts';

// How integers lie in lanes: zero-extended to 32 bits, or to 64 if they are wider than that.

export const laneBits = (a: Quad): number => (isWide(a) ? 64 : 32);
export const allOnes = (widthBits: number): bigint => (1n << BigInt(widthBits)) - 1n;
export const signBit = (widthBits: number): bigint => 1n << BigInt(widthBits - 1);
export const literal = (widthBits: number, value: number | bigint): Quad => intConstant(value, widthBits > 32);
export const isNegative = (widthBits: number, a: Quad): Mask => hasBits(a, signBit(widthBits));
export const boolOf = (mask: Mask): Quad => int.lshr(mask, 31);
export const maskOf = (bool: Quad): Mask => int.neg(bool);

/** Clears the bits above the width, and keeps the size of the lanes. */
export const wrap = (widthBits: number, a: Quad): Quad => (widthBits >= laneBits(a) ? a : and(a, allOnes(widthBits)));

/** Fills the bits above the width with the sign. */
export function signExtend(widthBits: number, a: Quad): Quad {
  const spare = laneBits(a) - widthBits;
  return int.ashr(int.shl(a, spare), spare);
}

export const extend = (widthBits: number, a: Quad, isSigned: boolean): Quad =>
  isSigned ? signExtend(widthBits, a) : a;

/** In 64-bit lanes. */
export const widen = (a: Quad, isSigned: boolean): Quad =>
  isWide(a) ? a : joinWords(a, isSigned ? int.ashr(a, 31) : intConstant(0));

/** As an integer of this width lies in lanes. */
export const resize = (widthBits: number, a: Quad, isSigned = false): Quad =>
  wrap(widthBits, widthBits > 32 ? widen(a, isSigned) : lowWords(a));

export function isLess(widthBits: number, a: Quad, b: Quad, isSigned: boolean): Mask {
  const fillsLane = widthBits === laneBits(a);
  if (fillsLane === isSigned) return int.lt(a, b);
  const reordered = (x: Quad): Quad => xor(x, signBit(widthBits));
  return int.lt(reordered(a), reordered(b));
}

/** WebAssembly shifts all lanes alike, so each bit of the amount takes a step. */
export function shiftBy(widthBits: number, shift: typeof int.shl, a: Quad, amount: Quad): Quad {
  const low = lowWords(amount);
  let result = a;
  for (let step = 1; step < widthBits; step *= 2) result = select(hasBits(low, step), shift(result, step), result);
  return result;
}

/** The integer as f64 terms whose exact sum it is: one, or two for more than 32 bits. */
export function f64Terms(widthBits: number, a: Quad, isSigned: boolean): Quad[] {
  const extended = extend(widthBits, a, isSigned);
  const convert = isSigned ? i32ToF64 : u32ToF64;
  return isWide(a) ? [real.mul(convert(highWords(extended)), 2 ** 32), u32ToF64(lowWords(a))] : [convert(extended)];
}

/** The low bits of an f64 that is a whole number within the signed or unsigned range of the width. */
export function fromWholeF64(widthBits: number, whole: Quad): Quad {
  const word = (small: Quad): Quad => lowWords(real.add(small, 1.5 * 2 ** 52));
  if (widthBits <= 32) return wrap(widthBits, word(whole));
  const high = real.floor(real.mul(whole, 2 ** -32));
  return wrap(widthBits, joinWords(word(real.sub(whole, real.mul(high, 2 ** 32))), word(high)));
}
