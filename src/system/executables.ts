import { createRequire } from 'node:module';
import { hashOfFile, stampOf } from './file-stamp.ts';
import { runTool } from './tool.ts';

// Loaded on first use, to keep the start quick.
const require = createRequire(import.meta.url);

/** The file that running this command would start, with this list of folders as the PATH. */
export const findOnPath = (command: string, path: string | undefined): string | undefined =>
  (require('which') as typeof import('which')).sync(command, { nothrow: true, path }) ?? undefined;

export const findExecutable = (command: string): string | undefined => findOnPath(command, process.env.PATH);

/** SHA-256 of the command's executable, if that can be found and read. */
export async function hashOfTool(command: string): Promise<string | undefined> {
  const path = findExecutable(command);
  return path === undefined ? undefined : hashOfFile(path);
}

const lddTimeoutMs = 60_000;
const libraries = new Map<string, Promise<string[]>>();

/** The shared libraries that an ELF file loads at its start, where `ldd` can tell. */
export function librariesOf(path: string): Promise<string[]> {
  const ask = async (): Promise<string[]> => {
    if (!findExecutable('ldd')) return [];
    const { stdout } = await runTool('ldd', [path], { timeoutMs: lddTimeoutMs });
    return [...stdout.toString().matchAll(/^\s*(?:.* => )?(.*\/.*) \(0x/gm)].map(([, library]) => library);
  };
  const key = JSON.stringify([path, stampOf(path), process.env.LD_LIBRARY_PATH, process.env.LD_PRELOAD]);
  const found = libraries.get(key) ?? ask();
  libraries.set(key, found);
  return found;
}

/** The installed forms of an LLVM tool, the newest first. */
export function installedVersions(tool: string): string[] {
  return [...Array.from({ length: 28 }, (_, back) => `${tool}-${40 - back}`), tool].filter(findExecutable);
}
