import type { Instruction } from '../../interp/ir/instructions.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { spellTyped } from '../../interp/ir/print-value.ts';
import type { Rewrite } from './rewrite.ts';
import { constantsOf, type Shape } from './shape.ts';

/** What a fold has in common with others, from the exact to the coarse. */
export interface FoldProfile {
  /** The rewrite, with the flags and attributes that it needs. */
  readonly key: string;
  /** The last operation with those that it reads, and what stands in its place: `fsub(fneg) => fadd`. */
  readonly family: string;
  /** The same without the operations that it reads. */
  readonly root: string;
  /** Each operation, with its flags and whether its operands repeat, and one that reads it. */
  readonly edges: readonly string[];
  /** From 0 to 1: how much it counts beside the plainest folds. */
  readonly scale: number;
  /** Whether it works out a constant from those of the old program, to go beside a parameter. */
  readonly joinsConstants: boolean;
}

const siblings = [
  ['rounding', /^(?:floor|ceil|ftrunc|round|roundeven|rint|nearbyint)$/],
  ['extreme', /^m(?:in|ax)/],
  ['itofp', /^[su]itofp$/],
  ['fptoi', /^fpto[su]i|^ll?r(?:ound|int)$/],
  ['fma', /^fmuladd$/],
] as const;

/** Operations that a compiler mostly treats in one place have one name. */
function groupOf({ op }: Instruction): string {
  const { family } = traitsOf(op);
  if (family === 'library' || family === 'reduction') return family;
  if (family === 'integer' && op !== 'icmp') return family;
  return siblings.find(([, pattern]) => pattern.test(op))?.[0] ?? op;
}

/** A compare that is not the result belongs to its select, and a cast is matched along with what it converts. */
function lengthOf({ nodes }: Shape): number {
  const weightOf = ({ op }: Instruction, at: number): number =>
    at > 0 && op.endsWith('cmp') ? 0.2 : traitsOf(op).syntax === 'cast' ? 0.6 : 1;
  return nodes.slice(1).reduce((sum, node, at) => sum + weightOf(node, at), 0);
}

/** The kinds of fold that count less are those of which there are thousands, each the same code met by another way. */
function scaleOf({ before, isMinor, isStructural, heir }: Rewrite): number {
  const { nodes, promises } = before;
  const flagged = nodes.filter(({ flags }) => flags.length > 0).length;
  const factors = [
    0.5 ** Math.max(0, lengthOf(before) - 2.4),
    0.75 ** Math.max(0, flagged - 1),
    promises.some((promise) => !/^\d/.test(promise)) ? 0.5 : 1,
    nodes.some(({ op }) => op === 'freeze') ? 0.25 : 1,
    nodes.some(({ op }) => traitsOf(op).family === 'library') ? 0.6 : 1,
    // Constant folding by another name.
    before.operands.some((operands, at) => at > 1 && operands.every(({ kind }) => kind !== 'local')) ? 0.3 : 1,
    isMinor ? 0.2 : !isStructural || heir === 'poison' ? 0.5 : 1,
  ];
  return factors.reduce((product, factor) => product * factor);
}

export function profileOf(rewrite: Rewrite): FoldProfile {
  const { before, after, isStructural, heir, key } = rewrite;
  const definitions = new Map(before.nodes.map((node) => [node.name, node]));
  const sourcesOf = ({ operands }: Instruction): Instruction[] =>
    operands.flatMap((value) => (value.kind === 'local' && definitions.get(value.name)) || []);
  const formOf = ({ op, flags, operands }: Instruction): string => {
    const names = operands.map((value) => value.kind === 'local' && value.name);
    const kinds = names.map((name, at) => (name === false ? 'C' : names.indexOf(name) < at ? 'same' : 'x'));
    return `${[op, ...flags.toSorted()].join(' ')} (${kinds})`;
  };
  const [, root = before.nodes[0]] = before.nodes;
  const sources = [...new Set(sourcesOf(root).map(groupOf))].sort();
  const outcome = !isStructural ? 'flags' : heir === 'new' ? groupOf(after.nodes[1]) : heir;
  const operations = before.nodes.slice(1);
  const old = constantsOf(before).map((value) => spellTyped(value));
  const isComputed = constantsOf(after).some((value) => !old.includes(spellTyped(value)));
  return {
    key: `${key} if ${before.promises}`,
    family: `${groupOf(root)}(${sources}) => ${outcome}`,
    root: `${root.op} => ${outcome}`,
    edges: operations.flatMap((node) => sourcesOf(node).map((source) => `${formOf(source)} into ${groupOf(node)}`)),
    scale: scaleOf(rewrite),
    joinsConstants: old.length > 1 && isComputed && heir === 'new',
  };
}
