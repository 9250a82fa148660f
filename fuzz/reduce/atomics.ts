import { type Atomic, accessedBy, atomicInstruction, atomicOf } from '../../interp/ir/atomics.ts';
import type { Call, Instruction } from '../../interp/ir/instructions.ts';

/** The same access with one thing less to it, for each such thing. */
function weakerForms(atomic: Atomic): Atomic[] {
  const { op, orderings, modifiers = [], scope } = atomic;
  const isOrdered = op !== 'fence' && orderings.some((ordering) => ordering !== 'monotonic');
  return [
    ...(isOrdered ? [{ ...atomic, orderings: orderings.map(() => 'monotonic' as const) }] : []),
    ...modifiers.map((dropped) => ({ ...atomic, modifiers: modifiers.filter((word) => word !== dropped) })),
    ...(scope === undefined ? [] : [{ ...atomic, scope: undefined }]),
  ];
}

/** An atomic instruction with a plainer ordering or scope, or without `weak` or `volatile`. */
export function plainerAtomics(instruction: Instruction): Instruction[] {
  const atomic = atomicOf(instruction);
  return (atomic ? weakerForms(atomic) : []).map((weaker) => ({
    ...instruction,
    ...atomicInstruction(weaker, accessedBy(instruction as Call), instruction.operands),
  }));
}
