import * as v from 'valibot';
import type { Pool } from '../../fuzz/feedback/pool.ts';
import { readStored } from '../system/stored.ts';

const whole = v.pipe(v.number(), v.integer(), v.minValue(0));

export const entrySchema = v.looseObject({ text: v.string(), size: whole, rewrites: v.array(v.string()) });

const poolSchema = v.looseObject({
  programs: v.array(entrySchema),
  seen: v.optional(v.record(v.string(), whole)),
});

export const readPool = (path: string): Pool => readStored(path, 'pool of programs', poolSchema);

/** A line for each program, so that a pool under version control has small diffs. */
export function poolText({ programs, seen }: Pool): string {
  const lines = programs.map(({ text, size, rewrites }) => JSON.stringify({ text, size, rewrites }));
  const counts = seen ? `,\n"seen": ${JSON.stringify(seen, undefined, 1)}` : '';
  return `{"format": 1, "programs": [\n${lines.join(',\n')}\n]${counts}}\n`;
}
