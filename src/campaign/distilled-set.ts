import { readFileSync } from 'node:fs';
import { gunzipSync, gzipSync } from 'node:zlib';
import type { Pool, PoolEntry } from '../../fuzz/feedback/pool.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { digestOf } from '../system/outputs.ts';
import { packagePath } from '../system/version.ts';
import { poolText } from './pool-file.ts';

/** A pool for each kind of subject, compressed. `scripts/distil.js` makes them. */
export const distilledPath = (kind: Subject['kind']): string => packagePath(`data/distilled-${kind}.json.gz`);

export const distilledBytes = (pool: Pool): Uint8Array => gzipSync(poolText(pool), { level: 9 });

const shipped: Partial<Record<Subject['kind'], readonly PoolEntry[]>> = {};

/**
 * The programs that come with halfcheck for this kind of subject, those that add most first. One without rewrites lies
 * a step from a fold and was left alone. Not every subject takes each: ask `misfit`.
 */
export function distilledPrograms(kind: Subject['kind']): readonly PoolEntry[] {
  shipped[kind] ??= (JSON.parse(gunzipSync(readFileSync(distilledPath(kind))).toString()) as Pool).programs;
  return shipped[kind];
}

/** A baseline knows a function by its name and body, so a program keeps its name in every set that has it. */
export const distilledName = ({ text }: PoolEntry): string => `d${digestOf(text).slice(0, 10)}`;
