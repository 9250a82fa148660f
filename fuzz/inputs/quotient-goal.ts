import type { FloatFormat } from '../../interp/float/format.ts';
import type { Goal } from './goals.ts';
import type { Node } from './graph.ts';
import { powerOfTwo } from './numbers.ts';

const mostNodes = 64;

/** A node and those that it is computed from, back to those of the narrow format. */
function sourcesOf(wide: Node | undefined, format: FloatFormat): Node[] {
  const found = new Set(wide ? [wide] : []);
  for (const node of found) {
    if (found.size > mostNodes) return [];
    if (node.format !== format) for (const operand of [node.a, node.b]) if (operand?.fields) found.add(operand);
  }
  return [...found];
}

/**
 * For a quotient of two narrow numbers that is computed wide: one that is exactly a midpoint, which only a subnormal can
 * be. There alone does the last bit of an approximate division or reciprocal show.
 */
export function exactQuotientGoal(node: Node): Goal | undefined {
  const { kind, format } = node;
  if (kind !== 'convert' || !format) return undefined;
  const sources = sourcesOf(node.a, format);
  const narrow = sources.filter((source) => source.format === format);
  const below = sourcesOf(sources.find((source) => source.kind === 'div')?.b, format);
  const divisor = narrow.find((source) => below.includes(source));
  const dividend = narrow.find((source) => !below.includes(source));
  if (narrow.length !== 2 || !divisor || !dividend) return undefined;
  return (solver) => {
    const { rng } = solver;
    const odd = (bits: number): number => 2 * rng.below(2 ** (bits - 1)) + 1;
    // The two factors share the dividend's bits.
    const bits = rng.between(1, Math.min(format.precision, 24) - 1);
    const by = solver.steer(divisor, rng.sign() * odd(bits) * powerOfTwo(rng.between(1, 4)));
    solver.steer(dividend, by * odd(Math.min(format.precision, 24) - bits) * powerOfTwo(format.minUlpExponent - 1));
    return true;
  };
}
