import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../interp/base/errors.ts';
import type { Module } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { installedVersions } from './executables.ts';
import { decodeText, displayName, readBytes } from './text.ts';
import { runTool } from './tool.ts';

const bitcodeMagic = ['4243c0de', 'dec0170b'];

async function disassemble(bytes: Buffer, file: string): Promise<string> {
  // The newest, since it reads older bitcode too.
  const [tool] = installedVersions('llvm-dis');
  if (!tool) throw new InputError(`${file} is LLVM bitcode, and there is no llvm-dis on the PATH to turn it into text`);
  const { status, stdout, stderr } = await runTool(tool, ['-o', '-'], { input: bytes, timeoutMs: 300_000 });
  if (status !== 0)
    throw new InputError(`${file} is bitcode that ${tool} cannot read: ${stderr.toString().trim().split('\n')[0]}`);
  return stdout.toString();
}

export async function readIrText(path: string): Promise<string> {
  const bytes = await readBytes(path);
  return bitcodeMagic.includes(bytes.toString('hex', 0, 4)) ? disassemble(bytes, displayName(path)) : decodeText(bytes);
}

export async function readIrFile(path: string): Promise<Module> {
  return readModule(await readIrText(path), displayName(path));
}

/** Each folder stands for the `.ll` files in it, at any depth. */
export function expandFolders(paths: readonly string[]): string[] {
  return paths.flatMap((path) => {
    if (path === '-' || !statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
    const names = readdirSync(path, { recursive: true, encoding: 'utf8' }).filter((name) =>
      /(?:^|[\\/])[^.\\/][^\\/]*\.ll$/i.test(name),
    );
    const files = names
      .sort()
      .map((name) => join(path, name))
      .filter((file) => statSync(file, { throwIfNoEntry: false })?.isFile());
    if (files.length === 0) throw new InputError(`${path} holds no .ll files`);
    return files;
  });
}
