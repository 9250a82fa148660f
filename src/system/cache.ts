import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { writeAtomically } from './stored.ts';
import { version } from './version.ts';

const digestBytes = 32;
const digestOf = (data: string | Uint8Array): Buffer => createHash('sha256').update(data).digest();
const nameOf = (key: readonly unknown[]): string => digestOf(JSON.stringify([version, ...key])).toString('hex');
const cacheFolder = (): string => join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'halfcheck');

function read(name: string): Buffer | undefined {
  try {
    const stored = readFileSync(join(cacheFolder(), name));
    const contents = stored.subarray(digestBytes);
    return digestOf(contents).equals(stored.subarray(0, digestBytes)) ? contents : undefined;
  } catch {
    return undefined;
  }
}

function write(name: string, contents: Buffer): void {
  try {
    mkdirSync(cacheFolder(), { recursive: true });
    writeAtomically(join(cacheFolder(), name), Buffer.concat([digestOf(contents), contents]));
  } catch {
    // Without a cache, the next run only takes longer.
  }
}

/** What `make` gave before for this key, from the user's cache folder. A damaged entry is made again. */
export async function cached(key: readonly unknown[], make: () => Promise<Buffer>): Promise<Buffer> {
  const name = nameOf(key);
  const known = read(name);
  if (known) return known;
  const made = await make();
  write(name, made);
  return made;
}

/** Notes that this version has established something. */
export const keepFact = (key: readonly unknown[]): void => write(nameOf(key), Buffer.from(nameOf(key)));

export const isCachedFact = (key: readonly unknown[]): boolean => read(nameOf(key))?.toString() === nameOf(key);
