import type { Random } from 'fast-check';
import { nameSupply } from '../../interp/ir/builder.ts';
import { type Flag, isRewriteFlag, valueFlags } from '../../interp/ir/flags.ts';
import { type Instruction, isOperation, isTerminator, resultOf } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import { type OperationName, operations, traitsOf } from '../../interp/ir/operations.ts';
import { localNames } from '../../interp/ir/printer.ts';
import { mapInstructions, rewriteInstructions, withoutDeadCode } from '../../interp/ir/rewrite.ts';
import {
  doubleType,
  elementBits,
  elementOf,
  floatType,
  formatOf,
  isNumber,
  pointerType,
  sameType,
  type Type,
  voidType,
} from '../../interp/ir/types.ts';
import { aggregate, type Bits, constant, constantLanes, local, poison, type Value } from '../../interp/ir/values.ts';
import { specialConstants } from '../enumerate/special-constants.ts';
import { drawFlags, flagsOn } from '../generator/draft/flags.ts';
import { drawBits, relatedBits } from '../generator/draft/numbers.ts';
import { allowsOperation, type Profile } from '../generator/draft/profile.ts';
import { weighted } from '../generator/draft/weights.ts';
import { chance, pick } from '../random.ts';
import { otherStep, stepAfter, stepBefore } from './other-steps.ts';

/** Changes one instruction of a function. Undefined if it does not apply there. The result may be invalid. */
type Mutation = (random: Random, profile: Profile, fn: IrFunction, target: Instruction) => IrFunction | undefined;

const put = (fn: IrFunction, target: Instruction, changed: Instruction | Instruction[]): IrFunction =>
  mapInstructions(fn, (instruction) => (instruction === target ? changed : instruction));

/** What only the old operand needed goes, or a pass would be seen to remove it. */
const withOperand = (fn: IrFunction, target: Instruction, index: number, value: Value): IrFunction =>
  withoutDeadCode(put(fn, target, { ...target, operands: target.operands.with(index, value) }));

function withParameter(fn: IrFunction, type: Type): [IrFunction, Value] {
  const name = nameSupply('p', new Set(localNames(fn)))();
  return [{ ...fn, parameters: [...fn.parameters, { name, type, attributes: [] }] }, local(type, name)];
}

const isFloatWork = ({ type, operands }: Instruction): boolean =>
  [type, ...operands.map((operand) => operand.type)].some(formatOf);

function drawConstant(random: Random, profile: Profile, type: Type): Value | undefined {
  const element = elementOf(type);
  if (!isNumber(element)) return undefined;
  return chance(random, 30) ? pick(random, specialConstants(type)) : constant(type, drawBits(random, profile, element));
}

/** The operands that may be any value. A lane number out of range, or a divisor of zero, would leave nothing to test. */
function freeOperands({ op, operands }: Instruction): number[] {
  const { operands: slots = [], picksLanes, divides } = traitsOf(op);
  const count = operands.length - (picksLanes || divides ? 1 : 0);
  return [...operands.keys()].filter(
    (at) => at < count && isNumber(elementOf(operands[at].type)) && !slots[at]?.startsWith('#'),
  );
}

const flagsFor = ({ llvmVersion }: Profile, one: Instruction, op = one.op): readonly Flag[] =>
  isOperation(one) ? flagsOn(op as OperationName, (one.operands.at(-1) as Value).type, llvmVersion) : [];

const signatureOf = (op: OperationName): string => {
  const { operands, result, width, divides } = operations[op];
  return `${operands} ${result} ${width} ${divides !== undefined}`;
};
const operationsAlike = new Map<string, OperationName[]>();
for (const op of Object.keys(operations) as OperationName[]) {
  const alike = operationsAlike.get(signatureOf(op)) ?? [];
  if (operations[op].family !== 'library') operationsAlike.set(signatureOf(op), [...alike, op]);
}

const otherOperation: Mutation = (random, profile, fn, target) => {
  if (!isOperation(target)) return undefined;
  const { predicates } = operations[target.op];
  if (predicates) return put(fn, target, { ...target, predicate: pick(random, predicates) });
  const alike = operationsAlike.get(signatureOf(target.op))?.filter((op) => op !== target.op);
  const op = alike?.length ? pick(random, alike) : undefined;
  if (!op || !allowsOperation(profile, op)) return undefined;
  const flags = target.flags.filter((flag) => flagsFor(profile, target, op).includes(flag));
  return put(fn, target, { ...target, op, site: undefined, flags });
};

/** Rewrite flags are seldom drawn, since they leave most differences undecided. */
const otherFlag: Mutation = (random, profile, fn, target) => {
  const takesRewriteFlag = chance(random, 4);
  const known = flagsFor(profile, target).filter(
    (flag) => takesRewriteFlag || !isRewriteFlag(flag) || target.flags.includes(flag),
  );
  if (known.length === 0) return undefined;
  const flag = pick(random, known);
  const others = target.flags.filter((other) => other !== flag);
  return put(fn, target, { ...target, flags: target.flags.includes(flag) ? others : [...others, flag] });
};

/** Many folds need one flag on each instruction that they match. */
const flagEverywhere: Mutation = (random, profile, fn) => {
  const flag: Flag = pick(random, valueFlags);
  const takes = (one: Instruction): boolean => flagsFor(profile, one).includes(flag) && !one.flags.includes(flag);
  if (!instructionsOf(fn).some(takes)) return undefined;
  return mapInstructions(fn, (one) => (takes(one) ? { ...one, flags: [...one.flags, flag] } : one));
};

/** A limit of a format, or the negation or neighbour of one of the function's constants; in every lane, or in one. */
const otherConstant: Mutation = (random, profile, fn, target) => {
  const places = freeOperands(target).filter((at) => target.operands[at].kind !== 'local');
  if (target.op === 'is.fpclass' && target.operands[1].kind === 'bits') {
    const { type, bits } = target.operands[1];
    return withOperand(fn, target, 1, constant(type, bits ^ (1n << BigInt(random.nextInt(0, 9)))));
  }
  if (places.length === 0) return undefined;
  const index = pick(random, places);
  const old = target.operands[index];
  const element = elementOf(old.type);
  if (!isNumber(element)) return undefined;
  const present = [target, ...instructionsOf(fn)]
    .flatMap(({ operands }) => operands.flatMap(constantLanes))
    .filter((lane): lane is Bits => lane.kind === 'bits' && lane.type.kind === element.kind);
  const { bits } =
    present.length > 0 && chance(random, 35)
      ? { bits: relatedBits(random, pick(random, present), element) }
      : (drawConstant(random, profile, element) as Bits);
  if (old.kind !== 'aggregate' || chance(random, 65)) return withOperand(fn, target, index, constant(old.type, bits));
  const lane = chance(random, 35) ? poison(element) : constant(element, bits);
  const members = old.members.with(random.nextInt(0, old.members.length - 1), lane);
  return withOperand(fn, target, index, aggregate(old.type, members));
};

/** An earlier value, a new parameter or a constant. */
const otherOperand: Mutation = (random, profile, fn, target) => {
  const places = freeOperands(target);
  if (places.length === 0) return undefined;
  const index = pick(random, places);
  const { type } = target.operands[index];
  const all = instructionsOf(fn);
  const earlier = all.slice(0, all.indexOf(target)).filter(({ name }) => name !== undefined);
  const values = [...fn.parameters.map(({ type, name }) => local(type, name)), ...earlier.map(resultOf)].filter(
    (value) => sameType(value.type, type),
  );
  const roll = random.nextInt(0, 99);
  if (roll < 35 && values.length > 0) return withOperand(fn, target, index, pick(random, values));
  if (roll >= 60) return withOperand(fn, target, index, drawConstant(random, profile, type) as Value);
  const [wider, parameter] = withParameter(fn, type);
  return withOperand(wider, target, index, parameter);
};

const swappedOperands: Mutation = (_random, _profile, fn, target) => {
  const [a, b] = target.operands.slice(-2);
  if (!b || !isOperation(target) || !sameType(a.type, b.type) || operations[target.op].divides) return undefined;
  return put(fn, target, { ...target, operands: [...target.operands.slice(0, -2), b, a] });
};

/** Stores the value too, so that a fold must leave it right for another user. */
export function withStoreOf(fn: IrFunction, target: Instruction, llvmVersion: number): IrFunction | undefined {
  if (!isOperation(target) || elementBits(target.type) % 8 !== 0 || !isNumber(elementOf(target.type))) return undefined;
  const [wider, address] = withParameter(fn, pointerType(0, llvmVersion < 15 ? target.type : undefined));
  const operands = [resultOf(target), address];
  return put(wider, target, [target, { op: 'store', name: undefined, type: voidType, operands, flags: [], align: 1 }]);
}

const extraUse: Mutation = (_random, { llvmVersion }, fn, target) => withStoreOf(fn, target, llvmVersion);

const steps = weighted<OperationName>([
  ['fneg', 5],
  ['fabs', 4],
  ['fpext', 3],
  ['copysign', 2],
  ['fadd', 1],
  ['fsub', 1],
  ['fmul', 2],
  ['fdiv', 1],
  ['canonicalize', 1],
  ['select', 2],
]);

/** Passes a float operand through one more step. */
const extraStep: Mutation = (random, profile, given, target) => {
  const index = target.operands.findLastIndex(({ type }, at) => formatOf(type) && (at === 0 || chance(random, 50)));
  if (index < 0 || target.op === 'phi') return undefined;
  const operand = target.operands[index];
  const element = elementOf(operand.type);
  const op = pick(random, steps);
  const isBinary = operations[op].operands.length > 1;
  const [fn, other] =
    isBinary && chance(random, 40)
      ? withParameter(given, operand.type)
      : [given, drawConstant(random, profile, operand.type) as Value];
  const pair = chance(random, 70) ? [operand, other] : [other, operand];
  const flags = drawFlags(random, profile, op, operand.type);
  let stepped = operand;
  const prepared = rewriteInstructions(fn, (instruction, builder) => {
    if (instruction !== target) return undefined;
    if (op === 'select') {
      const test = builder.operation('fcmp', pair, { predicate: pick(random, operations.fcmp.predicates ?? []) });
      stepped = builder.operation(op, [test, operand, other], { flags });
    } else if (op !== 'fpext') stepped = builder.operation(op, isBinary ? pair : [operand], { flags });
    else if (elementBits(element) > 16)
      stepped = builder.cast('fpext', builder.cast('fptrunc', operand, profile.narrow), element);
    else
      stepped = builder.cast('fptrunc', builder.cast('fpext', operand, pick(random, [floatType, doubleType])), element);
    return undefined;
  });
  return withOperand(prepared, target, index, stepped);
};

const mutations = weighted<Mutation>([
  [otherFlag, 12],
  [flagEverywhere, 2],
  [otherOperation, 6],
  [otherConstant, 8],
  [otherOperand, 3],
  [swappedOperands, 3],
  [extraUse, 1],
  [extraStep, 3],
  [otherStep, 4],
  [stepBefore, 2],
  [stepAfter, 3],
]);

export function mutateOnce(random: Random, profile: Profile, fn: IrFunction): IrFunction | undefined {
  const all = instructionsOf(fn);
  // A change to a loop's integers would mostly make it endless, and one to an address UB.
  const isPlain = all.every((one) => isOperation(one) || one.op === 'ret');
  const targets = all.filter((one) => one.operands.length > 0 && (isFloatWork(one) || (isPlain && one.op !== 'ret')));
  const target = targets.length > 0 ? pick(random, targets) : undefined;
  const mutation = pick(random, mutations);
  if (!target || (isTerminator(target) && mutation !== extraStep && targets.length > 1)) return undefined;
  return (isTerminator(target) ? extraStep : mutation)(random, profile, fn, target);
}
