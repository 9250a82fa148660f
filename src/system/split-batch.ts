import { chunks } from '../../interp/base/lists.ts';
import type { ToolFailure } from './errors.ts';

/** A batch of several items failed as a whole. */
export interface BatchFailure {
  /** The position of the item that the tool was working on, or -1. */
  readonly culprit: number;
  readonly timedOut: boolean;
}

/** What an attempt answers when its tool has failed: a lone item has the failure as its output. */
export function failedBatch<Item>(
  items: readonly Item[],
  failure: ToolFailure,
  owns: (item: Item, symbol: string, position: number) => boolean = () => false,
): [ToolFailure] | BatchFailure {
  const { symbol, reason } = failure;
  if (items.length === 1) return [failure];
  const culprit = symbol === undefined ? -1 : items.findIndex((item, position) => owns(item, symbol, position));
  return { culprit, timedOut: reason.startsWith('timed out') };
}

/**
 * One output for each item. It tries all at once, and splits a batch that fails until each failure is that of one item.
 * An attempt on a lone item must give an output.
 */
export async function splitOnFailure<Item, Output>(
  items: readonly Item[],
  attempt: (some: readonly Item[]) => Promise<readonly Output[] | BatchFailure>,
): Promise<Output[]> {
  const outputs: Output[] = [];
  const settle = async (positions: readonly number[]): Promise<void> => {
    // What came before a culprit has been through the tool, and waits so that each crash does not repeat it.
    const cleared: number[] = [];
    for (let left = positions; left.length > 0; ) {
      const answer = await attempt(left.map((position) => items[position]));
      if (!('culprit' in answer)) {
        for (const [at, position] of left.entries()) outputs[position] = answer[at];
        // These go with the others once more, which shows whether all that are sound get through together.
        if (cleared.length > 0) cleared.push(...left);
      } else if (answer.culprit >= 0) {
        await settle([left[answer.culprit]]);
        cleared.push(...left.slice(0, answer.culprit));
        left = left.slice(answer.culprit + 1);
        continue;
      } else {
        // Each level of splitting costs a hang one more time-out, so a hang gets few levels.
        for (const part of chunks(left, Math.ceil(left.length / (answer.timedOut ? 64 : 4)))) await settle(part);
      }
      break;
    }
    if (cleared.length > 0) await settle(cleared);
  };
  await settle([...items.keys()]);
  return outputs;
}
