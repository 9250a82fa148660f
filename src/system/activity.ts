/** When the oldest call in progress began, or 0; the longest that has ended; and how many have timed out. */
const slots = { since: 0, longest: 1, timeouts: 2 } as const;

/** Comparable between threads. */
export const clockMs = (): number => Number(process.hrtime.bigint() / 1_000_000n);

/** One thread's calls of tools and plugins. It lies in shared memory, so it can be read while that thread is stuck. */
export class Activity {
  readonly buffer: SharedArrayBuffer;
  private readonly cells: BigInt64Array;
  private readonly starts: number[] = [];

  constructor(buffer = new SharedArrayBuffer(Object.keys(slots).length * BigInt64Array.BYTES_PER_ELEMENT)) {
    this.buffer = buffer;
    this.cells = new BigInt64Array(buffer);
  }

  read(slot: keyof typeof slots): number {
    return Number(Atomics.load(this.cells, slots[slot]));
  }

  /** Gives the function to call when the call has ended. */
  begin(): (timedOut: boolean) => void {
    const start = clockMs();
    this.starts.push(start);
    this.write('since', this.starts[0]);
    return (timedOut) => {
      if (timedOut) this.write('timeouts', this.read('timeouts') + 1);
      else this.write('longest', Math.max(this.read('longest'), clockMs() - start));
      this.starts.splice(this.starts.indexOf(start), 1);
      this.write('since', this.starts[0] ?? 0);
    };
  }

  private write(slot: keyof typeof slots, value: number): void {
    Atomics.store(this.cells, slots[slot], BigInt(value));
  }
}

let own = new Activity();

/** Makes this thread record its calls where another can see them. */
export function shareActivity(buffer: SharedArrayBuffer): void {
  own = new Activity(buffer);
}

export const beginCall = (): ((timedOut: boolean) => void) => own.begin();
