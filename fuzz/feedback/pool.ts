import { instructionsOf, type Program, programOf } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { named, withLiteralStructs } from '../mutate/seeds.ts';

/** A program that was kept for the rewrites that it showed. */
export interface PoolEntry {
  /** A module without a target, whose program is `@f`. */
  readonly text: string;
  /** How many instructions `@f` has. */
  readonly size: number;
  readonly rewrites: readonly string[];
}

export interface Pool {
  readonly programs: readonly PoolEntry[];
  /** How many programs have shown each rewrite, if that was counted. */
  readonly seen?: Readonly<Record<string, number>>;
}

const entryName = 'f';

/** The program's module must hold nothing but what it reaches. */
export function entryOf(program: Program, rewrites: readonly string[]): PoolEntry {
  const { module, fn } = named(program, entryName);
  return { text: printModule({ ...module, triple: undefined }), size: instructionsOf(fn).length, rewrites };
}

/** Keeps a module's named structs from clashing with another's. Throws an `InputError` if the text is no valid module. */
export function programIn({ text }: PoolEntry): Program | undefined {
  const program = programOf(readModule(text), entryName);
  return program && program.module.types.size > 0 ? withLiteralStructs(program) : program;
}

/** A pool that is kept from run to run holds at most so many programs, and counts at most so many rewrites. */
export const poolLimits = { programs: 20_000, rewrites: 200_000 } as const;

const compareText = (a: string, b: string): number => Number(a > b) - Number(a < b);
const smallestFirst = (a: PoolEntry, b: PoolEntry): number =>
  a.size - b.size || a.text.length - b.text.length || compareText(a.text, b.text);

/** How many programs have shown the rarest of these rewrites. */
export const rarestOf = (rewrites: readonly string[], seen: ReadonlyMap<string, number>): number =>
  Math.min(...rewrites.map((rewrite) => seen.get(rewrite) ?? 1));

/**
 * The smallest program for each rewrite. Past the limit, large programs and common rewrites go first. The order of the
 * pools does not matter, nor whether one is given twice, so a count is the highest that any of them has.
 */
export function joinPools(pools: readonly Pool[], limits: Record<keyof typeof poolLimits, number> = poolLimits): Pool {
  const seen = new Map<string, number>();
  const byText = new Map<string, PoolEntry>();
  for (const pool of pools) {
    for (const [rewrite, count] of Object.entries(pool.seen ?? {}))
      seen.set(rewrite, Math.max(count, seen.get(rewrite) ?? 0));
    for (const { text, size, rewrites } of pool.programs) {
      const known = byText.get(text)?.rewrites ?? [];
      byText.set(text, { text, size, rewrites: [...new Set([...known, ...rewrites])].sort() });
    }
  }
  const shown = new Set<string>();
  const needed = [...byText.values()].sort(smallestFirst).filter(({ rewrites }) => {
    const before = shown.size;
    for (const rewrite of rewrites) shown.add(rewrite);
    return shown.size > before;
  });
  const worth = new Map(needed.map((entry) => [entry, weightOf(entry, rarestOf(entry.rewrites, seen))]));
  const programs = needed
    .sort((a, b) => (worth.get(b) as number) - (worth.get(a) as number))
    .slice(0, limits.programs)
    .sort(smallestFirst);
  const held = new Set(programs.flatMap(({ rewrites }) => rewrites));
  const counted = [...seen]
    .sort(([a, m], [b, n]) => Number(held.has(b)) - Number(held.has(a)) || n - m || compareText(a, b))
    .slice(0, limits.rewrites);
  return { programs, seen: Object.fromEntries(counted.sort(([a], [b]) => compareText(a, b))) };
}

/** How often a program is mutated, beside others. It is whole, so that every machine draws alike. */
export function weightOf({ size }: PoolEntry, timesShown: number): number {
  const bits = 32 - Math.clz32(Math.min(timesShown, 2 ** 30));
  return Math.ceil(100_000 / (Math.max(size, 4) ** 2 * (bits + 3)));
}
