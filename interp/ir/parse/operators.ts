import { allFlags, type Flag, fastMathFlags, noFlags, type Predicate } from '../flags.ts';
import type { ElementPointer } from '../instructions.ts';
import { elementPointerType } from '../member-types.ts';
import { isOperationName, type OperationName, operations } from '../operations.ts';
import { impliedResult } from '../signatures.ts';
import type { Type } from '../types.ts';
import type { Value } from '../values.ts';
import type { IrReader } from './reader.ts';

// What instructions and constant expressions have in common.

/** The operations that have an opcode of their own. */
export const opcodes: ReadonlyMap<string, OperationName> = new Map(
  Object.keys(operations)
    .filter(isOperationName)
    .filter((op) => operations[op].syntax !== 'intrinsic')
    .map((op) => [op, op]),
);

const maskOf = (flags: readonly Flag[]): number =>
  flags.reduce((mask, flag) => mask | (1 << allFlags.indexOf(flag)), 0);
const flagMasks: ReadonlyMap<string, number> = new Map([
  ['fast', maskOf(fastMathFlags)],
  ...allFlags.map((flag): [string, number] => [flag, maskOf([flag])]),
]);
const flagLists = new Map<number, readonly Flag[]>([[0, noFlags]]);

/** Reads any flags; the verifier says whether the instruction may have them. */
export function readFlags(reader: IrReader): readonly Flag[] {
  let mask = 0;
  for (let bits = flagMasks.get(reader.word); bits; bits = flagMasks.get(reader.word)) {
    mask |= bits;
    reader.next();
  }
  let flags = flagLists.get(mask);
  if (!flags) {
    flags = allFlags.filter((_, index) => mask & (1 << index));
    flagLists.set(mask, flags);
  }
  return flags;
}

export function readPredicate(reader: IrReader, op: OperationName): Predicate | undefined {
  const { predicates } = operations[op];
  if (!predicates) return undefined;
  const predicate = predicates.find((candidate) => reader.at(candidate)) ?? reader.expected(`a predicate of ${op}`);
  reader.next();
  return predicate;
}

/** The result type of an operation that is no cast, given the right number of operands. */
export function resultType(op: OperationName, operands: readonly Value[]): Type {
  const declaration = operations[op];
  if (declaration.result[0] === declaration.operands[0]) return operands[0].type;
  const types = operands.map((operand) => operand.type);
  return impliedResult(op, types) ?? types[0];
}

export function elementPointer(
  reader: IrReader,
  { name, flags, indexed, operands, offset }: Omit<ElementPointer, 'op' | 'type'>,
  start: number,
): ElementPointer {
  const type = elementPointerType(indexed, operands);
  if (typeof type === 'string') reader.fail(type, start);
  return { op: 'getelementptr', name, type, operands, flags, indexed, offset };
}
