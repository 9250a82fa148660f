import type { FloatFormat } from '../../interp/float/format.ts';
import { decodeSmall, type SmallFormat } from '../../interp/float/small-formats.ts';
import type { Node } from './graph.ts';
import { exponentOf, powerOfTwo, ulp } from './numbers.ts';
import type { Solver } from './solver.ts';

/** An operand on a midpoint of the small format, or so near one that a format between the two would round it there. */
export function smallNarrowing(source: Node, from: FloatFormat, to: SmallFormat): (solver: Solver) => boolean {
  const largest = Number(to.largest);
  return (solver) => {
    const { rng } = solver;
    const below = decodeSmall(to, BigInt(rng.chance(10) ? rng.below(2) * largest : rng.below(largest)));
    const midpoint = rng.sign() * (Number(below.significand) + 0.5) * powerOfTwo(below.exponent);
    const distance = powerOfTwo(exponentOf(midpoint) - rng.between(to.precision + 2, from.fractionBits));
    const wanted = midpoint + rng.between(-1, 1) * Math.max(distance, ulp(from, midpoint));
    return Math.abs(solver.steer(source, wanted) - midpoint) <= Math.abs(midpoint) * powerOfTwo(-to.precision - 2);
  };
}
