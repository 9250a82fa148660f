import type { Builder } from '../../../interp/ir/builder.ts';
import type { IrFunction, Parameter } from '../../../interp/ir/module.ts';
import { permits } from '../../../interp/ir/needs.ts';
import { substitute } from '../../../interp/ir/rewrite.ts';
import { elementOf, i1, i8, i32, type Type } from '../../../interp/ir/types.ts';
import { local, type Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import { bytesOf, isStorable, type Thread } from './thread.ts';

export function storable(draft: Draft, value: Value): Value {
  const stored = elementOf(value.type) === i1 ? draft.cast('zext', value, i8) : value;
  return isStorable(stored.type) ? stored : draft.decline();
}

/** A driver passes whole bytes. */
const isArgument = (type: Type): boolean => isStorable(type) && type.kind !== 'vector';

/** The thread's own value for a parameter of the function that it runs. */
function fetched(draft: Draft, thread: Thread, builder: Builder, type: Type): Value {
  const stored = elementOf(type) === i1 && type.kind !== 'vector' ? i8 : type;
  if (!isStorable(stored)) draft.decline();
  const value = builder.load(stored, thread.place(builder, stored), bytesOf(stored));
  return stored === type ? value : builder.cast('trunc', value, type);
}

/** Ends a kernel that has stored its result. `staysArgument` picks the parameters that are not loaded from buffers. */
export function finishKernel(draft: Draft, thread: Thread, staysArgument: (index: number) => boolean): IrFunction {
  const body = draft.finish(draft.unit.name, undefined);

  const { start } = thread;
  const [entry, ...rest] = body.blocks;
  start.instructions.unshift(...entry.instructions.filter(({ op }) => op === 'alloca'));
  const isBounded = !thread.blockSize && permits(draft.profile, 'branches') && draft.chance(40);
  const count: Parameter = { name: 'n', type: i32, attributes: [] };
  if (isBounded) {
    const isInside = start.operation('icmp', [thread.index, local(i32, count.name)], { predicate: 'slt' });
    start.branch(isInside, entry.label, 'outside');
  }
  const before = isBounded ? [start.finishBlock('start')] : [];
  const kept = body.parameters.filter(({ type }, at) => isArgument(type) && staysArgument(at));
  const loaded = body.parameters
    .filter((parameter) => !kept.includes(parameter))
    .map(({ name, type }) => [name, fetched(draft, thread, start, type)] as const);
  start.instructions.push(...entry.instructions.filter(({ op }) => op !== 'alloca'));
  const blocks = [...before, start.finishBlock(entry.label), ...rest];
  start.ret();
  if (isBounded) blocks.push(start.finishBlock('outside'));

  const parameters = [...thread.buffers, ...kept, ...(isBounded ? [count] : [])];
  return substitute({ ...body, parameters, blocks }, new Map(loaded));
}
