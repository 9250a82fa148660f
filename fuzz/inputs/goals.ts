import { double, type FloatFormat, float, x86_fp80 } from '../../interp/float/format.ts';
import type { FastRandom } from './fast-random.ts';
import { againstTie, steerDoublesToTie, steerToDoubleRounding } from './fma-goal.ts';
import type { Node } from './graph.ts';
import { exponentOf, midpointNear, powerOfTwo, roundTo, smallFormatList, ulp } from './numbers.ts';
import { smallNarrowing } from './small-goal.ts';
import type { Solver } from './solver.ts';

/** Steers an input to something that is hard for one operation. False if another try is worth while. */
export type Goal = (solver: Solver) => boolean;

const anyWithExponent = (exponent: number, rng: FastRandom): number =>
  rng.sign() * (1 + rng.fraction()) * powerOfTwo(exponent);

/** A midpoint of the format: mostly of moderate size, else where it overflows or underflows, or anywhere. */
function someMidpoint(format: FloatFormat, moderatePercent: number, rng: FastRandom): number {
  const { maxExponent, minUlpExponent, precision } = format;
  if (rng.chance(moderatePercent)) return midpointNear(format, anyWithExponent(rng.between(-4, 6), rng));
  switch (rng.below(5)) {
    case 0:
      return rng.sign() * (2 - powerOfTwo(-Math.min(precision, 52))) * powerOfTwo(maxExponent);
    case 1:
      return rng.sign() * (rng.chance(50) ? 0.5 : powerOfTwo(precision - 1) - 0.5) * powerOfTwo(minUlpExponent);
    case 2:
      return midpointNear(format, anyWithExponent(minUlpExponent + rng.below(precision), rng));
    default:
      return midpointNear(format, anyWithExponent(rng.between(1 - maxExponent, maxExponent), rng));
  }
}

/** A float that only one bit, at least `nearest` places below its first, parts from a midpoint of the narrower format. */
function narrowing(source: Node, from: FloatFormat, to: FloatFormat, nearest = to.precision + 2): Goal {
  return (solver) => {
    const { rng } = solver;
    const midpoint = someMidpoint(to, 65, rng);
    const distance = powerOfTwo(exponentOf(midpoint) - rng.between(nearest, from.fractionBits));
    const side = rng.chance(75) ? againstTie(to, midpoint) : rng.between(-1, 1);
    const wanted = midpoint + side * Math.max(distance, ulp(from, midpoint));
    return Math.abs(solver.steer(source, wanted) - midpoint) <= Math.abs(midpoint) * powerOfTwo(-nearest);
  };
}

/** The same from a format wider than double, where the distance is beyond what one number holds. */
function wideNarrowing(source: Node, from: FloatFormat, to: FloatFormat): Goal {
  const lost = [to.precision + 1, float.precision, double.precision, x86_fp80.precision].filter(
    (precision) => precision > to.precision && precision < from.precision,
  );
  return (solver) => {
    const { rng } = solver;
    const isHeld = to.precision < double.precision;
    const start = isHeld ? someMidpoint(to, 65, rng) : anyWithExponent(rng.between(-4, 6), rng);
    const toMidpoint = isHeld ? 0 : ulp(to, start) * (rng.chance(50) ? 0.5 : 1.5);
    const nearest = lost[Math.max(rng.below(lost.length), rng.below(lost.length))] + 1;
    const farthest = Math.min(from.fractionBits, isHeld ? from.fractionBits : to.precision + 50);
    const distance = powerOfTwo(exponentOf(start) - rng.between(nearest, farthest));
    const side = isHeld && rng.chance(75) ? againstTie(to, start) : rng.between(-1, 1);
    return Math.abs(solver.steer(source, start, toMidpoint + side * distance) - start) <= ulp(double, start);
  };
}

/** The width of an integer before it was extended. */
function significantWidth(node: Node): number {
  const isExtension = (node.kind === 'convert' || node.kind === 'unsigned') && node.a?.type.kind === 'int';
  return Math.min(node.type.widthBits, isExtension && node.a ? significantWidth(node.a) : node.type.widthBits);
}

/** The largest exponent that both an integer and the format it is converted to can have. */
function topExponent(node: Node, source: Node, to: FloatFormat): number {
  return Math.min(to.maxExponent, significantWidth(source) - (node.kind === 'unsigned' ? 1 : 2));
}

/** An integer one away from a midpoint, and long enough for float or double to lose that one. */
function integerConversion(node: Node, source: Node, to: FloatFormat): Goal {
  const top = topExponent(node, source, to);
  const lowest = [to.precision, float.precision, double.precision].filter((p) => p >= to.precision && p <= top);
  return (solver) => {
    const { rng } = solver;
    const low = lowest[Math.max(rng.below(lowest.length), rng.below(lowest.length))];
    const magnitude = Math.abs(anyWithExponent(rng.between(low, top), rng));
    const midpoint = midpointNear(to, node.kind === 'unsigned' ? magnitude : magnitude * rng.sign());
    const side = rng.chance(75) ? againstTie(to, midpoint) : rng.between(-1, 1);
    // No midpoint of double is a number, so it is reached from the value below.
    const rest = to === double ? ulp(to, midpoint) / 2 + side : side;
    return Math.abs(solver.steer(source, midpoint, rest) - midpoint) <= Math.abs(rest);
  };
}

/** A result that ties, overflows, underflows or cancels. */
function arithmetic(node: Node, a: Node, b: Node, format: FloatFormat): Goal {
  const isSum = node.kind === 'add' || node.kind === 'sub';
  // The operand that is steered last should be the one nearer to the slots, which can be hit more exactly.
  const firstPercent = 50 + 30 * Math.sign(b.depth - a.depth);
  return (solver) => {
    const { rng } = solver;
    let result = someMidpoint(format, 35, rng);
    if (rng.chance(15)) result = anyWithExponent(format.maxExponent + 1, rng) * 0.75;
    const lastIsFirst = !solver.isFree(b, a.fields) || (solver.isFree(a, b.fields) && rng.chance(firstPercent));
    const given = lastIsFirst ? b : a;
    const exponent = Math.min(exponentOf(result), format.maxExponent);
    if (a === b) {
      solver.steer(node, result);
    } else if (isSum && rng.chance(45)) {
      // Steering would make this operand exact, and it is its rounding error that cancellation lays bare.
      result = (rng.chance(60) ? 0 : rng.between(-2, 2)) * ulp(format, solver.read(given));
    } else if (isSum) {
      const share = rng.chance(50) ? 0.5 + rng.fraction() / 2 : 1;
      solver.steer(given, result * share * (node.kind === 'sub' && lastIsFirst ? -1 : 1));
    } else {
      const factor = rng.chance(50) ? anyWithExponent(0, rng) : rng.between(3, 15) / 8;
      const isDivisor = node.kind === 'div' && lastIsFirst;
      solver.steer(given, factor * powerOfTwo(isDivisor ? -exponent >> 1 : exponent >> 1));
    }
    solver.steerOperand(node, lastIsFirst ? a : b, given, lastIsFirst, result);
    return true;
  };
}

/** An addend that cancels the rounded product, or brings an overflowing one back: fusing shows in both. */
function cancellation(a: Node, b: Node, c: Node, format: FloatFormat): Goal {
  return (solver) => {
    const { rng } = solver;
    const extreme = rng.chance(50) ? format.maxExponent : format.minUlpExponent + rng.below(format.precision);
    const exponent = rng.chance(50) ? extreme : rng.between(-3, 3);
    const addend = solver.isFree(c, a.fields | b.fields) ? undefined : solver.read(c);
    const factor = solver.steer(a, anyWithExponent(exponent >> 1, rng));
    const partner = addend ? -addend / factor : anyWithExponent(exponent - (exponent >> 1), rng);
    const product = factor * solver.steer(b, partner);
    const largest = (2 - powerOfTwo(-format.fractionBits)) * powerOfTwo(format.maxExponent);
    solver.steer(c, -Math.max(-largest, Math.min(largest, product)));
    return true;
  };
}

/** A quotient too long for the format, or within an ulp of a whole number. */
function remainder(a: Node, b: Node, format: FloatFormat): Goal {
  return (solver) => {
    const { rng } = solver;
    const span = rng.chance(50) ? Math.min(format.maxExponent, 2 * format.precision) : format.maxExponent;
    const large = (): number => span - rng.below(rng.between(1, span));
    const exponent = solver.isFree(a, b.fields) ? -large() : exponentOf(solver.read(a)) - rng.below(2 * span);
    const divisor = solver.steer(b, anyWithExponent(exponent, rng));
    const multiple = divisor * rng.between(1, 64);
    const nearMultiple = multiple + rng.between(-1, 1) * ulp(format, multiple);
    solver.steer(a, rng.chance(30) ? nearMultiple : anyWithExponent(large(), rng));
    return true;
  };
}

/** An operand on or beside the value that `edge` gives. */
function beside(operand: Node, edge: (solver: Solver) => number): Goal {
  const { format } = operand;
  return (solver) => {
    const value = edge(solver);
    const side = solver.rng.between(-1, 1);
    if (format?.exceedsDouble) solver.steer(operand, value, side * ulp(format, value));
    else if (format) solver.steer(operand, roundTo(format, value) + side * ulp(format, value * (1 - 2 ** -53)));
    else solver.steer(operand, value, side);
    return true;
  };
}

const halfInteger = ({ rng }: Solver): number => (rng.sign() * rng.below(1 << rng.below(12))) / 2;

/** The goal that can show a rounding through a wider format, if the operation has one. */
export function doubleRoundingGoal(node: Node): Goal | undefined {
  const { kind, format, a, b, c } = node;
  if (kind === 'encode' && a?.format) return smallNarrowing(a, a.format, smallFormatList[node.detail]);
  if (kind === 'convert' && format && a?.format?.exceedsDouble && a.format.precision > format.precision)
    return wideNarrowing(a, a.format, format);
  if (kind === 'fma' && format === double && a && b && c) return (solver) => steerDoublesToTie(solver, a, b, c);
  if (!format || format.precision >= double.precision || !a) return undefined;
  if (kind === 'fma' && b && c) return (solver) => steerToDoubleRounding(solver, format, a, b, c);
  if (kind !== 'convert' && kind !== 'unsigned') return undefined;
  if (a.format)
    return a.format === double && format !== float ? narrowing(a, double, format, float.precision + 1) : undefined;
  const wide = format === float ? double : float;
  return topExponent(node, a, format) >= wide.precision ? integerConversion(node, a, format) : undefined;
}

/** The goal that finds the operation's other edges, if it has any. */
export function edgeGoal(node: Node): Goal | undefined {
  const { kind, format, a, b, c } = node;
  if (!a) return undefined;
  if (b && (kind === 'compare' || kind === 'min' || kind === 'max')) {
    const [moved, fixed] = (a.fields & ~b.fields) !== 0 ? [a, b] : [b, a];
    return beside(moved, (solver) => solver.read(fixed));
  }
  if (!format) {
    if (kind !== 'convert' || !a.format) return undefined;
    const limit = ({ rng }: Solver): number => rng.sign() * powerOfTwo(node.type.widthBits - rng.below(2));
    return beside(a, (solver) => (solver.rng.chance(50) ? limit(solver) : halfInteger(solver)));
  }
  // The extremes of such a format are no numbers. Its special values and random fractions have to reach them.
  if (format.exceedsDouble)
    return ['floor', 'ceil', 'trunc', 'nearest'].includes(kind) ? beside(a, halfInteger) : undefined;
  switch (kind) {
    case 'add':
    case 'sub':
    case 'mul':
    case 'div':
      return b && arithmetic(node, a, b, format);
    case 'fma':
      return b && c && cancellation(a, b, c, format);
    case 'rem':
      return b && remainder(a, b, format);
    case 'sqrt':
      return beside(a, ({ rng }) => someMidpoint(format, 100, rng) ** 2);
    case 'scale':
      return (
        b &&
        beside(b, (solver) => format.minUlpExponent + solver.rng.below(format.precision) - exponentOf(solver.read(a)))
      );
    case 'floor':
    case 'ceil':
    case 'trunc':
    case 'nearest':
      return beside(a, halfInteger);
    case 'convert':
    case 'unsigned':
      if (a.format)
        return a.type.widthBits > format.widthBits && !a.format.exceedsDouble
          ? narrowing(a, a.format, format)
          : undefined;
      return topExponent(node, a, format) >= format.precision ? integerConversion(node, a, format) : undefined;
    default:
      return undefined;
  }
}
