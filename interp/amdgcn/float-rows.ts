import type { RoundingMode } from '../float/round.ts';
import type { Predicate } from '../ir/flags.ts';
import type { OperationName } from '../ir/operations.ts';
import { floatType, halfType, i8, i16, i32, type NumberType } from '../ir/types.ts';
import { constant, numberConstant, roundingMetadata, type Value } from '../ir/values.ts';
import { reciprocalRoot } from '../ptx/approximate-instructions.ts';
import { directed } from '../ptx/float-instructions.ts';
import { either, flushed } from '../ptx/float-modifiers.ts';
import { concat, slice, wordOf } from '../ptx/words.ts';
import { approximatedBy } from '../semantics/approximations.ts';
import { bitwise, forEach, kinds, numeric, type Row, type Rows, type Traits } from './rows.ts';
import type { Step } from './step.ts';
import type { WaveEmitter } from './wave-emitter.ts';

/** The mode in which the instruction rounds to this type. */
function roundingTo(step: Step, type: Value['type']): RoundingMode {
  if (type === halfType && step.mode.isSet('fp16_overflow')) step.unsupported('with FP16_OVFL set');
  return step.mode.rounding(type);
}

export function requireNearest(step: Step, type: Value['type']): void {
  if (roundingTo(step, type) !== 'tonearest') step.unsupported('in a directed rounding mode');
}

function rounded(step: Step, op: OperationName, ...operands: Value[]): Value {
  const mode = roundingTo(step, operands[0].type);
  return mode === 'tonearest' ? step.emitter.operation(op, operands) : directed(step.emitter, op, operands, mode);
}

export function narrowed(step: Step, value: Value, type: NumberType, mode = roundingTo(step, type)): Value {
  if (mode === 'tonearest') return step.emitter.cast('fptrunc', value, type);
  return step.emitter.operation('fptrunc.round', [value, roundingMetadata(mode)], { type });
}

/** `v_mad` rounds and flushes its product. */
const unfused = (step: Step, [a, b, c]: readonly Value[]): Value =>
  rounded(step, 'fadd', flushed(step.emitter, rounded(step, 'fmul', a, b)), c);

const signallingClass = 1n;
const isOfClass = (emitter: WaveEmitter, value: Value, classes: bigint): Value =>
  emitter.operation('is.fpclass', [value, constant(i32, classes)]);

export const isFiniteValue = (emitter: WaveEmitter, value: Value): Value =>
  emitter.test('olt', emitter.op('fabs', value), Number.POSITIVE_INFINITY);

/** In IEEE mode a signalling operand gives a quiet NaN. Otherwise any NaN is passed over, and -0 is less than +0. */
function extreme(step: Step, which: string, a: Value, b: Value): Value {
  const { emitter } = step;
  const isIeee = step.mode.isSet('ieee_mode');
  if (a === b) return isIeee ? emitter.op('canonicalize', a) : a;
  return [b, a]
    .filter((operand) => isIeee && emitter.maySignal(operand))
    .reduce(
      (result, operand) =>
        emitter.select(isOfClass(emitter, operand, signallingClass), emitter.op('canonicalize', operand), result),
      emitter.op(which === 'min' ? 'minimumnum' : 'maximumnum', a, b),
    );
}

function median(step: Step, [a, b, c]: readonly Value[]): Value {
  const { emitter } = step;
  const [least, greatest] = ['min', 'max'].map((which) => extreme(step, which, extreme(step, which, a, b), c));
  const [withoutA, withoutB, withoutC] = [
    extreme(step, 'max', b, c),
    extreme(step, 'max', a, c),
    extreme(step, 'max', a, b),
  ];
  const rest = emitter.select(emitter.test('oeq', greatest, b), withoutB, withoutC);
  const hasNan = emitter.op('or', emitter.test('uno', a, b), emitter.test('uno', c, c));
  return emitter.select(hasNan, least, emitter.select(emitter.test('oeq', greatest, a), withoutA, rest));
}

/** The mask has LLVM's order of classes. */
function hasClass(emitter: WaveEmitter, [value, mask]: readonly Value[]): Value {
  if (mask.kind === 'bits') return isOfClass(emitter, value, mask.bits & 0x3ffn);
  return Array.from({ length: 10 }, (_, bit) =>
    emitter.op('and', emitter.integer(slice(wordOf(mask), bit, 1)), isOfClass(emitter, value, 1n << BigInt(bit))),
  ).reduce((a, b) => emitter.op('or', a, b));
}

/** An infinity or a NaN is its own fraction, and has the exponent 0. */
function split(emitter: WaveEmitter, value: Value): Value[] {
  const finite = isFiniteValue(emitter, value);
  const [fraction, exponent] = emitter.frexp(emitter.select(finite, value, 0));
  return [emitter.select(finite, fraction, emitter.op('canonicalize', value)), exponent];
}

function fractionalPart(emitter: WaveEmitter, [value]: readonly Value[], step: Step): Value {
  const one = numberConstant(value.type, 1);
  const belowOne = constant(value.type, (one.kind === 'bits' ? one.bits : 0n) - 1n);
  return emitter.op('minimum', rounded(step, 'fsub', value, emitter.op('floor', value)), belowOne);
}

/** No manual says whether it heeds the rounding mode. */
function halfRoot(emitter: WaveEmitter, [value]: readonly Value[], step: Step): Value {
  const inMode = rounded(step, 'sqrt', value);
  if (step.mode.rounding(halfType) === 'tonearest') return inMode;
  const nearest = emitter.op('sqrt', value);
  return either(emitter, emitter.test('one', nearest, inMode), nearest, inMode);
}

const predicates: Readonly<Record<string, Predicate>> = {
  ...({ lt: 'olt', eq: 'oeq', le: 'ole', gt: 'ogt', lg: 'one', ge: 'oge', o: 'ord', u: 'uno', f: 'false' } as const),
  ...({ nlt: 'uge', neq: 'une', nle: 'ugt', ngt: 'ule', nlg: 'ueq', nge: 'ult', tru: 'true', t: 'true' } as const),
};

const toIntegral = { trunc: 'ftrunc', ceil: 'ceil', floor: 'floor', rndne: 'roundeven' } as const;

type FloatKind = 'f16' | 'f32' | 'f64';

function rowsOf(kind: FloatKind): Rows {
  const [unary, binary, ternary] = [1, 2, 3].map((count) => `${`${kind} `.repeat(count)}-> ${kind}`);
  const fma = (traits: Traits): Row =>
    numeric(ternary, (_, operands, step) => rounded(step, 'fma', ...operands), traits);
  const mad = (traits: Traits): Row =>
    numeric(ternary, (_, operands, step) => unfused(step, operands), { subnormals: 'flushed', ...traits });
  const twice = (first: string, second: string): Row =>
    numeric(ternary, (_, [a, b, c], step) => extreme(step, second, extreme(step, first, a, b), c), keepsHalf);
  const approximate = (name: string, formula: (marked: Marked, emitter: WaveEmitter, a: Value) => Value): Row =>
    numeric(
      unary,
      (emitter, [a], step) => {
        requireNearest(step, a.type);
        const metadata = [approximatedBy(`v_${name}_${kind}`)];
        return formula((op, ...operands) => emitter.emit({ op, type: a.type, operands, metadata }), emitter, a);
      },
      { subnormals: kind === 'f32' ? 'flushed' : undefined },
    );
  const reciprocal = approximate('rcp', (marked, _, a) => marked('fdiv', numberConstant(a.type, 1), a));
  const exponent = kind === 'f16' ? 'i16' : 'i32';
  const hasHalfConstants = kind === 'f16';
  return {
    'v_add_*': numeric(binary, (_, [a, b], step) => rounded(step, 'fadd', a, b)),
    'v_sub_*': numeric(binary, (_, [a, b], step) => rounded(step, 'fsub', a, b)),
    'v_subrev_*': numeric(binary, (_, [a, b], step) => rounded(step, 'fsub', b, a)),
    'v_mul_*': numeric(binary, (_, [a, b], step) => rounded(step, 'fmul', a, b)),
    'v_fma_*': fma(keepsHalf),
    v_fma_legacy_f16: fma({}),
    'v_fmac_*': fma({ accumulates: true, ...keepsHalf }),
    'v_fmaak_*': fma(keepsHalf),
    'v_fmamk_*': fma(keepsHalf),
    'v_mad_*': mad(keepsHalf),
    v_mad_legacy_f16: mad({}),
    // CDNA's manual has it clear the upper half. LLVM's authors found by experiment that it keeps it.
    'v_mac_*': mad({ accumulates: true, keepsHalf: 'perhaps' }),
    'v_madak_*': mad(keepsHalf),
    'v_madmk_*': mad(keepsHalf),
    'v_min_*': numeric(binary, (_, [a, b], step) => extreme(step, 'min', a, b)),
    'v_max_*': numeric(binary, (_, [a, b], step) => extreme(step, 'max', a, b)),
    'v_min3_*': twice('min', 'min'),
    'v_max3_*': twice('max', 'max'),
    'v_minmax_*': twice('min', 'max'),
    'v_maxmin_*': twice('max', 'min'),
    'v_med3_*': numeric(ternary, (_, operands, step) => median(step, operands), keepsHalf),
    ...forEach(Object.keys(toIntegral) as (keyof typeof toIntegral)[], (name) => ({
      [`v_*_${kind}`]: numeric(unary, (emitter, [a]) => emitter.op(toIntegral[name], a)),
    })),
    'v_fract_*': numeric(unary, fractionalPart),
    'v_ldexp_*': numeric(
      `${kind} ${exponent} -> ${kind}`,
      (emitter, [a, b], step) => {
        requireNearest(step, a.type);
        return emitter.operation('ldexp', [a, emitter.resize(b, 32, true)]);
      },
      { hasHalfConstants },
    ),
    'v_frexp_mant_*': numeric(unary, (emitter, [a]) => split(emitter, a)[0]),
    [`v_frexp_exp_${exponent}_*`]: numeric(`${kind} -> ${exponent}`, (emitter, [a]) =>
      emitter.resize(split(emitter, a)[1], kinds[exponent].widthBits),
    ),
    'v_rcp_*': reciprocal,
    'v_rcp_iflag_*': reciprocal,
    'v_rsq_*': approximate('rsq', (marked, emitter, a) => reciprocalRoot(emitter, marked, a)),
    'v_sqrt_*': kind === 'f16' ? numeric(unary, halfRoot) : approximate('sqrt', (marked, _, a) => marked('sqrt', a)),
    ...(kind !== 'f64' && {
      'v_exp_*': approximate('exp', (marked, _, a) => marked('exp2', a)),
      'v_log_*': approximate('log', (marked, _, a) => marked('log2', a)),
    }),
    ...forEach(Object.keys(predicates), (name) => ({
      [`v_cmp_*_${kind}`]: numeric(`${kind} ${kind} -> mask`, (emitter, [a, b]) =>
        emitter.test(predicates[name], a, b),
      ),
    })),
    'v_cmp_class_*': numeric(`${kind} ${exponent} -> mask`, hasClass, { subnormals: 'kept', hasHalfConstants }),
  };
}

type Marked = (op: OperationName, ...operands: Value[]) => Value;
const keepsHalf: Traits = { keepsHalf: true };

const eitherIsZero = (emitter: WaveEmitter, a: Value, b: Value): Value =>
  emitter.op('or', emitter.test('oeq', a, 0), emitter.test('oeq', b, 0));

/** Zero times anything is +0. */
const legacyProduct = (step: Step, a: Value, b: Value): Value =>
  step.emitter.select(eitherIsZero(step.emitter, a, b), numberConstant(floatType, 0), rounded(step, 'fmul', a, b));

const legacyFma = (traits: Traits): Row =>
  numeric(
    'f32 f32 f32 -> f32',
    (emitter, [a, b, c], step) => {
      // RDNA 3's manual gives the addend as it is, and RDNA 2's adds it to +0.
      const isNegativeZero = isOfClass(emitter, c, 0x20n);
      const isZero = eitherIsZero(emitter, a, b);
      const addend = either(emitter, emitter.op('and', isZero, isNegativeZero), emitter.op('fadd', c, 0), c);
      return emitter.select(isZero, addend, rounded(step, 'fma', a, b, c));
    },
    traits,
  );

const legacyMad = (traits: Traits): Row =>
  numeric(
    'f32 f32 f32 -> f32',
    (emitter, [a, b, c], step) => rounded(step, 'fadd', flushed(emitter, legacyProduct(step, a, b)), c),
    { subnormals: 'flushed', ...traits },
  );

const toInteger = (from: FloatKind, to: 'i16' | 'i32', sign: string, before?: (step: Step, a: Value) => Value): Row =>
  numeric(`${from} -> ${to}`, (emitter, [a], step) =>
    emitter.cast(sign === 'i' ? 'fptosi.sat' : 'fptoui.sat', before?.(step, a) ?? a, kinds[to]),
  );

const fromInteger = (from: 'i16' | 'i32', to: FloatKind, sign: string): Row =>
  numeric(`${from} -> ${to}`, (emitter, [a], step) => {
    const op = sign === 'i' ? 'sitofp' : 'uitofp';
    const exact = emitter.cast(op, a, kinds.f64);
    if (to === 'f64') return exact;
    return roundingTo(step, kinds[to]) === 'tonearest'
      ? emitter.cast(op, a, kinds[to])
      : narrowed(step, exact, kinds[to]);
  });

/** Two sources, each made into a half of the result. */
const packing = (from: FloatKind, convert: (step: Step, a: Value) => Value): Row =>
  bitwise(`${from} ${from} -> i32`, (emitter, words, step) =>
    concat(words.map((word) => wordOf(convert(step, emitter.read(word, kinds[from]))))),
  );

/** To a fraction of the largest integer. The product is exact in double. */
function normalised({ emitter }: Step, value: Value, sign: string): Value {
  const [least, scale] = sign === 'i' ? [-1, 0x7fff] : [0, 0xffff];
  const clamped = emitter.op('minimum', emitter.op('maximum', emitter.cast('fpext', value, kinds.f64), least), 1);
  const whole = emitter.op('roundeven', emitter.op('fmul', clamped, scale));
  return emitter.cast(sign === 'i' ? 'fptosi.sat' : 'fptoui.sat', whole, i16);
}

const conversions: Rows = {
  v_cvt_f32_f16: numeric('f16 -> f32', (emitter, [a]) => emitter.cast('fpext', a, floatType)),
  v_cvt_f64_f32: numeric('f32 -> f64', (emitter, [a]) => emitter.cast('fpext', a, kinds.f64)),
  v_cvt_f16_f32: numeric('f32 -> f16', (_, [a], step) => narrowed(step, a, halfType)),
  v_cvt_f32_f64: numeric('f64 -> f32', (_, [a], step) => narrowed(step, a, floatType)),
  v_cvt_pkrtz_f16_f32: packing('f32', (step, a) => {
    const result = narrowed(step, a, halfType, 'towardzero');
    return step.mode.flushes(halfType, 'output') ? flushed(step.emitter, result) : result;
  }),
  v_cvt_flr_i32_f32: toInteger('f32', 'i32', 'i', ({ emitter }, a) => emitter.op('floor', a)),
  v_cvt_rpi_i32_f32: toInteger('f32', 'i32', 'i', (step, a) =>
    step.emitter.op('floor', rounded(step, 'fadd', a, numberConstant(floatType, 0.5))),
  ),
  v_pack_b32_f16: bitwise('f16 f16 -> i32', (_, words) => concat(words), { subnormals: 'kept' }),
  ...forEach([0, 1, 2, 3], (byte) => ({
    'v_cvt_f32_ubyte*': bitwise('i32 -> f32', (emitter, [a]) =>
      wordOf(emitter.cast('uitofp', emitter.read(slice(a, 8 * byte, 8), i8), floatType)),
    ),
  })),
  ...forEach(['i', 'u'], (sign) => ({
    'v_cvt_*16_f16': toInteger('f16', 'i16', sign),
    'v_cvt_*32_f32': toInteger('f32', 'i32', sign),
    'v_cvt_*32_f64': toInteger('f64', 'i32', sign),
    'v_cvt_f16_*16': fromInteger('i16', 'f16', sign),
    'v_cvt_f32_*32': fromInteger('i32', 'f32', sign),
    'v_cvt_f64_*32': fromInteger('i32', 'f64', sign),
    'v_cvt_pk_*16_f32': packing('f32', ({ emitter }, a) =>
      emitter.cast(sign === 'i' ? 'fptosi.sat' : 'fptoui.sat', a, i16),
    ),
    'v_cvt_pknorm_*16_f32': packing('f32', (step, a) => normalised(step, a, sign)),
    'v_cvt_pknorm_*16_f16': packing('f16', (step, a) => normalised(step, a, sign)),
  })),
};

/** Its sources are the low halves of two pairs, their high halves, and the addend. No manual fixes the order of the sums. */
export const dotProduct = (kind: 'f16' | 'bf16'): Row =>
  numeric(`${`${kind} `.repeat(4)}f32 -> f32`, (emitter, operands, step) => {
    const [a, b, c, d] = operands.slice(0, 4).map((each) => emitter.cast('fpext', each, floatType));
    const inOrder = rounded(step, 'fma', c, d, rounded(step, 'fma', a, b, operands[4]));
    const reversed = rounded(step, 'fma', a, b, rounded(step, 'fma', c, d, operands[4]));
    const addendLast = rounded(step, 'fadd', rounded(step, 'fma', c, d, rounded(step, 'fmul', a, b)), operands[4]);
    return [reversed, addendLast].reduce(
      (sum, other) => either(emitter, emitter.test('one', inOrder, other), sum, other),
      inOrder,
    );
  });

export const floatRows: Rows = {
  // The rows whose names have no star are those of the last.
  ...forEach(['f64', 'f32', 'f16'] as const, rowsOf),
  ...conversions,
  v_mul_legacy_f32: numeric('f32 f32 -> f32', (_, [a, b], step) => legacyProduct(step, a, b)),
  v_fma_legacy_f32: legacyFma({}),
  v_fmac_legacy_f32: legacyFma({ accumulates: true }),
  v_mad_legacy_f32: legacyMad({}),
  v_mac_legacy_f32: legacyMad({ accumulates: true }),
};
