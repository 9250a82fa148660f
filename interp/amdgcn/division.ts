import { type FloatType, i32, intType } from '../ir/types.ts';
import { constant, numberConstant, type Value } from '../ir/values.ts';
import { isTiny } from '../ptx/float-modifiers.ts';
import { slice, wordOf } from '../ptx/words.ts';
import { isFiniteValue, requireNearest } from './float-rows.ts';
import { forEach, numeric, type Rows } from './rows.ts';
import type { Step } from './step.ts';
import type { WaveEmitter } from './wave-emitter.ts';

// The manuals' formulas for these contradict the purpose that they state, in four places. We follow the purpose:
// - `v_div_fmas` undoes the scaling, so it is by the same power, and downward for a small quotient; it rounds once;
// - a reciprocal is subnormal in the operand's own format, and such a denominator is scaled down;
// - `v_div_fixup` sees an overflow in the quotient, as the denominator is known to be finite by then.

const limits = {
  32: { fractionBits: 23, bias: 127, scale: 2 ** 64, nearOverflow: 96, tinyNumerator: 23, underflow: -150 },
  64: { fractionBits: 52, bias: 1023, scale: 2 ** 128, nearOverflow: 768, tinyNumerator: 53, underflow: -1075 },
} as const;

const limitsOf = ({ type }: Value): (typeof limits)[32 | 64] => limits[(type as FloatType).widthBits as 32 | 64];

/** The field, with its bias. */
function exponent(emitter: WaveEmitter, value: Value): Value {
  const { fractionBits } = limitsOf(value);
  const widthBits = (value.type as FloatType).widthBits - 1 - fractionBits;
  return emitter.read(emitter.fit(slice(wordOf(value), fractionBits, widthBits), 32), i32);
}

/** The value of the first case that holds. */
const firstOf = (emitter: WaveEmitter, cases: readonly (readonly [Value, Value])[], otherwise: Value): Value =>
  cases.reduceRight((rest, [holds, value]) => emitter.select(holds, value, rest), otherwise);

function scaled(emitter: WaveEmitter, [value, denominator, numerator]: readonly Value[]): Value[] {
  const { bias, scale, nearOverflow, tinyNumerator } = limitsOf(value);
  const number = (given: number): Value => numberConstant(value.type, given);
  const onlyFor = (operand: Value, factor: number): Value =>
    emitter.select(emitter.test('oeq', value, operand), number(factor), 1);
  const hasZero = emitter.op('or', emitter.test('oeq', numerator, 0), emitter.test('oeq', denominator, 0));
  const numeratorExponent = exponent(emitter, numerator);
  const isHuge = emitter.test(
    'sge',
    emitter.op('sub', numeratorExponent, exponent(emitter, denominator)),
    nearOverflow,
  );
  const hasTinyDenominator = isTiny(emitter, denominator);
  const hasTinyReciprocal = emitter.test('ogt', emitter.op('fabs', denominator), 2 ** (bias - 1));
  const hasTinyQuotient = isTiny(emitter, emitter.op('fdiv', numerator, denominator));
  const cases = [
    [hasZero, number(Number.NaN)],
    [isHuge, onlyFor(denominator, scale)],
    [hasTinyDenominator, number(scale)],
    [emitter.op('and', hasTinyReciprocal, hasTinyQuotient), onlyFor(denominator, 1 / scale)],
    [hasTinyReciprocal, number(1 / scale)],
    [hasTinyQuotient, onlyFor(numerator, scale)],
    [emitter.test('sle', numeratorExponent, tinyNumerator), number(scale)],
  ] as const;
  const changesQuotient = emitter.op('and', emitter.not(hasZero), emitter.op('or', isHuge, hasTinyQuotient));
  return [emitter.op('fmul', value, firstOf(emitter, cases, number(1))), changesQuotient];
}

function fusedAndScaled(emitter: WaveEmitter, [a, b, quotient, isScaled]: readonly Value[], step: Step): Value {
  requireNearest(step, a.type);
  const { scale } = limitsOf(a);
  const sum = emitter.op('fma', a, b, quotient);
  const small = emitter.op('fmul', sum, 1 / scale);
  // Where the sum is a tie among the subnormals, its own rounding error says which way to go.
  const lost = emitter.op('fsub', sum, emitter.op('fmul', small, scale));
  const error = emitter.op('fma', a, b, emitter.op('fsub', quotient, sum));
  const least = constant(a.type, 1n);
  const isTie = emitter.test('oeq', emitter.op('fabs', lost), emitter.op('fmul', least, scale / 2));
  const [isUp, isDown] = (['ogt', 'olt'] as const).map((side) =>
    emitter.op('and', emitter.test(side, lost, 0), emitter.test(side, error, 0)),
  );
  const isPast = emitter.op('and', isTie, emitter.op('or', isUp, isDown));
  const down = emitter.select(isPast, emitter.op('fadd', small, emitter.op('copysign', least, lost)), small);
  const isLarge = emitter.test('oge', emitter.op('fabs', quotient), 2);
  return emitter.select(isScaled, emitter.select(isLarge, emitter.op('fmul', sum, scale), down), sum);
}

function fixed(emitter: WaveEmitter, [quotient, denominator, numerator]: readonly Value[], step: Step): Value {
  const type = quotient.type as FloatType;
  const { widthBits, format } = type;
  requireNearest(step, type);
  const [zero, infinity] = [0, Number.POSITIVE_INFINITY].map((each) => numberConstant(type, each));
  const is = (value: Value, size: Value): Value => emitter.test('oeq', emitter.op('fabs', value), size);
  const both = (size: Value): Value => emitter.op('and', is(numerator, size), is(denominator, size));
  const sizes: [Value, Value][] = [
    [emitter.op('or', is(denominator, zero), is(numerator, infinity)), infinity],
    [emitter.op('or', is(denominator, infinity), is(numerator, zero)), zero],
  ];
  if (widthBits > 16) {
    const difference = emitter.op('sub', exponent(emitter, numerator), exponent(emitter, denominator));
    sizes.push([emitter.test('slt', difference, limitsOf(quotient).underflow), zero]);
    sizes.push([emitter.not(isFiniteValue(emitter, quotient)), infinity]);
  }
  const signs = [denominator, numerator].map((each) => emitter.read(wordOf(each), intType(widthBits)));
  const sign = emitter.read(wordOf(emitter.op('xor', signs[0], signs[1])), type);
  const nans = [
    [emitter.test('uno', numerator, 0), emitter.op('canonicalize', numerator)],
    [emitter.test('uno', denominator, 0), emitter.op('canonicalize', denominator)],
    [emitter.op('or', both(zero), both(infinity)), constant(type, format.signBit | format.infinity | format.quietBit)],
  ] as const;
  return firstOf(emitter, nans, emitter.op('copysign', firstOf(emitter, sizes, quotient), sign));
}

export const divisionRows: Rows = {
  ...forEach(['f32', 'f64'], (kind) => ({
    'v_div_scale_*': numeric(`${kind} ${kind} ${kind} -> ${kind} mask`, scaled),
    'v_div_fmas_*': numeric(`${kind} ${kind} ${kind} mask -> ${kind}`, fusedAndScaled, { subnormals: 'kept' }),
  })),
  ...forEach(['f16', 'f32', 'f64'], (kind) => ({
    'v_div_fixup_*': numeric(`${kind} ${kind} ${kind} -> ${kind}`, fixed, { keepsHalf: true }),
  })),
  v_div_fixup_legacy_f16: numeric('f16 f16 f16 -> f16', fixed),
};
