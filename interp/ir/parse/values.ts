import { Unsupported } from '../../base/errors.ts';
import type { Instruction } from '../instructions.ts';
import { unescapeBytes } from '../names.ts';
import { type OperationName, operations } from '../operations.ts';
import { elementOf, i1, metadataType, sameType, type Type } from '../types.ts';
import { aggregate, constant, globalAddress, local, poison, undef, type Value, zero } from '../values.ts';
import { readLiteral } from './literals.ts';
import { elementPointer, opcodes, readFlags, readPredicate, resultType } from './operators.ts';
import { atMetadata, readMetadata, skipBracketed, textSince } from './raw-text.ts';
import type { IrReader } from './reader.ts';
import { readType, readValueType } from './types.ts';

/** Reads what follows the constant's first word, which stood at `start`. */
type ConstantReader = (reader: IrReader, type: Type, start: number) => Value;

function demand(reader: IrReader, fits: boolean, what: string, type: Type, start: number): void {
  if (!fits) reader.fail(`${what} is not a value of type ${type.text}`, start);
}

const verbatim = (reader: IrReader, type: Type, start: number): Value => ({
  kind: 'verbatim',
  type,
  text: textSince(reader, start),
});

const readMembers = (reader: IrReader, closer: string): Value[] => reader.list(closer, () => readInnerConstant(reader));

const readTruth =
  (bits: bigint): ConstantReader =>
  (reader, type, start) => {
    demand(reader, type === i1, String(bits === 1n), type, start);
    return constant(type, bits);
  };

const readBracketedVerbatim: ConstantReader = (reader, type, start) => {
  skipBracketed(reader, '(');
  return verbatim(reader, type, start);
};

const readMarkedGlobal: ConstantReader = (reader, type, start) => {
  reader.take('global', 'a function');
  return verbatim(reader, type, start);
};

const readAssembly: ConstantReader = (reader, type, start) => {
  while (/^[a-z]/.test(reader.word)) reader.next();
  reader.take('string', 'the assembly text');
  reader.expect(',');
  reader.take('string', 'the constraints');
  return verbatim(reader, type, start);
};

const readSplat: ConstantReader = (reader, type, start) => {
  reader.expect('(');
  const lane = readInnerConstant(reader);
  reader.expect(')');
  demand(
    reader,
    type.kind === 'vector' && sameType(elementOf(type), lane.type),
    `a splat of ${lane.type.text}`,
    type,
    start,
  );
  if (type.kind !== 'vector') return verbatim(reader, type, start);
  // A lane that is an expression may hold splats of its own, which would multiply.
  if (lane.kind === 'expression') return verbatim(reader, type, start);
  reader.expand(type.length);
  return aggregate(type, new Array<Value>(type.length).fill(lane));
};

const readAngled: ConstantReader = (reader, type, start) => {
  if (!reader.accept('{')) {
    demand(reader, type.kind === 'vector' && !type.scalable, 'a vector', type, start);
    return aggregate(type, readMembers(reader, '>'));
  }
  demand(reader, type.kind === 'struct' && type.packed, 'a packed struct', type, start);
  const members = readMembers(reader, '}');
  reader.expect('>');
  return aggregate(type, members);
};

const expression = (type: Type, instruction: Instruction): Value => ({ kind: 'expression', type, instruction });

const readElementPointer: ConstantReader = (reader, type, start) => {
  const flags = readFlags(reader);
  // The IR has no place for `inrange`, which stands here from LLVM 19 and before an index until then.
  let ranged = reader.accept('inrange');
  if (ranged) skipBracketed(reader, '(');
  reader.expect('(');
  const indexed = readType(reader);
  reader.expect(',');
  const operands = reader.list(')', () => {
    if (reader.accept('inrange')) ranged = true;
    return readInnerConstant(reader);
  });
  if (ranged) return verbatim(reader, type, start);
  return expression(type, elementPointer(reader, { name: undefined, flags, indexed, operands }, start));
};

const operationReader =
  (op: OperationName): ConstantReader =>
  (reader, type) => {
    const flags = readFlags(reader);
    const predicate = readPredicate(reader, op);
    reader.expect('(');
    const operands = operations[op].operands.map((_, index) => {
      if (index > 0) reader.expect(',');
      return readInnerConstant(reader);
    });
    const isCast = operations[op].syntax === 'cast';
    if (isCast) reader.expect('to');
    const result = isCast ? readValueType(reader) : resultType(op, operands);
    reader.expect(')');
    return expression(type, { op, name: undefined, type: result, operands, flags, predicate });
  };

const constantReaders: ReadonlyMap<string, ConstantReader> = new Map([
  ...Object.entries<ConstantReader>({
    true: readTruth(1n),
    false: readTruth(0n),
    undef: (_, type) => undef(type),
    poison: (_, type) => poison(type),
    zeroinitializer: (_, type) => zero(type),
    null: (reader, type, start) => {
      demand(reader, type.kind === 'pointer', 'null', type, start);
      return zero(type);
    },
    none: verbatim,
    c: (reader, type) => ({ kind: 'string', type, bytes: unescapeBytes(reader.take('string', 'a string')) }),
    splat: readSplat,
    '<': readAngled,
    '[': (reader, type, start) => {
      demand(reader, type.kind === 'array', 'an array', type, start);
      return aggregate(type, readMembers(reader, ']'));
    },
    '{': (reader, type, start) => {
      demand(reader, type.kind === 'struct' && !type.packed, 'a struct', type, start);
      return aggregate(type, readMembers(reader, '}'));
    },
    getelementptr: readElementPointer,
    extractvalue: readBracketedVerbatim,
    insertvalue: readBracketedVerbatim,
    blockaddress: readBracketedVerbatim,
    ptrauth: readBracketedVerbatim,
    dso_local_equivalent: readMarkedGlobal,
    no_cfi: readMarkedGlobal,
    asm: readAssembly,
  }),
  ...[...opcodes.values()].map((op): [string, ConstantReader] => [op, operationReader(op)]),
]);

const isFloatWord = (word: string): boolean => word === 'inf' || word === 'qnan';

export const isValueWord = (word: string): boolean => constantReaders.has(word) || isFloatWord(word);

export function readConstant(reader: IrReader, type: Type): Value {
  const { start, word } = reader;
  if (reader.is('number') || isFloatWord(word)) return readLiteral(reader, type);
  if (reader.is('global')) {
    const name = reader.globalName(reader.take('global', 'a global'));
    reader.usedGlobals.add(name);
    return globalAddress(type, name);
  }
  const readRest =
    constantReaders.get(word) ?? reader.expected(`a ${reader.is('local') ? 'constant' : 'value'} of type ${type.text}`);
  reader.next();
  return readRest(reader, type, start);
}

/** A member or an operand of another constant. */
function readInnerConstant(reader: IrReader): Value {
  reader.descend();
  const value = readConstant(reader, readValueType(reader));
  reader.depth--;
  return value;
}

function readMetadataOperand(reader: IrReader): Value {
  const { start } = reader;
  if (atMetadata(reader)) return { kind: 'verbatim', type: metadataType, text: readMetadata(reader) };
  const type = readValueType(reader);
  // Text would not follow the local when it is renumbered or replaced.
  if (reader.is('local')) throw new Unsupported('a local value passed as metadata');
  readConstant(reader, type);
  return verbatim(reader, metadataType, start);
}

/** An operand in a function's body. */
export function readValue(reader: IrReader, type: Type): Value {
  if (type === metadataType) return readMetadataOperand(reader);
  return reader.is('local') ? local(type, reader.take('local', 'a value')) : readConstant(reader, type);
}

export const readTypedValue = (reader: IrReader): Value => readValue(reader, readValueType(reader));
