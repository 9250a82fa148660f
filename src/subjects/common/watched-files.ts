import { basename } from 'node:path';
import { SetupError } from '../../system/errors.ts';
import { hashOfFile } from '../../system/file-stamp.ts';
import { filesNamedBy, type NamedFile } from '../../system/named-files.ts';

/** One of a subject's files, without its folder, so that it is the same on every machine that has it. */
export interface FileHash {
  readonly name: string;
  /** SHA-256; absent if the file cannot be read. */
  readonly hash?: string;
}

export const hashesOf = (files: readonly NamedFile[]): Promise<FileHash[]> =>
  Promise.all(files.map(async ({ path }) => ({ name: basename(path), hash: await hashOfFile(path) })));

/** The name of the first file that is not the same in both lists. */
export function differingFile(first: readonly FileHash[], second: readonly FileHash[]): string | undefined {
  const hashesIn = (files: readonly FileHash[], wanted: string): string =>
    files.flatMap(({ name, hash }) => (name === wanted ? [hash ?? 'unread'] : [])).join();
  return [...first, ...second].find(({ name }) => hashesIn(first, name) !== hashesIn(second, name))?.name;
}

/** The files that make up a subject, as they were when it was opened. */
export class WatchedFiles {
  private readonly files: readonly NamedFile[];
  private readonly stamps: readonly (string | undefined)[];

  private constructor(files: readonly NamedFile[]) {
    this.files = files;
    this.stamps = files.map(({ stamp }) => stamp());
  }

  /** `open` tries the command out, which shows the files that it writes by itself. */
  static async around<T>(line: string, open: () => Promise<T>): Promise<[T, WatchedFiles]> {
    const before = new Map((await filesNamedBy(line)).map(({ path, stamp }) => [path, stamp()]));
    const opened = await open();
    const isOutput = ({ path, isProgram, stamp }: NamedFile): boolean => !isProgram && before.get(path) !== stamp();
    return [opened, new WatchedFiles(await filesNamedBy(line, isOutput))];
  }

  /** The path of a file that has changed since. */
  get changed(): string | undefined {
    return this.files.find(({ stamp }, at) => stamp() !== this.stamps[at])?.path;
  }

  insistUnchanged(): void {
    const { changed } = this;
    if (changed !== undefined)
      throw new SetupError(`the subject changed while it was being checked: ${changed} is not as it was; run it again`);
  }

  hashes(): Promise<FileHash[]> {
    return hashesOf(this.files);
  }
}
