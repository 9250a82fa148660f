import { Unsupported } from '../../../interp/base/errors.ts';
import type { Instruction } from '../../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf, type Module } from '../../../interp/ir/module.ts';
import { type Value, visitValue } from '../../../interp/ir/values.ts';

const isAddressCast = ({ op }: Instruction): boolean => op === 'ptrtoint' || op === 'ptrtoaddr';

function refuse({ op }: Instruction): never {
  throw new Unsupported(`${op}, as real addresses differ from the reference's`);
}

function refuseInConstant(value: Value): void {
  visitValue(value, (part) => {
    if (part.kind !== 'expression') return;
    if (isAddressCast(part.instruction) || part.instruction.op === 'inttoptr') refuse(part.instruction);
    part.instruction.operands.forEach(refuseInConstant);
  });
}

function refuseInBody(fn: IrFunction): void {
  const instructions = instructionsOf(fn);
  for (const each of instructions) {
    if (each.op === 'inttoptr') refuse(each);
    each.operands.forEach(refuseInConstant);
  }
  const cast = instructions.find(isAddressCast);
  if (!cast) return;
  const definitions = new Map(instructions.map((each) => [each.name, each]));
  const weights = new Map<Instruction | undefined, number>();
  /** How many times an address counts in the value. It is 0 for a distance. */
  const weightOf = (value: Value): number => {
    const definition = value.kind === 'local' ? definitions.get(value.name) : undefined;
    if (definition && !weights.has(definition)) {
      const { op, operands } = definition;
      // Unreachable code may use its own result.
      weights.set(definition, isAddressCast(definition) ? 1 : 0);
      if (op === 'add' || op === 'sub')
        weights.set(definition, weightOf(operands[0]) + (op === 'add' ? 1 : -1) * weightOf(operands[1]));
    }
    return weights.get(definition) ?? 0;
  };
  for (const { op, operands } of instructions)
    if (operands.map(weightOf).some(Boolean) && op !== 'add' && op !== 'sub') refuse(cast);
}

/**
 * Throws `Unsupported` if the module makes more of an address than its distance from another, as in a vectoriser's
 * check for overlap. Buffers lie as far apart on the machine as in the reference.
 */
export function requireOnlyDistances({ functions, globals }: Module): void {
  for (const fn of functions.values()) refuseInBody(fn);
  for (const { initializer } of globals.values()) if (initializer) refuseInConstant(initializer);
}
