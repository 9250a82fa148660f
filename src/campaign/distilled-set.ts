import { readFileSync } from 'node:fs';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import type { Parent } from '../../fuzz/feedback/parents.ts';
import { type Pool, type PoolEntry, weightOf } from '../../fuzz/feedback/pool.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { digestOf } from '../system/outputs.ts';
import { packagePath } from '../system/version.ts';
import { poolText } from './pool-file.ts';

/** A pool for each kind of subject, compressed. `scripts/distil.js` makes them. */
export const distilledPath = (kind: Subject['kind']): string => packagePath(`data/distilled-${kind}.json.br`);

/** A fold's neighbours lie far apart in the file, beyond the window of gzip. */
export const distilledBytes = (pool: Pool): Uint8Array =>
  brotliCompressSync(poolText(pool), {
    params: { [constants.BROTLI_PARAM_LGWIN]: constants.BROTLI_MAX_WINDOW_BITS },
  });

const shipped: Partial<Record<Subject['kind'], readonly PoolEntry[]>> = {};

/**
 * The programs that come with halfcheck for this kind of subject, those that add most first. One without rewrites lies
 * a step from a fold and was left alone. Not every subject takes each: ask `misfit`.
 */
export function distilledPrograms(kind: Subject['kind']): readonly PoolEntry[] {
  shipped[kind] ??= (JSON.parse(brotliDecompressSync(readFileSync(distilledPath(kind))).toString()) as Pool).programs;
  return shipped[kind];
}

/** A baseline knows a function by its name and body, so a program keeps its name in every set that has it. */
export const distilledName = ({ text }: PoolEntry): string => `d${digestOf(text).slice(0, 10)}`;

/** A back end has folds too, many of them those of the IR over again. */
function withFolds(own: readonly PoolEntry[]): PoolEntry[] {
  const folds = distilledPrograms('transform').filter(({ rewrites }) => rewrites.length > 0);
  return [...own.flatMap((entry, at) => [entry, ...folds.slice(at, at + 1)]), ...folds.slice(own.length)];
}

/** What a campaign starts from. A program that the compiler left alone is seldom mutated. */
export function distilledParents(kind: Subject['kind']): Parent[] {
  const entries = kind === 'backend' ? withFolds(distilledPrograms(kind)) : distilledPrograms(kind);
  return entries.map((entry) => ({
    ...entry,
    weight: Math.ceil(weightOf(entry, 1) / (entry.rewrites.length > 0 ? 1 : 8)),
    from: 0,
  }));
}
