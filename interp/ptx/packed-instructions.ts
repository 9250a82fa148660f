import { i32 } from '../ir/types.ts';
import { constant, type Value } from '../ir/values.ts';
import type { Emitter } from './emitter.ts';
import { saturated } from './integer-instructions.ts';
import type { Handlers, Step } from './step.ts';
import { type PtxType, ptxType } from './syntax.ts';
import { slice } from './words.ts';

// Instructions on the bytes or 16-bit halves of a 32-bit register.

/** Each part, extended to 32 bits. */
function partsOf(step: Step, index: number, type: PtxType, count: number): Value[] {
  const { emitter } = step;
  const operand = step.operand(index);
  // A selector, as in `%r1.b0`, reads as part of the name.
  if (operand.kind === 'name' && /\.[bh]\d+$/.test(operand.name)) step.unsupported();
  const [word, widthBits] = [step.word(index, type), 32 / count];
  return Array.from({ length: count }, (_, at) =>
    emitter.read(emitter.fit(slice(word, at * widthBits, widthBits), 32, type.signed), i32),
  );
}

const total = (emitter: Emitter, terms: readonly Value[]): Value => terms.reduce((a, b) => emitter.op('add', a, b));

const dotProduct =
  (count: number) =>
  (step: Step): void => {
    const { emitter } = step;
    const first = count === 2 && (step.take('lo', 'hi') ?? step.unsupported()) === 'hi' ? 2 : 0;
    const [left, right] = [step.type(), step.type()];
    const bytes = partsOf(step, 2, right, 4);
    const products = partsOf(step, 1, left, count).map((part, at) => emitter.op('mul', part, bytes[first + at]));
    step.give(total(emitter, [step.value(3, left), ...products]));
  };

type Formula = (emitter: Emitter, a: Value, b: Value) => Value;

const formulas: Readonly<Record<string, Formula>> = {
  vadd: (emitter, a, b) => emitter.op('add', a, b),
  vsub: (emitter, a, b) => emitter.op('sub', a, b),
  vmin: (emitter, a, b) => emitter.op('smin', a, b),
  vmax: (emitter, a, b) => emitter.op('smax', a, b),
  vabsdiff: (emitter, a, b) => emitter.op('sub', emitter.op('smax', a, b), emitter.op('smin', a, b)),
  // A half is rounded away from zero.
  vavrg: (emitter, a, b) => {
    const sum = emitter.op('add', a, b);
    return emitter.op('ashr', emitter.op('add', sum, emitter.resize(emitter.test('sge', sum, 0), 32)), 1);
  },
};

const orders = { eq: 'eq', ne: 'ne', lt: 'slt', le: 'sle', gt: 'sgt', ge: 'sge' } as const;

function comparison(step: Step): Formula {
  const predicate = step.lookUp(orders) ?? step.unsupported();
  return (emitter, a, b) => emitter.select(emitter.test(predicate, a, b), constant(i32, 1n), 0);
}

function video(step: Step): void {
  const { emitter, mnemonic } = step;
  const [stem, count] = [mnemonic.slice(0, -1), Number(mnemonic.at(-1))];
  const isSigned = stem !== 'vset' && step.type().signed;
  const [left, right] = [step.type(), step.type()];
  const formula = formulas[stem] ?? comparison(step);
  const target = step.operand(0);
  if (target.kind === 'name' && !target.variable) step.unsupported();
  const others = partsOf(step, 2, right, count);
  const results = partsOf(step, 1, left, count).map((part, at) => formula(emitter, part, others[at]));
  const [rest, part] = [step.value(3, left), ptxType(`${isSigned ? 's' : 'u'}${32 / count}`) as PtxType];
  if (step.take('add')) step.give(total(emitter, [rest, ...results]));
  else if (step.take('sat')) step.give(...results.map((result) => saturated(emitter, result, true, part)));
  else step.give(...results.map((result) => emitter.resize(result, part.widthBits)));
}

export const packedInstructions: Handlers = {
  dp4a: dotProduct(4),
  dp2a: dotProduct(2),
  ...Object.fromEntries([...Object.keys(formulas), 'vset'].flatMap((stem) => [2, 4].map((n) => [stem + n, video]))),
};
