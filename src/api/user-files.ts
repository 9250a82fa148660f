import { InputError } from '../../interp/base/errors.ts';
import { judgedFunctions, type Module } from '../../interp/ir/module.ts';
import { functionFilter, noFunctionIn } from '../check/chosen-functions.ts';
import { warn } from '../cli/output.ts';
import { expandFolders, readIrFile } from '../system/ir-files.ts';
import { displayName } from '../system/text.ts';

export interface UserFile {
  readonly file: string;
  readonly module: Module;
  /** The functions to check. */
  readonly names: readonly string[];
}

/** Reads all files before any is checked, so that a bad one is refused at once. */
export async function readUserFiles(
  paths: readonly string[],
  wanted: readonly string[] | undefined,
): Promise<UserFile[]> {
  const files: UserFile[] = [];
  for (const path of new Set(expandFolders(paths))) {
    const module = await readIrFile(path);
    files.push({ file: displayName(path), module, names: judgedFunctions(module).map(({ name }) => name) });
  }
  const empty = files.filter(({ names }) => names.length === 0).map(({ file, module }) => noFunctionIn(file, module));
  if (empty.length > 0 && empty.length === files.length) throw new InputError(empty[0]);
  empty.forEach(warn);
  const isWanted = functionFilter(
    wanted,
    files.flatMap(({ names }) => names),
  );
  return files.map((file) => ({ ...file, names: file.names.filter(isWanted) })).filter(({ names }) => names.length > 0);
}
