import type { GlobalVariable, IrFunction, Program } from './module.ts';
import { type Definition, definitionOf, isFunction, isVariable, referencesOf } from './references.ts';

export { extract } from './extract.ts';
export { mergeModules } from './merge.ts';

/** The function, then all that it reaches, in the order of first mention. */
function reachedDefinitions({ module, fn }: Program): Definition[] {
  const reached = new Map<string, Definition>([[fn.name, fn]]);
  for (const definition of reached.values()) {
    for (const name of referencesOf(definition).symbols.keys()) {
      const found = reached.has(name) ? undefined : definitionOf(module, name);
      if (found) reached.set(name, found);
    }
  }
  return [...reached.values()];
}

/** What the function reaches through calls, addresses, aliases and initialisers. It comes first itself. */
export function reachedBy(program: Program): { functions: IrFunction[]; globals: GlobalVariable[] } {
  const reached = reachedDefinitions(program);
  return { functions: reached.filter(isFunction), globals: reached.filter(isVariable) };
}
