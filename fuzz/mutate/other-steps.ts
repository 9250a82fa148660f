import type { Random } from 'fast-check';
import { noAttributes } from '../../interp/ir/attributes.ts';
import { nameSupply } from '../../interp/ir/builder.ts';
import { type Instruction, isOperation } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import { operations } from '../../interp/ir/operations.ts';
import { localNames } from '../../interp/ir/printer.ts';
import { substitute, withoutDeadCode } from '../../interp/ir/rewrite.ts';
import { elementOf, formatOf, isNumber, sameType, type Type } from '../../interp/ir/types.ts';
import { local, type Value } from '../../interp/ir/values.ts';
import { drawStep, drawVariant, stepWeight } from '../enumerate/drawing.ts';
import { IndexedFrame } from '../enumerate/frame.ts';
import { stepsOn } from '../enumerate/steps.ts';
import type { Profile } from '../generator/draft/profile.ts';
import { pick } from '../random.ts';
import { replacing } from '../reduce/edits.ts';

// Mutations that bring in any step of the small programs. A fold that asks what is known of an operand thus meets each
// operation that could tell it. As with all mutations, the result may be invalid.

interface Stepped {
  /** With the parameters that the step needs, but without its instructions. */
  readonly fn: IrFunction;
  readonly instructions: readonly Instruction[];
  readonly value: Value;
}

function stepOn(random: Random, profile: Profile, fn: IrFunction, input: Value, result?: Type): Stepped | undefined {
  if (!isNumber(elementOf(input.type))) return undefined;
  const steps = stepsOn(input.type).filter(
    (step) => (!result || sameType(step.result, result)) && (operations[step.op].since ?? 0) <= profile.llvmVersion,
  );
  if (steps.length === 0) return undefined;
  const step = steps[drawStep(random, steps, stepWeight)];
  const taken = new Set(localNames(fn));
  const frame = new IndexedFrame(drawVariant(random, step), nameSupply('s', taken), nameSupply('p', taken));
  const parameters = fn.parameters.map(({ type, name }) => local(type, name));
  const constants = instructionsOf(fn).flatMap(({ operands }) => operands.filter(({ kind }) => kind === 'bits'));
  Object.assign(frame.known, {
    input: [input],
    first: parameters.toReversed(),
    earlier: [...parameters, ...constants],
  });
  const value = step.emit(frame);
  const added = frame.parameters.map(({ name, type }) => ({ name, type, attributes: noAttributes }));
  return { fn: { ...fn, parameters: [...fn.parameters, ...added] }, instructions: frame.builder.instructions, value };
}

function pickLocalOperand(random: Random, target: Instruction): Value | undefined {
  const locals = isOperation(target) ? target.operands.filter(({ kind }) => kind === 'local') : [];
  return locals.length > 0 ? pick(random, locals) : undefined;
}

/** Another step on one of the operands takes the instruction's place. */
export function otherStep(
  random: Random,
  profile: Profile,
  fn: IrFunction,
  target: Instruction,
): IrFunction | undefined {
  const operand = pickLocalOperand(random, target);
  const made = operand && stepOn(random, profile, fn, operand, target.type);
  if (!made) return undefined;
  const replaced = replacing(made.fn, target, [...made.instructions]);
  return withoutDeadCode(substitute(replaced, new Map([[target.name as string, made.value]])));
}

export function stepBefore(
  random: Random,
  profile: Profile,
  fn: IrFunction,
  target: Instruction,
): IrFunction | undefined {
  const operand = pickLocalOperand(random, target);
  const made = operand && stepOn(random, profile, fn, operand, operand.type);
  if (!made) return undefined;
  const operands = target.operands.with(target.operands.indexOf(operand), made.value);
  return replacing(made.fn, target, [...made.instructions, { ...target, operands }]);
}

/** The function's result goes through one more step. */
export function stepAfter(random: Random, profile: Profile, fn: IrFunction): IrFunction | undefined {
  const exit = instructionsOf(fn).find(({ op, operands }) => op === 'ret' && operands.length > 0);
  const made = exit && stepOn(random, profile, fn, exit.operands[0]);
  if (!made) return undefined;
  const resultType = made.value.type;
  const resultAttributes = fn.resultAttributes.filter(({ name }) => name === 'nofpclass' && formatOf(resultType));
  const longer = replacing(made.fn, exit, [...made.instructions, { ...exit, operands: [made.value] }]);
  return { ...longer, resultType, resultAttributes };
}
