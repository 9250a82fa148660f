import { Unsupported } from '../../base/errors.ts';
import { type Attribute, noAttributes } from '../attributes.ts';
import { constrainedOperation, readConstraint } from '../constrained.ts';
import type { CallSite, Instruction } from '../instructions.ts';
import { type OperationName, operations } from '../operations.ts';
import { argumentsFit, intrinsicOperation, signatureProblem } from '../signatures.ts';
import { i1, type Type } from '../types.ts';
import { constant, globalAddress, smallFormatOf, type Value } from '../values.ts';
import { readAttributes, readGroupedAttributes } from './attributes.ts';
import { statementWords } from './keywords.ts';
import { readFlags } from './operators.ts';
import { skipBracketed } from './raw-text.ts';
import type { IrReader } from './reader.ts';
import { isTypeWord, pointerIn, readAddressSpace, readType, readValueType } from './types.ts';
import { isValueWord, readTypedValue, readValue } from './values.ts';

const endsResultAttributes = (word: string): boolean => isTypeWord(word) || word === 'addrspace';
const startsStatement = (word: string): boolean => statementWords.has(word);

export const isDebugIntrinsic = (name: string): boolean => name.startsWith('llvm.dbg.');

/** LLVM lets the integers of these differ in shape from the floats. The table does not, so such a call stays one. */
const looselyShaped: ReadonlySet<OperationName> = new Set(['ldexp', 'frexp', 'powi']);

function operationFor(callee: string, type: Type, operands: readonly Value[]): OperationName | undefined {
  const op = intrinsicOperation(callee);
  if (!op || !looselyShaped.has(op)) return op;
  const operandTypes = operands.map((operand) => operand.type);
  return signatureProblem(op, type, operandTypes) ? undefined : op;
}

function requireModelledFormat(op: OperationName, operands: readonly Value[]): void {
  const format = operands[operations[op].operands.indexOf('#format')];
  if (format?.kind === 'verbatim' && !smallFormatOf(format))
    throw new Unsupported(`the format ${format.text.replace(/^!/, '')} of llvm.${op}`);
}

function readBundles(reader: IrReader): CallSite['bundles'] {
  if (!reader.accept('[')) return undefined;
  return reader.list(']', () => {
    const tag = reader.take('string', 'the tag of an operand bundle');
    reader.expect('(');
    return { tag, operands: reader.list(')', () => readTypedValue(reader)) };
  });
}

/** Reads what follows the word `call`. Undefined for a call that only carries debug information. */
export function readCall(
  reader: IrReader,
  name: string | undefined,
  offset: number | undefined,
  tail: CallSite['tail'],
): Instruction | undefined {
  const flags = readFlags(reader);
  let resultAttributes = readAttributes(reader, endsResultAttributes);
  const addressSpace = readAddressSpace(reader);
  if (addressSpace !== undefined) {
    resultAttributes = [...resultAttributes, { name: 'addrspace', argument: String(addressSpace) }];
  }
  const typeStart = reader.start;
  const written = readType(reader);
  const type = written.kind === 'function' ? written.result : written;
  if (type.kind === 'function') reader.fail('a function cannot return a function', typeStart);
  const calleeType = pointerIn(addressSpace ?? reader.layoutAddressSpace('P'));
  const direct = reader.is('global') ? reader.globalName(reader.take('global', 'a function')) : undefined;
  if (direct !== undefined && isDebugIntrinsic(direct) && type.kind === 'void') {
    skipBracketed(reader, '(');
    readGroupedAttributes(reader, startsStatement);
    return undefined;
  }
  const callee = direct === undefined ? readValue(reader, calleeType) : globalAddress(calleeType, direct);

  const argumentAttributes: (readonly Attribute[])[] = [];
  reader.expect('(');
  const operands = reader.list(')', () => {
    if (reader.at('...')) throw new Unsupported('a musttail call that forwards variable arguments');
    const argumentType = readValueType(reader);
    argumentAttributes.push(argumentType.text === 'metadata' ? noAttributes : readAttributes(reader, isValueWord));
    return readValue(reader, argumentType);
  });
  if (written.kind === 'function' && !argumentsFit(written, operands)) {
    reader.fail(`the arguments do not fit the type ${written.text}`, typeStart);
  }
  const attributes = readGroupedAttributes(reader, startsStatement);
  const bundles = readBundles(reader);
  const plainArguments = argumentAttributes.every((list) => list === noAttributes);
  const site: CallSite = {
    tail,
    resultAttributes,
    argumentAttributes: plainArguments ? [] : argumentAttributes,
    attributes,
    bundles,
  };
  const signature = written.kind === 'function' && written.variadic ? written : undefined;

  const strictOp = direct === undefined ? undefined : constrainedOperation(direct);
  if (direct !== undefined && strictOp) {
    const read = readConstraint(direct, strictOp, operands);
    if (typeof read === 'string') return reader.fail(read, typeStart);
    if (bundles) throw new Unsupported(`an operand bundle on @${direct}`);
    return { op: strictOp, name, type, flags, offset, ...read, site };
  }
  const op = direct === undefined || bundles || signature ? undefined : operationFor(direct, type, operands);
  if (!op) {
    if (direct !== undefined) reader.usedGlobals.add(direct);
    return { op: 'call', name, type, operands, flags, offset, callee, site, signature };
  }
  requireModelledFormat(op, operands);
  // LLVM still upgrades the ancient form of these, which was defined at zero.
  if ((op === 'ctlz' || op === 'cttz') && operands.length === 1) operands.push(constant(i1, 0n));
  const plain = !tail && plainArguments && resultAttributes === noAttributes && attributes === noAttributes;
  return plain ? { op, name, type, operands, flags, offset } : { op, name, type, operands, flags, offset, site };
}
