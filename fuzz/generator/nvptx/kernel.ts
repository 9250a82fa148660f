import type { Attribute } from '../../../interp/ir/attributes.ts';
import { type Builder, plainFunction } from '../../../interp/ir/builder.ts';
import type { IrFunction } from '../../../interp/ir/module.ts';
import { i32, intType, voidType } from '../../../interp/ir/types.ts';
import { constant, type Value } from '../../../interp/ir/values.ts';
import { constraintFor } from '../../../interp/nvvm/assembly.ts';
import type { Draft } from '../draft/draft.ts';
import { weighted } from '../draft/weights.ts';
import { finishKernel, storable } from '../gpu/kernel.ts';
import { bytesOf, spaces, Thread, type ThreadIds } from '../gpu/thread.ts';
import type { Outline } from '../outlines.ts';
import { ownSteps, sharedSteps } from './exchanges.ts';
import { asType, callAssembly } from './inline-ptx.ts';

/** Most are small, as every thread of a block is run. Some are a warp, and a few are two. */
const blockSizes = weighted([
  [4, 24],
  [8, 8],
  [16, 2],
  [32, 1],
  [64, 1],
]);

function idsOf(draft: Draft, start: Builder, cooperates: boolean): ThreadIds {
  const register = (name: string): Value => start.call(plainFunction(`llvm.nvvm.read.ptx.sreg.${name}.x`, i32, []), []);
  const id = register('tid');
  if (draft.chance(cooperates ? 75 : 40)) return { id, index: id };
  return { id, index: start.operation('add', [start.operation('mul', [register('ctaid'), register('ntid')]), id]) };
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

/**
 * Makes a kernel of any outline: each thread loads the parameters from its own places in buffers, and stores the result
 * in another. In some kernels the threads first pass their results to each other.
 */
export function writeKernel(draft: Draft, outline: Outline): IrFunction {
  // Only the reference runs a whole block, at ten times the cost of a kernel whose threads keep to themselves.
  const cooperates = draft.chance(15);
  const thread = new Thread(draft, cooperates ? draft.pick(blockSizes) : undefined, (start) =>
    idsOf(draft, start, cooperates),
  );
  let value = storable(draft, outline.write(draft) ?? draft.decline());
  const steps = [
    ...(draft.chance(25) ? [ownSteps] : []),
    ...(cooperates ? [sharedSteps] : []),
    ...(cooperates && draft.chance(30) ? [sharedSteps] : []),
  ];
  for (const kinds of steps) value = draft.pick(kinds)(draft, thread, value);
  storeResult(draft, thread, value);
  const kernel = finishKernel(draft, thread, (index) => index > 0 && draft.chance(30));
  const launch: Attribute[] = [{ name: 'convergent' }, { name: '"nvvm.reqntid"', argument: `${thread.blockSize}` }];
  return { ...kernel, resultAttributes: [{ name: 'ptx_kernel' }], attributes: cooperates ? launch : [] };
}
