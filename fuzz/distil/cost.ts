import { isRewriteFlag } from '../../interp/ir/flags.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { elementBits, laneCount } from '../../interp/ir/types.ts';

/** About what it costs the gate to check a program. A small one that the subject changes costs 1. */
export function costOf(fn: IrFunction, isChanged: boolean): number {
  const all = instructionsOf(fn);
  const size = 0.7 + 0.1 * all.length;
  // It is neither read again nor run.
  if (!isChanged) return 0.25 * size;
  const inputBits = fn.parameters.reduce((sum, { type }) => sum + elementBits(type) * laneCount(type), 0);
  // The reference judges each input that gives an approximate value.
  const isApproximate = all.some(({ op, flags }) => flags.some(isRewriteFlag) || traitsOf(op).family === 'library');
  return size * (isApproximate ? 3 : inputBits === 16 ? 1.3 : 1);
}
