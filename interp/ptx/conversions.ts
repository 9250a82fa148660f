import type { RoundingMode } from '../float/round.ts';
import { doubleType, floatType, type NumberType } from '../ir/types.ts';
import { constant, roundingMetadata, type Value } from '../ir/values.ts';
import type { Emitter } from './emitter.ts';
import { flushed, roundings, takeClamp } from './float-modifiers.ts';
import { saturated } from './integer-instructions.ts';
import type { Handlers, Step } from './step.ts';
import type { PtxType } from './syntax.ts';
import { scalarBits, wordOf } from './words.ts';

const toIntegral = { rni: 'roundeven', rzi: 'ftrunc', rmi: 'floor', rpi: 'ceil' } as const;

function betweenFloats(emitter: Emitter, value: Value, to: NumberType, mode: RoundingMode = 'tonearest'): Value {
  if (value.type === to) return value;
  const fromBits = scalarBits(value.type);
  if (fromBits < to.widthBits) return emitter.cast('fpext', value, to);
  const wide = fromBits === to.widthBits ? emitter.cast('fpext', value, floatType) : value;
  if (mode === 'tonearest') return emitter.cast('fptrunc', wide, to);
  return emitter.operation('fptrunc.round', [wide, roundingMetadata(mode)], { type: to });
}

/** `.ftz` affects only the side that is f32. */
function takeFlush(step: Step): (value: Value) => Value {
  const flushes = step.take('ftz');
  return (value) => (flushes && value.type === floatType ? flushed(step.emitter, value) : value);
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
  const value = takeFlush(step)(step.value(1, from));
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
  const [flush, clamp] = [takeFlush(step), takeClamp(step)];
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
  step.give(...sources.map((index) => clamp(flush(convert(flush(step.value(index, from)))))));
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
