import { i1, i8, i32, scalarBits } from '../ir/types.ts';
import { constant, type Value } from '../ir/values.ts';
import { concat, knownBits, literalWord, slice, type Word, wholeValue, widthOf, wordOf } from '../ptx/words.ts';
import { allOnes } from '../reference/lanes.ts';
import type { Step } from './step.ts';
import type { WaveEmitter } from './wave-emitter.ts';

// What scalar and vector instructions have in common.

export type Shift = 'shl' | 'lshr' | 'ashr';

/** Only as many low bits of the amount count as can name a bit. */
export function shifted(emitter: WaveEmitter, op: Shift, word: Word, amount: Word): Word {
  const widthBits = widthOf(word);
  const count = emitter.fit(slice(amount, 0, Math.log2(widthBits)), widthBits);
  const known = Number(knownBits(count));
  if (op === 'shl' && known % 8 === 0) return slice(concat([literalWord(known, 0n), word]), 0, widthBits);
  if (op === 'lshr' && (known % 8 === 0 || (known > 0 && word.length > 2)))
    return emitter.fit(slice(word, known, widthBits), widthBits);
  return wordOf(emitter.op(op, emitter.integer(word), emitter.integer(count)));
}

/** A field that would end above the word ends with it. */
export function extracted(emitter: WaveEmitter, word: Word, start: Word, length: Word, isSigned: boolean): Word {
  const widthBits = widthOf(word);
  const [from, count] = [slice(start, 0, Math.log2(widthBits)), length].map(knownBits);
  if (count === 0n) return literalWord(widthBits, 0n);
  if (from !== undefined && count !== undefined)
    return emitter.fit(slice(word, Number(from), Number(count)), widthBits, isSigned);
  const low = emitter.integer(shifted(emitter, isSigned ? 'ashr' : 'lshr', word, start));
  const size = emitter.op('umin', emitter.integer(emitter.fit(length, widthBits)), widthBits);
  const spare = emitter.op('sub', constant(low.type, BigInt(widthBits)), size);
  return wordOf(emitter.shift(isSigned ? 'ashr' : 'lshr', emitter.shift('shl', low, spare), spare));
}

/** So many ones, moved left. */
export function fieldMask(emitter: WaveEmitter, widthBits: number, length: Word, start: Word): Word {
  const above = shifted(emitter, 'shl', literalWord(widthBits, -1n), length);
  return shifted(emitter, 'shl', emitter.invert(above), start);
}

/** The bits of `a` where the mask is set, and else those of `b`. */
export function inserted(emitter: WaveEmitter, [mask, a, b]: readonly Word[]): Word {
  const [size, sign] = [a, b].map(wholeValue);
  const isCopysign = size?.type.kind === 'float' && size.type === sign?.type;
  if (isCopysign && knownBits(mask) === allOnes(widthOf(a) - 1)) return wordOf(emitter.op('copysign', size, sign));
  if (widthOf(a) === 32 && a.length > 1 && knownBits(mask) !== undefined)
    return concat(
      [0, 16].map((at) =>
        inserted(
          emitter,
          [mask, a, b].map((word) => slice(word, at, 16)),
        ),
      ),
    );
  return emitter.logic('or', emitter.logic('and', a, mask), emitter.logic('and', b, emitter.invert(mask)));
}

/** The low 32 bits of `a` above `b`, moved right. */
export function aligned(emitter: WaveEmitter, a: Word, b: Word, amount: Word): Word {
  const count = emitter.fit(slice(amount, 0, 5), 32);
  const known = Number(knownBits(count));
  if (known % 8 === 0) return slice(concat([b, a]), known, 32);
  return wordOf(emitter.op('fshr', emitter.integer(a), emitter.integer(b), emitter.integer(count)));
}

/** Each byte of the selector picks a byte of `a` above `b`, the sign of one of their halves, zeros or ones. */
export function permuted(emitter: WaveEmitter, [a, b, selector]: readonly Word[]): Word {
  const both = concat([b, a]);
  const option = (code: number): Word => {
    if (code < 8) return slice(both, 8 * code, 8);
    return code < 12
      ? emitter.fit(slice(both, 16 * (code - 8) + 15, 1), 8, true)
      : literalWord(8, code === 12 ? 0n : -1n);
  };
  const picked = (code: Word): Word => {
    const known = knownBits(code);
    if (known !== undefined) return option(Number(known));
    const given = emitter.read(code, i8);
    return Array.from({ length: 13 }, (_, each) => each).reduce(
      (rest, each) => emitter.choose(emitter.test('eq', given, each), option(each), rest),
      option(13),
    );
  };
  return concat([0, 8, 16, 24].map((at) => picked(slice(selector, at, 8))));
}

/** The number of zeros before the first one, or -1 if there is none. */
export function firstOne(emitter: WaveEmitter, op: 'ctlz' | 'cttz', value: Value): Value {
  const count = emitter.resize(emitter.operation(op, [value, constant(i1, 0n)]), 32);
  return emitter.select(emitter.test('eq', value, 0), constant(i32, -1n), count);
}

/** The number of leading bits that are like the sign, or -1 if all are. */
export const firstUnlikeSign = (emitter: WaveEmitter, value: Value): Value =>
  firstOne(emitter, 'ctlz', emitter.op('xor', value, emitter.op('ashr', value, scalarBits(value.type) - 1)));

export function wideProduct(emitter: WaveEmitter, a: Word, b: Word, widthBits: number, isSigned: boolean): Word {
  const [x, y] = [a, b].map((word) => emitter.integer(emitter.fit(word, widthBits, isSigned)));
  return wordOf(emitter.op('mul', x, y));
}

/** The low half of a pointer's sum, by its carry. */
const lowSums = new WeakMap<
  Value,
  { readonly pointer: Value; readonly offset: Word; readonly sum: Value; readonly op: string }
>();

const pointerBehind = ([field, ...rest]: Word, shift: number): Value | undefined =>
  rest.length === 0 && field.shift === shift && field.value.type.kind === 'pointer' ? field.value : undefined;

/** Ends the sum of a pointer. Both halves then become those of a new pointer, which keeps its object. */
function highSum(step: Step, op: 'add' | 'sub', [a, b]: readonly Word[], carry: Value): Word | undefined {
  const { emitter } = step;
  const low = lowSums.get(carry);
  const [base, offset] = op === 'add' && pointerBehind(b, 32) === low?.pointer ? [b, a] : [a, b];
  if (low?.op !== op || pointerBehind(base, 32) !== low.pointer) return undefined;
  const distance = emitter.integer(concat([low.offset, offset]));
  const moved = emitter.advance(
    low.pointer,
    op === 'add' ? distance : emitter.op('sub', constant(distance.type, 0n), distance),
  );
  step.afterwards(() =>
    step.wave.registers.substitute((field) => (field.value === low.sum ? [{ ...field, value: moved }] : undefined)),
  );
  return slice(wordOf(moved), 32, 32);
}

/** The sum or difference of two words and perhaps a carry, and the carry or borrow out of it. */
export function withCarry(step: Step, op: 'add' | 'sub', words: readonly Word[]): [Word, Word] {
  const { emitter } = step;
  const [a, b, carry] = words.map((word) => emitter.integer(word));
  const carried = (x: Value, y: Value): [Value, Value] => {
    const result = emitter.op(op, x, y);
    return [result, op === 'add' ? emitter.test('ult', result, x) : emitter.test('ult', x, y)];
  };
  const [sum, out] = carried(a, b);
  if (carry) {
    const [total, again] = carried(sum, emitter.resize(carry, 32));
    return [highSum(step, op, words, carry) ?? wordOf(total), wordOf(emitter.op('or', out, again))];
  }
  const [base, offset] = op === 'add' && pointerBehind(words[1], 0) ? [words[1], words[0]] : words;
  const pointer = pointerBehind(base, 0);
  if (pointer) lowSums.set(out, { pointer, offset, sum, op });
  return [wordOf(sum), wordOf(out)];
}
