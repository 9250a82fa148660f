import type { RoundingMode } from '../float/round.ts';
import { doubleType, floatType, halfType, i1, intType, type NumberType, scalarBits } from '../ir/types.ts';
import { constant, roundingMetadata, type Value } from '../ir/values.ts';
import type { Emitter } from './emitter.ts';
import { either, flushed, flushedResult, roundings, takeClamp, withOpenNan } from './float-modifiers.ts';
import { saturated } from './integer-instructions.ts';
import { decode, encode, encodings } from './small-conversions.ts';
import type { Handlers, Step } from './step.ts';
import { type PtxType, ptxType } from './syntax.ts';
import { concat, slice, wordOf } from './words.ts';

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

/** The double next to an integer in a direction. Rounding that again in the same direction does no harm. */
function directedToDouble(emitter: Emitter, value: Value, signed: boolean, mode: RoundingMode): Value {
  if (scalarBits(value.type) <= 32) return emitter.cast(signed ? 'sitofp' : 'uitofp', value, doubleType);
  const isNegative = emitter.test(signed ? 'slt' : 'ult', value, 0);
  const size = emitter.select(isNegative, emitter.op('sub', constant(value.type, 0n), value), value);
  const spareBits = emitter.op('umin', emitter.operation('ctlz', [size, constant(i1, 0n)]), 11);
  const lostMask = emitter.op('lshr', constant(value.type, 0x7ffn), spareBits);
  const lost = emitter.op('and', size, lostMask);
  let result = emitter.cast('uitofp', emitter.op('sub', size, lost), doubleType);
  if (mode !== 'towardzero') {
    const isAway = mode === 'downward' ? isNegative : emitter.not(isNegative);
    const grows = emitter.op('and', isAway, emitter.test('ne', lost, 0));
    const ulp = emitter.select(grows, emitter.op('add', lostMask, 1), 0);
    result = emitter.op('fadd', result, emitter.cast('uitofp', ulp, doubleType));
  }
  return emitter.select(isNegative, emitter.op('fneg', result), result);
}

function toFloat(step: Step, to: PtxType, from: PtxType): void {
  const { emitter } = step;
  const mode = step.lookUp(roundings);
  const integral = from.element === to.element ? step.lookUp(toIntegral) : undefined;
  const [flushes, clamp] = [step.take('ftz'), takeClamp(step)];
  const convert = (value: Value): Value => {
    if (integral) return emitter.op(integral, value);
    if (value.type.kind === 'float') return betweenFloats(emitter, value, to.element, mode);
    if (mode === 'tonearest') return emitter.cast(from.signed ? 'sitofp' : 'uitofp', value, to.element);
    const wide = directedToDouble(emitter, value, from.signed, mode ?? step.unsupported());
    return to.element === doubleType ? wide : betweenFloats(emitter, wide, to.element, mode);
  };
  // Of two sources, the first goes to the high half.
  const sources = to.count === 2 ? [2, 1] : [1];
  const values = sources.map((index) => step.value(index, from));
  step.give(...values.map((value) => clamp(flushes ? convertedWithFlush(emitter, value, convert) : convert(value))));
}

/** Two clamped integers, the first above the second, below the low bits of a third operand. */
function pack(step: Step): void {
  const name = step.take('u2', 's2', 'u4', 's4', 'u8', 's8', 'u16', 's16') ?? step.unsupported();
  const widthBits = Number(name.slice(1));
  const to: PtxType = { element: intType(widthBits), count: 1, widthBits, signed: name[0] === 's' };
  const from = step.type();
  if (!step.take('sat') || from.widthBits !== 32 || !from.signed) step.unsupported();
  const pair = [2, 1].map((index) => wordOf(saturated(step.emitter, step.value(index, from), true, to)));
  const rest = widthBits < 16 ? step.word(3, step.type()) : [];
  step.assign(step.operand(0), slice(concat([...pair, rest]), 0, 32));
}

const typeNames = [
  ...['u8', 's8', 'u16', 's16', 'u32', 's32', 'u64', 's64', 'f16', 'bf16', 'f32', 'f64', 'f16x2', 'bf16x2'],
  ...Object.keys(encodings),
];

function convert(step: Step): void {
  const names = [step.take(...typeNames), step.take(...typeNames)].map((name) => name ?? step.unsupported());
  const [to, from] = names.map(ptxType);
  const [encoded, decoded] = names.map((name) => encodings[name]);
  if (encoded && from) encode(step, encoded, from);
  else if (to && decoded) decode(step, to, decoded);
  else if (!to || !from) step.unsupported();
  else if (to.element.kind === 'float') toFloat(step, to, from);
  else if (from.element.kind === 'float') floatToInteger(step, to, from);
  else integerToInteger(step, to, from);
}

export const conversions: Handlers = {
  cvt: (step) => (step.take('pack') ? pack(step) : convert(step)),
};
