import { alone } from '../../fuzz/reduce/candidates.ts';
import { windowsAt } from '../../fuzz/reduce/large-cuts.ts';
import { noAttributes } from '../../interp/ir/attributes.ts';
import { type IrFunction, instructionsOf, type Program, withFunctions } from '../../interp/ir/module.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { mapInstructions } from '../../interp/ir/rewrite.ts';
import { local, type Value } from '../../interp/ir/values.ts';

/** One to three steps of a program, as a program of their own. */
export interface ProgramWindow {
  readonly program: Program;
  /** The constants that were made parameters, by the parameter's name. */
  readonly freed: ReadonlyMap<string, Value>;
}

const depths = [1, 2, 3];

/** A lone operation with parameters for its constants. */
function withoutConstants(fn: IrFunction): { readonly fn: IrFunction; readonly freed: Map<string, Value> } {
  const freed = new Map<string, Value>();
  const body = mapInstructions(fn, (instruction) => {
    const { operands: slots = [], picksLanes } = traitsOf(instruction.op);
    const operands = instruction.operands.map((operand, at) => {
      if (operand.kind === 'local' || picksLanes || slots[at]?.startsWith('#')) return operand;
      const name = `constant ${at}`;
      freed.set(name, operand);
      return local(operand.type, name);
    });
    return { ...instruction, operands };
  });
  const added = [...freed].map(([name, { type }]) => ({ name, type, attributes: noAttributes }));
  return { fn: { ...body, parameters: [...fn.parameters, ...added] }, freed };
}

/** The program's windows, the most general first: lone operations on parameters, then with constants, then longer. */
export function windowsIn({ module, fn }: Program): ProgramWindow[] {
  const names = instructionsOf(fn).map(({ name }) => name);
  const parts = [...windowsAt(fn, names, depths)].sort((a, b) => instructionsOf(a).length - instructionsOf(b).length);
  const general = parts.filter((part) => instructionsOf(part).length === 2).map(withoutConstants);
  const rest = parts.filter((_, at) => general[at]?.freed.size !== 0).map((part) => ({ fn: part, freed: new Map() }));
  return [...general, ...rest].map(({ fn: part, freed }) => ({
    program: alone({ module: withFunctions(module, [part]), fn: part }),
    freed,
  }));
}
