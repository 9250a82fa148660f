import { type Instruction, isOperation, mapUses, resultOf } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { spellTyped } from '../../interp/ir/print-value.ts';
import { local, type Value } from '../../interp/ir/values.ts';
import { opcodeOf, type Rewrite } from './edits.ts';

/** Whether the function only computes a value: it has no branch, store or call. */
export const isExpression = ({ blocks }: IrFunction): boolean =>
  blocks.length === 1 &&
  blocks[0].instructions.every(
    (one) => isOperation(one) || one.op === 'load' || (one.op === 'ret' && one.operands.length > 0),
  );

/** The bodies of several expressions on one list of parameters, with equal computations as one. */
export class NumberedValues {
  readonly instructions: Instruction[] = [];
  private readonly parameters: IrFunction['parameters'];
  private readonly known = new Map<string, Value>();

  constructor(parameters: IrFunction['parameters']) {
    this.parameters = parameters;
  }

  /** Gives the value that the function returns. `more` are the values of the parameters that only it has. */
  add(fn: IrFunction, more: readonly Value[] = []): Value {
    const given = [...this.parameters.map(({ type, name }) => local(type, name)), ...more];
    const values = new Map<string | undefined, Value>(fn.parameters.map(({ name }, at) => [name, given[at]]));
    const numbered = (value: Value): Value => (value.kind === 'local' && values.get(value.name)) || value;
    const all = instructionsOf(fn);
    for (const one of all.slice(0, -1)) values.set(one.name, this.emit(mapUses(one, numbered)));
    return numbered(all[all.length - 1].operands[0]);
  }

  emit(instruction: Instruction): Value {
    const { op, type, flags } = instruction;
    const operands = instruction.operands.map((operand) => spellTyped(operand));
    if (traitsOf(op).commutes) operands.unshift(...operands.splice(0, 2).sort());
    const key = `${opcodeOf(instruction)} ${flags.toSorted()} ${type.text} ${operands}`;
    const known = this.known.get(key);
    if (known) return known;
    const named = { ...instruction, name: `value.${this.instructions.length}` };
    this.instructions.push(named);
    this.known.set(key, resultOf(named));
    return resultOf(named);
  }

  /** The instruction that gives the value, and then all that it depends on. */
  behind(value: Value): Instruction[] {
    const needed = new Set([spellTyped(value)]);
    return this.instructions.toReversed().filter((one) => {
      const isNeeded = needed.has(spellTyped(resultOf(one)));
      if (isNeeded) for (const operand of one.operands) needed.add(spellTyped(operand));
      return isNeeded;
    });
  }
}

/** What is left of two expressions without the computations that both have. Each side begins with its result. */
export interface Region extends Rewrite {
  /** The old instruction whose value is the new result, if nothing was put in. */
  readonly survivor?: Instruction;
}

/** Undefined unless both are expressions, and they differ in their instructions. */
export function regionBetween(before: IrFunction, after: IrFunction): Region | undefined {
  if (![before, after].every(isExpression)) return undefined;
  const values = new NumberedValues(before.parameters);
  const results = [before, after].map((fn) => values.add(fn));
  const [old, made] = results.map((result) => values.behind(result));
  const [inOld, inNew] = [new Set(old), new Set(made)];
  const [removed, added] = [old.filter((one) => !inNew.has(one)), made.filter((one) => !inOld.has(one))];
  if (removed.length + added.length === 0) return undefined;
  return { removed, added, result: results[1], survivor: added.length === 0 ? made[0] : undefined };
}
