import type { RoundingMode } from '../float/round.ts';
import { type FloatType, i1 } from '../ir/types.ts';
import { constant, numberConstant, poison, type Value } from '../ir/values.ts';
import type { Emitter } from './emitter.ts';
import type { Step } from './step.ts';

export const roundings: Readonly<Record<string, RoundingMode>> = {
  rn: 'tonearest',
  rz: 'towardzero',
  rm: 'downward',
  rp: 'upward',
};

/** Whether the value is a subnormal or a zero. */
export function isTiny(emitter: Emitter, value: Value): Value {
  const { format } = value.type as FloatType;
  return emitter.test('olt', emitter.op('fabs', value), constant(value.type, format.fractionMask + 1n));
}

/** `.ftz`: a subnormal becomes a zero of the same sign. */
export function flushed(emitter: Emitter, value: Value): Value {
  return emitter.select(isTiny(emitter, value), emitter.op('copysign', numberConstant(value.type, 0), value), value);
}

/** The usual value; where `isOpen` holds, the target may give the other one instead. */
export function either(emitter: Emitter, isOpen: Value, usual: Value, other: Value): Value {
  return emitter.select(emitter.op('freeze', emitter.select(isOpen, poison(i1), 0)), other, usual);
}

/** The value, but any NaN for a NaN. The first choice keeps its bits, as that is the likeliest to agree with the IR. */
export function withOpenNan(emitter: Emitter, value: Value): Value {
  return either(emitter, emitter.test('uno', value, 0), value, emitter.op('canonicalize', value));
}

/**
 * `.ftz` on a result that was rounded. Hardware also flushes one that became the least normal number only because
 * subnormals have fewer bits; the ISA does not say. Such a result is told by `twice`, which is computed at twice the size.
 */
export function flushedResult(emitter: Emitter, result: Value, twice: Value): Value {
  const least = (result.type as FloatType).format.fractionMask + 1n;
  const isLeast = emitter.test('oeq', emitter.op('fabs', result), constant(result.type, least));
  const wasTiny = emitter.test('olt', emitter.op('fabs', twice), constant(result.type, 2n * least));
  const zero = emitter.op('copysign', numberConstant(result.type, 0), result);
  return either(emitter, emitter.op('and', isLeast, wasTiny), flushed(emitter, result), zero);
}

/** Takes `.sat`, `.relu` or `.satfinite`, and gives what it does to a result. */
export function takeClamp(step: Step): (value: Value) => Value {
  const { emitter } = step;
  const [clamp, finite] = [step.take('sat', 'relu'), step.take('satfinite')];
  return (given) => {
    let value = given;
    if (finite) {
      const largest = constant(value.type, (value.type as FloatType).format.infinity - 1n);
      const overflows = emitter.test('ogt', emitter.op('fabs', value), largest);
      value = emitter.select(overflows, emitter.op('copysign', largest, value), value);
    }
    if (clamp === 'sat') return emitter.select(emitter.test('ogt', value, 0), emitter.op('minimumnum', value, 1), 0);
    return clamp === 'relu' ? emitter.op('maximum', value, 0) : value;
  };
}
