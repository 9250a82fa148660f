import { byName, type IrFunction, type Module, mapBodies } from '../ir/module.ts';
import { mapInstructions } from '../ir/rewrite.ts';
import { asWritten, originOf, targetOf } from './origins.ts';

function restored(fn: IrFunction): IrFunction[] {
  const name = originOf(fn.name);
  if (name === undefined) return [fn];
  return name.startsWith('asm ') ? [] : [{ ...fn, name, linkage: [], blocks: [] }];
}

/** Undoes `withTargetBodies`, for a compiler that is to see the user's own PTX and intrinsics. */
export function withTargetCallsRestored(module: Module): Module {
  const functions = [...module.functions.values()];
  if (!functions.some(({ name }) => targetOf(name))) return module;
  return mapBodies({ ...module, functions: byName(functions.flatMap(restored)) }, (fn) =>
    mapInstructions(fn, asWritten),
  );
}
