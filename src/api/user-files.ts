import { InputError } from '../../interp/base/errors.ts';
import { isDefined, judgedFunctions, type Module } from '../../interp/ir/module.ts';
import type { UserFile } from '../campaign/sharing/shared-check.ts';
import { functionFilter, noFunctionIn } from '../check/chosen-functions.ts';
import { expandFolders, readIrFile } from '../system/ir-files.ts';
import type { Listener } from './options.ts';

export const fileOf = ({ source }: Module): string => source?.file ?? '<input>';

/** Reads all files before any is checked, so that a bad one is refused at once. */
export async function readModules(paths: readonly string[]): Promise<Module[]> {
  const modules: Module[] = [];
  for (const path of new Set(expandFolders(paths))) modules.push(await readIrFile(path));
  return modules;
}

export function insistOnFunction(module: Module): Module {
  if ([...module.functions.values()].some(isDefined)) return module;
  throw new InputError(noFunctionIn(fileOf(module), module));
}

export function functionsToCheck(
  modules: readonly Module[],
  wanted: readonly string[] | undefined,
  { onWarning }: Listener,
): UserFile[] {
  const files = modules.map((module) => ({
    file: fileOf(module),
    module,
    names: judgedFunctions(module).map(({ name }) => name),
  }));
  const empty = files.filter(({ names }) => names.length === 0).map(({ file, module }) => noFunctionIn(file, module));
  if (empty.length > 0 && empty.length === files.length) throw new InputError(empty[0]);
  for (const message of empty) onWarning(message);
  const isWanted = functionFilter(
    wanted,
    files.flatMap(({ names }) => names),
  );
  return files.map((file) => ({ ...file, names: file.names.filter(isWanted) })).filter(({ names }) => names.length > 0);
}
