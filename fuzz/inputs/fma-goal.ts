import { double, type FloatFormat, float, fp128, half } from '../../interp/float/format.ts';
import type { FastRandom } from './fast-random.ts';
import type { Node } from './graph.ts';
import { exponentOf, midpointNear, powerOfTwo, roundTo, ulp } from './numbers.ts';
import type { Solver } from './solver.ts';

// An fma is rounded twice to another result when a × b + c lies so near a midpoint that the wider format rounds it
// onto the midpoint, and the tie then goes the other way. Either the product is on or near a midpoint and the addend
// is tiny, or the addend is large and the product very nearly an odd number of its half ulps.

/** Toward which side of a midpoint its tie does not go. */
export const againstTie = (format: FloatFormat, midpoint: number): number =>
  roundTo(format, midpoint) > midpoint ? -1 : 1;

/** The product must be exact as a number, as it is for every format but double. */
function roundsTwice(format: FloatFormat, wide: FloatFormat, product: number, addend: number): boolean {
  const sum = product + addend;
  const midpoint = midpointNear(format, sum);
  if (roundTo(wide, sum) !== midpoint) return false;
  const lost = Math.abs(product) > Math.abs(addend) ? addend - (sum - product) : product - (sum - addend);
  return (sum - midpoint + lost) * againstTie(format, midpoint) > 0;
}

/** NaN if the range holds no odd number. */
function oddBetween(low: number, high: number, rng: FastRandom): number {
  const first = Math.ceil(low) | 1;
  return first > high ? Number.NaN : first + 2 * rng.below(Math.floor((high - first) / 2) + 1);
}

const withExponent = (x: number, exponent: number): number => x * powerOfTwo(exponent - exponentOf(x));

/** The significand of a factor that puts the product on a midpoint, or near enough for an addend to bridge. */
function partnerOf(
  format: FloatFormat,
  wide: FloatFormat,
  factor: number,
  onMidpoint: boolean,
  rng: FastRandom,
): number {
  const limit = powerOfTwo(format.precision);
  const significand = Math.abs(factor) / ulp(format, factor);
  const odd = significand / (significand & -significand);
  const exact = oddBetween(limit / odd, Math.min(limit, (2 * limit) / odd) - 2 ** -30, rng);
  if (onMidpoint && exact > 0) return exact;
  let partner = 1;
  for (let tries = 0; tries < 16; tries++) {
    partner = rng.between(limit / 2, limit - 1);
    const product = odd * partner;
    const gap = Math.abs(midpointNear(format, product) - product);
    // An addend of this size has a last bit that the wider format cannot see.
    if (2 * gap < ulp(wide, product) * limit) return partner;
  }
  return exact > 0 ? exact : partner;
}

/** Steers the product to a midpoint of about 2^exponent, and returns what it became. */
function steerProduct(
  solver: Solver,
  format: FloatFormat,
  wide: FloatFormat,
  first: Node,
  last: Node,
  exponent: number,
  onMidpoint: boolean,
): number {
  const { rng } = solver;
  const { precision } = format;
  const isSquare = !solver.isFree(last, first.fields);
  let significand = oddBetween(3, powerOfTwo(rng.between(2, precision - 1)), rng);
  if (isSquare) significand = oddBetween(Math.sqrt(powerOfTwo(precision)), Math.sqrt(powerOfTwo(precision + 1)), rng);
  if (!onMidpoint && (!isSquare || rng.chance(50))) significand = rng.below(powerOfTwo(precision)) | 1;
  const factor = solver.steer(first, rng.sign() * withExponent(significand, exponent >> 1));
  const partner = partnerOf(format, wide, factor, onMidpoint, rng);
  const scale = Math.min(exponent - exponentOf(factor * partner), format.maxExponent - exponentOf(partner));
  return factor * solver.steer(last, rng.sign() * partner * powerOfTwo(scale));
}

/** A factor whose product with `factor`, or with itself if that is NaN, takes `addend` just past a midpoint. */
function factorBeside(format: FloatFormat, wide: FloatFormat, factor: number, addend: number, rng: FastRandom): number {
  const halfUlp = ulp(format, addend) / 2;
  const isSquare = Number.isNaN(factor);
  const start = rng.chance(70) ? 0 : rng.below(64);
  for (let tries = 0; tries < 6; tries++) {
    const distance = (2 * (start + (isSquare ? tries : tries >> 1)) + 1) * halfUlp;
    const found = roundTo(format, isSquare ? Math.sqrt(distance) : (tries & 1 ? -distance : distance) / factor);
    if (roundsTwice(format, wide, found * (isSquare ? found : factor), addend)) return found;
  }
  return Number.NaN;
}

/** Tries once to make an fma differ from itself done in a wider format, and tells whether it did. */
export function steerToDoubleRounding(solver: Solver, format: FloatFormat, a: Node, b: Node, c: Node): boolean {
  const { rng } = solver;
  const wide = format === half || (format !== float && rng.chance(40)) ? float : double;
  const hasSpareBits = 2 * format.precision + 3 > wide.precision;
  const swaps = !solver.isFree(b, a.fields) || (solver.isFree(a, b.fields) && rng.word() < 0);
  const first = swaps ? b : a;
  const last = swaps ? a : b;

  if (solver.isFree(c, a.fields | b.fields) && rng.chance(c.depth === 0 ? 85 : 50)) {
    const exponent = format === half ? rng.between(2, 12) : rng.between(-4, 8);
    const product = steerProduct(solver, format, wide, first, last, exponent, !hasSpareBits || rng.chance(50));
    const midpoint = midpointNear(format, product);
    const gap = midpoint - product;
    const unseen = gap === 0 ? ulp(wide, midpoint) * powerOfTwo(-rng.between(2, 6)) : 0;
    const nudge = Math.max(unseen, ulp(format, gap));
    return roundsTwice(format, wide, product, solver.steer(c, gap + againstTie(format, midpoint) * nudge));
  }

  const isTiny = c !== a && c !== b && rng.chance(40);
  const size = isTiny ? Math.max(format.minUlpExponent, -wide.precision) + rng.below(6) : rng.between(-2, 4);
  const addend = solver.steer(c, rng.sign() * withExponent(rng.below(powerOfTwo(format.precision)) | 1, size));
  const dwarfing = exponentOf(addend) + wide.precision + 1;
  if (dwarfing <= format.maxExponent && (!hasSpareBits || isTiny || rng.chance(50))) {
    const exponent = Math.min(format.maxExponent, Math.max(dwarfing, -4) + rng.below(3));
    return roundsTwice(format, wide, steerProduct(solver, format, wide, first, last, exponent, true), addend);
  }
  let proposal = Number.NaN;
  let partner = Number.NaN;
  for (let tries = 0; tries < 4 && Number.isNaN(partner) && solver.isFree(first); tries++) {
    const significand = rng.below(powerOfTwo(format.precision)) | 1;
    proposal = first === last ? Number.NaN : withExponent(significand, rng.between(-4, -1));
    partner = factorBeside(format, wide, proposal, addend, rng);
  }
  const factor = solver.steer(first, first === last ? partner : proposal);
  if (factor !== proposal && first !== last) partner = factorBeside(format, wide, factor, addend, rng);
  return roundsTwice(format, wide, factor * solver.steer(last, partner), addend);
}

/** For doubles, whose product is no number here: it is put on a midpoint, and the addend is too small for any wider format. */
export function steerDoublesToTie(solver: Solver, a: Node, b: Node, c: Node): boolean {
  const { rng } = solver;
  const [first, last] = solver.isFree(b, a.fields) ? [a, b] : [b, a];
  const odd = 2 * rng.between(1, 500) + 1;
  const partner = 2 * Math.floor((powerOfTwo(double.precision - 1) * (1 + rng.between(1, 999) / 1000)) / odd) + 1;
  solver.steer(first, rng.sign() * withExponent(odd, rng.between(-2, 2)));
  solver.steer(last, rng.sign() * withExponent(partner, rng.between(-2, 2)));
  solver.steer(c, rng.sign() * powerOfTwo(-fp128.precision - rng.between(8, 40)));
  return true;
}
