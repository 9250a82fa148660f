import { remembering } from '../base/remembering.ts';
import { Builder, nameSupply } from '../ir/builder.ts';
import { denormalModes } from '../ir/float-environment.ts';
import { type IrFunction, instructionsOf, type Program, withBodies } from '../ir/module.ts';
import { reachedBy } from '../ir/reach.ts';
import { mapInstructions } from '../ir/rewrite.ts';
import { formatOf, i1 } from '../ir/types.ts';
import { local, poison } from '../ir/values.ts';
import { nvvmIntrinsics } from '../nvvm/intrinsics.ts';
import { ptxBodyOf } from '../nvvm/ptx-function.ts';
import { originOf, targetOf } from './origins.ts';

// The old program gets every freedom that its PTX might have, and the new one only those that it certainly has.

const ptxFunctionsOf = remembering((program: Program) =>
  reachedBy(program).functions.filter(({ name }) => targetOf(name) === 'nvptx64'),
);

/** Such a program may give the NaN of NVIDIA's hardware, which is also the one that LLVM folds intrinsics to. */
export const runsPtx = (program: Program): boolean => ptxFunctionsOf(program).length > 0;

const mayFuse = (fn: IrFunction): boolean => instructionsOf(fn).some(({ flags }) => flags.includes('contract'));

/**
 * ptxas may fuse a `mul` with an `add` however their registers were packed. The reference sees that only where no
 * integer operation stands between them, so a pass that removes one would seem to add a behaviour.
 */
export const withoutPtxFusion: (program: Program) => Program = remembering((program: Program) =>
  withBodies(
    program,
    ptxFunctionsOf(program)
      .filter(mayFuse)
      .map((fn) =>
        mapInstructions(fn, (each) => ({ ...each, flags: each.flags.filter((flag) => flag !== 'contract') })),
      ),
  ),
);

/** The function, which now does as it did or as the intrinsic without `.ftz` does; and those two. */
function withOptionalFlush(fn: IrFunction): IrFunction[] {
  const origin = originOf(fn.name) ?? '';
  const plain = origin.includes('.ftz') ? nvvmIntrinsics().get(origin.replace('.ftz', '')) : undefined;
  if (!plain) return [];
  const operands = fn.parameters.map(({ type, name }) => local(type, name));
  const kept = ptxBodyOf({ assembly: plain.assembly, type: fn.resultType, operands }).fn;
  const ways = [
    { ...fn, name: `flushing ${fn.name}` },
    { ...kept, name: `keeping ${fn.name}` },
  ];
  const builder = new Builder(nameSupply('way'));
  const [flushing, keeping] = ways.map((way) => builder.call(way, operands));
  builder.ret(builder.operation('select', [builder.operation('freeze', [poison(i1)]), keeping, flushing]));
  return [{ ...fn, blocks: [builder.finishBlock('entry')] }, ...ways];
}

/**
 * In a function that flushes, LLVM takes an `.ftz` intrinsic for the plain operation, which it need not flush. A back
 * end's code has no denormal mode, and so is still held to the flush.
 */
export function withPtxFlushingAs(before: Program, after: Program): Program {
  const flushesInMode = ({ resultType }: IrFunction): boolean => {
    const format = formatOf(resultType);
    return format !== undefined && reachedBy(after).functions.some((fn) => denormalModes(fn, format));
  };
  return withBodies(before, ptxFunctionsOf(before).filter(flushesInMode).flatMap(withOptionalFlush));
}
