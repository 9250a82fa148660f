import { InputError } from '../../interp/base/errors.ts';
import { isDefined, judgedFunctions, type Module } from '../../interp/ir/module.ts';
import { languageOf } from '../system/languages.ts';

/** The test that `--function` makes of a name. */
export function functionFilter(
  wanted: readonly string[] | undefined,
  available: readonly string[],
): (name: string) => boolean {
  const names = wanted?.map((name) => (available.includes(name) ? name : name.replace(/^@/, '')));
  const missing = names?.find((name) => !available.includes(name));
  if (missing === undefined) return (name) => names?.includes(name) ?? true;
  const shown = available.slice(0, 8).map((name) => `@${name}`);
  throw new InputError(
    `there is no function @${missing} to check; there ${shown.length === 1 ? 'is' : 'are'} ${shown.join(', ')}${available.length > 8 ? ' and more' : ''}`,
  );
}

export function noFunctionIn(file: string, { functions }: Module): string {
  const hasInternal = [...functions.values()].some(isDefined);
  if (!hasInternal && languageOf(file))
    return `${file} gives no function; a static or inline one, or a template, becomes no code if nothing uses it`;
  return `${file} defines no ${hasInternal ? 'externally visible function; internal ones are checked only through their callers' : 'function'}`;
}

/** The one function to run: the named one, or the only one. */
export function chosenFunction(file: string, module: Module, wanted: string | undefined): string {
  const defined = [...module.functions.values()].filter(isDefined).map(({ name }) => name);
  if (defined.length === 0) throw new InputError(noFunctionIn(file, module));
  const visible = judgedFunctions(module).map(({ name }) => name);
  return chosenName(file, defined, visible, wanted);
}

export function chosenName(
  file: string,
  defined: readonly string[],
  visible: readonly string[],
  wanted: string | undefined,
): string {
  if (wanted !== undefined) return defined.filter(functionFilter([wanted], defined))[0];
  if (visible.length === 1 || defined.length === 1) return visible[0] ?? defined[0];
  throw new InputError(
    `${file} defines several functions; choose one with --function: ${defined.slice(0, 8).join(', ')}`,
  );
}
