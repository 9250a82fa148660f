import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { looksLikeAmdgcn } from '../../interp/amdgcn/parser.ts';
import { InputError } from '../../interp/base/errors.ts';
import type { Module } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { looksLikePtx } from '../../interp/ptx/parser.ts';
import { installedVersions } from './executables.ts';
import { languageOf } from './languages.ts';
import { decodeText, displayName, readBytes } from './text.ts';
import { plural } from './words.ts';

const bitcodeMagic = ['4243c0de', 'dec0170b'];

function disassemble(bytes: Buffer, file: string): string {
  // The newest, since it reads older bitcode too.
  const [tool] = installedVersions('llvm-dis');
  if (!tool) throw new InputError(`${file} is LLVM bitcode, and there is no llvm-dis on the PATH to turn it into text`);
  const { status, stdout, stderr, error } = spawnSync(tool, ['-o', '-'], {
    input: bytes,
    timeout: 300_000,
    maxBuffer: 256 * 2 ** 20,
  });
  if (status !== 0)
    throw new InputError(
      `${file} is bitcode that ${tool} cannot read: ${
        String(error ?? stderr)
          .trim()
          .split('\n')[0]
      }`,
    );
  return stdout.toString();
}

/** The text of a file of IR or bitcode. */
export function irTextOf(bytes: Buffer, file: string): string {
  return bitcodeMagic.includes(bytes.toString('hex', 0, 4)) ? disassemble(bytes, file) : decodeText(bytes);
}

export async function readIrText(path: string): Promise<string> {
  return irTextOf(await readBytes(path), displayName(path));
}

export const readIrFile = async (path: string): Promise<Module> => moduleOf(await readIrText(path), path);

/** `text` is that of the file. */
export function moduleOf(text: string, path: string): Module {
  if (looksLikePtx(text))
    throw new InputError(
      `${displayName(path)} is PTX, and IR is needed here; run takes PTX, and compare does with two files`,
    );
  if (looksLikeAmdgcn(text, path))
    throw new InputError(
      `${displayName(path)} is AMDGPU assembly, and IR is needed here; compare and explain take it as the new file, after its IR`,
    );
  try {
    return readModule(text, displayName(path));
  } catch (error) {
    if (!(error instanceof InputError) || !languageOf(path)) throw error;
    throw new InputError(`${path} is a source file, and IR is needed here; check, gate and reduce take source files`);
  }
}

const isFolder = (path: string): boolean =>
  path !== '-' && statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

const isIrName = (name: string): boolean => /\.(?:ll|bc)$/i.test(name);

/** `keep` puts a finding's folder into a corpus under a name with this ending. */
export const keptFindingSuffix = '.finding';

const isInKeptFinding = (folder: string, name: string): boolean =>
  dirname(name).endsWith(keptFindingSuffix) && existsSync(join(folder, dirname(name), 'finding.json'));

/** At any depth, but for hidden files and the folders of kept findings. */
function filesIn(folder: string, isWanted: (name: string) => boolean): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => !basename(name).startsWith('.') && isWanted(name) && !isInKeptFinding(folder, name))
    .sort()
    .map((name) => join(folder, name))
    .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
}

/** Each folder stands for the `.ll` and `.bc` files in it. */
export function expandFolders(paths: readonly string[]): string[] {
  return paths.flatMap((path) => {
    const files = isFolder(path) ? filesIn(path, isIrName) : [path];
    if (files.length === 0) throw new InputError(`${path} holds no .ll or .bc files`);
    return files;
  });
}

/**
 * The same, but a folder without IR stands for its source files. Beside IR, they are most often what it was made from,
 * or a harness that needs its own flags.
 */
export function expandWithSources(paths: readonly string[], onWarning: (message: string) => void): string[] {
  return paths.flatMap((path) => {
    if (!isFolder(path)) return [path];
    const all = filesIn(path, (name) => isIrName(name) || languageOf(name) !== undefined);
    if (all.length === 0) throw new InputError(`${path} holds no .ll or .bc files, and no source files`);
    const [ir, sources] = [all.filter(isIrName), all.filter(languageOf)];
    if (ir.length > 0 && sources.length > 0)
      onWarning(
        `${path} stands for its IR, and not for its ${plural(sources.length, 'source file')}; to check ${sources[0]}, name it`,
      );
    return ir.length > 0 ? ir : sources;
  });
}
