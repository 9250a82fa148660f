import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { createRequire } from 'node:module';

// Loaded on first use, to keep the start quick.
const require = createRequire(import.meta.url);

/** The file that running this command would start. */
export const findExecutable = (command: string): string | undefined =>
  (require('which') as typeof import('which')).sync(command, { nothrow: true }) ?? undefined;

/** SHA-256 of the command's executable, if that can be found and read. */
export async function hashOfTool(command: string): Promise<string | undefined> {
  const path = findExecutable(command);
  if (path === undefined) return undefined;
  const hash = createHash('sha256');
  try {
    for await (const chunk of createReadStream(path)) hash.update(chunk);
  } catch {
    return undefined;
  }
  return hash.digest('hex');
}

/** The installed forms of an LLVM tool, the newest first. */
export function installedVersions(tool: string): string[] {
  return [...Array.from({ length: 28 }, (_, back) => `${tool}-${40 - back}`), tool].filter(findExecutable);
}
