import type { Operation } from '../../interp/ir/instructions.ts';
import { operations } from '../../interp/ir/operations.ts';
import type { FloatType } from '../../interp/ir/types.ts';
import { doubleType, elementOf, floatType } from '../../interp/ir/types.ts';

export const isFused = ({ op }: Operation): boolean => op === 'fma' || op === 'fmuladd';
export const isNarrowing = ({ op }: Operation): boolean => op === 'fptrunc' || op === 'convert.to.fp16';

/**
 * A format in which a half operation can be done and rounded back with no change in its result. Float's 24 bits are
 * enough for the basic operations, since 24 ≥ 2 × 11 + 2, but not for a fused one or for narrowing a wider format.
 */
export function exactWidth(instruction: Operation): FloatType {
  const source = elementOf(instruction.operands[0].type);
  if (isNarrowing(instruction) && source.kind === 'float' && source.format.exceedsDouble) return source;
  const needsDouble =
    isFused(instruction) || isNarrowing(instruction) || operations[instruction.op].family === 'library';
  return needsDouble ? doubleType : floatType;
}
