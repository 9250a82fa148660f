import { type FloatFormat, type FormatName, formats } from '../float/format.ts';
import { spellName } from './names.ts';

interface Spelled {
  /** The type as LLVM prints it. */
  readonly text: string;
}

interface VoidType extends Spelled {
  readonly kind: 'void';
}
export interface IntType extends Spelled {
  readonly kind: 'int';
  readonly widthBits: number;
}
export interface FloatType extends Spelled {
  readonly kind: 'float';
  readonly widthBits: number;
  readonly format: FloatFormat;
}
export interface PointerType extends Spelled {
  readonly kind: 'pointer';
  readonly addressSpace: number;
  /** Only for the typed pointers of LLVM 13 and 14. It is printed, and means nothing. */
  readonly pointee: Type | undefined;
}
interface VectorType extends Spelled {
  readonly kind: 'vector';
  readonly length: number;
  readonly element: Type;
  readonly scalable: boolean;
}
interface ArrayType extends Spelled {
  readonly kind: 'array';
  readonly length: number;
  readonly element: Type;
}
export interface StructType extends Spelled {
  readonly kind: 'struct';
  readonly name: string | undefined;
  readonly fields: readonly Type[];
  readonly packed: boolean;
  /** A named struct without a body. */
  readonly opaque: boolean;
}
export interface FunctionType extends Spelled {
  readonly kind: 'function';
  readonly result: Type;
  readonly parameters: readonly Type[];
  readonly variadic: boolean;
}
/** Read and printed but not modelled: `ppc_fp128`, `token`, `metadata` and so on. */
interface OtherType extends Spelled {
  readonly kind: 'other';
}

export type NumberType = IntType | FloatType;
export type ScalarType = NumberType | PointerType;
export type Type = ScalarType | VoidType | VectorType | ArrayType | StructType | FunctionType | OtherType;

export const voidType: VoidType = { kind: 'void', text: 'void' };
export const otherType = (text: string): OtherType => ({ kind: 'other', text });
export const metadataType: OtherType = otherType('metadata');

const intTypes: IntType[] = [];

export function intType(widthBits: number): IntType {
  intTypes[widthBits] ??= { kind: 'int', text: `i${widthBits}`, widthBits };
  return intTypes[widthBits];
}

export const i1: IntType = intType(1);
export const i8: IntType = intType(8);
export const i16: IntType = intType(16);
export const i32: IntType = intType(32);
export const i64: IntType = intType(64);

export const floatTypes = Object.fromEntries(
  Object.values(formats).map((format): [FormatName, FloatType] => [
    format.name,
    { kind: 'float', text: format.name, widthBits: format.widthBits, format },
  ]),
) as Readonly<Record<FormatName, FloatType>>;
export const {
  half: halfType,
  bfloat: bfloatType,
  float: floatType,
  double: doubleType,
  x86_fp80: fp80Type,
  fp128: fp128Type,
} = floatTypes;

export function pointerType(addressSpace = 0, pointee: Type | undefined = undefined): PointerType {
  const space = addressSpace === 0 ? '' : ` addrspace(${addressSpace})`;
  return { kind: 'pointer', text: pointee ? `${pointee.text}${space}*` : `ptr${space}`, addressSpace, pointee };
}

export function vectorType(length: number, element: Type, scalable = false): VectorType {
  return {
    kind: 'vector',
    text: `<${scalable ? 'vscale x ' : ''}${length} x ${element.text}>`,
    length,
    element,
    scalable,
  };
}

export function arrayType(length: number, element: Type): ArrayType {
  return { kind: 'array', text: `[${length} x ${element.text}]`, length, element };
}

/** Wraps the printed fields of a struct type or constant in its braces. */
export function spellStruct(fields: readonly string[], packed: boolean): string {
  const body = fields.length === 0 ? '{}' : `{ ${fields.join(', ')} }`;
  return packed ? `<${body}>` : body;
}

export function structType(fields: readonly Type[], packed = false, name: string | undefined = undefined): StructType {
  const text =
    name === undefined
      ? spellStruct(
          fields.map((field) => field.text),
          packed,
        )
      : `%${spellName(name)}`;
  return { kind: 'struct', text, name, fields, packed, opaque: false };
}

export function functionType(result: Type, parameters: readonly Type[], variadic = false): FunctionType {
  const list = [...parameters.map((parameter) => parameter.text), ...(variadic ? ['...'] : [])];
  return { kind: 'function', text: `${result.text} (${list.join(', ')})`, result, parameters, variadic };
}

const sameTypes = (a: readonly Type[], b: readonly Type[]): boolean =>
  a.length === b.length && a.every((type, index) => sameType(type, b[index]));

/** Pointers are alike whatever they point to, as they are for LLVM 17 and later. */
export function sameType(a: Type, b: Type): boolean {
  if (a === b || a.text === b.text) return true;
  if (a.kind === 'pointer' && b.kind === 'pointer') return a.addressSpace === b.addressSpace;
  if ((a.kind === 'vector' && b.kind === 'vector') || (a.kind === 'array' && b.kind === 'array')) {
    return (
      a.length === b.length && a.text.startsWith('<v') === b.text.startsWith('<v') && sameType(a.element, b.element)
    );
  }
  if (a.kind === 'struct' && b.kind === 'struct') {
    return a.name === undefined && b.name === undefined && a.packed === b.packed && sameTypes(a.fields, b.fields);
  }
  return false;
}

export const isNumber = (type: Type): type is NumberType => type.kind === 'int' || type.kind === 'float';

/** A vector's element; any other type is its own. */
export const elementOf = (type: Type): Type => (type.kind === 'vector' ? type.element : type);

/** The type with the same vector shape and another element. */
export function withElement(type: Type, element: Type): Type {
  return type.kind === 'vector' ? vectorType(type.length, element, type.scalable) : element;
}

export function formatOf(type: Type): FloatFormat | undefined {
  const element = elementOf(type);
  return element.kind === 'float' ? element.format : undefined;
}

/** The width of an integer or float, or of a vector's element; 0 for anything else. */
export function elementBits(type: Type): number {
  const element = elementOf(type);
  return isNumber(element) ? element.widthBits : 0;
}

/** The type of one element or field of a vector, array or struct. */
export function memberOf(type: Type, index: number): Type | undefined {
  if (type.kind === 'struct') return type.fields[index];
  return (type.kind === 'vector' || type.kind === 'array') && index < type.length ? type.element : undefined;
}

export function memberCount(type: Type): number {
  if (type.kind === 'struct') return type.fields.length;
  return type.kind === 'vector' || type.kind === 'array' ? type.length : 0;
}

/** The types that this one is directly made of. What a typed pointer points to is not among them. */
export function partsOf(type: Type): readonly Type[] {
  if (type.kind === 'struct') return type.fields;
  if (type.kind === 'function') return [type.result, ...type.parameters];
  return type.kind === 'vector' || type.kind === 'array' ? [type.element] : [];
}

/** The first type in this one, itself included, that passes the test. */
export function findType(type: Type, test: (part: Type) => boolean, seen?: Set<Type>): Type | undefined {
  if (test(type)) return type;
  // Named structs can share parts, which would make the walk exponential.
  const visited = seen ?? (type.kind === 'struct' ? new Set<Type>() : undefined);
  if (visited?.has(type)) return undefined;
  visited?.add(type);
  for (const part of partsOf(type)) {
    const found = findType(part, test, visited);
    if (found) return found;
  }
  return undefined;
}

export const holdsPointer = (type: Type): boolean =>
  !isNumber(type) && findType(type, ({ kind }) => kind === 'pointer') !== undefined;

export const isScalableVector = (type: Type): boolean => type.kind === 'vector' && type.scalable;

export const holdsScalable = (type: Type): boolean =>
  type.kind === 'vector' ? type.scalable : !isNumber(type) && findType(type, isScalableVector) !== undefined;

const structLaneCounts = new WeakMap<StructType, number>();

/** Both engines hold any value as a flat list of lanes: its scalars, in order, at whatever depth. */
export function laneCount(type: Type): number {
  if (type.kind === 'vector' || type.kind === 'array') return type.length * laneCount(type.element);
  if (type.kind !== 'struct') return type.kind === 'void' ? 0 : 1;
  const count = structLaneCounts.get(type) ?? type.fields.reduce((total, field) => total + laneCount(field), 0);
  structLaneCounts.set(type, count);
  return count;
}

/** The type of each lane. The type must hold only modelled scalars. */
export function laneTypes(type: Type): ScalarType[] {
  if (isNumber(type) || type.kind === 'pointer') return [type];
  if (type.kind === 'struct') return type.fields.flatMap(laneTypes);
  if (type.kind !== 'vector' && type.kind !== 'array') return [];
  const element = laneTypes(type.element);
  return Array.from({ length: type.length * element.length }, (_, lane) => element[lane % element.length]);
}

/** The member that `extractvalue` indices select, and where its lanes start. Undefined if they select nothing. */
export function locateMember(type: Type, indices: readonly number[]): { type: Type; firstLane: number } | undefined {
  let current = type;
  let firstLane = 0;
  for (const index of indices) {
    const member = current.kind === 'vector' ? undefined : memberOf(current, index);
    if (!member) return undefined;
    if (current.kind === 'struct') for (const field of current.fields.slice(0, index)) firstLane += laneCount(field);
    else firstLane += index * laneCount(member);
    current = member;
  }
  return { type: current, firstLane };
}

/** For a target whose pointers have 64 bits. */
export const scalarBits = (type: Type): number => (type.kind === 'int' || type.kind === 'float' ? type.widthBits : 64);
