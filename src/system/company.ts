import { chunks } from '../../interp/base/lists.ts';
import { ToolFailure } from './errors.ts';
import { type BatchFailure, splitOnFailure } from './split-batch.ts';

/** Past this many runs, what is left of the items is taken as needed. Each run that hangs costs a time-out. */
const mostRuns = { usual: 200, hanging: 24 } as const;
/** A fault may fit every pair of a batch, so only so many sets are looked for. */
const mostSets = 3;
/** A batch that timed out was only slow if its two halves together take this share of the limit. */
const slowShare = 1 / 4;

/** Some of the items, in order, that still fail and of which none can be dropped. All of them must fail. */
export async function fewestNeeded<Item>(
  items: readonly Item[],
  fails: (some: readonly Item[]) => Promise<boolean>,
  runsLeft: number = mostRuns.usual,
): Promise<readonly Item[]> {
  let needed = items;
  for (let size = Math.ceil(items.length / 2); size > 0; ) {
    const before = needed.length;
    for (const part of chunks(needed, size).reverse()) {
      const rest = needed.filter((item) => !part.includes(item));
      if (runsLeft-- > 0 && (await fails(rest))) needed = rest;
    }
    if (size === 1 && needed.length === before) break;
    size = Math.ceil(Math.min(size, needed.length) / 2);
  }
  return needed;
}

/** How the tool ends on these items together. */
type Trial<Item> = (some: readonly Item[]) => Promise<'crash' | 'timed-out' | undefined>;

/** A part of the items that hangs though its halves are quick. Undefined if the batch was only too large for the limit. */
async function hangingPart<Item>(
  items: readonly Item[],
  trial: Trial<Item>,
  limitMs: number,
): Promise<readonly Item[] | undefined> {
  const start = performance.now();
  for (const half of chunks(items, Math.ceil(items.length / 2)))
    if ((await trial(half)) === 'timed-out') return half.length > 1 ? hangingPart(half, trial, limitMs) : undefined;
  return performance.now() - start < slowShare * limitMs ? items : undefined;
}

/** Least sets of these items on which the tool crashes or hangs. None of the items fails alone. */
async function* failingSets<Item>(items: readonly Item[], trial: Trial<Item>): AsyncGenerator<readonly Item[]> {
  let left = items;
  for (let sets = 0; left.length > 1 && sets < mostSets; sets++) {
    const start = performance.now();
    const ending = await trial(left);
    const failing = ending === 'timed-out' ? await hangingPart(left, trial, performance.now() - start) : ending && left;
    if (!failing) return;
    const fails = async (some: readonly Item[]): Promise<boolean> => some.length > 1 && (await trial(some)) === ending;
    const needed = await fewestNeeded(failing, fails, ending === 'crash' ? mostRuns.usual : mostRuns.hanging);
    yield needed;
    left = left.filter((item) => !needed.includes(item));
  }
}

export interface CompanySearch<Item, Output> {
  /** Whether the item has a failure of its own. */
  readonly hasFailed: (output: Output) => boolean;
  readonly trial: Trial<Item>;
  /** The new output of the first of some items that fail only together. */
  readonly blame: (needed: readonly Item[], output: Output) => Promise<Output>;
}

/** As `splitOnFailure`, but a failure that goes away in splitting is traced to the items that it needs. */
export async function splitOrFindCompany<Item, Output>(
  items: readonly Item[],
  attempt: (some: readonly Item[]) => Promise<readonly Output[] | BatchFailure>,
  { hasFailed, trial, blame }: CompanySearch<Item, Output>,
): Promise<Output[]> {
  let largestDone = 0;
  const outputs = await splitOnFailure(items, async (some) => {
    const answer = await attempt(some);
    if (!('culprit' in answer)) largestDone = Math.max(largestDone, answer.filter((one) => !hasFailed(one)).length);
    return answer;
  });
  const sound = items.filter((_, at) => !hasFailed(outputs[at]));
  if (largestDone >= sound.length) return outputs;
  for await (const needed of failingSets(sound, trial)) {
    const at = items.indexOf(needed[0]);
    outputs[at] = await blame(needed, outputs[at]);
  }
  return outputs;
}

/** The search for a tool whose failures are `ToolFailure`s. Several items may be of one function. */
export function failureSearch<Item, Output>(
  run: (some: readonly Item[]) => Promise<unknown>,
  nameOf: (item: Item) => string,
): CompanySearch<Item, Output | ToolFailure> {
  let last: ToolFailure;
  return {
    hasFailed: (output) => output instanceof ToolFailure,
    trial: async (some) => {
      const answer = await run(some);
      if (!(answer instanceof ToolFailure) || answer.kind !== 'crash') return undefined;
      last = answer;
      return answer.reason.startsWith('timed out') ? 'timed-out' : 'crash';
    },
    blame: async (needed) => last.needing([...new Set(needed.map(nameOf))].slice(1)),
  };
}
