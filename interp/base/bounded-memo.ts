/** What an entry takes besides its key and its value's own data. */
const entryBytes = 256;

/** Remembers results by their keys, in about so many bytes. Those that have not been asked for lately go first. */
export class BoundedMemo<Value> {
  private recent = new Map<string, Value>();
  private earlier = new Map<string, Value>();
  private recentBytes = 0;
  private readonly maxBytes: number;
  private readonly bytesOf: (value: Value) => number;

  constructor(maxBytes: number, bytesOf: (value: Value) => number = (): number => 0) {
    this.maxBytes = maxBytes;
    this.bytesOf = bytesOf;
  }

  peek(key: string): Value | undefined {
    return this.recent.get(key) ?? this.earlier.get(key);
  }

  get(key: string, compute: () => Value): Value {
    if (this.recent.has(key)) return this.recent.get(key) as Value;
    const value = this.earlier.has(key) ? (this.earlier.get(key) as Value) : compute();
    if (2 * this.recentBytes > this.maxBytes)
      [this.earlier, this.recent, this.recentBytes] = [this.recent, new Map(), 0];
    this.recent.set(key, value);
    this.recentBytes += entryBytes + key.length + this.bytesOf(value);
    return value;
  }
}
