import { Unsupported } from '../base/errors.ts';
import { Builder } from '../ir/builder.ts';
import type { Instruction } from '../ir/instructions.ts';
import { arrayType, i1, i16, i64, pointerType } from '../ir/types.ts';
import { constant, local, type Value } from '../ir/values.ts';
import { junk, knownBits, overwrite, slice, type Word, widthOf } from '../ptx/words.ts';
import { privateAperture } from './step.ts';
import type { Symbols } from './symbols.ts';
import type { Wave } from './wave.ts';
import { wholePointer } from './wave-emitter.ts';

/** Where the frame of the first function starts, unless that is a kernel. */
export const stackStartBytes = 64;

const largestStackBytes = 2 ** 16;
const slotName = (index: number): string => `stack${index}`;

/** An alloca of this name, in which nothing is undefined. */
export function junkMemory(name: string, sizeBytes: number, symbols: Symbols): Instruction[] {
  const builder = new Builder(() => name);
  const allocated = arrayType(Math.ceil(sizeBytes / 2), i16);
  const base = builder.emit({ op: 'alloca', type: pointerType(), operands: [], allocated, align: stackStartBytes });
  const operands = [base, junk(8)[0].value, constant(i64, BigInt(sizeBytes)), constant(i1, 0n)];
  builder.call(symbols.intrinsic('llvm.memset.p0.i64', operands), operands);
  return builder.instructions;
}

/** An address on the stack is not constant, or leaves the code. */
export class NeedsMemory extends Error {}

/**
 * One lane's scratch memory. While every address is constant, its slots are held like registers, so that a spilled
 * pointer or mask comes back as what it was.
 */
export class Stack {
  /** The sizes of the frames on it, by their functions. */
  readonly frames = new Map<string, number>();
  private readonly wave: Wave;
  private readonly base: Value | undefined;
  private reachedBytes = 0;

  /** With a name, it is memory. */
  constructor(wave: Wave, name: string | undefined) {
    this.wave = wave;
    this.base = name === undefined ? undefined : local(pointerType(), name);
  }

  pointerTo(address: Word): Value {
    if (!this.base) throw new NeedsMemory();
    const { emitter } = this.wave;
    return emitter.advance(this.base, emitter.resize(emitter.integer(address), 64, true));
  }

  /** Where a flat address leads, which may be here. */
  flatPointer(address: Word): Value {
    const { emitter, hasFlatStack } = this.wave;
    if (wholePointer(address) || !hasFlatStack) return emitter.pointer(address);
    const isHere = emitter.test('eq', emitter.integer(slice(address, 32, 32)), Number(privateAperture));
    const here = (): Value => this.pointerTo(slice(address, 0, 32));
    if (isHere.kind === 'bits') return isHere.bits === 1n ? here() : emitter.pointer(address);
    return emitter.select(isHere, here(), emitter.pointer(address));
  }

  load(address: Word, widthBits: number): Word {
    const { emitter, registers } = this.wave;
    const { names, start } = this.slotsAt(address, widthBits);
    if (this.base || !names) return emitter.loadWord(this.pointerTo(address), widthBits, 1);
    return slice(registers.getAll(names), start, widthBits);
  }

  store(address: Word, word: Word): void {
    const { emitter, registers } = this.wave;
    const { names, start } = this.slotsAt(address, widthOf(word));
    if (this.base || !names) emitter.storeWord(word, this.pointerTo(address), 1);
    else registers.setAll(names, overwrite(registers.getAll(names), start, word));
  }

  /** The slots that an access covers, if its address is constant, and the bit of the first at which it starts. */
  slotsAt(address: Word, widthBits: number): { names?: string[]; start: number } {
    const offset = Number(knownBits(address));
    if (!(offset < largestStackBytes)) return { start: 0 };
    const start = 8 * (offset % 4);
    this.reachedBytes = Math.max(this.reachedBytes, offset + widthBits / 8);
    return {
      names: Array.from({ length: Math.ceil((start + widthBits) / 32) }, (_, at) => slotName((offset >> 2) + at)),
      start,
    };
  }

  /** What must come before all else, if it is memory. */
  prologue(symbols: Symbols): Instruction[] {
    if (this.base?.kind !== 'local') return [];
    const { name } = this.base;
    const framesBytes = [...this.frames.values()].reduce((sum, each) => sum + each, 2 * stackStartBytes);
    const sizeBytes = Math.max(this.reachedBytes, framesBytes);
    if (sizeBytes > largestStackBytes) throw new Unsupported(`a stack of more than ${largestStackBytes} bytes`);
    return junkMemory(name, sizeBytes, symbols);
  }
}
