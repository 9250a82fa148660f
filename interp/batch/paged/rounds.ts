import type { InputBatch } from '../../signature/inputs.ts';

// A chunk takes as long as its longest input, and most inputs are short. So inputs are run with a low limit on their
// trips, and those that reach it run again among themselves with a higher one. Later programs take the inputs in the
// order of the trips that the first one made, and leave out the same long ones.

const firstLimit = 80;
const limitFactor = 8;
/** Each round but the first may make this many trips for each input of the batch: of a sample, or of a sweep. */
const tripsPerInput = { sampled: 64, other: 32 } as const;
const leastAllowance = 2 ** 17;
/** With fewer inputs than this, a kernel costs no less. */
const leastWidth = 16;
/** The pages of a chunk that makes so many trips mostly fit in the pool. */
const tripsPerChunk = 2 ** 19;

export const longTrips = firstLimit * limitFactor;

/**
 * In place of a number of trips. An input that reached its limit is `late`, or merely `longer` than long inputs that
 * ended in the same loops. A long one with UB, which has mostly run off a buffer's end, is `useless` to later programs.
 */
export const tripCode = { late: 0xffff_ffff, longer: 0xffff_fffe, useless: 0xffff_fffd } as const;

/** Runs these inputs, and gives the trips of each. */
type RunChunk = (inputs: Uint32Array, tripLimit: number) => Uint32Array;

export interface Limits {
  readonly capacity: number;
  readonly maxSteps: number;
  /** What an input like these is known to take, if all are to be run. */
  readonly expectedSteps: number;
}

/** The inputs that have no result: as others like them have been run, or as they may never end. */
export interface Unfinished {
  readonly dropped: readonly number[];
  readonly endless: readonly number[];
}

/** What the first program found. */
interface Timetable {
  readonly chunks: readonly { readonly inputs: Uint32Array; readonly tripLimit: number }[];
  readonly dropped: readonly number[];
  /** Those that passed the highest limit. A short run tells whether a pass has made them end. */
  readonly outlasting: Uint32Array;
  readonly endless: ReadonlySet<number>;
}

const timetables = new WeakMap<InputBatch, Map<number, Timetable>>();

export function* chunksOf(inputs: Uint32Array, width: number): Generator<Uint32Array> {
  for (let first = 0; first < inputs.length; first += width) yield inputs.subarray(first, first + width);
}

/** In an order whose every beginning has inputs from all over the batch. */
const scattered = (inputs: readonly number[]): Uint32Array =>
  Uint32Array.from(inputs, (_, at) => inputs[(at * 1_299_709) % inputs.length]);

/** Runs the inputs that were late under higher and higher limits. */
function deepen(
  batch: InputBatch,
  given: number[],
  { capacity, maxSteps, expectedSteps }: Limits,
  run: RunChunk,
): { dropped: number[]; outlasting: number[] } {
  const share = Math.max(expectedSteps, batch.kinds ? tripsPerInput.sampled : tripsPerInput.other);
  const allowance = Math.max(leastAllowance, share * batch.count);
  const highest = batch.isProbe ? 0 : Math.max(Math.min(allowance / leastWidth, maxSteps), limitFactor * expectedSteps);
  const dropped: number[] = [];
  let late = given;
  for (let limit = longTrips; late.length > 0 && limit <= highest; limit *= limitFactor) {
    const width = Math.min(capacity, Math.max(leastWidth, Math.floor(Math.min(allowance, tripsPerChunk) / limit)));
    const waiting = scattered(late);
    late = [];
    let spent = 0;
    for (const inputs of chunksOf(waiting, width)) {
      if (spent >= allowance) dropped.push(...inputs);
      for (const [lane, trips] of spent < allowance ? run(inputs, limit).entries() : []) {
        if (trips >= tripCode.longer) late.push(inputs[lane]);
        spent += Math.min(trips, limit);
      }
    }
  }
  return { dropped, outlasting: late };
}

/** Puts inputs of about the same length together. */
function chunksByTrips(inputs: Uint32Array, tripsOf: (input: number) => number): Timetable['chunks'] {
  const sorted = inputs.toSorted((a, b) => tripsOf(a) - tripsOf(b));
  const chunks: { inputs: Uint32Array; tripLimit: number }[] = [];
  for (let first = 0, end = 0; first < sorted.length; first = end) {
    const belongs = (trips: number): boolean =>
      end - first < leastWidth ||
      (trips <= 1.25 * tripsOf(sorted[first]) + 2 &&
        trips * (end - first) < tripsPerChunk &&
        trips <= 4 * tripsOf(sorted[first]) + firstLimit);
    while (end < sorted.length && belongs(tripsOf(sorted[end]))) end++;
    chunks.push({ inputs: sorted.slice(first, end).sort(), tripLimit: 2 * tripsOf(sorted[end - 1]) + firstLimit });
  }
  return chunks;
}

/** Runs some consecutive inputs of a batch, or as many of them as is worth while. */
export function runInRounds(batch: InputBatch, inputs: Uint32Array, limits: Limits, run: RunChunk): Unfinished {
  const [first] = inputs;
  const known = timetables.get(batch)?.get(first);
  const made = new Uint32Array(inputs.length);
  const tripsOf = (input: number): number => made[input - first];
  const noting: RunChunk = (some, limit) => {
    const trips = run(some, limit);
    for (let lane = 0; lane < some.length; lane++) made[some[lane] - first] = trips[lane];
    return trips;
  };
  const lateAmong = (chunks: Timetable['chunks']): number[] => {
    const late: number[] = [];
    for (const chunk of chunks) {
      for (const some of chunksOf(chunk.inputs, limits.capacity)) {
        const trips = noting(some, chunk.tripLimit);
        for (let lane = 0; lane < some.length; lane++) if (trips[lane] >= tripCode.longer) late.push(some[lane]);
      }
    }
    return late;
  };
  const { dropped, outlasting } = deepen(
    batch,
    lateAmong(known?.chunks ?? [{ inputs, tripLimit: firstLimit }]),
    limits,
    noting,
  );
  const endless = new Set(outlasting.filter((input) => tripsOf(input) === tripCode.late));
  if (!known) {
    const having = (test: (trips: number) => boolean): Uint32Array => inputs.filter((input) => test(tripsOf(input)));
    const timetable = {
      chunks: chunksByTrips(
        having((trips) => trips < tripCode.useless),
        tripsOf,
      ),
      dropped: [...dropped, ...having((trips) => trips === tripCode.useless)],
      outlasting: Uint32Array.from(outlasting),
      endless,
    };
    timetables.set(batch, (timetables.get(batch) ?? new Map()).set(first, timetable));
  }
  for (const input of known ? lateAmong([{ inputs: known.outlasting, tripLimit: firstLimit }]) : []) {
    outlasting.push(input);
    if (known?.endless.has(input)) endless.add(input);
  }
  return {
    dropped: [...(known?.dropped ?? []), ...dropped, ...outlasting.filter((input) => !endless.has(input))],
    endless: [...endless],
  };
}
