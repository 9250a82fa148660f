import { i1 } from '../ir/types.ts';
import { constant, type Value } from '../ir/values.ts';
import { concat, knownBits, literalWord, slice, type Word, wordOf } from '../ptx/words.ts';
import { fork } from './joins.ts';
import type { Processor } from './processors.ts';
import { inLane, Registers, sameWord } from './registers.ts';
import type { WaveEmitter } from './wave-emitter.ts';

/**
 * A wave in which one lane is active: ours. It is the last, since in the first a scalar's 1 would pass for a lane mask,
 * and 32 bits of a mask for 64.
 */
export class Wave {
  readonly emitter: WaveEmitter;
  readonly processor: Processor;
  readonly lane: number;
  registers = new Registers();
  isOfKernel = false;
  /** Whether an address on the stack may have been made into a flat one. */
  hasFlatStack = false;
  /** The other lanes in which scalar registers have been spilled. */
  readonly spillLanes = new Set<number>();

  constructor(emitter: WaveEmitter, processor: Processor) {
    this.emitter = emitter;
    this.processor = processor;
    this.lane = processor.waveSize - 1;
    this.registers.setAll(['exec_hi'], literalWord(32, 0n));
    this.registers.setAll(this.maskNames('exec'), this.maskOf(constant(i1, 1n)));
  }

  get exec(): Word {
    return this.registers.getAll(this.maskNames('exec'));
  }

  get ownBit(): Value {
    return this.emitter.integer(slice(this.exec, this.lane, 1));
  }

  /** Known wherever a vector instruction is translated. */
  get isActive(): boolean {
    return knownBits(slice(this.exec, this.lane, 1)) === 1n;
  }

  /** Whether other lanes are certainly active, as they are while a spill is saved. */
  get hasOtherLanes(): boolean {
    return (knownBits(slice(this.exec, 0, this.lane)) ?? 0n) !== 0n;
  }

  maskNames(register: 'exec' | 'vcc'): string[] {
    return [`${register}_lo`, `${register}_hi`].slice(0, this.processor.waveSize / 32);
  }

  /** One lane's part of an offset on the stack. */
  perLane(offset: Word): Word {
    const { hasFlatScratch, waveSize } = this.processor;
    return hasFlatScratch ? offset : this.emitter.fit(slice(offset, Math.log2(waveSize), 32), 32);
  }

  /** An inactive lane's bit is zero. */
  maskOf(bit: Value): Word {
    return concat([literalWord(this.lane, 0n), wordOf(bit)]);
  }

  /** Copies what the other active lanes hold. */
  copyOtherLanes(to: string, from: string): void {
    for (const lane of this.spillLanes)
      if (knownBits(slice(this.exec, lane, 1)) === 1n)
        this.registers.words.set(inLane(to, lane), this.registers.get(inLane(from, lane)));
  }

  /** The code breaks the calling convention unless the two are equal. That is undefined behaviour. */
  requireEqual(actual: Word, expected: Word, breach: string): void {
    if (sameWord(actual, expected)) return;
    const { emitter } = this;
    const differs = emitter.isNonZero(emitter.logic('xor', actual, expected));
    const [broken, kept] = fork(emitter, this.registers, differs);
    if (broken) {
      emitter.resume(broken.block);
      emitter.unreachable(breach);
    }
    emitter.resume(kept?.block ?? emitter.newBlock());
  }
}
