export interface Coverer {
  /** What it covers, each with what that is worth. */
  readonly covers: ReadonlyMap<string, number>;
  readonly cost: number;
}

/** Gains are compared in steps of this size, so that the items can wait in buckets. */
const stepsPerUnit = 20;

/**
 * Greedy weighted set cover: each item is the one that adds most for its cost, and of equal ones the earliest. So every
 * prefix of the result is the answer for a smaller budget. It ends when all is covered or the budget is spent.
 */
export function cover<Item extends Coverer>(items: readonly Item[], budget: number): Item[] {
  const covered = new Set<string>();
  const rankOf = ({ covers, cost }: Item): number => {
    let gain = 0;
    for (const [feature, worth] of covers) if (!covered.has(feature)) gain += worth;
    return Math.ceil((stepsPerUnit * gain) / cost);
  };
  const buckets: number[][] = [];
  const put = (index: number, rank: number): void => {
    buckets[rank] ??= [];
    buckets[rank].push(index);
  };
  for (const [index, item] of items.entries()) put(index, rankOf(item));
  const chosen: Item[] = [];
  let left = budget;
  // A gain can only fall, so an item is looked at again only when its bucket's turn comes.
  for (let rank = buckets.length - 1; rank > 0; rank--) {
    for (const index of buckets[rank]?.sort((a, b) => a - b) ?? []) {
      const item = items[index];
      const now = rankOf(item);
      if (now < rank) put(index, now);
      else if (item.cost <= left) {
        left -= item.cost;
        chosen.push(item);
        for (const feature of item.covers.keys()) covered.add(feature);
      }
    }
  }
  return chosen;
}
