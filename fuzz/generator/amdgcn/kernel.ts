import { plainFunction } from '../../../interp/ir/builder.ts';
import type { IrFunction } from '../../../interp/ir/module.ts';
import { i32 } from '../../../interp/ir/types.ts';
import { constant, type Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import { finishKernel, storable } from '../gpu/kernel.ts';
import { bytesOf, Thread } from '../gpu/thread.ts';
import type { Outline } from '../outlines.ts';

/**
 * A kernel whose threads do not talk. The scalar unit computes what is the same for a whole wave: what comes from the
 * arguments, and all that a group of one thread loads.
 */
export function writeKernel(draft: Draft, outline: Outline): IrFunction {
  const groupSize = draft.pick([1, 64, 256]);
  const thread = new Thread(draft, undefined, (start) => {
    const idOf = (name: string): Value => start.call(plainFunction(`llvm.amdgcn.${name}.id.x`, i32, []), []);
    if (groupSize === 1) return { id: constant(i32, 0n), index: idOf('workgroup') };
    const id = idOf('workitem');
    if (draft.chance(60)) return { id, index: id };
    const first = start.operation('mul', [idOf('workgroup'), constant(i32, BigInt(groupSize))]);
    return { id, index: start.operation('add', [first, id]) };
  });
  const value = storable(draft, outline.write(draft) ?? draft.decline());
  draft.builder.store(value, thread.place(draft.builder, value.type), bytesOf(value.type));
  const isUniform = draft.chance(50);
  const kernel = finishKernel(draft, thread, () => isUniform || draft.chance(40));
  return {
    ...kernel,
    resultAttributes: [{ name: 'amdgpu_kernel' }],
    attributes: [{ name: '"amdgpu-flat-work-group-size"', argument: `1,${groupSize}` }],
  };
}
