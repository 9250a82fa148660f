import { noAttributes } from '../../interp/ir/attributes.ts';
import type { Flag } from '../../interp/ir/flags.ts';
import { type Instruction, isOperation } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import { operations } from '../../interp/ir/operations.ts';
import { mapInstructions } from '../../interp/ir/rewrite.ts';
import { local } from '../../interp/ir/values.ts';

/** Takes from a function one thing that a fold might need, and no instruction. It applies after any other such edit. */
export type Loosening = (fn: IrFunction) => IrFunction;

const editing =
  (name: string | undefined, edit: (one: Instruction) => Instruction): Loosening =>
  (fn) =>
    mapInstructions(fn, (one) => (one.name === name ? edit(one) : one));

const withoutFlag = ({ name }: Instruction, flag: Flag): Loosening =>
  editing(name, (one) => ({ ...one, flags: one.flags.filter((other) => other !== flag) }));

function* attributeLoosenings(fn: IrFunction): Generator<Loosening> {
  if (fn.resultAttributes.length > 0) yield (one) => ({ ...one, resultAttributes: noAttributes });
  if (fn.attributes.length > 0) yield (one) => ({ ...one, attributes: noAttributes });
  for (const [at, parameter] of fn.parameters.entries())
    if (parameter.attributes.length > 0)
      yield (one) => ({ ...one, parameters: one.parameters.with(at, { ...parameter, attributes: noAttributes }) });
}

/** A constant, or one of several uses of a value, becomes a parameter of its own. */
function* operandLoosenings(fn: IrFunction): Generator<Loosening> {
  const all = instructionsOf(fn);
  const uses = all.flatMap(({ operands }) => operands.map((value) => value.kind === 'local' && value.name));
  for (const target of all.filter(isOperation))
    for (const [at, operand] of target.operands.entries()) {
      const isSoleUse = operand.kind === 'local' && uses.indexOf(operand.name) === uses.lastIndexOf(operand.name);
      if (isSoleUse || operations[target.op].operands[at].startsWith('#')) continue;
      const parameter = { name: `${target.name}.${at}`, type: operand.type, attributes: noAttributes };
      const free = editing(target.name, (one) => ({
        ...one,
        operands: one.operands.with(at, local(operand.type, parameter.name)),
      }));
      yield (one) => ({ ...free(one), parameters: [...one.parameters, parameter] });
    }
}

export function looseningsOf(fn: IrFunction): Loosening[] {
  const flags = instructionsOf(fn).flatMap((one) => one.flags.map((flag) => withoutFlag(one, flag)));
  return [...attributeLoosenings(fn), ...flags, ...operandLoosenings(fn)];
}
