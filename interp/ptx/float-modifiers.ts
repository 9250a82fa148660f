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

/** The value, but any NaN for a NaN. The first choice keeps its bits, as that is the likeliest to agree with the IR. */
export function withOpenNan(emitter: Emitter, value: Value): Value {
  const mayChange = emitter.select(emitter.test('uno', value, 0), poison(i1), 0);
  return emitter.select(emitter.op('freeze', mayChange), emitter.op('canonicalize', value), value);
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
