import type { RoundingMode } from '../float/round.ts';
import { doubleType, floatType, halfType, type NumberType } from '../ir/types.ts';
import { constant, roundingMetadata, type Value } from '../ir/values.ts';
import type { Emitter } from './emitter.ts';
import { either, flushed, flushedResult, roundings, takeClamp, withOpenNan } from './float-modifiers.ts';
import { saturated } from './integer-instructions.ts';
import type { Handlers, Step } from './step.ts';
import type { PtxType } from './syntax.ts';
import { scalarBits, wordOf } from './words.ts';

const toIntegral = { rni: 'roundeven', rzi: 'ftrunc', rmi: 'floor', rpi: 'ceil' } as const;

function betweenFloats(emitter: Emitter, value: Value, to: NumberType, mode: RoundingMode = 'tonearest'): Value {
  if (value.type === to) return withOpenNan(emitter, value);
  const fromBits = scalarBits(value.type);
  if (fromBits < to.widthBits) return emitter.cast('fpext', value, to);
  const wide = fromBits === to.widthBits ? emitter.cast('fpext', value, floatType) : value;
  if (mode === 'tonearest') return emitter.cast('fptrunc', wide, to);
  return emitter.operation('fptrunc.round', [wide, roundingMetadata(mode)], { type: to });
}

/** `.ftz` affects only the side that is f32. */
function convertedWithFlush(emitter: Emitter, value: Value, convert: (value: Value) => Value): Value {
  if (value.type !== floatType) {
    const result = convert(value);
    if (result.type !== floatType) return result;
    const isNarrowed = value.type === doubleType;
    return isNarrowed
      ? flushedResult(emitter, result, convert(emitter.op('fadd', value, value)))
      : flushed(emitter, result);
  }
  const result = convert(withOpenNan(emitter, flushed(emitter, value)));
  if (result.type !== halfType) return result;
  // The ISA says that the operand is flushed, but hardware does not do so on the way to f16.
  const kept = convert(value);
  return either(emitter, emitter.test('one', kept, result), result, kept);
}

function integerToInteger(step: Step, to: PtxType, from: PtxType): void {
  const { emitter } = step;
  const word = step.take('sat')
    ? wordOf(saturated(emitter, step.value(1, from), from.signed, to))
    : emitter.fit(step.word(1, from), to.widthBits, from.signed);
  step.assign(step.operand(0), word, to.signed);
}

function floatToInteger(step: Step, to: PtxType, from: PtxType): void {
  const { emitter } = step;
  const op = step.lookUp(toIntegral) ?? step.unsupported();
  step.take('sat');
  const given = step.value(1, from);
  const value = step.take('ftz') && given.type === floatType ? flushed(emitter, given) : given;
  const whole = op === 'ftrunc' ? value : emitter.op(op, value);
  let result = emitter.cast(to.signed ? 'fptosi.sat' : 'fptoui.sat', whole, to.element);
  if (from.widthBits === 64 || to.widthBits === 64)
    result = emitter.select(
      emitter.test('ord', value, 0),
      result,
      constant(to.element, 1n << BigInt(to.widthBits - 1)),
    );
  step.assign(step.operand(0), wordOf(result), to.signed);
}

function toFloat(step: Step, to: PtxType, from: PtxType): void {
  const { emitter } = step;
  const mode = step.lookUp(roundings);
  const integral = from.element === to.element ? step.lookUp(toIntegral) : undefined;
  const [flushes, clamp] = [step.take('ftz'), takeClamp(step)];
  const convert = (value: Value): Value => {
    if (integral) return emitter.op(integral, value);
    if (value.type.kind === 'float') return betweenFloats(emitter, value, to.element, mode);
    const op = from.signed ? 'sitofp' : 'uitofp';
    if (mode === 'tonearest') return emitter.cast(op, value, to.element);
    if (!mode || from.widthBits > 32) step.unsupported();
    return betweenFloats(emitter, emitter.cast(op, value, doubleType), to.element, mode);
  };
  // Of two sources, the first goes to the high half.
  const sources = to.count === 2 ? [2, 1] : [1];
  const values = sources.map((index) => step.value(index, from));
  step.give(...values.map((value) => clamp(flushes ? convertedWithFlush(emitter, value, convert) : convert(value))));
}

export const conversions: Handlers = {
  cvt: (step) => {
    const [to, from] = [step.type(), step.type()];
    if (step.take('pack')) step.unsupported();
    if (to.element.kind === 'float') toFloat(step, to, from);
    else if (from.element.kind === 'float') floatToInteger(step, to, from);
    else integerToInteger(step, to, from);
  },
};
