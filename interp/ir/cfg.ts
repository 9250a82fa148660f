import { noFlags } from './flags.ts';
import type { Block, IrFunction } from './module.ts';
import { voidType } from './types.ts';

export function successorsOf({ instructions }: Block): readonly string[] {
  const last = instructions.at(-1);
  return last?.op === 'br' || last?.op === 'switch' ? last.labels : [];
}

/** A function's control flow, with blocks named by their index in `fn.blocks`. */
export class ControlFlow {
  readonly indexOf: ReadonlyMap<string, number>;
  readonly successors: readonly (readonly number[])[];
  /** One entry an edge, so a block may appear twice. */
  readonly predecessors: readonly (readonly number[])[];
  /** The reachable blocks in reverse postorder: each after all that dominate it. */
  readonly order: readonly number[];
  /** Each block's place in `order`, or -1 if it cannot be reached. */
  readonly rank: readonly number[];
  private dominatorTree: { readonly first: number[]; readonly size: number[] } | undefined;

  /** Branches to blocks that do not exist are left out; the verifier reports them. */
  constructor({ blocks }: Pick<IrFunction, 'blocks'>) {
    this.indexOf = new Map(blocks.map((block, index) => [block.label, index]));
    this.successors = blocks.map((block) =>
      successorsOf(block)
        .map((label) => this.indexOf.get(label))
        .filter((index) => index !== undefined),
    );
    const predecessors = blocks.map((): number[] => []);
    for (const [block, targets] of this.successors.entries())
      for (const target of targets) predecessors[target].push(block);
    this.predecessors = predecessors;
    this.order = blocks.length === 0 ? [] : postorder(this.successors).reverse();
    const rank = blocks.map(() => -1);
    for (const [place, block] of this.order.entries()) rank[block] = place;
    this.rank = rank;
  }

  get hasLoop(): boolean {
    return this.order.some((block) => this.successors[block].some((target) => this.rank[target] <= this.rank[block]));
  }

  /** Whether every path from the entry to `block` passes `dominator`. True if `block` cannot be reached. */
  dominates(dominator: number, block: number): boolean {
    if (this.rank[block] < 0 || dominator === 0) return true;
    if (this.rank[dominator] < 0) return false;
    this.dominatorTree ??= this.numberDominatorTree();
    const { first, size } = this.dominatorTree;
    return first[block] >= first[dominator] && first[block] < first[dominator] + size[dominator];
  }

  /** Numbers the tree in preorder: a block dominates the `size` blocks whose numbers start at its own, `first`. */
  private numberDominatorTree(): { first: number[]; size: number[] } {
    const parent = this.immediateDominators();
    const children = this.order.slice(1);
    const size = parent.map(() => 1);
    for (const block of children.toReversed()) size[parent[block]] += size[block];
    const first = parent.map(() => 0);
    const taken = parent.map(() => 1);
    for (const block of children) {
      first[block] = first[parent[block]] + taken[parent[block]];
      taken[parent[block]] += size[block];
    }
    return { first, size };
  }

  /** The iterative algorithm of Cooper, Harvey and Kennedy. */
  private immediateDominators(): number[] {
    const parent = this.rank.map((_, block): number => (block === 0 ? 0 : -1));
    const commonAncestor = (first: number, second: number): number => {
      let [a, b] = [first, second];
      while (a !== b) {
        if (this.rank[a] > this.rank[b]) a = parent[a];
        else b = parent[b];
      }
      return a;
    };
    // Starting from the deepest predecessor, a long chain of early exits is climbed once rather than once for each.
    const deepestFirst = this.predecessors.map((blocks) => blocks.toSorted((a, b) => this.rank[b] - this.rank[a]));
    for (let changed = true; changed; ) {
      changed = false;
      for (const block of this.order.slice(1)) {
        const found = deepestFirst[block].filter((other) => parent[other] >= 0).reduce(commonAncestor);
        changed ||= found !== parent[block];
        parent[block] = found;
      }
    }
    return parent;
  }
}

/** The flow between blocks of which only the successors are known. */
export function flowBetween(successors: readonly (readonly number[])[]): ControlFlow {
  const blocks = successors.map((targets, block) => {
    const jump = {
      op: 'switch',
      name: undefined,
      type: voidType,
      operands: [],
      flags: noFlags,
      labels: targets.map(String),
    } as const;
    return { label: String(block), instructions: [jump] };
  });
  return new ControlFlow({ blocks });
}

function postorder(successors: readonly (readonly number[])[]): number[] {
  const finished: number[] = [];
  const seen = new Set([0]);
  const stack = [{ block: 0, remaining: successors[0].length }];
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const next = successors[top.block][--top.remaining];
    if (next === undefined) {
      finished.push(top.block);
      stack.pop();
    } else if (!seen.has(next)) {
      seen.add(next);
      stack.push({ block: next, remaining: successors[next].length });
    }
  }
  return finished;
}
