import type { Instruction } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import { operations } from '../../interp/ir/operations.ts';
import { predicateIn, vectorIntrinsicOf } from '../../interp/ir/vector-intrinsics.ts';
import { sample } from './cuts.ts';
import { replacing } from './edits.ts';

/** What a call of `llvm.vp.*` does without its mask and its length, if that is one operation. */
function unpredicated(call: Instruction): Instruction | undefined {
  const intrinsic = vectorIntrinsicOf(call);
  const { name, type, flags, operands } = call;
  if (intrinsic?.stem === 'vp.select' || intrinsic?.stem === 'vp.merge')
    return { op: 'select', name, type, flags, operands: operands.slice(0, 3) };
  if (intrinsic?.kind !== 'predicated' && intrinsic?.kind !== 'predicated-reduction') return undefined;
  const { op, kind } = intrinsic;
  const { operands: slots, predicates } = operations[op];
  const first = kind === 'predicated' ? 0 : 2 - slots.length;
  const predicate = predicates && predicateIn(operands[2]);
  return { op, name, type, flags, predicate, operands: operands.slice(first, first + slots.length) };
}

/** Without predication: all calls, and then each. */
export function* withoutPredication(fn: IrFunction): Generator<IrFunction> {
  const calls = instructionsOf(fn).filter(unpredicated);
  const plain = (edited: IrFunction, call: Instruction): IrFunction =>
    replacing(edited, call, unpredicated(call) ?? call);
  if (calls.length > 1) yield calls.reduce(plain, fn);
  for (const call of sample(calls)) yield plain(fn, call);
}
