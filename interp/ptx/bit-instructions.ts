import { i1, i8, i16, i32, i64, intType, type Type } from '../ir/types.ts';
import { constant, type Value } from '../ir/values.ts';
import type { Emitter } from './emitter.ts';
import type { Handlers, Step } from './step.ts';
import type { PtxType } from './syntax.ts';
import { concat, knownBits, literalWord, pointerIn, slice, type Word, wordOf } from './words.ts';

/** Shift amounts, positions and lengths have this type, whatever the instruction's. */
const u32: PtxType = { element: i32, count: 1, widthBits: 32, signed: false };

/** The low `length` bits set, for any length. */
function lowMask(emitter: Emitter, type: Type, length: Value): Value {
  return emitter.not(emitter.shift('shl', constant(type, -1n), length));
}

/** A field's position or length. The ISA asks for 0 to 255, and hardware cuts off the rest only for 32-bit fields. */
function fieldOperand(step: Step, index: number, { widthBits }: PtxType): Value {
  const value = step.value(index, u32);
  return step.emitter.op(widthBits === 64 ? 'umin' : 'and', value, 0xff);
}

/** A pair of halves is taken apart, so that the bits of a NaN in one do not touch the other. */
const logic =
  (op: 'and' | 'or' | 'xor') =>
  (step: Step): void => {
    const { emitter } = step;
    const type = step.type();
    const words = [step.word(1, type), step.word(2, type)];
    // Compilers add to an aligned address with `or`.
    const [pointer, bits] = [pointerIn(words[0]), knownBits(words[1])];
    if (op === 'or' && pointer && bits !== undefined && (bits & ~emitter.clearBitsOf(pointer)) === 0n) {
      step.assign(step.operand(0), slice(wordOf(emitter.advance(pointer, Number(bits))), 0, type.widthBits));
      return;
    }
    const isPair =
      type.widthBits === 32 && words.some(([low, high]) => low.widthBits === 16 && high.value.type.kind === 'float');
    const [a, b] = words.map((word) => emitter.split(word, isPair ? [i16, i16] : [type.element]));
    step.give(...a.map((part, index) => emitter.op(op, part, b[index])));
  };

function shift(step: Step): void {
  const type = step.type();
  const { widthBits } = type;
  const op = step.mnemonic === 'shl' ? 'shl' : type.signed ? 'ashr' : 'lshr';
  const known = knownBits(step.word(2, u32));
  if (known === undefined || op === 'ashr') {
    step.give(step.emitter.shift(op, step.value(1, type), step.value(2, u32)));
    return;
  }
  const amount = Math.min(Number(known), widthBits);
  const zeros = literalWord(amount, 0n);
  const kept = slice(step.word(1, type), op === 'shl' ? 0 : amount, widthBits - amount);
  step.assign(step.operand(0), concat(op === 'shl' ? [zeros, kept] : [kept, zeros]));
}

function funnelShift(step: Step): void {
  const { emitter } = step;
  const direction = step.take('l', 'r') ?? step.unsupported();
  const mode = step.take('wrap', 'clamp') ?? step.unsupported();
  step.lanewise(step.type(), 3, (low, high, amount) => {
    const wrapped = emitter.op(`fsh${direction}`, high, low, amount);
    return mode === 'wrap'
      ? wrapped
      : emitter.select(emitter.test('ult', amount, 32), wrapped, direction === 'l' ? low : high);
  });
}

function extractField(step: Step): void {
  const { emitter } = step;
  const type = step.type();
  const [value, position, length] = [step.value(1, type), fieldOperand(step, 2, type), fieldOperand(step, 3, type)];
  const mask = lowMask(emitter, type.element, length);
  const field = emitter.op('and', emitter.shift(type.signed ? 'ashr' : 'lshr', value, position), mask);
  const top = emitter.shift('ashr', value, emitter.op('sub', emitter.op('add', position, length), 1));
  const negative = emitter.op('and', emitter.resize(top, 1), emitter.test('ne', length, 0));
  step.give(type.signed ? emitter.op('or', field, emitter.select(negative, emitter.not(mask), 0)) : field);
}

function insertField(step: Step): void {
  const { emitter } = step;
  const type = step.type();
  const position = fieldOperand(step, 3, type);
  const mask = emitter.shift('shl', lowMask(emitter, type.element, fieldOperand(step, 4, type)), position);
  const field = emitter.op('and', emitter.shift('shl', step.value(1, type), position), mask);
  step.give(emitter.op('or', field, emitter.op('and', step.value(2, type), emitter.not(mask))));
}

/** The selectors that the low two bits of the third operand stand for in each mode. */
const permuteModes: Readonly<Record<string, readonly number[]>> = {
  f4e: [0x3210, 0x4321, 0x5432, 0x6543],
  b4e: [0x5670, 0x6701, 0x7012, 0x0123],
  rc8: [0x0000, 0x1111, 0x2222, 0x3333],
  ecl: [0x3210, 0x3211, 0x3222, 0x3333],
  ecr: [0x0000, 0x1110, 0x2210, 0x3210],
  rc16: [0x1010, 0x3232, 0x1010, 0x3232],
};

function selectorsOf(step: Step, type: PtxType): Word {
  const { emitter } = step;
  const [given, mode] = [step.word(3, type), step.lookUp(permuteModes)];
  if (!mode) return given;
  const table = emitter.read(concat(mode.map((row) => literalWord(16, BigInt(row)))), i64);
  return wordOf(
    emitter.op('lshr', table, emitter.op('mul', emitter.read(emitter.fit(slice(given, 0, 2), 64), i64), 16)),
  );
}

function permute(step: Step): void {
  const { emitter } = step;
  const type = step.type();
  const selectors = selectorsOf(step, type);
  const bytes = concat([step.word(1, type), step.word(2, type)]);
  const picked = [0, 1, 2, 3].map((index): Word => {
    const selector = slice(selectors, 4 * index, 4);
    const known = knownBits(selector);
    if (known !== undefined && known < 8n) return slice(bytes, 8 * Number(known), 8);
    const place = emitter.op('mul', emitter.read(emitter.fit(slice(selector, 0, 3), 64), i64), 8);
    const byte = emitter.resize(emitter.op('lshr', emitter.read(bytes, i64), place), 8);
    return wordOf(emitter.select(emitter.read(slice(selector, 3, 1), i1), emitter.op('ashr', byte, 7), byte));
  });
  step.assign(step.operand(0), concat(picked));
}

/** Bit `4a + 2b + c` of the table is the result for those three bits. */
function lookUpLogic(step: Step): void {
  const { emitter } = step;
  const table =
    knownBits(step.word(4, { ...u32, element: i8, widthBits: 8 })) ?? step.malformed('needs a constant table');
  const type = step.type();
  const operands = [1, 2, 3].map((index) => step.value(index, type));
  const rows = [0, 1, 2, 3, 4, 5, 6, 7].filter((row) => (table >> BigInt(row)) & 1n);
  const terms = rows.map((row) =>
    operands
      .map((value, index) => (row & (4 >> index) ? value : emitter.not(value)))
      .reduce((a, b) => emitter.op('and', a, b)),
  );
  const result = terms.reduce((a, b) => emitter.op('or', a, b), constant(type.element, 0n));
  const [op, target] = [step.take('and', 'or'), step.operand(0)];
  if (!op) step.give(result);
  else if (target.kind !== 'list' || target.items.length !== 2) step.malformed('needs a register and a predicate');
  else {
    const outcome = emitter.op(op, emitter.test('ne', result, 0), step.predicateFrom(step.operand(5)));
    for (const [at, value] of [result, outcome].entries()) step.assign(target.items[at], wordOf(value));
  }
}

/** The place of the nth set bit from a base, upwards or downwards. With an n of 0, only the base counts. */
function findNthBit(step: Step): void {
  const { emitter } = step;
  step.lanewise(step.type(), 3, (mask, base, offset) => {
    const isDown = emitter.test('slt', offset, 0);
    const mirrored = (place: Value): Value => emitter.select(isDown, emitter.op('xor', place, 31), place);
    const from = emitter.select(emitter.test('eq', offset, 0), constant(i32, 1n), -1);
    const bits = emitter.op(
      'and',
      emitter.select(isDown, emitter.op('bitreverse', mask), mask),
      emitter.shift('shl', from, mirrored(base)),
    );
    const wanted = emitter.op('umax', emitter.op('abs', offset, constant(i1, 0n)), 1);
    const areTooFew = (some: Value): Value => emitter.test('ult', emitter.op('ctpop', some), wanted);
    const place = [16, 8, 4, 2, 1].reduce(
      (below, width) => {
        const next = emitter.op('add', below, width);
        return emitter.select(areTooFew(emitter.op('and', bits, lowMask(emitter, i32, next))), next, below);
      },
      constant(i32, 0n),
    );
    return emitter.select(areTooFew(bits), constant(i32, -1n), mirrored(place));
  });
}

const leadingZeros = (emitter: Emitter, value: Value): Value =>
  emitter.resize(emitter.op('ctlz', value, constant(i1, 0n)), 32);

function findBit(step: Step): void {
  const { emitter } = step;
  const [asShift, type] = [step.take('shiftamt'), step.type()];
  step.lanewise(type, 1, (a) => {
    const size = type.signed ? emitter.op('xor', a, emitter.op('ashr', a, type.widthBits - 1)) : a;
    const zeros = leadingZeros(emitter, size);
    const found = asShift ? zeros : emitter.op('sub', constant(i32, BigInt(type.widthBits - 1)), zeros);
    return emitter.select(emitter.test('ne', size, 0), found, -1);
  });
}

/** The operand of `szext` or `bmsk`, which `.wrap` takes modulo 32. */
function takeWrap(step: Step): (value: Value) => Value {
  const mode = step.take('wrap', 'clamp') ?? step.unsupported();
  return (value) => (mode === 'wrap' ? step.emitter.op('and', value, 31) : value);
}

function extendField(step: Step): void {
  const { emitter } = step;
  const [wrap, type] = [takeWrap(step), step.type()];
  step.lanewise(type, 2, (a, length) => {
    const unused = emitter.op('usub.sat', constant(intType(type.widthBits), 32n), wrap(length));
    return emitter.shift(type.signed ? 'ashr' : 'lshr', emitter.shift('shl', a, unused), unused);
  });
}

export const bitInstructions: Handlers = {
  and: logic('and'),
  or: logic('or'),
  xor: logic('xor'),
  not: (step) => step.lanewise(step.type(), 1, (a) => step.emitter.not(a)),
  cnot: (step) =>
    step.lanewise(step.type(), 1, (a) => step.emitter.select(step.emitter.test('eq', a, 0), constant(a.type, 1n), 0)),
  lop3: lookUpLogic,
  shl: shift,
  shr: shift,
  shf: funnelShift,
  bfe: extractField,
  bfi: insertField,
  prmt: permute,
  popc: (step) => step.lanewise(step.type(), 1, (a) => step.emitter.resize(step.emitter.op('ctpop', a), 32)),
  clz: (step) => step.lanewise(step.type(), 1, (a) => leadingZeros(step.emitter, a)),
  brev: (step) => step.lanewise(step.type(), 1, (a) => step.emitter.op('bitreverse', a)),
  bfind: findBit,
  fns: findNthBit,
  szext: extendField,
  bmsk: (step) => {
    const { emitter } = step;
    const wrap = takeWrap(step);
    step.lanewise(step.type(), 2, (position, length) =>
      emitter.shift('shl', lowMask(emitter, position.type, wrap(length)), wrap(position)),
    );
  },
};
