import { remembering } from '../../../interp/base/remembering.ts';
import type { IrFunction, Module } from '../../../interp/ir/module.ts';
import { referencesOf } from '../../../interp/ir/references.ts';
import { ToolFailure } from '../../system/errors.ts';

const usedSymbols = remembering(({ functions, globals, aliases }: Module) => {
  const all = [...functions.values(), ...globals.values(), ...aliases.values()];
  return new Set(all.flatMap((user) => [...referencesOf(user).symbols.keys()].filter((name) => name !== user.name)));
});

/** Whether another definition calls it or takes its address. */
export const isUsedIn = (module: Module, name: string): boolean => usedSymbols(module).has(name);

/** Whether an output may lack this function's body, given whether it still uses the function. */
export function absenceOf({ linkage }: IrFunction, isUsed: boolean): ToolFailure {
  const droppable = linkage.find((word) => /^(?:linkonce|internal|private|available_externally)/.test(word));
  if (!droppable) return new ToolFailure('unusable', 'the function is missing from the output');
  // Only this linkage promises a body elsewhere.
  if (isUsed && droppable !== 'available_externally')
    return new ToolFailure('unusable', 'the function is missing from the output, which still uses it');
  return new ToolFailure('dropped', `the subject dropped it, as its ${droppable} linkage allows`);
}
