import { type Atomic, atomicInstruction, type Ordering, orderings, updates } from '../atomics.ts';
import { noFlags } from '../flags.ts';
import type { Instruction } from '../instructions.ts';
import { voidType } from '../types.ts';
import type { Value } from '../values.ts';
import { readAlignment } from './attributes.ts';
import type { IrReader } from './reader.ts';
import { readValueType } from './types.ts';
import { readTypedValue } from './values.ts';

const operandCounts = { fence: 0, load: 1, store: 2, atomicrmw: 2, cmpxchg: 3 } as const;

function readScope(reader: IrReader): string | undefined {
  if (!reader.accept('syncscope')) return undefined;
  reader.expect('(');
  const scope = reader.take('string', 'the name of a scope');
  reader.expect(')');
  return scope || undefined;
}

const readOrdering = (reader: IrReader): Ordering =>
  orderings.find((word) => reader.accept(word)) ?? reader.expected('an ordering, such as monotonic');

/** Reads what follows `atomicrmw`, `cmpxchg`, `fence`, `load atomic` or `store atomic`. */
export function readAtomic(
  reader: IrReader,
  op: Atomic['op'],
  name: string | undefined,
  offset: number | undefined,
): Instruction {
  const modifiers = (['weak', 'volatile'] as const).filter(
    (word) => op !== 'fence' && (word === 'volatile' || op === 'cmpxchg') && reader.accept(word),
  );
  const update =
    op === 'atomicrmw'
      ? (updates.find((word) => reader.accept(word)) ?? reader.expected('an operation of atomicrmw'))
      : undefined;
  const loaded = op === 'load' ? readValueType(reader) : undefined;
  const operands: Value[] = [];
  while (operands.length < operandCounts[op]) {
    if (loaded || operands.length > 0) reader.expect(',');
    operands.push(readTypedValue(reader));
  }
  if (op === 'store') operands.reverse();
  const scope = readScope(reader);
  const given = [readOrdering(reader), ...(op === 'cmpxchg' ? [readOrdering(reader)] : [])];
  const isAligned = reader.acceptOperandComma();
  if (isAligned) reader.expect('align');
  const atomic = {
    op,
    update,
    orderings: given,
    modifiers,
    align: isAligned ? readAlignment(reader) : undefined,
    scope,
  };
  return {
    ...atomicInstruction(atomic, loaded ?? operands[1]?.type ?? voidType, operands),
    name,
    flags: noFlags,
    offset,
  };
}
