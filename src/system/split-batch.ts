/** Why a tool could not take some functions. */
export class Failure {
  /** `unsupported` if that is no fault of the subject's. */
  readonly verdict: 'crash' | 'unsupported';
  readonly reason: string;
  /** The function that the tool was working on, if it said so. */
  readonly symbol: string | undefined;

  constructor(verdict: 'crash' | 'unsupported', reason: string, symbol?: string) {
    this.verdict = verdict;
    this.reason = reason;
    this.symbol = symbol;
  }
}

export interface Isolated<Item, Output> {
  /** Every item that did not fail is in one part. Mostly there is only one. */
  readonly parts: { readonly items: readonly Item[]; readonly output: Output }[];
  /** Each of these failed alone. */
  readonly failures: Map<Item, Failure>;
}

/** Tries all items at once, and traces each failure to one item. The tool should work through them in order. */
export async function isolate<Item, Output>(
  items: readonly Item[],
  attempt: (some: readonly Item[]) => Promise<Output | Failure>,
  owns: (item: Item, symbol: string) => boolean,
): Promise<Isolated<Item, Output>> {
  const isolated: Isolated<Item, Output> = { parts: [], failures: new Map() };
  const settle = async (some: readonly Item[]): Promise<void> => {
    // What came before a culprit has been through the tool, and waits so that each crash does not repeat it.
    const cleared: Item[] = [];
    for (let left = some; left.length > 0; ) {
      const output = await attempt(left);
      if (output instanceof Failure && left.length > 1) {
        const { symbol, reason } = output;
        const culprit = symbol === undefined ? -1 : left.findIndex((item) => owns(item, symbol));
        if (culprit >= 0) {
          await settle([left[culprit]]);
          cleared.push(...left.slice(0, culprit));
          left = left.slice(culprit + 1);
          continue;
        }
        // Each level of splitting would cost a hang one more time-out.
        const size = reason.startsWith('timed out') ? 1 : Math.ceil(left.length / 4);
        for (const part of chunks(left, size)) await settle(part);
      } else if (output instanceof Failure) isolated.failures.set(left[0], output);
      else isolated.parts.push({ items: left, output });
      break;
    }
    if (cleared.length > 0) await settle(cleared);
  };
  await settle(items);
  return isolated;
}

export function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => items.slice(at * size, (at + 1) * size));
}
