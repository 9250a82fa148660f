import { convertLosslessly, toNumber } from '../float/arithmetic.ts';
import { double, type FloatFormat, inLiteralOrder } from '../float/format.ts';
import { allFlags, type Flag, fastMathFlags } from './flags.ts';
import { type Instruction, isOperation } from './instructions.ts';
import { escapeBytes, spellName } from './names.ts';
import { operations } from './operations.ts';
import { isScalableVector, spellStruct } from './types.ts';
import type { Aggregate, Bits, Value } from './values.ts';

/** Gives a local's printed name, so that numbered values can be renumbered. */
export type LocalNamer = (name: string) => string;

const hex = (bits: bigint, digits: number): string => bits.toString(16).toUpperCase().padStart(digits, '0');

function spellFloat(format: FloatFormat, bits: bigint): string {
  if (format.hexPrefix)
    return `${format.hexPrefix}${hex(inLiteralOrder(format, bits), Math.ceil(format.widthBits / 4))}`;
  const value = toNumber(format, bits);
  if (Math.abs(value) < 1e9 && Number.isInteger(value * 1024) && !Object.is(value, -0)) {
    return Number.isInteger(value) ? `${value}.0` : `${value}`;
  }
  return `0x${hex(convertLosslessly(format, double, bits) ?? bits, 16)}`;
}

function spellBits({ type, bits }: Bits): string {
  if (type.kind === 'float') return spellFloat(type.format, bits);
  return type.widthBits === 1 ? String(bits === 1n) : String(BigInt.asIntN(type.widthBits, bits));
}

/** The flags, each after a space. */
export function spellFlags(flags: readonly Flag[]): string {
  if (flags.length === 0) return '';
  if (flags.length === fastMathFlags.length && fastMathFlags.every((flag) => flags.includes(flag))) return ' fast';
  return allFlags.map((flag) => (flags.includes(flag) ? ` ${flag}` : '')).join('');
}

function spellAggregate({ type, members }: Aggregate): string {
  const spelled = members.map((member) => spellTyped(member));
  if (isScalableVector(type)) return `splat (${spelled[0]})`;
  if (type.kind === 'struct') return spellStruct(spelled, type.packed);
  return type.kind === 'vector' ? `<${spelled.join(', ')}>` : `[${spelled.join(', ')}]`;
}

function spellExpression(instruction: Instruction): string {
  const parts = instruction.operands.map((operand) => spellTyped(operand));
  if (instruction.op === 'getelementptr') parts.unshift(instruction.indexed.text);
  const operation = isOperation(instruction) ? instruction : undefined;
  const predicate = operation?.predicate ? ` ${operation.predicate}` : '';
  const target = operation && operations[operation.op].syntax === 'cast' ? ` to ${instruction.type.text}` : '';
  return `${instruction.op}${spellFlags(instruction.flags)}${predicate} (${parts.join(', ')}${target})`;
}

export function spellValue(value: Value, nameLocal: LocalNamer = spellName): string {
  switch (value.kind) {
    case 'local':
      return `%${nameLocal(value.name)}`;
    case 'global':
      return `@${spellName(value.name)}`;
    case 'bits':
      return spellBits(value);
    case 'undef':
    case 'poison':
      return value.kind;
    case 'zero':
      return value.type.kind === 'pointer' ? 'null' : 'zeroinitializer';
    case 'aggregate':
      return spellAggregate(value);
    case 'string':
      return `c"${escapeBytes(value.bytes)}"`;
    case 'expression':
      return spellExpression(value.instruction);
    case 'verbatim':
      return value.text;
  }
}

export function spellTyped(value: Value, nameLocal: LocalNamer = spellName): string {
  return `${value.type.text} ${spellValue(value, nameLocal)}`;
}
