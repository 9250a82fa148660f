import { SetupError } from '../system/errors.ts';
import { version } from '../system/version.ts';
import type { Run } from './run.ts';
import type { ChunkResult } from './tally.ts';
import { WorkerThread } from './worker-thread.ts';

// No list of a subject's files is complete, so a run is resumed only if the subject still does what it did.

const programsRechecked = 64;

/** Another release makes other programs. */
const samplesOf = ({ samples }: Run): NonNullable<Run['samples']>['chunks'] =>
  samples?.halfcheck === version ? samples.chunks : [];

/** Keeps the run's first chunks and its latest one. */
export function noteSample(run: Run, { sample }: ChunkResult): void {
  if (!sample) return;
  const known = samplesOf(run);
  const early = known.slice(0, -1);
  const hasEnough = early.reduce((total, { size }) => total + size, 0) >= programsRechecked;
  run.samples = { halfcheck: version, chunks: [...(hasEnough ? early : known), sample] };
}

type Check = (indices: readonly number[]) => Promise<ChunkResult | string>;

async function changeInSamples(run: Run, check: Check): Promise<string | undefined> {
  for (const { first, size, digest } of samplesOf(run)) {
    const indices = Array.from({ length: size }, (_, at) => first + at * run.shards[0].of);
    const result = await check(indices);
    if (typeof result === 'string' || result.sample?.digest !== digest)
      return `it no longer gives what it gave for ${size === 1 ? `program ${first}` : `programs ${first} to ${indices.at(-1)}`}`;
  }
  return undefined;
}

/** A run without samples tells only which verdicts it never gave. */
async function changeInVerdicts(
  { shards: [{ index, of, done }], tally }: Run,
  check: Check,
): Promise<string | undefined> {
  const length = Math.min(done, programsRechecked);
  const result = await check(Array.from({ length }, (_, at) => Math.floor((at * done) / length) * of + index));
  if (typeof result === 'string') return tally.lost.length > 0 ? undefined : result;
  const failed = result.failed.find(({ verdict }) => tally.totals[verdict] === 0);
  if (failed) return `the verdict on program ${failed.program} is now ${failed.verdict}, which no program had`;
  const { firstBlamed } = result.tally;
  return firstBlamed && !tally.totals.blamed ? `program ${firstBlamed.program} can no longer be judged` : undefined;
}

/** Checks some of a stored run's programs again, and tells how the subject has changed, if it has. */
export async function changeOfSubject(run: Run, signal: AbortSignal | undefined): Promise<string | undefined> {
  if (run.shards[0].done === 0) return undefined;
  const worker = new WorkerThread({ options: run.options, learned: run.learning?.parents }, () => {});
  // With these known from the start, nothing is reduced again.
  const keys = [...run.tally.keys.keys()].map((key) => [key, -1] as const);
  const stop = (): Promise<void> => worker.stop();
  const check: Check = async (indices) => {
    const result = signal?.aborted ? '' : await worker.run(indices, keys);
    if (signal?.aborted) throw new SetupError('the run was stopped before it was resumed; its folder is as it was');
    return result;
  };
  signal?.addEventListener('abort', stop);
  try {
    return await (samplesOf(run).length > 0 ? changeInSamples : changeInVerdicts)(run, check);
  } finally {
    signal?.removeEventListener('abort', stop);
    await stop();
  }
}
