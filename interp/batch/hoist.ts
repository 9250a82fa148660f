import { column, type Vector } from './simd.ts';

export interface Hoisted {
  /** For each of the two operands, the values that depend on it alone, as expressions of its column. */
  readonly parts: readonly [Vector[], Vector[]];
  /** The expression, reading the first operand's parts and then the second's from columns. */
  readonly rest: Vector;
}

/** The same expression, with one node for all that compute the same thing. V8 does not do this for SIMD. */
function merged(expression: Vector): Vector {
  const nodes: Vector[] = [];
  const byContent = new Map<string, number>();
  const byIdentity = new Map<Vector, number>();
  function numberOf(node: Vector): number {
    const seen = byIdentity.get(node);
    if (seen !== undefined) return seen;
    const operands = node.kind === 'instruction' ? node.operands.map(numberOf) : [];
    const content = JSON.stringify({ ...node, operands });
    const copy = node.kind === 'instruction' ? { ...node, operands: operands.map((at) => nodes[at]) } : node;
    const number = byContent.get(content) ?? nodes.push(copy) - 1;
    byContent.set(content, number);
    byIdentity.set(node, number);
    return number;
  }
  return nodes[numberOf(expression)];
}

/** Splits an expression of columns 0 and 1, so that only what depends on both is computed for every pair. */
export function hoist(given: Vector): Hoisted {
  const expression = merged(given);
  const [first, second, both] = [1, 2, 3];
  const known = new Map<Vector, number>();
  function operandsRead(node: Vector): number {
    if (node.kind !== 'instruction') return node.kind === 'column' ? 1 << node.index : 0;
    if (!known.has(node))
      known.set(
        node,
        node.operands.reduce((read, operand) => read | operandsRead(operand), 0),
      );
    return known.get(node) as number;
  }
  operandsRead(expression);

  // A node is recorded after its operands, so these are in an order in which they can be rebuilt.
  const shared = [...known.keys()].flatMap((node) =>
    node.kind === 'instruction' && known.get(node) === both ? [node] : [],
  );
  const used = [...new Set([...shared.flatMap((node) => node.operands), expression])];
  const partsOf = (operand: number): Vector[] => used.filter((node) => operandsRead(node) === operand);
  const parts = [partsOf(first), partsOf(second)] as const;
  const rebuilt = new Map(parts.flat().map((node, index) => [node, column(index)]));
  const renewed = (node: Vector): Vector => rebuilt.get(node) ?? node;
  for (const node of shared) rebuilt.set(node, { ...node, operands: node.operands.map(renewed) });
  return { parts, rest: renewed(expression) };
}
