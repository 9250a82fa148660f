import { inputLimits } from '../../base/limits.ts';
import {
  arrayType,
  floatTypes,
  functionType,
  intType,
  metadataType,
  otherType,
  pointerType,
  structType,
  type Type,
  vectorType,
  voidType,
} from '../types.ts';
import { readParenthesised } from './raw-text.ts';
import type { IrReader } from './reader.ts';

const opaquePointer = pointerType();
const unmodelledTypes = ['ppc_fp128', 'x86_mmx', 'x86_amx', 'label', 'token'].map(otherType);
const commonIntegers = [1, 8, 16, 32, 64].map(intType);
const simpleTypes: ReadonlyMap<string, Type> = new Map(
  [voidType, metadataType, opaquePointer, ...Object.values(floatTypes), ...commonIntegers, ...unmodelledTypes].map(
    (type) => [type.text, type],
  ),
);
/** Integers, and the byte types that came after LLVM 22. */
const sizedWord = /^[ib]\d+$/;

export const isTypeWord = (word: string): boolean => simpleTypes.has(word) || word === 'target' || sizedWord.test(word);

export const pointerIn = (addressSpace: number): Type =>
  addressSpace === 0 ? opaquePointer : pointerType(addressSpace);

/** Reads `addrspace(N)` if it comes next. */
export function readAddressSpace(reader: IrReader): number | undefined {
  if (!reader.accept('addrspace')) return undefined;
  reader.expect('(');
  const addressSpace = reader.is('string')
    ? reader.layoutAddressSpace(reader.take('string', 'an address space'))
    : reader.takeCount('an address space');
  reader.expect(')');
  return addressSpace;
}

function readWordType(reader: IrReader): Type {
  const { word } = reader;
  if (reader.accept('target')) return otherType(`target(${readParenthesised(reader)})`);
  if (!sizedWord.test(word)) reader.expected('a type');
  const widthBits = Number(word.slice(1));
  if (widthBits === 0) reader.fail('an integer type needs at least one bit');
  if (widthBits > inputLimits.integerBits) {
    reader.fail(`this integer type is wider than the limit of ${inputLimits.integerBits} bits`);
  }
  reader.next();
  return word.startsWith('i') ? intType(widthBits) : otherType(word);
}

function readVector(reader: IrReader): Type {
  const scalable = reader.accept('vscale');
  if (scalable) reader.expect('x');
  const { start } = reader;
  const length = reader.takeCount('the number of lanes');
  if (length === 0) reader.fail('a vector needs at least one lane', start);
  if (length > inputLimits.vectorLanes) {
    reader.fail(`a vector of ${length} lanes is longer than the limit of ${inputLimits.vectorLanes} lanes`, start);
  }
  reader.expect('x');
  const elementStart = reader.start;
  const element = readValueType(reader);
  if (element.kind === 'vector' || element.kind === 'array' || element.kind === 'struct') {
    reader.fail(`a vector cannot hold ${element.text}`, elementStart);
  }
  reader.expect('>');
  return scalable ? vectorType(length, element, true) : reader.types.vector(length, element);
}

function readArray(reader: IrReader): Type {
  const digits = reader.value;
  const length = reader.takeCount('the number of elements');
  reader.expect('x');
  const type = arrayType(length, readValueType(reader));
  reader.expect(']');
  return Number.isSafeInteger(length) ? type : { ...type, text: `[${digits} x ${type.element.text}]` };
}

function readComposite(reader: IrReader): Type {
  const readFields = (): Type[] => reader.list('}', () => readValueType(reader));
  if (reader.accept('[')) return readArray(reader);
  if (reader.accept('{')) return structType(readFields());
  reader.expect('<');
  if (!reader.accept('{')) return readVector(reader);
  const fields = readFields();
  reader.expect('>');
  return structType(fields, true);
}

function readBase(reader: IrReader): Type {
  const { word, start } = reader;
  const simple = simpleTypes.get(word);
  if (simple) {
    reader.next();
    return simple === opaquePointer ? pointerIn(readAddressSpace(reader) ?? 0) : simple;
  }
  if (word === '<' || word === '[' || word === '{') {
    reader.descend();
    const type = readComposite(reader);
    reader.depth--;
    return type;
  }
  if (!reader.is('local')) return readWordType(reader);
  const name = reader.take('local', 'a type');
  const aliased = reader.types.aliases.get(name);
  if (!aliased) return reader.types.struct(name, start);
  reader.expand(aliased.type.text.length);
  reader.descend(aliased.nesting);
  reader.depth -= aliased.nesting;
  return aliased.type;
}

function readFunctionType(reader: IrReader, result: Type): Type {
  let variadic = false;
  const entries = reader.list(')', () => {
    if (variadic) reader.fail("'...' must come last");
    variadic = reader.accept('...');
    return variadic ? [] : [readValueType(reader)];
  });
  return functionType(result, entries.flat(), variadic);
}

export function readType(reader: IrReader): Type {
  let type = readBase(reader);
  const { depth } = reader;
  while (reader.at('*') || reader.at('(') || reader.at('addrspace')) {
    reader.descend();
    if (reader.accept('(')) {
      type = readFunctionType(reader, type);
      continue;
    }
    const addressSpace = readAddressSpace(reader);
    if (type === voidType || type === opaquePointer) reader.fail(`${type.text}* is not a type`);
    reader.expect('*');
    type = pointerType(addressSpace, type);
  }
  reader.depth = depth;
  return type;
}

/** Any type but `void` and function types. */
export function readValueType(reader: IrReader): Type {
  const { start } = reader;
  const type = readType(reader);
  if (type.kind === 'void' || type.kind === 'function') reader.fail(`no value has the type ${type.text}`, start);
  return type;
}
