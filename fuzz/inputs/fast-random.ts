/** A generator for inner loops, where fast-check's `Random` would cost more than all the rest. */
export class FastRandom {
  private state: number;

  constructor(seed: number) {
    this.state = seed | 0;
  }

  /** 32 random bits, as a signed integer. */
  word(): number {
    this.state = (this.state + 0x9e3779b9) | 0;
    const once = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad);
    const twice = Math.imul(once ^ (once >>> 15), 0x735a2d97);
    return twice ^ (twice >>> 15);
  }

  /** From 0 to `limit - 1`, for a limit of up to 2^24. */
  below(limit: number): number {
    return ((this.word() >>> 8) * limit * 2 ** -24) | 0;
  }

  /** Both ends are included. */
  between(low: number, high: number): number {
    return low + this.below(high - low + 1);
  }

  chance(percent: number): boolean {
    return this.below(100) < percent;
  }

  sign(): number {
    return (this.word() >> 31) | 1;
  }

  /** In [0, 1). */
  fraction(): number {
    return (this.word() >>> 0) * 2 ** -32;
  }
}
