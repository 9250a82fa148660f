import { foldWorth, neighbourWorth, pairingWorth } from '../../../fuzz/distil/choice.ts';
import { type Coverer, cover } from '../../../fuzz/distil/cover.ts';
import { likenessOf } from '../../../fuzz/distil/likeness.ts';
import { functionIn } from '../../../fuzz/distil/specimen.ts';
import type { Pool, PoolEntry } from '../../../fuzz/feedback/pool.ts';
import { type IrFunction, instructionsOf } from '../../../interp/ir/module.ts';
import { printFunction } from '../../../interp/ir/printer.ts';
import type { Surroundings } from './surroundings.ts';

/** A program with all that it is worth, on every compiler. */
export interface Weighed extends Coverer {
  readonly text: string;
  readonly rewrites: readonly string[];
}

/** One text may have been compiled for several targets. Programs in a 16-bit format are what halfcheck is for. */
export function weighPairings(all: readonly PoolEntry[]): Weighed[] {
  const weighed = new Map<string, Weighed>();
  for (const { text, size, rewrites: own } of all) {
    const rewrites = [...(weighed.get(text)?.rewrites ?? []), ...own];
    const cost = (0.7 + 0.1 * size) * (/half|bfloat/.test(text) ? 1 : 3);
    weighed.set(text, { text, rewrites, cost, covers: pairingWorth(size, rewrites) });
  }
  return [...weighed.values()];
}

/** One text may lie beside several folds. */
export function weighFolds(all: readonly Surroundings[]): Weighed[] {
  const beyondModel = new Set(all.flatMap((one) => one.beyondModel));
  const weighed = new Map<string, Weighed & { readonly covers: Map<string, number> }>();
  for (const { fold, candidates } of all)
    for (const { text, cost, step, effect } of candidates) {
      if (beyondModel.has(text) || (!step && effect !== 'same')) continue;
      const old = weighed.get(text) ?? { text, cost, rewrites: [], covers: new Map() };
      for (const [feature, worth] of step ? neighbourWorth(fold, step, effect) : foldWorth(fold))
        old.covers.set(feature, worth);
      const rewrites = effect === 'none' || old.rewrites.length > 0 ? old.rewrites : [fold.family];
      weighed.set(text, { ...old, cost: Math.max(cost, old.cost), rewrites });
    }
  return [...weighed.values()];
}

/**
 * The programs that show most for the budget, which counts one that a subject changes as about 1. A program that the
 * gate will be measured by is `barred`, even if the search came upon it by itself.
 */
export function distil(weighed: readonly Weighed[], budget: number, barred: readonly IrFunction[]): Pool {
  const likenesses = new Set(barred.map((fn) => likenessOf(printFunction(fn))));
  const allowed = weighed.filter(({ text }) => !likenesses.has(likenessOf(text)));
  const sizeOf = (text: string): number => instructionsOf(functionIn(text)).length;
  return { programs: cover(allowed, budget).map(({ text, rewrites }) => ({ text, size: sizeOf(text), rewrites })) };
}
