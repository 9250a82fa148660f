// halfcheck replaces or deletes only what it wrote and no one has changed, or an earlier output of the kind that the
// option names. Every file that a user asks for is written through this module, which holds to that.

import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join, parse, resolve } from 'node:path';
import * as v from 'valibot';
import { InputError } from '../../interp/base/errors.ts';
import { followLinks, insistOnWritableFolder, isSameFile, standardStreamAt } from './paths.ts';
import { readStored, toJson, writeAtomically } from './stored.ts';
import { describeSystemError } from './text.ts';
import { logSafe } from './words.ts';

export const digestOf = (contents: string | Uint8Array): string =>
  createHash('sha256').update(contents).digest('hex').slice(0, 16);

/** No output is as large, so such a file is not read. */
const tooLargeBytes = 2 ** 28;

export interface OutputKind {
  /** `a JUnit report of halfcheck's` */
  readonly name: string;
  recognises(text: string): boolean;
}

export interface OutputFile {
  write(text: string): void;
}

/** The other paths that a command reads or writes, by what a message calls them. */
export type OtherPaths = Readonly<Record<string, string | readonly string[] | undefined>>;

/** Gives a failure of the file system as a refusal of `target`. */
function refusing<T>(target: string, check: () => T): T {
  try {
    return check();
  } catch (error) {
    const cause = describeSystemError(error);
    throw cause ? new InputError(`cannot write ${target}: ${cause}`) : error;
  }
}

/** Refuses a path that is one of the others, or a folder above one. */
export function insistOnDistinct(target: string, path: string, others: OtherPaths): void {
  for (const [role, paths = []] of Object.entries(others)) {
    for (const other of [paths].flat()) {
      if (isSameFile(path, other) || followLinks(other).startsWith(`${followLinks(path)}/`))
        throw new InputError(`${target} and ${role} name the same file, which halfcheck never overwrites`);
    }
  }
}

/** How to write to the path, if the rule allows it. */
function writerFor(target: string, path: string, kind: OutputKind, others: OtherPaths): OutputFile['write'] {
  if (path === '-') throw new InputError(`${target}: give a file, or /dev/stdout`);
  const stats = fs.statSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory() || path.endsWith('/')) throw new InputError(`${target} is a directory; give a file`);
  if (!stats || stats.isFile()) insistOnDistinct(target, path, others);
  // What the shell opened is added to, even where that is a file.
  const stream = standardStreamAt(path);
  if (stream) return (text) => void process[stream].write(logSafe(text));
  if (stats) fs.accessSync(path, fs.constants.W_OK);
  if (stats?.isCharacterDevice() || stats?.isFIFO() || (stats && /^\/(?:dev|proc\/self)\/fd\//.test(path)))
    return (text) => fs.appendFileSync(path, text);
  const isEarlier = ({ size }: fs.Stats): boolean =>
    size === 0 || (size < tooLargeBytes && kind.recognises(fs.readFileSync(path, 'utf8')));
  if (stats && !(stats.isFile() && isEarlier(stats)))
    throw new InputError(`${target} holds something else, not ${kind.name}; move it away, or give another name`);
  const folder = dirname(followLinks(path));
  insistOnWritableFolder(folder);
  return (text) => {
    fs.mkdirSync(folder, { recursive: true });
    writeAtomically(path, text);
  };
}

/**
 * The file that `option` names. Call it before the work: it refuses a bad path, and makes nothing until `write`, which
 * looks again. An empty file, as from `mktemp`, holds nothing to lose.
 */
export function outputFile(option: string, path: string, kind: OutputKind, others: OtherPaths = {}): OutputFile {
  const target = `${option} ${path}`.trim();
  const writer = (): OutputFile['write'] => refusing(target, () => writerFor(target, path, kind, others));
  writer();
  return { write: (text) => writer()(text) };
}

/** Refuses, before the work, a folder that can be neither made nor written. */
export function insistOnOutputFolder(option: string, path: string, others: OtherPaths = {}): void {
  refusing(`${option} ${path}`, () => {
    if (fs.statSync(path, { throwIfNoEntry: false })?.isDirectory() === false)
      throw new InputError(`${option} ${path} is a file; give a directory`);
    insistOnWritableFolder(followLinks(path));
  });
  for (const [role, paths = []] of Object.entries(others))
    for (const other of [paths].flat()) insistOnDistinct(role, other, { [`${option} ${path}`]: path });
}

/** For a file whose contents never change: whatever has its name stays. */
export function writeIfAbsent(path: string, text: string): void {
  if (fs.lstatSync(path, { throwIfNoEntry: false })) return;
  fs.mkdirSync(dirname(path), { recursive: true });
  writeAtomically(path, text);
}

/** In each output folder: the digests of what halfcheck wrote there. */
export const recordFile = 'written.json';
const recordSchema = v.object({ written: v.record(v.pipe(v.string(), v.regex(/^\w[\w.-]*$/)), v.array(v.string())) });
type Digests = Map<string, readonly string[]>;

export interface FolderSettings {
  /**
   * Whether a file that the record lacks, as in a folder of an earlier release, is as halfcheck wrote it. With
   * `perhaps` it is replaced, and a copy is kept.
   */
  readonly wrote?: (name: string, text: string) => boolean | 'perhaps';
  /** Files that the command read, which stay as they are. */
  readonly inputs?: readonly string[];
  readonly onWarning: (message: string) => void;
}

/** `report.new.md` */
const marked = (name: string, mark: string): string => `${parse(name).name}.${mark}${parse(name).ext}`;

/** A folder in which halfcheck names the files, and a user may add to them or edit them. */
export class OutputFolder {
  private readonly path: string;
  private readonly settings: FolderSettings;

  constructor(path: string, settings: FolderSettings) {
    this.path = resolve(path);
    this.settings = settings;
  }

  /** Those of the names that hold something which is not halfcheck's to replace. */
  foreign(names: readonly string[]): string[] {
    const record = this.readRecord();
    return names.filter((name) =>
      name === recordFile ? !record : this.inspect(name, record ?? new Map()).state === 'foreign',
    );
  }

  /**
   * Writes the files, and deletes those given as undefined. One that was edited stays, and if there is something new
   * to put in it, that goes beside it.
   */
  update(files: Readonly<Record<string, string | undefined>>): void {
    const stored = this.readRecord();
    const record: Digests = new Map(stored);
    const changes = new Map<string, string | undefined>();
    const place = (name: string, text: string | undefined): boolean => {
      const { state, digest } = this.inspect(name, record);
      const wanted = text === undefined ? undefined : digestOf(text);
      if (state === 'foreign' && (wanted === undefined || digest !== wanted)) return false;
      if (digest !== wanted) {
        if (state === 'perhaps') this.keepCopy(name);
        changes.set(name, text);
      }
      if (wanted ?? digest) record.set(name, [...new Set([digest, wanted].filter((one) => one !== undefined))]);
      else record.delete(name);
      return true;
    };
    for (const [name, text] of Object.entries(files)) {
      const beside = marked(name, 'new');
      if (place(name, text) || text === undefined || record.get(name)?.at(-1) === digestOf(text)) {
        place(beside, undefined);
        continue;
      }
      const where = place(beside, text) ? `; the new one is ${beside}` : `, as is ${beside}`;
      this.settings.onWarning(`${join(this.path, name)} may hold your edits, so it is left as it is${where}`);
    }
    fs.mkdirSync(this.path, { recursive: true });
    // First, and with both the old digests and the new, so that it is true wherever the process is killed.
    const recordText = (digests: Digests): string => toJson({ format: 1, written: Object.fromEntries(digests) });
    if (stored && recordText(stored) !== recordText(record))
      writeAtomically(join(this.path, recordFile), recordText(record));
    for (const [name, text] of changes) {
      if (text === undefined) fs.rmSync(join(this.path, name), { force: true });
      else writeAtomically(join(this.path, name), text);
    }
  }

  /** Deletes the folder, unless anything in it is the user's. Gives whether it did. */
  remove(): boolean {
    if (!fs.lstatSync(this.path).isDirectory()) return false;
    const record = this.readRecord();
    const names = fs.readdirSync(this.path).filter((name) => name !== recordFile);
    if (!record || names.some((name) => this.inspect(name, record).state !== 'ours')) return false;
    for (const name of [...names, recordFile]) fs.rmSync(join(this.path, name), { force: true });
    fs.rmdirSync(this.path);
    return true;
  }

  /** Undefined if something else has the record's name. */
  private readRecord(): Digests | undefined {
    const path = join(this.path, recordFile);
    const stats = fs.lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return new Map();
    if (!stats.isFile()) return undefined;
    try {
      return new Map(Object.entries(readStored(path, 'record', recordSchema).written));
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      this.settings.onWarning(`${error.message}; it is left as it is`);
      return undefined;
    }
  }

  private inspect(
    name: string,
    record: Digests,
  ): { state: 'absent' | 'ours' | 'perhaps' | 'foreign'; digest?: string } {
    const path = join(this.path, name);
    const stats = fs.lstatSync(path, { throwIfNoEntry: false });
    if (!stats) return { state: 'absent' };
    // halfcheck makes no links, so one is the user's doing.
    if (!stats.isFile() || stats.size >= tooLargeBytes) return { state: 'foreign' };
    const bytes = fs.readFileSync(path);
    const digest = digestOf(bytes);
    const { wrote, inputs = [] } = this.settings;
    if (inputs.some((input) => isSameFile(path, input))) return { state: 'foreign', digest };
    const answer = record.get(name)?.includes(digest) ?? wrote?.(name, bytes.toString());
    return { state: answer === 'perhaps' ? answer : answer ? 'ours' : 'foreign', digest };
  }

  private keepCopy(name: string): void {
    let copy = marked(name, 'old');
    for (let count = 2; fs.lstatSync(join(this.path, copy), { throwIfNoEntry: false }); count++)
      copy = marked(name, `old${count}`);
    writeAtomically(join(this.path, copy), fs.readFileSync(join(this.path, name)));
    this.settings.onWarning(`${join(this.path, name)} is made anew; in case you edited it, the earlier one is ${copy}`);
  }
}
