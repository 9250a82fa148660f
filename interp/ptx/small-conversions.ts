import { type SmallFormat, smallFormats } from '../float/small-formats.ts';
import { bfloatType, floatType, i1, i16, i32, intType, scalarBits } from '../ir/types.ts';
import { constant, formatMetadata, roundingMetadata, type Value } from '../ir/values.ts';
import type { Emitter } from './emitter.ts';
import { either, takeClamp } from './float-modifiers.ts';
import type { Step } from './step.ts';
import { type PtxType, ptxType } from './syntax.ts';
import { concat, wordOf } from './words.ts';

// `cvt` to and from the formats that have no type in the IR: fp8, fp6, fp4, the scale `ue8m0`, and `tf32`.

/** How one lane is converted. What is left out is no instruction. */
interface Encoding {
  /** The bits that a lane takes in a register. */
  readonly laneBits: number;
  readonly count: number;
  /** Both take their modifiers first. */
  readonly encoder: (step: Step) => (value: Value) => Value;
  readonly decoder?: (step: Step, to: PtxType) => (bits: Value) => Value;
}

const bitsOf = (emitter: Emitter, value: Value): Value => emitter.read(wordOf(value), intType(scalarBits(value.type)));

function pairOf(format: SmallFormat): Encoding {
  const { widthBits, signBit } = format;
  return {
    laneBits: widthBits === 4 ? 4 : 8,
    count: 2,
    encoder: (step) => {
      const { emitter } = step;
      if (!step.take('rn') || !step.take('satfinite')) step.unsupported();
      const relu = step.take('relu');
      return (value) => {
        const clamped = relu ? emitter.op('maximum', value, 0) : value;
        const operands = [clamped, formatMetadata(format), roundingMetadata('tonearest'), constant(i1, 1n)];
        const bits = emitter.operation('convert.to.arbitrary.fp', operands, { type: intType(widthBits) });
        // A NaN gives all ones but for the sign: the canonical NaN, or the largest value of a format that has none.
        return emitter.select(emitter.test('ord', value, 0), bits, constant(bits.type, signBit - 1n));
      };
    },
    decoder: (step, { element }) => {
      const { emitter } = step;
      if (!step.take('rn')) step.unsupported();
      const clamp = takeClamp(step);
      return (bits) => {
        const operands = [emitter.resize(bits, widthBits), formatMetadata(format)];
        return clamp(emitter.operation('convert.from.arbitrary.fp', operands, { type: element }));
      };
    },
  };
}

/** The exponent field of a float, without a sign. It has no zero: 0 stands for 2^-127, and 255 for a NaN. */
const scalePair: Encoding = {
  laneBits: 8,
  count: 2,
  encoder: (step) => {
    const { emitter } = step;
    const roundsUp = (step.take('rz', 'rp') ?? step.unsupported()) === 'rp';
    const highest = step.take('satfinite') ? 254 : 255;
    return (given) => {
      const value = given.type === floatType ? given : emitter.cast('fpext', given, floatType);
      const isNumber = emitter.test('ord', value, 0);
      const size = emitter.op('fabs', emitter.select(isNumber, value, 0));
      const raised = emitter.op('add', bitsOf(emitter, size), roundsUp ? 0x7f_ffff : 0);
      const field = emitter.op('umin', emitter.op('lshr', raised, 23), highest);
      return emitter.select(isNumber, emitter.select(emitter.test('ogt', size, 2 ** -127), field, 0), 255);
    };
  },
  decoder: (step, { element }) => {
    const { emitter } = step;
    if (!step.take('rn') || element !== bfloatType) step.unsupported();
    return (bits) => {
      const power = emitter.op('umax', emitter.op('shl', emitter.resize(bits, 16), 7), 0x40);
      return emitter.select(emitter.test('ne', bits, 255), power, constant(i16, 0x7fffn));
    };
  },
};

/** A float with its 13 low bits clear. */
const tensorFloat: Encoding = {
  laneBits: 32,
  count: 1,
  encoder: (step) => {
    const { emitter } = step;
    const mode = step.take('rna', 'rn', 'rz') ?? step.unsupported();
    const [relu, saturates] = [step.take('relu'), step.take('satfinite')];
    const cut = (bits: Value): Value => emitter.op('and', bits, -0x2000);
    return (value) => {
      if (value.type !== floatType) step.unsupported();
      const isNumber = emitter.test('ord', value, 0);
      const bits = bitsOf(emitter, emitter.select(isNumber, relu ? emitter.op('maximum', value, 0) : value, 0));
      const toEven = (): Value => emitter.op('add', emitter.op('and', emitter.op('lshr', bits, 13), 1), 0xfff);
      const rounded = cut(emitter.op('add', bits, mode === 'rn' ? toEven() : mode === 'rna' ? 0x1000 : 0));
      const overflows = emitter.test('eq', emitter.op('and', rounded, 0x7fff_ffff), 0x7f80_0000);
      const number = saturates ? emitter.select(overflows, emitter.op('sub', rounded, 0x2000), rounded) : rounded;
      // The ISA promises a NaN, but not which.
      const quieted = cut(emitter.op('or', bitsOf(emitter, value), 0x40_0000));
      const usual = emitter.select(isNumber, number, constant(i32, 0x7fff_e000n));
      return either(emitter, emitter.not(isNumber), usual, quieted);
    };
  },
};

export const encodings: Readonly<Record<string, Encoding | undefined>> = {
  e4m3x2: pairOf(smallFormats.Float8E4M3FN),
  e5m2x2: pairOf(smallFormats.Float8E5M2),
  e2m3x2: pairOf(smallFormats.Float6E2M3FN),
  e3m2x2: pairOf(smallFormats.Float6E3M2FN),
  e2m1x2: pairOf(smallFormats.Float4E2M1FN),
  ue8m0x2: scalePair,
  tf32: tensorFloat,
};

export function encode(step: Step, { encoder, laneBits, count }: Encoding, from: PtxType): void {
  if (from.element.kind !== 'float' || from.count > count) step.unsupported();
  const convert = encoder(step);
  // Of two sources, the first goes to the high half.
  const values = from.count < count ? [2, 1].map((index) => step.value(index, from)) : step.lanes(1, from);
  step.assign(step.operand(0), concat(values.map((value) => step.emitter.fit(wordOf(convert(value)), laneBits))));
}

export function decode(step: Step, to: PtxType, { decoder, laneBits, count }: Encoding): void {
  if (!decoder || to.element.kind !== 'float' || to.count !== count) step.unsupported();
  const convert = decoder(step, to);
  const packed = step.word(1, ptxType(`b${count * laneBits}`) as PtxType);
  step.give(...step.emitter.split(packed, new Array(count).fill(intType(laneBits))).map(convert));
}
