import type { RoundingMode } from '../float/round.ts';
import { plainFunction } from '../ir/builder.ts';
import type { Flag } from '../ir/flags.ts';
import type { OperationName } from '../ir/operations.ts';
import { doubleType, i64, intType, scalarBits } from '../ir/types.ts';
import { numberConstant, roundingMetadata, type Value } from '../ir/values.ts';
import { directedPrimitive } from '../semantics/primitives.ts';
import { approximated } from './approximate-instructions.ts';
import type { Emitter } from './emitter.ts';
import { either, flushed, flushedResult, isTiny, roundings, takeClamp, withOpenNan } from './float-modifiers.ts';
import type { Handlers, Step } from './step.ts';
import { wordOf } from './words.ts';

type Formula = (...operands: Value[]) => Value;

/** What `.ftz` must know of a formula. */
interface Underflow {
  /** The formula at twice the size, if it may round a tiny result. */
  readonly twice?: Formula;
  readonly fusesAs?: 'product' | 'sum';
}

/** A product that is fused into a sum is not flushed. */
const unflushedProducts = new WeakMap<Value, Value>();

/** Applies the formula lane by lane, with `.ftz` and the clamps around it. */
function compute(step: Step, count: number, formula: Formula, { twice, fusesAs }: Underflow = {}): void {
  const { emitter } = step;
  const flushes = step.take('ftz');
  const clamp = takeClamp(step);
  step.lanewise(step.type(), count, (...given) => {
    // ptxas accepts `rcp.rn.ftz.f64`, and does not flush.
    if (!flushes || (twice && given[0].type === doubleType)) return clamp(formula(...given));
    const operands = given.map((operand) => {
      const product = fusesAs === 'sum' && unflushedProducts.get(operand);
      if (!product) return flushed(emitter, operand);
      return either(emitter, emitter.test('oeq', operand, 0), operand, product);
    });
    const result = formula(...operands);
    const final = twice ? flushedResult(emitter, result, twice(...operands)) : flushed(emitter, result);
    if (fusesAs === 'product') unflushedProducts.set(final, result);
    return clamp(final);
  });
}

/** The sum of two doubles, rounded to odd, so that a second rounding to float in any direction is right. */
function sumToOdd(emitter: Emitter, a: Value, b: Value): Value {
  const sum = emitter.op('fadd', a, b);
  const fromB = emitter.op('fsub', sum, a);
  const error = emitter.op('fadd', emitter.op('fsub', a, emitter.op('fsub', sum, fromB)), emitter.op('fsub', b, fromB));
  const [bits, errorBits] = [sum, error].map((value) => emitter.read(wordOf(value), i64));
  const towardZero = emitter.op('sub', bits, emitter.op('lshr', emitter.op('xor', bits, errorBits), 63));
  return emitter.select(
    emitter.test('one', error, 0),
    emitter.read(wordOf(emitter.op('or', towardZero, 1)), doubleType),
    sum,
  );
}

/** In double a product of floats is exact, and an inexact quotient or root never lands on a float. */
export function directed(emitter: Emitter, op: OperationName, operands: readonly Value[], mode: RoundingMode): Value {
  const { type } = operands[0];
  if (type === doubleType) return emitter.call(plainFunction(directedPrimitive(op, mode), type, []), operands);
  const [a, ...rest] = operands.map((operand) => emitter.cast('fpext', operand, doubleType));
  const negated = (value: Value): Value => emitter.op('fneg', value);
  // Rounded down, a sum that cancels is -0.
  const sum = (x: Value, y: Value): Value =>
    mode === 'downward' ? negated(sumToOdd(emitter, negated(x), negated(y))) : sumToOdd(emitter, x, y);
  let wide: Value;
  if (op === 'fma') wide = sum(emitter.op('fmul', a, rest[0]), rest[1]);
  else if (op === 'fadd' || op === 'fsub') wide = sum(a, op === 'fadd' ? rest[0] : negated(rest[0]));
  else wide = emitter.op(op, a, ...rest);
  return emitter.operation('fptrunc.round', [wide, roundingMetadata(mode)], { type });
}

interface Rounding {
  /** The operation as the modifier makes it. */
  readonly apply: (op: OperationName, ...operands: Value[]) => Value;
  readonly mayFuse: boolean;
}

function takeRounding(step: Step): Rounding {
  const mode = step.lookUp(roundings);
  const mayFuse = !mode && /^(?:add|sub|mul)$/.test(step.mnemonic);
  if (!mode && !mayFuse) step.unsupported();
  const flags: Flag[] = mayFuse ? ['contract'] : [];
  const apply: Rounding['apply'] = (op, ...operands) => {
    if (!mode || mode === 'tonearest') return step.emitter.operation(op, operands, { flags });
    // The ISA has only `.rn` for 16 bits. `ptxas` takes `fma.rz.bf16`, but an H200 then computes something else.
    return scalarBits(operands[0].type) === 16 ? step.unsupported() : directed(step.emitter, op, operands, mode);
  };
  return { apply, mayFuse };
}

/** `add.f32.f16` and the like: all sources but the last are narrow, and are widened first. */
function mixed(step: Step, op: OperationName, count: number, { apply }: Rounding): void {
  const [wide, narrow, clamp] = [step.type(), step.type(), takeClamp(step)];
  if (wide.widthBits !== 32 || narrow.widthBits !== 16 || !/^f(?:add|sub|ma)$/.test(op)) step.unsupported();
  const widened = Array.from({ length: count - 1 }, (_, index) =>
    step.emitter.cast('fpext', step.value(index + 1, narrow), wide.element),
  );
  step.give(clamp(apply(op, ...widened, step.value(count, wide))));
}

const rounded =
  (op: OperationName, count: number) =>
  (step: Step): void => {
    if (approximated(step)) return;
    const rounding = takeRounding(step);
    const { apply, mayFuse } = rounding;
    const doubled = (value: Value, at: number): Value => (at === 1 ? value : step.emitter.op('fadd', value, value));
    const twice: Formula = (...operands) => apply(op, ...operands.map(doubled));
    if (step.typeCount > 1) mixed(step, op, count, rounding);
    else
      compute(step, count, (...operands) => apply(op, ...operands), {
        twice: op === 'fmul' || op === 'fdiv' || op === 'fma' ? twice : undefined,
        fusesAs: mayFuse ? (op === 'fmul' ? 'product' : 'sum') : undefined,
      });
  };

/** Unlike the IR's, these compute their NaN. */
const onSign =
  (op: 'fneg' | 'fabs') =>
  (step: Step): void =>
    compute(step, 1, (a) => withOpenNan(step.emitter, step.emitter.op(op, a)));

const onlyApproximate = (step: Step): void => void (approximated(step) || step.unsupported());

const extreme =
  (which: 'min' | 'max') =>
  (step: Step): void => {
    const { emitter } = step;
    const op = step.take('NaN') ? (`${which}imum` as const) : (`${which}imumnum` as const);
    const [xorsign, abs] = [step.take('xorsign'), step.take('abs')];
    compute(step, step.operandCount === 4 ? 3 : 2, (...operands) => {
      const compared = abs ? operands.map((operand) => emitter.op('fabs', operand)) : operands;
      const result = compared.reduce((a, b) => emitter.op(op, a, b));
      if (!xorsign) return result;
      const [a, b] = operands.map((operand) => emitter.read(wordOf(operand), intType(scalarBits(operand.type))));
      const sign = emitter.read(wordOf(emitter.op('xor', a, b)), result.type);
      return emitter.select(emitter.test('ord', result, 0), emitter.op('copysign', result, sign), result);
    });
  };

const classTests: Readonly<Record<string, (emitter: Emitter, a: Value) => Value>> = {
  finite: (emitter, a) => emitter.test('olt', emitter.op('fabs', a), Number.POSITIVE_INFINITY),
  infinite: (emitter, a) => emitter.test('oeq', emitter.op('fabs', a), Number.POSITIVE_INFINITY),
  number: (emitter, a) => emitter.test('ord', a, 0),
  notanumber: (emitter, a) => emitter.test('uno', a, 0),
  subnormal: (emitter, a) => emitter.op('and', isTiny(emitter, a), emitter.test('one', a, 0)),
  // Unlike IEEE 754, PTX counts the zeros as normal.
  normal: (emitter, a) => emitter.op('xor', classTests.finite(emitter, a), classTests.subnormal(emitter, a)),
};

export const floatInstructions: Handlers = {
  add: rounded('fadd', 2),
  sub: rounded('fsub', 2),
  mul: rounded('fmul', 2),
  div: rounded('fdiv', 2),
  fma: rounded('fma', 3),
  mad: rounded('fma', 3),
  sqrt: rounded('sqrt', 1),
  rcp: (step) => {
    if (approximated(step)) return;
    const { apply } = takeRounding(step);
    const dividing =
      (dividend: number): Formula =>
      (a) =>
        apply('fdiv', numberConstant(a.type, dividend), a);
    compute(step, 1, dividing(1), { twice: dividing(2) });
  },
  rsqrt: onlyApproximate,
  neg: onSign('fneg'),
  abs: onSign('fabs'),
  copysign: (step) => step.lanewise(step.type(), 2, (sign, size) => step.emitter.op('copysign', size, sign)),
  min: extreme('min'),
  max: extreme('max'),
  sin: onlyApproximate,
  cos: onlyApproximate,
  tanh: onlyApproximate,
  ex2: onlyApproximate,
  lg2: onlyApproximate,
  testp: (step) => {
    const test = step.lookUp(classTests) ?? step.unsupported();
    step.give(test(step.emitter, step.value(1, step.type())));
  },
};
