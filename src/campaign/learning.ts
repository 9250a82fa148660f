import type { Parent } from '../../fuzz/feedback/parents.ts';
import {
  entryOf,
  joinPools,
  type Pool,
  type PoolEntry,
  poolLimits,
  rarestOf,
  weightOf,
} from '../../fuzz/feedback/pool.ts';
import { instructionsOf, type Program } from '../../interp/ir/module.ts';
import type { CheckResult } from '../check/verdict.ts';
import type { Feedback } from './feedback.ts';

/** What a run with `--learn` began with and has learned. */
export interface Learning {
  /** Where the pool is kept between runs. */
  readonly folder: string;
  /** It only grows, so that each of the run's programs can be made again. */
  readonly parents: Parent[];
  /** How many programs have shown each rewrite, in this run and before it. */
  readonly seen: Map<string, number>;
  /** How far into the run each rewrite that is new in it was first seen, in seconds. */
  readonly firstSeen: Map<string, number>;
}

/** What one program showed. */
export interface Sighting {
  readonly program: number;
  readonly rewrites: readonly string[];
  /** Set if it may be worth keeping. */
  readonly entry?: PoolEntry;
}

/** Few mutants of a larger program would touch its rewrite. */
const largestKept = { instructions: 40, characters: 4000 } as const;
const lag = { least: 500, most: 50_000, share: 1 / 3 } as const;

/**
 * The first position of a shard whose program may depend on what the one at this position showed. The gap lets workers
 * go ahead of the results that are in, and grows so that a long run keeps many of them busy.
 */
export const firstDependent = (position: number): number =>
  position + Math.min(lag.most, Math.max(lag.least, Math.floor(position * lag.share)));

function parentsOf({ programs, seen = {} }: Pool): Parent[] {
  const counts = new Map(Object.entries(seen));
  return programs.map((entry) => ({ ...entry, weight: weightOf(entry, rarestOf(entry.rewrites, counts)), from: 0 }));
}

export function beginLearning(folder: string, pool: Pool): Learning {
  return { folder, parents: parentsOf(pool), seen: new Map(Object.entries(pool.seen ?? {})), firstSeen: new Map() };
}

export const poolOf = ({ parents, seen }: Learning): Pool => ({ programs: parents, seen: Object.fromEntries(seen) });

/** The size of the smallest program that shows each rewrite, in a list that grows. */
export class SmallestShowing {
  private readonly parents: readonly Parent[];
  private readonly sizes = new Map<string, number>();
  private read = 0;

  constructor(parents: readonly Parent[]) {
    this.parents = parents;
  }

  /** Those of the rewrites that no program this small shows yet. */
  improved(rewrites: readonly string[], size: number): string[] {
    const beats = (rewrite: string, own: number): boolean =>
      own < (this.sizes.get(rewrite) ?? Number.POSITIVE_INFINITY);
    for (; this.read < this.parents.length; this.read++) {
      const parent = this.parents[this.read];
      for (const rewrite of parent.rewrites) if (beats(rewrite, parent.size)) this.sizes.set(rewrite, parent.size);
    }
    return rewrites.filter((rewrite) => beats(rewrite, size));
  }

  /** A worker knows only earlier parents than the `Learner` will, so it offers every program that will be kept. */
  sightingsIn(
    indices: readonly number[],
    programs: readonly Program[],
    results: readonly CheckResult[],
    feedback: Feedback,
  ): Sighting[] {
    return programs.flatMap((program, at) => {
      const rewrites = feedback.rewritesOf(program.fn.name);
      if (rewrites.length === 0) return [];
      const size = instructionsOf(program.fn).length;
      // The mutants of any other would mostly not be decided, or would break their chunk's batch again.
      const isDecided = ['proved', 'passed', 'mismatch'].includes(results[at].verdict);
      const isWanted = isDecided && size <= largestKept.instructions && this.improved(rewrites, size).length > 0;
      const entry = isWanted ? entryOf(program, rewrites) : undefined;
      const isShort = entry && entry.text.length <= largestKept.characters;
      return { program: indices[at], rewrites, entry: isShort ? entry : undefined };
    });
  }
}

/** Adds to a shard's pool. Sightings must come in the order of their programs. */
export class Learner {
  private readonly learning: Learning;
  private readonly shard: { readonly index: number; readonly of: number };
  private readonly smallest: SmallestShowing;
  private readonly mostParents: number;

  constructor(learning: Learning, shard: Learner['shard']) {
    this.learning = learning;
    this.shard = shard;
    this.smallest = new SmallestShowing(learning.parents);
    this.mostParents = learning.parents.filter(({ from }) => from === 0).length + 2 * poolLimits.programs;
  }

  note({ program, rewrites, entry }: Sighting, seconds: number): void {
    const { parents, seen, firstSeen } = this.learning;
    for (const rewrite of rewrites) {
      const count = seen.get(rewrite) ?? 0;
      if (count === 0 && firstSeen.size >= poolLimits.rewrites) continue;
      if (count === 0) firstSeen.set(rewrite, seconds);
      seen.set(rewrite, count + 1);
    }
    const improved = entry ? this.smallest.improved(rewrites, entry.size) : [];
    if (!entry || improved.length === 0 || parents.length >= this.mostParents) return;
    const { index, of } = this.shard;
    const from = firstDependent((program - index) / of) * of + index;
    parents.push({ ...entry, weight: weightOf(entry, rarestOf(improved, seen)), from });
  }
}

/** What some shards have learned together. */
export function joinLearning(all: readonly Learning[]): Learning {
  const joined = beginLearning(all[0].folder, joinPools(all.map(poolOf)));
  for (const { firstSeen } of all)
    for (const [rewrite, seconds] of firstSeen)
      joined.firstSeen.set(rewrite, Math.min(seconds, joined.firstSeen.get(rewrite) ?? seconds));
  return joined;
}
