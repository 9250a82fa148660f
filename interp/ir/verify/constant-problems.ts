import type { Module } from '../module.ts';
import { spellName } from '../names.ts';
import { spellValue } from '../print-value.ts';
import { i8, isScalableVector, memberCount, memberOf, sameType } from '../types.ts';
import type { Aggregate, GlobalAddress, Value } from '../values.ts';
import { instructionProblem } from './instruction-problems.ts';

function globalProblem(module: Module, { name, type }: GlobalAddress): string | undefined {
  const variable = module.globals.get(name);
  const known = variable || module.functions.has(name) || module.aliases.has(name) || name.startsWith('llvm.');
  if (!known) return `@${spellName(name)} is not defined`;
  if (type.kind !== 'pointer') return `@${spellName(name)} is a pointer, not ${type.text}`;
  if (!variable || variable.addressSpace === type.addressSpace) return undefined;
  return `@${spellName(name)} is in address space ${variable.addressSpace}, not ${type.addressSpace}`;
}

function aggregateProblem(module: Module, { type, members }: Aggregate): string | undefined {
  const hasMembers = type.kind === 'struct' ? !type.opaque : type.kind === 'array' || type.kind === 'vector';
  if (!hasMembers || members.length !== memberCount(type)) {
    return `a constant with ${members.length} members is not a value of type ${type.text}`;
  }
  if (isScalableVector(type) && members.some((member) => spellValue(member) !== spellValue(members[0])))
    return `a constant of type ${type.text} must have the same value in each lane`;
  for (let index = 0; index < members.length; index++) {
    const member = members[index];
    if (!sameType(member.type, memberOf(type, index) ?? type)) {
      return `member ${index} of a constant of type ${type.text} cannot be ${member.type.text}`;
    }
    const problem = member === members[index - 1] ? undefined : constantProblem(module, member);
    if (problem) return problem;
  }
  return undefined;
}

/** Why the value is not a constant of its type, or undefined if it is one. */
export function constantProblem(module: Module, value: Value): string | undefined {
  const { type } = value;
  if (type.kind === 'void' || type.kind === 'function') return `no value has the type ${type.text}`;
  switch (value.kind) {
    case 'local':
      return `%${spellName(value.name)} is not a constant`;
    case 'global':
      return globalProblem(module, value);
    case 'bits':
      return BigInt.asUintN(value.type.widthBits, value.bits) === value.bits
        ? undefined
        : `the bits ${value.bits} do not fit ${type.text}`;
    case 'aggregate':
      return aggregateProblem(module, value);
    case 'string':
      return type.kind === 'array' && type.element === i8 && type.length === value.bytes.length
        ? undefined
        : `a string of ${value.bytes.length} bytes is not a value of type ${type.text}`;
    case 'expression': {
      const { instruction } = value;
      for (const operand of instruction.operands) {
        const problem = constantProblem(module, operand);
        if (problem) return problem;
      }
      if (sameType(instruction.type, type)) return instructionProblem(instruction);
      return `this ${instruction.op} gives ${instruction.type.text}, not ${type.text}`;
    }
    default:
      return undefined;
  }
}
