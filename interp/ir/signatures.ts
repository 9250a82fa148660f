import { formats } from '../float/format.ts';
import {
  isFloatOperation,
  isOperationName,
  llvmName,
  type OperationName,
  operations,
  type Slot,
} from './operations.ts';
import {
  elementBits,
  elementOf,
  type FunctionType,
  i1,
  i16,
  isNumber,
  isScalableVector,
  laneCount,
  sameType,
  structType,
  type Type,
  vectorType,
  withElement,
} from './types.ts';

export function holdsFloats(type: Type): boolean {
  const element = elementOf(type);
  return element.kind === 'float' || element.text === 'ppc_fp128';
}
const holdsIntegers = (type: Type): boolean => elementOf(type).kind === 'int';
const holdsPointers = (type: Type): boolean => elementOf(type).kind === 'pointer';
const isValue = (type: Type): boolean => type.kind !== 'void' && type.kind !== 'function';
const isBool = (type: Type): boolean => elementOf(type) === i1;

const slotRules: Readonly<Record<Slot, readonly [expected: string, accepts: (type: Type) => boolean]>> = {
  F: ['a floating-point type', holdsFloats],
  G: ['a floating-point type', holdsFloats],
  I: ['an integer type', holdsIntegers],
  J: ['an integer type', holdsIntegers],
  P: ['a pointer type', holdsPointers],
  Q: ['a pointer type', holdsPointers],
  C: ['an integer or pointer type', (type) => holdsIntegers(type) || holdsPointers(type)],
  T: ['a value', isValue],
  U: ['a value', isValue],
  V: ['a vector', (type) => type.kind === 'vector'],
  W: ['a vector', (type) => type.kind === 'vector'],
  N: ['a scalar integer', (type) => type.kind === 'int'],
  exponent: ['an integer type', holdsIntegers],
  element: ['a scalar', (type) => type.kind !== 'vector'],
  bool: ['i1', isBool],
  condition: ['i1', isBool],
  i16: ['i16', (type) => type === i16],
  '#i1': ['i1', (type) => type === i1],
  '#i32': ['i32', (type) => type.text === 'i32'],
  '#mask': ['a vector of i32', (type) => type.kind === 'vector' && type.element.text === 'i32'],
  '#rounding': ['metadata', (type) => type.text === 'metadata'],
  '#format': ['metadata', (type) => type.text === 'metadata'],
};

const lanewiseSlots: ReadonlySet<Slot> = new Set<Slot>(['F', 'G', 'I', 'J', 'P', 'Q', 'C', 'bool', 'i16']);
const vectorLength = (type: Type): number => (type.kind === 'vector' ? type.length : 0);
const sameShape = (a: Type, b: Type): boolean =>
  vectorLength(a) === vectorLength(b) && isScalableVector(a) === isScalableVector(b);

/** Each slot of the signature with the type that fills it, results first. */
function filledSlots(op: OperationName, result: Type, operands: readonly Type[]): [Slot, Type][] | undefined {
  const declaration = operations[op];
  const results = declaration.result.length > 1 && result.kind === 'struct' ? result.fields : [result];
  if (results.length !== declaration.result.length || operands.length !== declaration.operands.length) return undefined;
  const types = [...results, ...operands];
  return [...declaration.result, ...declaration.operands].map((slot, index) => [slot, types[index]]);
}

function bitcastProblem(result: Type, operand: Type): string | undefined {
  const unmodelled = elementOf(result).kind === 'other' || elementOf(operand).kind === 'other';
  const bothPointers = holdsPointers(result) && holdsPointers(operand) && laneCount(result) === laneCount(operand);
  const bothNumbers = isNumber(elementOf(result)) && isNumber(elementOf(operand));
  const sameSize = laneCount(result) * elementBits(result) === laneCount(operand) * elementBits(operand);
  const scalesAlike = isScalableVector(result) === isScalableVector(operand);
  return unmodelled || (scalesAlike && (bothPointers || (bothNumbers && sameSize)))
    ? undefined
    : `cannot bitcast ${operand.text} to ${result.text}`;
}

/** Why these types do not fit the operation, or undefined if they do. */
export function signatureProblem(op: OperationName, result: Type, operands: readonly Type[]): string | undefined {
  const { width, step, operands: operandSlots } = operations[op];
  const name = llvmName(op);
  const filled = filledSlots(op, result, operands);
  if (!filled) return `${name} takes ${operandSlots.length} operands and cannot return ${result.text} from these`;
  const bound: Partial<Record<Slot, Type>> = {};
  let shape: Type | undefined;
  for (const [slot, type] of filled) {
    const [expected, accepts] = slotRules[slot];
    if (!accepts(type)) return `${name} needs ${expected} where it has ${type.text}`;
    const earlier = bound[slot];
    if (earlier && !sameType(earlier, type)) return `${name} mixes ${earlier.text} and ${type.text}`;
    bound[slot] = type;
    if (!lanewiseSlots.has(slot) && !(slot === 'exponent' && type.kind === 'vector')) continue;
    shape ??= type;
    if (!sameShape(shape, type)) return `${name} mixes the shapes of ${shape.text} and ${type.text}`;
  }
  const { V, W, T, element, condition } = bound;
  const part = element ?? (W && elementOf(W));
  if (V && part && !sameType(elementOf(V), part)) return `${name} mixes ${V.text} and ${part.text}`;
  if (V && step) {
    const [expected, accepts] = slotRules[isFloatOperation(step) ? 'F' : 'I'];
    if (!accepts(V)) return `${name} needs ${expected} where it has ${V.text}`;
  }
  if (condition?.kind === 'vector' && T && !sameShape(T, condition)) {
    return `${name} mixes the shapes of ${condition.text} and ${T.text}`;
  }
  const [to, from] = [elementBits(result), elementBits(operands[0])];
  if (width && to > 0 && from > 0 && (width === 'wider' ? to <= from : to >= from)) {
    return `${name} needs a result ${width} than ${operands[0].text}, not ${result.text}`;
  }
  return op === 'bitcast' ? bitcastProblem(result, operands[0]) : undefined;
}

/** The result type that the operands imply, or undefined if it must be given, as for a cast. */
export function impliedResult(op: OperationName, operands: readonly Type[]): Type | undefined {
  const declaration = operations[op];
  const operandIn = (slot: Slot): Type | undefined => operands[declaration.operands.indexOf(slot)];
  const results = declaration.result.map((slot): Type | undefined => {
    if (slot === 'bool') return withElement(operands[0], i1);
    if (slot === 'i16') return i16;
    if (slot === 'element') return elementOf(operandIn('V') ?? operands[0]);
    if (slot !== 'W') return operandIn(slot);
    const mask = operands[2];
    return vectorType(vectorLength(mask), elementOf(operands[0]), mask.kind === 'vector' && mask.scalable);
  });
  if (!results.every((type) => type !== undefined)) return undefined;
  return results.length === 1 ? results[0] : structType(results);
}

export function argumentsFit({ parameters, variadic }: FunctionType, given: readonly { type: Type }[]): boolean {
  const countFits = variadic ? given.length >= parameters.length : given.length === parameters.length;
  return countFits && parameters.every((parameter, index) => sameType(parameter, given[index].type));
}

const mangledFloats: Readonly<Record<string, string>> = {
  ...Object.fromEntries(Object.values(formats).map(({ name, suffix }) => [name, suffix])),
  ppc_fp128: 'ppcf128',
};

/** A type as it appears in the name of an intrinsic: `v4f16`. */
export function mangle(type: Type): string {
  if (type.kind === 'vector') return `${type.scalable ? 'nx' : ''}v${type.length}${mangle(type.element)}`;
  if (type.kind === 'pointer') return `p${type.addressSpace}${type.pointee ? mangle(type.pointee) : ''}`;
  return mangledFloats[type.text] ?? type.text;
}

/** The full name of an intrinsic operation at these types: `llvm.fma.v4f16`. */
export function intrinsicName(op: OperationName, result: Type, operands: readonly Type[]): string {
  const overloaded = new Map(filledSlots(op, result, operands)?.filter(([slot]) => /^[A-Z]$/.test(slot)));
  return ['llvm', llvmName(op), ...[...overloaded.values()].map(mangle)].join('.');
}

const elementSuffixes = ['i\\d+', ...Object.values(mangledFloats)].join('|');
const typeSuffixes = new RegExp(`(?:\\.(?:(?:nx)?v\\d+)?(?:${elementSuffixes}))*$`);

export const withoutTypeSuffixes = (name: string): string => name.replace(typeSuffixes, '');

/** The operation that a callee names, if it is an intrinsic of the table. */
export function intrinsicOperation(callee: string): OperationName | undefined {
  if (!callee.startsWith('llvm.')) return undefined;
  const stem = withoutTypeSuffixes(callee.slice('llvm.'.length));
  const op = stem === 'trunc' ? 'ftrunc' : stem;
  return isOperationName(op) && operations[op].syntax === 'intrinsic' && llvmName(op) === stem ? op : undefined;
}
