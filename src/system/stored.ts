import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import * as v from 'valibot';
import { InputError } from '../../interp/base/errors.ts';
import { followLinks } from './paths.ts';
import { decodeText, describeSystemError } from './text.ts';

// Loaded on first use, to keep the start quick.
const require = createRequire(import.meta.url);

export const toJson = (value: unknown): string => `${JSON.stringify(value, undefined, 2)}\n`;

function isPartOf(part: unknown, whole: unknown): boolean {
  if (typeof part !== 'object' || typeof whole !== 'object' || !part || !whole) return part === whole;
  if (Array.isArray(part) && part.length !== (whole as unknown[]).length) return false;
  return Object.entries(part).every(([key, value]) => isPartOf(value, (whole as Record<string, unknown>)[key]));
}

/** Whether the text is `toJson(value)`, but for the order of keys and for those that a later release has added. */
export function holdsPartOf(text: string, value: object): boolean {
  try {
    const stored = JSON.parse(text);
    return stored.format !== undefined && text === toJson(stored) && isPartOf(stored, value);
  } catch {
    return false;
  }
}

/** Whatever happens, the file holds either all of its old contents or all of the new. A symlink stays one. */
export function writeAtomically(path: string, contents: string | Uint8Array): void {
  const writeFileAtomic: typeof import('write-file-atomic') = require('write-file-atomic');
  try {
    // The library's own write takes no notice when a disk that fills up cuts it short.
    writeFileAtomic.sync(followLinks(path), '', { tmpfileCreated: (draft) => writeFileSync(draft, contents) });
  } catch (error) {
    throw Object.assign(error as Error, { path });
  }
}

/** Reads a JSON file that halfcheck wrote, and checks all of it. `what` says what kind of file it should be. */
export function readStored<Schema extends v.GenericSchema>(
  path: string,
  what: string,
  schema: Schema,
  newest = 1,
): v.InferOutput<Schema> {
  let data: unknown;
  try {
    data = JSON.parse(decodeText(readFileSync(path), { fatal: true }));
  } catch (error) {
    const cause = describeSystemError(error);
    throw new InputError(
      cause ? `cannot read ${path}: ${cause}` : `${path} is damaged: ${(error as Error).message.replace(/\s+/g, ' ')}`,
    );
  }
  const format = (data as { format?: unknown } | null)?.format;
  if (typeof format === 'number' && format > newest) {
    throw new InputError(
      `${path} has format ${format}, and this halfcheck reads none after ${newest}: use a newer halfcheck`,
    );
  }
  if (format !== 1 && format !== newest) throw new InputError(`${path} is not a ${what}: it lacks "format": 1`);
  const result = v.safeParse(schema, data, { abortEarly: true });
  if (result.success) return result.output;
  throw new InputError(
    `${path} is damaged, or is not a ${what}: at ${v.getDotPath(result.issues[0])}: ${result.issues[0].message.slice(0, 200)}`,
  );
}
