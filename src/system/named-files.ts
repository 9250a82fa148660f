import { closeSync, openSync, readdirSync, readSync, realpathSync } from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { findOnPath, librariesOf } from './executables.ts';
import { fileStatus, stampOf } from './file-stamp.ts';
import { type ScriptWords, shellWords, sourceWords } from './script-words.ts';

/** A file that a command runs or reads. */
export interface NamedFile {
  readonly path: string;
  /** An executable or a script, which is never taken for a command's output. */
  readonly isProgram: boolean;
  /** Changes when the file does, or when its name comes to mean another file. */
  readonly stamp: () => string | undefined;
}

const scriptBytes = 2 ** 20;
const shellEndings = ['', '.sh', '.bash', '.rsp'];
const sourceEndings = ['.js', '.mjs', '.cjs', '.ts', '.mts', '.py', '.pl', '.rb', '.sed', '.awk', '.c', '.h'];
const isVolatile = (path: string): boolean => /^\/(?:proc|sys)\/|\.log$/.test(path);

/** Undefined if it cannot be read. */
function headOf(path: string): Buffer | undefined {
  try {
    const [descriptor, head] = [openSync(path, 'r'), Buffer.allocUnsafe(scriptBytes)];
    const length = readSync(descriptor, head);
    closeSync(descriptor);
    return head.subarray(0, length);
  } catch {
    return undefined;
  }
}

/** A lone `*` is more often arithmetic or a `case` than a list of files. */
const isPattern = (name: string): boolean => /^[\w.*?+-]+$/.test(name) && /[*?]/.test(name) && /\w/.test(name);

/** The path, and those that it stands for if it has wildcards. */
function matchesOf(path: string): string[] {
  if (!/[*?]/.test(path)) return [path];
  const [folders, name] = [matchesOf(dirname(path)), basename(path)];
  if (!isPattern(name)) return folders.map((folder) => join(folder, name));
  const pattern = new RegExp(`^${name.replace(/[.+]/g, '\\$&').replaceAll('?', '.').replace(/\*+/g, '.*')}$`);
  return folders.flatMap((folder) => {
    try {
      const names = readdirSync(folder).filter((each) => pattern.test(each));
      return names.sort().map((each) => join(folder, each));
    } catch {
      return [];
    }
  });
}

class FileFinder {
  readonly files = new Map<string, NamedFile>();
  readonly binaries: string[] = [];
  private readonly isOutput: (file: NamedFile) => boolean;

  constructor(isOutput: (file: NamedFile) => boolean) {
    this.isOutput = isOutput;
  }

  /** `written` are the outputs of the commands that led here. */
  addWords(words: ScriptWords, folder: string, written: readonly string[]): void {
    const folders = [...new Set(['.', folder, ...words.folders].map((each) => resolve(each)))];
    // After a variable that is not known, the rest of a path is likeliest to start at the script's folder.
    const placesOf = (word: string): string[] => [...folders.map((each) => resolve(each, word)), join(folder, word)];
    const outputs = [...written, ...words.outputs.flatMap(placesOf)];
    const found: string[] = [];
    const add = (path: string, stamp?: NamedFile['stamp']): void => {
      if (!outputs.includes(path) && this.add(path, stamp)) found.push(path);
    };
    for (const word of new Set(words.commands)) {
      const locate = (): string | undefined => findOnPath(word, words.variables.PATH);
      const path = /^[\w+.-]+$/.test(word) ? locate() : undefined;
      if (path) add(resolve(path), () => stampOf(locate() ?? ''));
    }
    for (const word of new Set([...words.commands, ...words.paths]))
      for (const path of placesOf(word).flatMap(matchesOf)) add(path);
    for (const path of found) this.follow(path, words.variables, outputs);
  }

  /** Whether it is a file that is new to the list. */
  add(path: string, stamp = (): string | undefined => stampOf(path)): boolean {
    const status = this.files.has(path) || isVolatile(path) ? undefined : fileStatus(path);
    if (!status) return false;
    const isScript = [...shellEndings, ...sourceEndings].includes(extname(path) || 'none');
    const file = { path, stamp, isProgram: isScript || (status.mode & 0o111n) !== 0n || /\.so\b/.test(path) };
    if (this.isOutput(file)) return false;
    this.files.set(path, file);
    return true;
  }

  private follow(path: string, variables: ScriptWords['variables'], written: readonly string[]): void {
    const head = headOf(path);
    if (head?.subarray(0, 4).toString() === '\x7fELF') this.binaries.push(path);
    if (!head || head.includes(0)) return;
    const [text, folder] = [head.toString(), dirname(realpathSync(path))];
    const interpreter = text.match(/^#!(.*)/)?.[1];
    if (interpreter) this.addWords(shellWords(interpreter, folder, variables), folder, written);
    if (interpreter ? /sh\b/.test(interpreter) : shellEndings.includes(extname(path)))
      this.addWords(shellWords(text, folder, variables), folder, written);
    else if (interpreter || sourceEndings.includes(extname(path)))
      this.addWords(sourceWords(text, variables), folder, written);
  }
}

/**
 * The programs and files that a line for the shell names, those that its scripts name in turn, and the shared libraries
 * of them all, in the order of first mention. What it redirects to is left out.
 */
export async function filesNamedBy(
  line: string,
  isOutput: (file: NamedFile) => boolean = () => false,
): Promise<NamedFile[]> {
  const finder = new FileFinder(isOutput);
  finder.addWords(shellWords(line, process.cwd(), process.env), process.cwd(), []);
  for (const path of (await Promise.all(finder.binaries.map(librariesOf))).flat()) finder.add(path);
  return [...finder.files.values()];
}
