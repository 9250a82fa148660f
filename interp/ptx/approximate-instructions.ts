import type { OperationName } from '../ir/operations.ts';
import { doubleType, floatType, i64 } from '../ir/types.ts';
import { constant, numberConstant, type Value } from '../ir/values.ts';
import { approximatedBy, approximations } from '../semantics/approximations.ts';
import type { Emitter } from './emitter.ts';
import { flushed } from './float-modifiers.ts';
import type { Step } from './step.ts';
import { wordOf } from './words.ts';

/** `marked` emits the one operation that stands for the instruction. */
type Formula = (
  emitter: Emitter,
  marked: (op: OperationName, ...operands: Value[]) => Value,
  ...operands: Value[]
) => Value;

const plainly =
  (op: OperationName): Formula =>
  (_, marked, ...operands) =>
    marked(op, ...operands);

/** `pow` has other rules for -0 and for negative infinity. */
export const reciprocalRoot: Formula = (emitter, marked, a) => {
  const isNegative = emitter.test('olt', a, 0);
  const power = marked('pow', emitter.select(isNegative, numberConstant(a.type, -1), a), numberConstant(a.type, -0.5));
  return emitter.select(emitter.test('oeq', a, 0), emitter.op('fdiv', numberConstant(a.type, 1), a), power);
};

const formulas: Readonly<Record<string, Formula>> = {
  'div.full': plainly('fdiv'),
  // It multiplies by a reciprocal, which is zero for the largest divisors.
  'div.approx': (emitter, marked, a, b) => {
    const isLarge = emitter.test('ogt', emitter.op('fabs', b), 2 ** 126);
    const infinity = emitter.op('copysign', numberConstant(b.type, Number.POSITIVE_INFINITY), b);
    return marked('fdiv', a, emitter.select(isLarge, infinity, b));
  },
  'rcp.approx': (_, marked, a) => marked('fdiv', numberConstant(a.type, 1), a),
  'sqrt.approx': plainly('sqrt'),
  'rsqrt.approx': reciprocalRoot,
  'sin.approx': plainly('sin'),
  'cos.approx': plainly('cos'),
  'tanh.approx': plainly('tanh'),
  'ex2.approx': plainly('exp2'),
  'lg2.approx': plainly('log2'),
};

const typeNames: Readonly<Record<string, string>> = { half: 'f16', bfloat: 'bf16', float: 'f32', double: 'f64' };

function upperWord(emitter: Emitter, value: Value): Value {
  return emitter.read(
    wordOf(emitter.op('and', emitter.read(wordOf(value), i64), constant(i64, -1n << 32n))),
    doubleType,
  );
}

/** Translates an instruction with `.approx` or `.full`. False if it has neither. */
export function approximated(step: Step): boolean {
  const kind = step.take('approx', 'full');
  if (!kind) return false;
  const { emitter, mnemonic } = step;
  const [type, flushes] = [step.type(), step.take('ftz')];
  const isCoarse = flushes && type.element === doubleType;
  const name = `${mnemonic}.${kind}${isCoarse ? '.ftz' : ''}.${typeNames[type.element.text]}`;
  if (!Object.hasOwn(approximations, name) || (type.count > 1 && type.element === floatType)) step.unsupported();
  const marked = (op: OperationName, ...operands: Value[]): Value =>
    emitter.emit({ op, type: type.element, operands, metadata: [approximatedBy(name)] });
  const flush = (value: Value): Value => (flushes ? flushed(emitter, value) : value);
  step.lanewise(type, mnemonic === 'div' ? 2 : 1, (...given) => {
    const operands = given.map((operand) => flush(isCoarse ? upperWord(emitter, operand) : operand));
    return flush(formulas[`${mnemonic}.${kind}`](emitter, marked, ...operands));
  });
  return true;
}
