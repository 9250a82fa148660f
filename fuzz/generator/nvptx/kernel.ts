import type { Attribute } from '../../../interp/ir/attributes.ts';
import type { Builder } from '../../../interp/ir/builder.ts';
import type { IrFunction, Parameter } from '../../../interp/ir/module.ts';
import { permits } from '../../../interp/ir/needs.ts';
import { substitute } from '../../../interp/ir/rewrite.ts';
import { elementOf, i1, i8, i32, intType, type Type, voidType } from '../../../interp/ir/types.ts';
import { constant, local, type Value } from '../../../interp/ir/values.ts';
import { constraintFor } from '../../../interp/nvvm/assembly.ts';
import type { Draft } from '../draft/draft.ts';
import { weighted } from '../draft/weights.ts';
import type { Outline } from '../outlines.ts';
import { ownSteps, sharedSteps } from './exchanges.ts';
import { asType, callAssembly } from './inline-ptx.ts';
import { bytesOf, isStorable, spaces, Thread } from './thread.ts';

/** Most are small, as every thread of a block is run. Some are a warp, and a few are two. */
const blockSizes = weighted([
  [4, 24],
  [8, 8],
  [16, 2],
  [32, 1],
  [64, 1],
]);

function storable(draft: Draft, value: Value): Value {
  const stored = elementOf(value.type) === i1 ? draft.cast('zext', value, i8) : value;
  return isStorable(stored.type) ? stored : draft.decline();
}

function storeResult(draft: Draft, thread: Thread, value: Value): void {
  const address = thread.place(draft.builder, value.type);
  const widthBits = 8 * bytesOf(value.type);
  const isGlobal = address.type.kind === 'pointer' && address.type.addressSpace === spaces.global;
  if (widthBits < 16 || widthBits > 64 || draft.chance(85)) {
    draft.builder.store(value, address, bytesOf(value.type));
    return;
  }
  // Triton guards each access in the statement that makes it.
  const assembly = {
    template: `@$2 st${isGlobal ? '.global' : ''}.b${widthBits} [ $1 + 0 ], $0;`,
    constraints: `${constraintFor(widthBits)},l,b`,
  };
  const guard = draft.op('icmp', [thread.id, constant(i32, 2n)], { predicate: 'ne', flags: [] });
  callAssembly(draft, assembly, voidType, [asType(draft, value, intType(widthBits)), address, guard], 'volatile');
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

/**
 * Makes a kernel of any outline: each thread loads the parameters from its own places in buffers, and stores the result
 * in another. In some kernels the threads first pass their results to each other.
 */
export function writeKernel(draft: Draft, outline: Outline): IrFunction {
  // Only the reference runs a whole block, at ten times the cost of a kernel whose threads keep to themselves.
  const cooperates = draft.chance(15);
  const thread = new Thread(draft, cooperates ? draft.pick(blockSizes) : undefined);
  let value = storable(draft, outline.write(draft) ?? draft.decline());
  const steps = [
    ...(draft.chance(25) ? [ownSteps] : []),
    ...(cooperates ? [sharedSteps] : []),
    ...(cooperates && draft.chance(30) ? [sharedSteps] : []),
  ];
  for (const kinds of steps) value = draft.pick(kinds)(draft, thread, value);
  storeResult(draft, thread, value);
  const body = draft.finish(draft.unit.name, undefined);

  const { start } = thread;
  const [entry, ...rest] = body.blocks;
  start.instructions.unshift(...entry.instructions.filter(({ op }) => op === 'alloca'));
  const isBounded = !cooperates && permits(draft.profile, 'branches') && draft.chance(40);
  const count: Parameter = { name: 'n', type: i32, attributes: [] };
  if (isBounded) {
    const isInside = start.operation('icmp', [thread.index, local(i32, count.name)], { predicate: 'slt' });
    start.branch(isInside, entry.label, 'outside');
  }
  const before = isBounded ? [start.finishBlock('start')] : [];
  const kept = body.parameters.filter(({ type }, at) => at > 0 && isArgument(type) && draft.chance(30));
  const loaded = body.parameters
    .filter((parameter) => !kept.includes(parameter))
    .map(({ name, type }) => [name, fetched(draft, thread, start, type)] as const);
  start.instructions.push(...entry.instructions.filter(({ op }) => op !== 'alloca'));
  const blocks = [...before, start.finishBlock(entry.label), ...rest];
  start.ret();
  if (isBounded) blocks.push(start.finishBlock('outside'));

  const launch: Attribute[] = [{ name: 'convergent' }, { name: '"nvvm.reqntid"', argument: `${thread.blockSize}` }];
  const kernel: IrFunction = {
    ...body,
    resultAttributes: [{ name: 'ptx_kernel' }],
    parameters: [...thread.buffers, ...kept, ...(isBounded ? [count] : [])],
    attributes: cooperates ? launch : [],
    blocks,
  };
  return substitute(kernel, new Map(loaded));
}
