/**
 * Which parts of each batch have been taken. It lies in shared memory, so that no thread has to hand out work, and all
 * can do some.
 */
export class Claims {
  readonly buffer: SharedArrayBuffer;
  private readonly parts: readonly number[];
  private readonly taken: Int32Array;

  /** `parts` has the number of parts in each batch. */
  constructor(parts: readonly number[], buffer = new SharedArrayBuffer(parts.length * Int32Array.BYTES_PER_ELEMENT)) {
    this.parts = parts;
    this.buffer = buffer;
    this.taken = new Int32Array(buffer);
  }

  get left(): number {
    return this.parts.reduce((sum, _, batch) => sum + this.leftIn(batch), 0);
  }

  /** The next part of the batch, if there is one. */
  take(batch: number): number | undefined {
    const part = Atomics.add(this.taken, batch, 1);
    return part < this.parts[batch] ? part : undefined;
  }

  /** Takes the first part of the first batch that no thread has begun, and gives that batch. */
  begin(): number | undefined {
    const batch = this.parts.findIndex((_, at) => Atomics.compareExchange(this.taken, at, 0, 1) === 0);
    return batch < 0 ? undefined : batch;
  }

  /** The batch with the most parts left, if any has one. */
  fullest(): number | undefined {
    const left = this.parts.map((_, batch) => this.leftIn(batch));
    const most = left.reduce((high, count) => Math.max(high, count), 0);
    return most > 0 ? left.indexOf(most) : undefined;
  }

  private leftIn(batch: number): number {
    return Math.max(0, this.parts[batch] - Atomics.load(this.taken, batch));
  }
}
