import { createHash } from 'node:crypto';
import { type BigIntStats, createReadStream, statSync } from 'node:fs';
import { cached } from './cache.ts';

/** A smaller file is hashed as quickly as its hash is looked up. */
const cachedFromBytes = 2n ** 20n;

/** Undefined unless the path leads to a regular file. */
export function fileStatus(path: string): BigIntStats | undefined {
  try {
    const status = statSync(path, { bigint: true, throwIfNoEntry: false });
    return status?.isFile() ? status : undefined;
  } catch {
    return undefined;
  }
}

/** Metadata that changes whenever the file does. No program can set the time of the last change back. */
export function stampOf(path: string): string | undefined {
  const status = fileStatus(path);
  return status && [status.dev, status.ino, status.size, status.mtimeNs, status.ctimeNs].join();
}

/** SHA-256 of the file, if it can be read. A large one is read once for each stamp. */
export async function hashOfFile(path: string): Promise<string | undefined> {
  const digest = async (): Promise<Buffer> => {
    const hash = createHash('sha256');
    for await (const chunk of createReadStream(path)) hash.update(chunk);
    return hash.digest();
  };
  const isLarge = (fileStatus(path)?.size ?? 0n) >= cachedFromBytes;
  try {
    return (await (isLarge ? cached(['hash', path, stampOf(path)], digest) : digest())).toString('hex');
  } catch {
    return undefined;
  }
}
