import type { Random } from 'fast-check';
import { permits } from '../../../interp/ir/needs.ts';
import { chance } from '../../random.ts';
import type { GeneratorOptions } from '../draft/options.ts';
import type { GpuPlan } from '../gpu/plan.ts';
import { acceptedIntrinsics } from './intrinsics.ts';
import { writeKernel } from './kernel.ts';
import { drawNvptxPiece, nvptxOutlines } from './pieces.ts';

/** Undefined for a program that any target takes. For other targets nothing is drawn, so their programs stay as they are. */
export function drawNvptxPlan(random: Random, options: GeneratorOptions): GpuPlan | undefined {
  if (!options.triple?.startsWith('nvptx') || options.portable) return undefined;
  const isKernel = chance(random, 50) && permits(options, 'memory') && (options.llvmVersion ?? 22) >= 15;
  const hasPieces = chance(random, isKernel ? 60 : 30) && permits(options, 'calls');
  if (!isKernel && !hasPieces) return undefined;
  return {
    outlines: hasPieces && chance(random, 55) ? nvptxOutlines : undefined,
    drawPiece: hasPieces ? drawNvptxPiece : undefined,
    writeKernel: isKernel ? writeKernel : undefined,
    intrinsics: acceptedIntrinsics(options),
  };
}
