import { mark } from '../batch/marks.ts';
import type { BatchResult, MadeUse } from '../batch/result.ts';
import { screening } from './screening.ts';

/** Each is the greater the more a use takes for granted: alignment, and the two ends of the bytes that must exist. */
const demands: readonly ((use: MadeUse) => number)[] = [
  ({ alignBytes }) => alignBytes,
  ({ from, to }) => (to > from ? -from : Number.NEGATIVE_INFINITY),
  ({ from, to }) => (to > from ? to : Number.NEGATIVE_INFINITY),
];

function grouped<Key, Item>(entries: Iterable<readonly [Key, Item]>): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const [key, item] of entries) if (groups.get(key)?.push(item) === undefined) groups.set(key, [item]);
  return groups;
}

/** For each input, the greatest demand of the uses that it makes. */
function greatest(
  uses: readonly MadeUse[],
  demand: (use: MadeUse) => number,
  count: number,
  least: number,
): Float64Array {
  const byColumn = new Map<Uint32Array, number>();
  for (const use of uses) if (demand(use) > (byColumn.get(use.made) ?? least)) byColumn.set(use.made, demand(use));
  const found = new Float64Array(count).fill(least);
  for (const [made, value] of byColumn)
    for (let input = 0; input < count; input++) if (made[input] !== 0 && value > found[input]) found[input] = value;
  return found;
}

function* writtenBytes(uses: readonly MadeUse[]): Generator<readonly [number, MadeUse]> {
  for (const use of uses) for (let byte = use.from; use.writes && byte < use.to; byte++) yield [byte, use];
}

/** Makes suspects of the inputs on which the new program counts on more of the caller's memory than the old one uses. */
export function screenUses(before: BatchResult, after: BatchResult, codes: Uint8Array): void {
  const suspect = (input: number): void => {
    if (codes[input] < screening.suspect && !(before.status[input] & mark.ub)) codes[input] = screening.suspect;
  };
  const [olds, news] = [before, after].map(({ uses }) => grouped(uses.map((use) => [use.object, use] as const)));
  for (const [object, uses] of news) {
    const granted = olds.get(object) ?? [];
    for (const demand of demands) {
      const always = granted.reduce(
        (most, use) => (use.isAlways ? Math.max(most, demand(use)) : most),
        Number.NEGATIVE_INFINITY,
      );
      if (uses.every((use) => demand(use) <= always)) continue;
      const [had, has] = [granted, uses].map((some) => greatest(some, demand, codes.length, always));
      for (let input = 0; input < codes.length; input++) if (has[input] > had[input]) suspect(input);
    }
    const writers = grouped(writtenBytes(granted));
    for (const [byte, { made }] of writtenBytes(uses)) {
      const grants = writers.get(byte) ?? [];
      if (grants.some(({ isAlways }) => isAlways)) continue;
      for (let input = 0; input < codes.length; input++) {
        let at = made[input] === 0 ? -1 : 0;
        while (at >= 0 && at < grants.length && grants[at].made[input] === 0) at++;
        if (at === grants.length) suspect(input);
      }
    }
  }
}
