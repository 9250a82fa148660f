import { spawnSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../interp/base/errors.ts';
import type { Module } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { installedVersions } from './executables.ts';
import { decodeText, displayName, readBytes } from './text.ts';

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

export async function readIrFile(path: string): Promise<Module> {
  return readModule(await readIrText(path), displayName(path));
}

/** Each folder stands for the `.ll` and `.bc` files in it, at any depth. */
export function expandFolders(paths: readonly string[]): string[] {
  return paths.flatMap((path) => {
    if (path === '-' || !statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
    const names = readdirSync(path, { recursive: true, encoding: 'utf8' }).filter((name) =>
      /(?:^|[\\/])[^.\\/][^\\/]*\.(?:ll|bc)$/i.test(name),
    );
    const files = names
      .sort()
      .map((name) => join(path, name))
      .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
    if (files.length === 0) throw new InputError(`${path} holds no .ll or .bc files`);
    return files;
  });
}
