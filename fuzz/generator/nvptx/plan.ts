import type { Random } from 'fast-check';
import { plainFunction } from '../../../interp/ir/builder.ts';
import { calleeName } from '../../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../../interp/ir/module.ts';
import { permits } from '../../../interp/ir/needs.ts';
import { chance } from '../../random.ts';
import type { GeneratorOptions } from '../draft/options.ts';

/** What a program has that only NVPTX takes. */
export interface NvptxPlan {
  readonly isKernel: boolean;
  /** Whether intrinsics and inline PTX are among its pieces, and whether it starts from one. */
  readonly hasPieces: boolean;
  readonly hasOutline: boolean;
}

/** Undefined for a program that any target takes. For other targets nothing is drawn, so their programs stay as they are. */
export function drawNvptxPlan(random: Random, options: GeneratorOptions): NvptxPlan | undefined {
  if (!options.triple?.startsWith('nvptx') || options.portable) return undefined;
  const isKernel = chance(random, 50) && permits(options, 'memory') && (options.llvmVersion ?? 22) >= 15;
  const hasPieces = chance(random, isKernel ? 60 : 30) && permits(options, 'calls');
  return isKernel || hasPieces ? { isKernel, hasPieces, hasOutline: hasPieces && chance(random, 55) } : undefined;
}

/** Declares the intrinsics of NVPTX that these functions call. LLVM gives them their attributes. */
export function declarationsFor(functions: readonly IrFunction[]): IrFunction[] {
  return functions.flatMap(instructionsOf).flatMap((call) => {
    const name = call.op === 'call' ? calleeName(call) : undefined;
    const parameters = call.operands.map(({ type }, at) => ({ name: `a${at}`, type }));
    return name?.startsWith('llvm.nvvm.') ? plainFunction(name, call.type, parameters) : [];
  });
}
