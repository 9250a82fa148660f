import type { Random } from 'fast-check';
import type { Program } from '../../interp/ir/module.ts';
import type { GeneratorOptions } from '../generator/draft/options.ts';
import { misfit } from '../mutate/misfit.ts';
import { chance } from '../random.ts';
import { type PoolEntry, programIn } from './pool.ts';

/** A program of a campaign's pool. */
export interface Parent extends PoolEntry {
  readonly weight: number;
  /** The first of the campaign's programs that may be made from it: 0 if the campaign began with it. */
  readonly from: number;
}

/** The first number below `length` for which the test holds, as it does for all later ones; else `length`. */
function firstWhere(length: number, test: (at: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** The latest additions show the rarest rewrites, and have had the fewest mutants. */
const latest = { share: 1 / 4, percent: 30 } as const;

/** Draws from a list that only grows at its end, so that a draw does not depend on how far it has grown since. */
export class Parents {
  private readonly entries: Parent[];
  private readonly growing: readonly Parent[];
  private readonly fixedCount: number;
  private readonly options: GeneratorOptions;
  /** The sum of the weights before each entry. */
  private readonly sums = [0];
  private readonly programs = new Map<number, Program | undefined>();

  constructor(fixed: readonly Parent[], growing: readonly Parent[], options: GeneratorOptions) {
    this.entries = [...fixed];
    this.growing = growing;
    this.fixedCount = fixed.length;
    this.options = options;
  }

  /** How many entries program `index` may be made from. */
  countFor(index: number): number {
    const { entries, growing, fixedCount } = this;
    while (entries.length < fixedCount + growing.length) entries.push(growing[entries.length - fixedCount]);
    return firstWhere(entries.length, (at) => entries[at].from > index);
  }

  /** Undefined if the subject cannot take it. */
  programAt(at: number): Program | undefined {
    if (!this.programs.has(at)) {
      const program = programIn(this.entries[at]);
      this.programs.set(at, program && !misfit(program, this.options) ? program : undefined);
    }
    return this.programs.get(at);
  }

  draw(random: Random, index: number): Program | undefined {
    const { sums, entries } = this;
    const count = this.countFor(index);
    if (count === 0) return undefined;
    for (let at = sums.length - 1; at < count; at++) sums.push(sums[at] + entries[at].weight);
    const recent = Math.ceil((count - this.countFor(0)) * latest.share);
    const first = recent > 0 && chance(random, latest.percent) ? count - recent : 0;
    const point = random.nextInt(sums[first], sums[count] - 1);
    return this.programAt(firstWhere(count, (at) => sums[at + 1] > point));
  }
}
