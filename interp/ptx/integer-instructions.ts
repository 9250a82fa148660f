import { i1, intType, pointerType, scalarBits } from '../ir/types.ts';
import { constant, type Value } from '../ir/values.ts';
import type { Emitter } from './emitter.ts';
import { carryFlag } from './frame.ts';
import type { Handlers, Step } from './step.ts';
import { type PtxType, ptxType } from './syntax.ts';
import { pointerIn, slice, type Word, widthOf, wordOf } from './words.ts';

/** The value, clamped to the range of another integer type. */
export function saturated(emitter: Emitter, value: Value, signed: boolean, to: PtxType): Value {
  const wide = emitter.resize(value, 2 * Math.max(scalarBits(value.type), to.widthBits), signed);
  const limit = 1n << BigInt(to.widthBits - Number(to.signed));
  const atLeast = emitter.op('smax', wide, constant(wide.type, to.signed ? -limit : 0n));
  return emitter.resize(emitter.op('smin', atLeast, constant(wide.type, limit - 1n)), to.widthBits);
}

/**
 * A sum or difference. `addc`, `subc` and `madc` take the carry in, and `.cc` gives it out. Hardware keeps a borrow as
 * the lack of a carry.
 */
function withCarry(step: Step, op: 'add' | 'sub'): (a: Value, b: Value) => Value {
  const { emitter, frame } = step;
  const carriesOut = step.take('cc');
  const asFlag = (bit: Value): Value => (op === 'sub' ? emitter.not(bit) : bit);
  return (a, b) => {
    const terms = [b];
    if (step.mnemonic.endsWith('c'))
      terms.push(emitter.resize(asFlag(emitter.read(frame.get(carryFlag), i1)), scalarBits(a.type)));
    let carry = constant(i1, 0n);
    const result = terms.reduce((total, term) => {
      const next = emitter.op(op, total, term);
      if (carriesOut) carry = emitter.op('or', carry, emitter.test(op === 'add' ? 'ult' : 'ugt', next, total));
      return next;
    }, a);
    if (carriesOut) frame.contents.set(carryFlag, wordOf(asFlag(carry)));
    return result;
  };
}

/** Moves an address by an offset, so that it keeps its object. False if the operands are not of that kind. */
function movedAddress(step: Step, op: 'add' | 'sub', words: readonly Word[]): boolean {
  const { emitter } = step;
  const [base, offset] = op === 'add' && pointerIn(words[1]) ? words.toReversed() : words;
  if (!pointerIn(base) || emitter.isExposed(offset)) return false;
  const widthBits = widthOf(base);
  const distance = emitter.read(offset, intType(widthBits));
  const signed = op === 'add' ? distance : emitter.op('sub', constant(distance.type, 0n), distance);
  const pointer = emitter.read(base, pointerType());
  const moved = widthBits === 64 ? emitter.advance(pointer, signed) : emitter.advanceShort(pointer, signed);
  step.assign(step.operand(0), slice(wordOf(moved), 0, widthBits));
  return true;
}

const sum =
  (op: 'add' | 'sub') =>
  (step: Step): void => {
    const type = step.type();
    if (step.take('sat')) step.lanewise(type, 2, (a, b) => step.emitter.op(`s${op}.sat`, a, b));
    else if (step.usesCarry || type.count > 1 || !movedAddress(step, op, [step.word(1, type), step.word(2, type)]))
      step.lanewise(type, 2, withCarry(step, op));
  };

function product(step: Step, type: PtxType): Value {
  const { emitter } = step;
  const part = step.take('lo', 'hi', 'wide') ?? step.unsupported();
  const factors = [step.value(1, type), step.value(2, type)];
  const [a, b] =
    part === 'lo' ? factors : factors.map((factor) => emitter.resize(factor, 2 * type.widthBits, type.signed));
  const whole = emitter.op('mul', a, b);
  return part === 'hi' ? emitter.resize(emitter.op('lshr', whole, type.widthBits), type.widthBits) : whole;
}

/** The low or high 32 bits of the product of two 24-bit numbers. */
function product24(step: Step, type: PtxType): Value {
  const { emitter } = step;
  const part = step.take('lo', 'hi') ?? step.unsupported();
  const [a, b] = [1, 2].map((index) => emitter.resize(emitter.resize(step.value(index, type), 24), 48, type.signed));
  return emitter.resize(emitter.op('lshr', emitter.op('mul', a, b), part === 'hi' ? 16 : 0), 32);
}

function multiplyAdd(step: Step): void {
  const multiplied = (step.mnemonic === 'mad24' ? product24 : product)(step, step.type());
  const type = ptxType(`b${scalarBits(multiplied.type)}`) ?? step.unsupported();
  if (step.take('sat')) step.give(step.emitter.op('sadd.sat', multiplied, step.value(3, type)));
  else if (step.usesCarry || !movedAddress(step, 'add', [wordOf(multiplied), step.word(3, type)]))
    step.give(withCarry(step, 'add')(multiplied, step.value(3, type)));
}

/** The divisor is not zero. */
function divided(emitter: Emitter, op: 'div' | 'rem', signed: boolean, a: Value, b: Value): Value {
  if (!signed) return emitter.op(`u${op}`, a, b);
  const cannotOverflow = emitter.test('ne', b, -1);
  const result = emitter.op(`s${op}`, a, emitter.select(cannotOverflow, b, 1));
  return emitter.select(cannotOverflow, result, emitter.op('mul', result, -1));
}

/** Division by zero is not the UB that it is in the IR. Its value is unspecified, so right code cannot use it. */
const division =
  (op: 'div' | 'rem') =>
  (step: Step): void => {
    const { emitter } = step;
    const type = step.type();
    step.lanewise(type, 2, (a, b) => {
      const isDefined = emitter.test('ne', b, 0);
      const result = divided(emitter, op, type.signed, a, emitter.select(isDefined, b, 1));
      return emitter.select(isDefined, result, emitter.read(step.frame.unset(scalarBits(a.type)), a.type));
    });
  };

const extreme =
  (which: 'min' | 'max') =>
  (step: Step): void => {
    const { emitter } = step;
    const [type, relu] = [step.type(), step.take('relu')];
    step.lanewise(type, 2, (a, b) => {
      const result = emitter.op(`${type.signed ? 's' : 'u'}${which}`, a, b);
      return relu ? emitter.op('smax', result, 0) : result;
    });
  };

export const integerInstructions: Handlers = {
  add: sum('add'),
  addc: sum('add'),
  sub: sum('sub'),
  subc: sum('sub'),
  mul: (step) => step.give(product(step, step.type())),
  mad: multiplyAdd,
  madc: multiplyAdd,
  mul24: (step) => step.give(product24(step, step.type())),
  mad24: multiplyAdd,
  sad: (step) => {
    const { emitter } = step;
    const type = step.type();
    step.lanewise(type, 3, (a, b, c) => {
      const [larger, smaller] = (['max', 'min'] as const).map((end) =>
        emitter.op(`${type.signed ? 's' : 'u'}${end}`, a, b),
      );
      return emitter.op('add', emitter.op('sub', larger, smaller), c);
    });
  },
  div: division('div'),
  rem: division('rem'),
  min: extreme('min'),
  max: extreme('max'),
  neg: (step) => step.lanewise(step.type(), 1, (a) => step.emitter.op('sub', constant(a.type, 0n), a)),
  abs: (step) => step.lanewise(step.type(), 1, (a) => step.emitter.op('abs', a, constant(i1, 0n))),
};
