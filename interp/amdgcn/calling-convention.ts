import { type Attribute, conventionOf, hasAttribute } from '../ir/attributes.ts';
import type { IrFunction } from '../ir/module.ts';
import {
  bfloatType,
  findType,
  laneTypes,
  memberCount,
  memberOf,
  type ScalarType,
  sameType,
  scalarBits,
  type Type,
} from '../ir/types.ts';
import { type Value, zero } from '../ir/values.ts';
import { isScalar, UnsupportedSignature } from '../ptx/abi.ts';
import { concat, literalWord, overwrite, slice, type Word, widthOf, wordOf } from '../ptx/words.ts';
import type { Processor } from './processors.ts';
import { junkIn } from './registers.ts';
import type { Stack } from './stack.ts';
import type { Wave } from './wave.ts';
import type { WaveEmitter } from './wave-emitter.ts';

// How LLVM passes values between functions. It is LLVM's own convention, which AMD's manuals do not describe.

/** v31 holds the work-item's ids. */
const argumentRegisters = 31;
const resultRegisters = 32;

const range = (file: string, from: number, to: number): string[] =>
  Array.from({ length: to - from + 1 }, (_, at) => `${file}${from + at}`);
const stripes = (first: number): string[] =>
  Array.from({ length: 13 }, (_, at) => range('v', first + 16 * at, first + 16 * at + 7)).flat();

/** Those that a callee must restore in every version of LLVM. Without flat scratch, s0 to s3 describe the stack. */
export const preservedOn = ({ hasFlatScratch, preservesAccumulators }: Processor): string[] => [
  ...(hasFlatScratch ? [] : range('s', 0, 3)),
  ...[32, 48, 64, 80].flatMap((first) => range('s', first, first + 7)),
  ...range('s', 96, 105),
  ...stripes(40),
  ...(preservesAccumulators ? range('a', 32, 255) : []),
];

/** Those that a callee may change in every version. */
export const clobbered: readonly string[] = [
  ...range('s', 4, 29),
  ...range('v', 0, 39),
  ...stripes(48),
  'vcc_lo',
  'vcc_hi',
  'scc',
  'm0',
  ...range('a', 0, 31),
];

const isShortPointer = (type: Type): boolean => type.kind === 'pointer' && ![0, 1, 4].includes(type.addressSpace);

/** Throws if the function passes something in a way that is not modelled. `takesStack` permits addresses on the stack. */
export function requirePlainSignature(fn: IrFunction, takesStack = false): void {
  const convention = conventionOf(fn.resultAttributes);
  const isKernel = convention.endsWith('_kernel');
  if (!isKernel && !/^(?:c|fast|cold)cc$/.test(convention))
    throw new UnsupportedSignature(`the convention ${convention} on AMDGPU`);
  if (fn.variadic) throw new UnsupportedSignature(`the variadic function @${fn.name} on AMDGPU`);
  for (const name of isKernel ? [] : ['inreg', 'byval', 'byref'])
    if (
      [fn.resultAttributes, ...fn.parameters.map(({ attributes }) => attributes)].some((each) =>
        hasAttribute(each, name),
      )
    )
      throw new UnsupportedSignature(`${name} in the signature of @${fn.name} on AMDGPU`);
  const isOdd = (type: Type): boolean =>
    isShortPointer(type) || type.kind === 'other' || (type.kind === 'vector' && type.scalable);
  const given = fn.parameters.map(({ type }) => type).filter((type) => !takesStack || !isOnStack(type));
  const odd = [fn.resultType, ...given].map((type) => findType(type, isOdd)).find(Boolean);
  if (odd) throw new UnsupportedSignature(`${odd.text} in the signature of @${fn.name} on AMDGPU`);
  if (!isKernel && placesOf(fn.resultType).widthBits > 32 * resultRegisters)
    throw new UnsupportedSignature(`a result of more than ${resultRegisters} registers on AMDGPU`);
}

const isOnStack = (type: Type): boolean => type.kind === 'pointer' && type.addressSpace === 5;
const indicesOf = (type: Type): number[] => Array.from({ length: memberCount(type) }, (_, index) => index);

export function scalarsOf(emitter: WaveEmitter, value: Value): Value[] {
  if (isScalar(value.type)) return [value];
  return indicesOf(value.type).flatMap((index) =>
    scalarsOf(
      emitter,
      value.type.kind === 'vector' ? emitter.extractElement(value, index) : emitter.extractValue(value, [index]),
    ),
  );
}

/** Takes its scalars from the front of the list. */
export function assembled(emitter: WaveEmitter, type: Type, scalars: Value[]): Value {
  if (isScalar(type)) return scalars.shift() as Value;
  return indicesOf(type).reduce((built, index) => {
    const member = assembled(emitter, memberOf(type, index) as Type, scalars);
    return type.kind === 'vector'
      ? emitter.insertElement(built, member, index)
      : emitter.insertValue(built, member, [index]);
  }, zero(type));
}

/** The bit at which each scalar starts. Each has registers of its own, but the lanes of a vector of 16 bits go in pairs. */
function placesOf(
  type: Type,
  widens = (): boolean => false,
): { readonly starts: number[]; readonly widthBits: number } {
  if (type.kind === 'void') return { starts: [], widthBits: 0 };
  if (isScalar(type))
    return {
      starts: [sameType(type, bfloatType) && widens() ? 16 : 0],
      widthBits: 32 * Math.ceil(scalarBits(type) / 32),
    };
  if (type.kind === 'vector' && scalarBits(type.element) === 16)
    return { starts: indicesOf(type).map((lane) => 16 * lane), widthBits: 32 * Math.ceil(type.length / 2) };
  let widthBits = 0;
  const starts = indicesOf(type).flatMap((index) => {
    const [first, member] = [widthBits, placesOf(memberOf(type, index) as Type, widens)];
    widthBits += member.widthBits;
    return member.starts.map((start) => first + start);
  });
  return { starts, widthBits };
}

/** An integer as its attributes extend it, if they do. */
function extended(emitter: WaveEmitter, value: Value, attributes: readonly Attribute[]): Word | undefined {
  const isSigned = hasAttribute(attributes, 'signext');
  if (value.type.kind !== 'int' || !(isSigned || hasAttribute(attributes, 'zeroext'))) return undefined;
  return emitter.fit(wordOf(value), placesOf(value.type).widthBits, isSigned);
}

export class Convention {
  private readonly wave: Wave;
  private readonly stack: Stack;
  private readonly widens: () => boolean;

  /** `widensBfloat` says whether a lone bfloat is passed as a float, and is undefined if that is not known. */
  constructor(wave: Wave, stack: Stack, widensBfloat: boolean | undefined) {
    this.wave = wave;
    this.stack = stack;
    this.widens = () => {
      if (widensBfloat !== undefined) return widensBfloat;
      throw new UnsupportedSignature('bfloat in a signature, in AMDGPU assembly that may be from before LLVM 18');
    };
  }

  /** As the caller of the first function does. */
  putArguments({ parameters }: IrFunction, values: readonly Value[]): void {
    let next = 0;
    for (const [index, { attributes }] of parameters.entries()) {
      const word = this.packed(values[index], attributes, next);
      for (let start = 0; start < widthOf(word); start += 32, next++) {
        if (next < argumentRegisters) this.wave.registers.setAll([`v${next}`], slice(word, start, 32));
        else this.stack.store(this.stackAddress(next), slice(word, start, 32));
      }
    }
  }

  /** As a callee without a body does. Its pointers are all flat. */
  takeArguments({ parameters }: IrFunction, types: readonly Type[]): Value[] {
    let next = 0;
    const take = (): Word =>
      next++ < argumentRegisters
        ? this.wave.registers.get(`v${next - 1}`)
        : this.stack.load(this.stackAddress(next - 1), 32);
    return parameters.map(({ type, attributes }, index) => {
      if (isOnStack(type)) return this.stack.pointerTo(take());
      return this.unpacked(
        concat(Array.from({ length: placesOf(type).widthBits / 32 }, take)),
        types[index],
        attributes,
      );
    });
  }

  putResult(value: Value, attributes: readonly Attribute[]): void {
    const word = this.packed(value, attributes, 0);
    this.wave.registers.setAll(range('v', 0, widthOf(word) / 32 - 1), word);
  }

  takeResult(type: Type, attributes: readonly Attribute[]): Value {
    return this.unpacked(
      this.wave.registers.getAll(range('v', 0, placesOf(type).widthBits / 32 - 1)),
      type,
      attributes,
    );
  }

  private stackAddress(index: number): Word {
    const { emitter } = this.wave;
    const pointer = emitter.integer(this.wave.perLane(this.wave.registers.get('s32')));
    return wordOf(
      emitter.op('add', pointer, emitter.integer(literalWord(32, BigInt(4 * (index - argumentRegisters))))),
    );
  }

  /** What it does not fill is junk. */
  private packed(value: Value, attributes: readonly Attribute[], firstRegister: number): Word {
    const { emitter } = this.wave;
    const { starts, widthBits } = placesOf(value.type);
    const padding = placesOf(value.type, this.widens).starts.map((start, at) => literalWord(start - starts[at], 0n));
    const unset = concat(range('v', firstRegister, firstRegister + widthBits / 32 - 1).map(junkIn));
    const place = (word: Word, scalar: Value, at: number): Word =>
      overwrite(word, starts[at], concat([padding[at], wordOf(scalar)]));
    return extended(emitter, value, attributes) ?? scalarsOf(emitter, value).reduce(place, unset);
  }

  private unpacked(word: Word, type: Type, attributes: readonly Attribute[]): Value {
    const { emitter } = this.wave;
    const { starts } = placesOf(type, this.widens);
    const scalarAt = (each: ScalarType, at: number): Value => {
      const bits = slice(word, starts[at], scalarBits(each));
      return emitter.value(each.kind === 'pointer' ? wordOf(this.stack.flatPointer(bits)) : bits, each);
    };
    const value = assembled(emitter, type, laneTypes(type).map(scalarAt));
    this.wave.requireEqual(
      word,
      extended(emitter, value, attributes) ?? word,
      'an integer is passed without its signext or zeroext',
    );
    return value;
  }
}
