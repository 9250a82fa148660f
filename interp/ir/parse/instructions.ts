import { Unsupported } from '../../base/errors.ts';
import { noFlags } from '../flags.ts';
import type { Attachment, Instruction } from '../instructions.ts';
import { selectedMember } from '../member-types.ts';
import { type OperationName, operations } from '../operations.ts';
import { pointerType, voidType } from '../types.ts';
import type { Value } from '../values.ts';
import { readAtomic } from './atomics.ts';
import { readAlignment } from './attributes.ts';
import { readCall } from './calls.ts';
import { unreadOpcodes } from './keywords.ts';
import { elementPointer, opcodes, readFlags, readPredicate, resultType } from './operators.ts';
import { readAttachment } from './raw-text.ts';
import type { IrReader } from './reader.ts';
import { pointerIn, readAddressSpace, readType, readValueType } from './types.ts';
import { readTypedValue, readValue } from './values.ts';

/** Reads what follows the opcode. */
type InstructionReader = (
  reader: IrReader,
  name: string | undefined,
  offset: number | undefined,
) => Instruction | undefined;

function readLabel(reader: IrReader): string {
  reader.expect('label');
  return reader.take('local', 'the name of a block');
}

function readNextOperand(reader: IrReader): Value {
  reader.expect(',');
  return readTypedValue(reader);
}

function operationReader(op: OperationName): InstructionReader {
  const { syntax, operands: slots } = operations[op];
  return (reader, name, offset) => {
    const flags = readFlags(reader);
    const predicate = readPredicate(reader, op);
    const first = readTypedValue(reader);
    if (syntax === 'cast') {
      reader.expect('to');
      return { op, name, type: readValueType(reader), operands: [first], flags, offset };
    }
    const operands = slots.map((_, index) => {
      if (index === 0) return first;
      reader.expect(',');
      return syntax === 'shared' ? readValue(reader, first.type) : readTypedValue(reader);
    });
    const type = resultType(op, operands);
    return predicate
      ? { op, name, type, operands, flags, offset, predicate }
      : { op, name, type, operands, flags, offset };
  };
}

const readReturn: InstructionReader = (reader, name, offset) => {
  const type = readType(reader);
  const operands = type === voidType ? [] : [readValue(reader, type)];
  return { op: 'ret', name, type: voidType, operands, flags: noFlags, offset };
};

const readBranch: InstructionReader = (reader, name, offset) => {
  const operands = reader.at('label') ? [] : [readTypedValue(reader)];
  const readNextLabel = (): string => {
    reader.expect(',');
    return readLabel(reader);
  };
  const labels = operands.length === 0 ? [readLabel(reader)] : [readNextLabel(), readNextLabel()];
  return { op: 'br', name, type: voidType, operands, flags: noFlags, offset, labels };
};

const readSwitch: InstructionReader = (reader, name, offset) => {
  const operands: Value[] = [];
  const labels: string[] = [];
  do {
    operands.push(readTypedValue(reader));
    reader.expect(',');
    labels.push(readLabel(reader));
    if (labels.length === 1) reader.expect('[');
  } while (!reader.accept(']'));
  return { op: 'switch', name, type: voidType, operands, flags: noFlags, offset, labels };
};

const readPhi: InstructionReader = (reader, name, offset) => {
  const flags = readFlags(reader);
  const type = readValueType(reader);
  const operands: Value[] = [];
  const labels: string[] = [];
  for (let more = reader.at('['); more; more = reader.acceptOperandComma()) {
    reader.expect('[');
    operands.push(readValue(reader, type));
    reader.expect(',');
    labels.push(reader.take('local', 'the name of a block'));
    reader.expect(']');
  }
  return { op: 'phi', name, type, operands, flags, offset, labels };
};

const memberAccessReader =
  (op: 'extractvalue' | 'insertvalue'): InstructionReader =>
  (reader, name, offset) => {
    const whole = readTypedValue(reader);
    const operands = op === 'insertvalue' ? [whole, readNextOperand(reader)] : [whole];
    reader.expect(',');
    const { start } = reader;
    const indices: number[] = [];
    do indices.push(reader.takeCount('an index'));
    while (reader.acceptOperandComma());
    const member =
      selectedMember(whole.type, indices) ??
      reader.fail(`the indices of ${op} select nothing in ${whole.type.text}`, start);
    return { op, name, type: op === 'insertvalue' ? whole.type : member, operands, flags: noFlags, offset, indices };
  };

const readAlloca: InstructionReader = (reader, name, offset) => {
  if (reader.at('inalloca') || reader.at('swifterror')) throw new Unsupported(`the instruction alloca ${reader.word}`);
  const allocated = readValueType(reader);
  const operands: Value[] = [];
  let align: number | undefined;
  let addressSpace = 0;
  while (reader.acceptOperandComma()) {
    if (reader.accept('align')) align = readAlignment(reader);
    else if (reader.at('addrspace') || operands.length > 0) {
      addressSpace = readAddressSpace(reader) ?? reader.expected("'align' or 'addrspace'");
    } else operands.push(readTypedValue(reader));
  }
  const type = reader.hasTypedPointers ? pointerType(addressSpace, allocated) : pointerIn(addressSpace);
  return { op: 'alloca', name, type, operands, flags: noFlags, offset, allocated, align };
};

const memoryAccessReader =
  (op: 'load' | 'store'): InstructionReader =>
  (reader, name, offset) => {
    if (reader.accept('atomic')) return readAtomic(reader, op, name, offset);
    const flags = readFlags(reader);
    const type = op === 'load' ? readValueType(reader) : voidType;
    const operands = op === 'load' ? [readNextOperand(reader)] : [readTypedValue(reader), readNextOperand(reader)];
    const aligned = reader.acceptOperandComma();
    if (aligned) reader.expect('align');
    return { op, name, type, operands, flags, offset, align: aligned ? readAlignment(reader) : undefined };
  };

const readElementPointer: InstructionReader = (reader, name, offset) => {
  const { start } = reader;
  const flags = readFlags(reader);
  const indexed = readType(reader);
  const operands = [readNextOperand(reader)];
  while (reader.acceptOperandComma()) operands.push(readTypedValue(reader));
  return elementPointer(reader, { name, flags, indexed, operands, offset }, start);
};

const tailCallReader =
  (tail: 'tail' | 'musttail' | 'notail'): InstructionReader =>
  (reader, name, offset) => {
    reader.expect('call');
    return readCall(reader, name, offset, tail);
  };

const instructionReaders: ReadonlyMap<string, InstructionReader> = new Map([
  ...Object.entries<InstructionReader>({
    ret: readReturn,
    br: readBranch,
    switch: readSwitch,
    unreachable: (_, name, offset) => ({
      op: 'unreachable',
      name,
      type: voidType,
      operands: [],
      flags: noFlags,
      offset,
    }),
    phi: readPhi,
    extractvalue: memberAccessReader('extractvalue'),
    insertvalue: memberAccessReader('insertvalue'),
    alloca: readAlloca,
    load: memoryAccessReader('load'),
    store: memoryAccessReader('store'),
    atomicrmw: (reader, name, offset) => readAtomic(reader, 'atomicrmw', name, offset),
    cmpxchg: (reader, name, offset) => readAtomic(reader, 'cmpxchg', name, offset),
    fence: (reader, name, offset) => readAtomic(reader, 'fence', name, offset),
    getelementptr: readElementPointer,
    call: (reader, name, offset) => readCall(reader, name, offset, undefined),
    tail: tailCallReader('tail'),
    musttail: tailCallReader('musttail'),
    notail: tailCallReader('notail'),
  }),
  ...[...opcodes.values()].map((op): [string, InstructionReader] => [op, operationReader(op)]),
]);

/**
 * Reads from the opcode to the last attachment. Undefined for an instruction that is dropped.
 * Throws `Unsupported` at one that the IR has no form for.
 */
export function readInstruction(
  reader: IrReader,
  name: string | undefined,
  offset: number | undefined,
): Instruction | undefined {
  const readRest = instructionReaders.get(reader.word);
  if (!readRest) {
    if (unreadOpcodes.has(reader.word)) throw new Unsupported(`the instruction ${reader.word}`);
    reader.expected('an instruction');
  }
  reader.next();
  const instruction = readRest(reader, name, offset);
  if (!reader.at(',')) return instruction;
  const metadata: Attachment[] = [];
  while (reader.accept(',')) metadata.push(readAttachment(reader));
  return instruction && Object.assign(instruction, { metadata });
}
