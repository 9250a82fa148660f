import type { Random } from 'fast-check';
import { type Flag, valueFlags } from '../../interp/ir/flags.ts';
import { type Instruction, isOperation, isTerminator, resultOf } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import { type OperationName, operations } from '../../interp/ir/operations.ts';
import { mapInstructions, rewriteInstructions } from '../../interp/ir/rewrite.ts';
import {
  doubleType,
  elementBits,
  elementOf,
  floatType,
  formatOf,
  halfType,
  isNumber,
  sameType,
  type Type,
} from '../../interp/ir/types.ts';
import { constant, local, type Value } from '../../interp/ir/values.ts';
import { drawFlags } from '../generator/draft/flags.ts';
import { drawBits } from '../generator/draft/numbers.ts';
import { allowsOperation, type Profile } from '../generator/draft/profile.ts';
import { chance, pick } from '../random.ts';

/** Changes one instruction of a function. Undefined if it does not apply there. The result may be invalid. */
type Mutation = (random: Random, profile: Profile, fn: IrFunction, target: Instruction) => IrFunction | undefined;

const put = (fn: IrFunction, target: Instruction, changed: Instruction): IrFunction =>
  mapInstructions(fn, (instruction) => (instruction === target ? changed : instruction));

/** A change to a loop's integers would mostly make it endless, and one to an address UB. */
const isFloatWork = ({ type, operands }: Instruction): boolean =>
  [type, ...operands.map((operand) => operand.type)].some(formatOf);

function drawConstant(random: Random, profile: Profile, type: Type): Value | undefined {
  const element = elementOf(type);
  return isNumber(element) ? constant(type, drawBits(random, profile, element)) : undefined;
}

const otherOperation: Mutation = (random, profile, fn, target) => {
  if (!isOperation(target)) return undefined;
  const { operands, result, width, predicates } = operations[target.op];
  if (predicates) return put(fn, target, { ...target, predicate: pick(random, predicates) });
  const alike = (Object.keys(operations) as OperationName[]).filter((op) => {
    const other = operations[op];
    return (
      `${other.operands} ${other.result} ${other.width}` === `${operands} ${result} ${width}` &&
      other.family !== 'library' &&
      allowsOperation(profile, op)
    );
  });
  const op = alike.length > 0 ? pick(random, alike) : target.op;
  return put(fn, target, {
    ...target,
    op,
    site: undefined,
    flags: drawFlags(random, profile, op, target.operands[0].type),
  });
};

const otherFlags: Mutation = (random, _, fn, target) => {
  const takesFlags =
    isOperation(target) && operations[target.op].syntax !== 'cast' && operations[target.op].flags.includes('nnan');
  if (!takesFlags) return undefined;
  const flag: Flag = pick(random, valueFlags);
  // Rewrite flags go, since they leave most differences undecided.
  const kept = target.flags.filter((other) => other !== flag && (valueFlags as readonly Flag[]).includes(other));
  return put(fn, target, { ...target, flags: target.flags.includes(flag) ? kept : [...kept, flag] });
};

const otherOperand: Mutation = (random, profile, fn, target) => {
  const index = random.nextInt(0, target.operands.length - 1);
  const { type } = target.operands[index];
  const all = instructionsOf(fn);
  const earlier = all
    .slice(0, all.indexOf(target))
    .filter(({ name }) => name !== undefined)
    .map(resultOf);
  const values = [...fn.parameters.map((parameter) => local(parameter.type, parameter.name)), ...earlier].filter(
    (value) => sameType(value.type, type),
  );
  const value = values.length > 0 && chance(random, 35) ? pick(random, values) : drawConstant(random, profile, type);
  return value && type.kind !== 'pointer'
    ? put(fn, target, { ...target, operands: target.operands.with(index, value) })
    : undefined;
};

const swappedOperands: Mutation = (_random, _profile, fn, target) => {
  const [a, b] = target.operands.slice(-2);
  if (!b || !isOperation(target) || !sameType(a.type, b.type)) return undefined;
  return put(fn, target, { ...target, operands: [...target.operands.slice(0, -2), b, a] });
};

/** Passes a float operand through one more step. */
const extraStep: Mutation = (random, profile, fn, target) => {
  const index = target.operands.findLastIndex(({ type }, at) => formatOf(type) && (at === 0 || chance(random, 50)));
  if (index < 0 || target.op === 'phi') return undefined;
  const operand = target.operands[index];
  let stepped = operand;
  const prepared = rewriteInstructions(fn, (instruction, builder) => {
    if (instruction !== target) return undefined;
    const op = pick<OperationName>(random, ['fneg', 'fabs', 'fadd', 'fmul', 'copysign', 'fpext']);
    const other = drawConstant(random, profile, operand.type) ?? operand;
    if (op !== 'fpext')
      stepped = builder.operation(op, [operand, other].slice(0, operations[op].operands.length), {
        flags: drawFlags(random, profile, op, operand.type),
      });
    else if (elementBits(operand.type) > 16)
      stepped = builder.cast('fpext', builder.cast('fptrunc', operand, halfType), elementOf(operand.type));
    else
      stepped = builder.cast(
        'fptrunc',
        builder.cast('fpext', operand, pick(random, [floatType, doubleType])),
        elementOf(operand.type),
      );
    return undefined;
  });
  return put(prepared, target, { ...target, operands: target.operands.with(index, stepped) });
};

const mutations = [
  otherOperation,
  otherOperation,
  otherFlags,
  otherFlags,
  otherOperand,
  otherOperand,
  swappedOperands,
  extraStep,
];

export function mutateOnce(random: Random, profile: Profile, fn: IrFunction): IrFunction | undefined {
  const targets = instructionsOf(fn).filter(
    (instruction) => instruction.operands.length > 0 && isFloatWork(instruction),
  );
  const target = targets.length > 0 ? pick(random, targets) : undefined;
  return target && (isTerminator(target) ? extraStep : pick(random, mutations))(random, profile, fn, target);
}
