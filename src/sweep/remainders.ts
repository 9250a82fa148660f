import { copySign, isFiniteLane, isInfinite, magnitude, negated, signOf } from '../../interp/batch/float-lanes.ts';
import {
  and,
  f64ToF32,
  floatConstant,
  highWords,
  int,
  isWide,
  type Quad,
  real,
  select,
  toF64,
  xor,
} from '../../interp/batch/simd.ts';
import type { FloatFormat } from '../../interp/float/format.ts';
import { double, float } from '../../interp/float/format.ts';

// WebAssembly has no remainder of floats. Operands are values of `format` in f32 lanes.

/** No quotient of two finite values is as large as 2 to this power. */
const quotientBits = (format: FloatFormat): number => format.maxExponent + 1 - format.minUlpExponent;

/**
 * Takes away the multiple of `modulus` that is nearest, or nearly so. The quotient is only an estimate, but the result
 * is exact and in the right class for as long as that multiple fits the lane.
 */
function reducer(modulus: Quad): (value: Quad) => Quad {
  const reciprocal = real.div(floatConstant(1, isWide(modulus)), modulus);
  return (value) => real.sub(value, real.mul(real.nearest(real.mul(value, reciprocal)), modulus));
}

const leastResidue = (rest: Quad, modulus: Quad): Quad => real.add(rest, and(real.lt(rest, 0), modulus));

const orDividend = (a: Quad, b: Quad, rest: Quad): Quad =>
  select(real.lt(magnitude(a), magnitude(b)), a, copySign(rest, a));

/** Long division in f64, with digits so short that no product or difference is rounded. */
export function exactRemainder(format: FloatFormat, a: Quad, b: Quad): Quad {
  const digitBits = double.fractionBits - format.precision;
  const digits = Math.ceil(quotientBits(format) / digitBits);
  const reduce = reducer(toF64(magnitude(b)));
  let rest = reduce(real.mul(toF64(magnitude(a)), 2 ** (-digitBits * (digits - 1))));
  for (let digit = 1; digit < digits; digit++) rest = reduce(real.mul(rest, 2 ** digitBits));
  return orDividend(a, b, leastResidue(f64ToF32(rest), magnitude(b)));
}

/** The magnitude as a whole significand of the format's full precision, times a unit. */
function split(format: FloatFormat, a: Quad): { significand: Quad; unit: Quad; exponent: Quad } {
  const binade = and(toF64(a), double.infinity);
  const unit = f64ToF32(real.mul(binade, 2 ** -format.fractionBits));
  const exponent = int.lshr(highWords(binade), double.fractionBits - 32);
  return { significand: real.div(magnitude(a), unit), unit, exponent };
}

/** `fmodf` in float's own arithmetic: the power of two between the operands is reduced by repeated squaring. */
export function floatRemainder(format: FloatFormat, a: Quad, b: Quad): Quad {
  const [x, y] = [split(format, a), split(format, b)];
  const reduce = reducer(y.significand);
  const powerOfTwo = (exponent: Quad): Quad => int.add(int.shl(exponent, float.fractionBits), float.one);
  const gap = int.max(int.sub(x.exponent, y.exponent), 0);
  const squarings = Math.ceil(Math.log2(quotientBits(format) / float.fractionBits));
  let power = reduce(powerOfTwo(int.lshr(gap, squarings)));
  for (let bit = squarings - 1; bit >= 0; bit--) {
    power = reduce(real.mul(real.mul(power, power), powerOfTwo(and(int.lshr(gap, bit), 1))));
  }
  return orDividend(a, b, real.mul(leastResidue(reduce(real.mul(power, x.significand)), y.significand), y.unit));
}

/** For halves, whose quotient an f64 holds closely enough to tell a tie from its neighbours. */
export function ieeeRemainder(a: Quad, b: Quad): Quad {
  const [x, y] = [toF64(magnitude(a)), toF64(magnitude(b))];
  const rest = f64ToF32(real.sub(x, real.mul(real.nearest(real.div(x, y)), y)));
  return select(and(isInfinite(b), isFiniteLane(a)), a, xor(rest, signOf(a)));
}

/** `fma(-trunc(a / b), b, a)` in float. The sum is exact in an f64, so it is rounded once. */
export function floatQuotientRemainder(a: Quad, b: Quad): Quad {
  const product = real.mul(toF64(negated(real.trunc(real.div(a, b)))), toF64(b));
  return select(isInfinite(b), a, f64ToF32(real.add(product, toF64(a))));
}
