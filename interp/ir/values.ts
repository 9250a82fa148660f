import { fromNumber } from '../float/arithmetic.ts';
import { wellFormed } from '../float/format.ts';
import { type RoundingMode, roundingModes } from '../float/round.ts';
import { type SmallFormat, smallFormats } from '../float/small-formats.ts';
import type { Instruction } from './instructions.ts';
import { elementOf, isNumber, memberCount, memberOf, metadataType, type NumberType, type Type } from './types.ts';

/** A parameter or an instruction's result, by name, without the `%`. */
interface Local {
  readonly kind: 'local';
  readonly type: Type;
  readonly name: string;
}
/** The address of a global variable or function, by name, without the `@`. */
export interface GlobalAddress {
  readonly kind: 'global';
  readonly type: Type;
  readonly name: string;
}
/** An integer or float constant, as an unsigned bit pattern. */
export interface Bits {
  readonly kind: 'bits';
  readonly type: NumberType;
  readonly bits: bigint;
}
/** `zero` is `zeroinitializer` or `null`; a zero integer or float is always `Bits`. */
interface Filler {
  readonly kind: 'undef' | 'poison' | 'zero';
  readonly type: Type;
}
/** A constant vector, array or struct. A scalable vector is a splat, with the members of its shortest form. */
export interface Aggregate {
  readonly kind: 'aggregate';
  readonly type: Type;
  readonly members: readonly Value[];
}
/** An array of `i8` written as `c"..."`. */
interface ByteString {
  readonly kind: 'string';
  readonly type: Type;
  readonly bytes: Uint8Array;
}
interface ConstantExpression {
  readonly kind: 'expression';
  readonly type: Type;
  readonly instruction: Instruction;
}
/** Kept only as text: metadata, inline assembly, a `ppc_fp128` literal. */
interface Verbatim {
  readonly kind: 'verbatim';
  readonly type: Type;
  readonly text: string;
}

export type Value = Local | GlobalAddress | Bits | Filler | Aggregate | ByteString | ConstantExpression | Verbatim;

export const local = (type: Type, name: string): Local => ({ kind: 'local', type, name });
export const globalAddress = (type: Type, name: string): GlobalAddress => ({ kind: 'global', type, name });
export const undef = (type: Type): Value => ({ kind: 'undef', type });
export const poison = (type: Type): Value => ({ kind: 'poison', type });
export const zero = (type: Type): Value => (isNumber(type) ? { kind: 'bits', type, bits: 0n } : { kind: 'zero', type });
export const aggregate = (type: Type, members: readonly Value[]): Aggregate => ({ kind: 'aggregate', type, members });

/** A number, or a vector with it in every lane. A negative `bits` is taken as two's complement. */
export function constant(type: Type, bits: bigint): Value {
  if (type.kind === 'vector') return aggregate(type, new Array<Value>(type.length).fill(constant(type.element, bits)));
  if (!isNumber(type)) throw new TypeError(`${type.text} has no numeric constants`);
  const own = BigInt.asUintN(type.widthBits, bits);
  return { kind: 'bits', type, bits: type.kind === 'float' ? wellFormed(type.format, own) : own };
}

/** As `constant`, from a value rather than its bits. */
export function numberConstant(type: Type, value: number): Value {
  const element = elementOf(type);
  return constant(type, element.kind === 'float' ? fromNumber(element.format, value) : BigInt(value));
}

export function roundingMetadata(mode: RoundingMode): Value {
  return { kind: 'verbatim', type: metadataType, text: `!"round.${mode}"` };
}

/** The mode that a metadata operand names; undefined for `round.dynamic` or anything else. */
export function roundingModeOf(value: Value): RoundingMode | undefined {
  return roundingModes.find((mode) => value.kind === 'verbatim' && value.text === `!"round.${mode}"`);
}

export function formatMetadata({ name }: SmallFormat): Value {
  return { kind: 'verbatim', type: metadataType, text: `!"${name}"` };
}

/** The small format that a metadata operand names, if it is one that is modelled. */
export function smallFormatOf(value: Value): SmallFormat | undefined {
  return value.kind === 'verbatim'
    ? Object.values(smallFormats).find(({ name }) => value.text === `!"${name}"`)
    : undefined;
}

/** The elements or fields of a constant vector, array or struct, however it is written. Else undefined. */
export function membersOf(value: Value): readonly Value[] | undefined {
  if (value.kind === 'aggregate') return value.members;
  if (!memberOf(value.type, 0)) return undefined;
  const typeAt = (index: number): Type => memberOf(value.type, index) ?? value.type;
  if (value.kind === 'string') return Array.from(value.bytes, (byte) => constant(typeAt(0), BigInt(byte)));
  if (value.kind !== 'undef' && value.kind !== 'poison' && value.kind !== 'zero') return undefined;
  const fill = { undef, poison, zero }[value.kind];
  return Array.from({ length: memberCount(value.type) }, (_, index) => fill(typeAt(index)));
}

/** A constant as one scalar a lane. A value that is not spelled out, such as a local, stays whole. */
export function constantLanes(value: Value): readonly Value[] {
  if (value.kind === 'bits') return [value];
  const isEmpty = (value.type.kind === 'struct' || value.type.kind === 'array') && memberCount(value.type) === 0;
  return isEmpty ? [] : (membersOf(value)?.flatMap(constantLanes) ?? [value]);
}

/** Calls `visit` on the value and on every value inside it. */
export function visitValue(value: Value, visit: (part: Value) => void): void {
  visit(value);
  if (value.kind === 'aggregate') for (const member of value.members) visitValue(member, visit);
  if (value.kind === 'expression') for (const operand of value.instruction.operands) visitValue(operand, visit);
}
