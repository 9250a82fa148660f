import { half } from '../float/format.ts';
import { staticRoundingOf } from '../ir/constrained.ts';
import type { Operation } from '../ir/instructions.ts';
import type { LaneOperationName } from '../ir/operations.ts';
import { elementBits, formatOf, memberOf } from '../ir/types.ts';
import { roundingModeOf, smallFormatOf } from '../ir/values.ts';
import { floatSemantics } from './float-semantics.ts';
import { integerSemantics } from './integer-semantics.ts';
import type { LaneContext, LaneSemantics } from './lane-semantics.ts';

export const laneSemantics: Readonly<Record<LaneOperationName, LaneSemantics>> = {
  ...floatSemantics,
  ...integerSemantics,
};

/** The context in which a lane operation computes its result, or that field of a two-field result. */
export function laneContext(operation: Operation, field = 0): LaneContext {
  const { type, operands, flags, predicate } = operation;
  const result = type.kind === 'struct' ? (memberOf(type, field) ?? type) : type;
  const [first, second, third] = operands;
  const small = second && smallFormatOf(second);
  const mode = small ? third : second;
  return {
    // The fp16 conversion intrinsics hold their half in an i16.
    from: formatOf(first.type) ?? half,
    to: formatOf(result) ?? half,
    widthBits: elementBits(first.type),
    secondBits: second ? elementBits(second.type) : 0,
    resultBits: elementBits(result),
    flags,
    predicate: predicate ?? 'false',
    rounding: (mode && roundingModeOf(mode)) ?? staticRoundingOf(operation) ?? 'tonearest',
    small,
  };
}
