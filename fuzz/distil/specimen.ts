import { usesOf } from '../../interp/ir/instructions.ts';
import { byName, emptyModule, type IrFunction, instructionsOf, type Program } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { printFunction } from '../../interp/ir/printer.ts';
import { withCanonicalLocals } from '../reduce/canonical.ts';
import { tidy } from '../reduce/tidy.ts';

/** A function that needs nothing else of its module. Two that differ only in their names have one text. */
export interface Specimen {
  readonly fn: IrFunction;
  readonly text: string;
}

export const standsAlone = (fn: IrFunction): boolean =>
  instructionsOf(fn).every(
    (one) => one.op !== 'call' && one.operands.every(({ kind }) => kind !== 'global' && kind !== 'expression'),
  );

export const asProgram = (fn: IrFunction): Program => ({ module: { ...emptyModule, functions: byName([fn]) }, fn });

export const functionIn = (text: string): IrFunction => readModule(text).functions.get('f') as IrFunction;

/** Without dead code, and with the parameters that are used, in the order of their first uses. */
export function trimmed(given: IrFunction): IrFunction {
  const fn = tidy(given);
  const unused = byName(fn.parameters);
  const parameters = [];
  for (const instruction of instructionsOf(fn))
    for (const value of usesOf(instruction)) {
      const parameter = value.kind === 'local' && unused.get(value.name);
      if (parameter && unused.delete(parameter.name)) parameters.push(parameter);
    }
  return { ...fn, parameters };
}

export function specimenOf(given: IrFunction): Specimen {
  const fn = { ...withCanonicalLocals(trimmed(given)), name: 'f' };
  return { fn, text: printFunction(fn) };
}
