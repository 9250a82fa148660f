import type { Builder } from '../../interp/ir/builder.ts';
import { type Instruction, mapUses, type Operation } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf, mapBodies } from '../../interp/ir/module.ts';
import type { OperationName } from '../../interp/ir/operations.ts';
import { operations } from '../../interp/ir/operations.ts';
import { mapInstructions, rewriteInstructions } from '../../interp/ir/rewrite.ts';
import { elementOf, type FloatType, floatType, halfType, i16, withElement } from '../../interp/ir/types.ts';
import { aggregate, constantLanes, membersOf, poison, type Value } from '../../interp/ir/values.ts';
import { exactWidth, isFused } from './exact-width.ts';
import { holdsHalf } from './half-types.ts';
import type { Pass } from './pass.ts';
import { promote } from './promote.ts';

const nativeFromSm53: readonly OperationName[] = ['fadd', 'fsub', 'fmul', 'fma', 'fmuladd', 'fcmp'];

function wideType(instruction: Operation, narrow: FloatType, option: string): FloatType | undefined {
  const { op } = instruction;
  if (narrow !== halfType || operations[op].converts || (option === 'sm_53' && nativeFromSm53.includes(op)))
    return undefined;
  return option === 'fma-via-float' && isFused(instruction) ? floatType : exactWidth(instruction);
}

function isImmediate(value: Value): boolean {
  const spelled = value.kind === 'bits' || value.kind === 'zero' || value.kind === 'aggregate';
  return (
    spelled &&
    holdsHalf(value.type) &&
    constantLanes(value).some((lane) => lane.kind === 'bits' && lane.type === halfType)
  );
}

/** Makes a constant from the 16 bits of each of its halves. */
function materialise(builder: Builder, value: Value): Value {
  if (!isImmediate(value) || (value.type.kind === 'vector' && value.type.scalable)) return value;
  const members = membersOf(value) ?? [];
  if (elementOf(value.type) !== halfType) {
    const rest = aggregate(
      value.type,
      members.map((member) => (isImmediate(member) ? poison(member.type) : member)),
    );
    const insert = (whole: Value, member: Value, index: number): Value =>
      isImmediate(member) ? builder.insertValue(whole, materialise(builder, member), [index]) : whole;
    return members.reduce(insert, rest);
  }
  if (members.some(({ kind }) => kind === 'expression')) return value;
  const asBits = (lane: Value): Value => ({ ...lane, type: i16 });
  const bits = value.kind === 'bits' ? asBits(value) : aggregate(withElement(value.type, i16), members.map(asBits));
  return builder.cast('bitcast', bits, halfType);
}

function withoutImmediates(fn: IrFunction): IrFunction {
  const phis = instructionsOf(fn).filter(({ op, operands }) => op === 'phi' && operands.some(isImmediate));
  const incoming = new Map<string, Value>();
  const changed = new Map<Instruction, Instruction>();
  const prepared = rewriteInstructions(fn, (instruction, builder, { label }) => {
    // A phi's constant is made at the end of the block that it comes from.
    for (const phi of instruction.op === 'br' || instruction.op === 'switch' ? phis : []) {
      const operand = phi.op === 'phi' ? phi.operands[phi.labels.indexOf(label)] : undefined;
      if (operand) incoming.set(`${phi.name} ${label}`, materialise(builder, operand));
    }
    if (instruction.op !== 'phi' && instruction.operands.some(isImmediate)) {
      changed.set(
        instruction,
        mapUses(instruction, (value) => materialise(builder, value)),
      );
    }
    return undefined;
  });
  return mapInstructions(prepared, (instruction) => {
    if (instruction.op !== 'phi') return changed.get(instruction) ?? instruction;
    const { name, labels, operands } = instruction;
    return {
      ...instruction,
      operands: operands.map((operand, at) => incoming.get(`${name} ${labels[at]}`) ?? operand),
    };
  });
}

export const legalizeF16: Pass = {
  description: 'Promotes the half operations that an NVIDIA GPU lacks, and makes each half constant from its bits',
  options: {
    sm_53: 'The default: add, sub, mul, fma and compares stay native',
    sm_52: 'All arithmetic goes through float, and fma through double',
    'no-f16-math': 'The same as sm_52',
    'fma-via-float': 'Fault: as sm_52, but fma goes through float and rounds twice',
  },
  run: (module, option = 'sm_53') =>
    mapBodies(module, (fn) =>
      withoutImmediates(promote(fn, { wideType: (instruction, narrow) => wideType(instruction, narrow, option) })),
    ),
};
