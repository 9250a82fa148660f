import type { Instruction } from '../ir/instructions.ts';
import { pointerType } from '../ir/types.ts';
import { local, type Value } from '../ir/values.ts';
import type { Word } from '../ptx/words.ts';
import { junkMemory } from './stack.ts';
import type { Step } from './step.ts';
import type { Symbols } from './symbols.ts';
import type { Wave } from './wave.ts';

const name = 'lds';

/**
 * The LDS of a kernel that shares nothing, into which llc moves allocas, a part for each thread. The model has one
 * thread, so it cannot see two parts overlap.
 */
export class LocalData {
  private readonly wave: Wave;
  private readonly sizeBytes: number;
  private isUsed = false;

  constructor(wave: Wave, sizeBytes: number) {
    this.wave = wave;
    this.sizeBytes = sizeBytes;
  }

  pointerTo(step: Step, address: Word, offsetBytes: number): Value {
    const { emitter } = this.wave;
    if (this.sizeBytes === 0) step.unsupported('where no LDS is reserved');
    this.isUsed = true;
    const sum = emitter.op('add', emitter.integer(address), offsetBytes);
    return emitter.advance(local(pointerType(), name), emitter.resize(sum, 64));
  }

  /** What must come before all else. */
  prologue(symbols: Symbols): Instruction[] {
    return this.isUsed ? junkMemory(name, this.sizeBytes, symbols) : [];
  }
}
