import { instantiate, type Runnable } from './emitter.ts';

const pageBytes = 65_536;

/** A memory of its own for one fused loop, with its columns and its kernels. */
export class Arena {
  private readonly memory = new WebAssembly.Memory({ initial: 1 });
  private end = 64;

  /** Earlier views become invalid. The extra cache lines keep one input of different columns out of one cache set. */
  allocate(words: number): number {
    const start = this.end;
    this.end += 4 * words + 192;
    this.memory.grow(Math.ceil(this.end / pageBytes) - this.memory.buffer.byteLength / pageBytes);
    return start;
  }

  /** A column of 0, 1, 2 and so on. */
  counting(words: number): number {
    const address = this.allocate(words);
    const values = this.view(address, words);
    for (let value = 0; value < words; value++) values[value] = value;
    return address;
  }

  view(address: number, words: number): Uint32Array {
    return new Uint32Array(this.memory.buffer, address, words);
  }

  /** How many inputs the kernels run on. */
  setLength(inputs: number): void {
    this.view(0, 1)[0] = 4 * inputs;
  }

  instantiate(bytes: Uint8Array<ArrayBuffer>): Runnable {
    return instantiate(bytes, this.memory);
  }
}
