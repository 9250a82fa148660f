/**
 * An array is longer than its slots, which fill one period from its origin. Every other period, before and after,
 * holds the same numbers rotated by some units, so that an index that is off by whole periods reads another slot.
 */
export interface Repetition {
  readonly periodBytes: number;
  /** It divides the period, and no number lies across two units. */
  readonly unitBytes: number;
}

const modulo = (value: number, modulus: number): number => ((value % modulus) + modulus) % modulus;
const orders = new Map<number, readonly number[]>();

/** The numbers below `count`, 0 first and the others in no regular order. */
function scrambled(count: number): readonly number[] {
  const hash = (value: number): number => Math.imul(Math.imul(value, 0x9e3779b1) >>> 15, 0x2c1b3c6d) >>> 0;
  const order = orders.get(count) ?? [...Array(count).keys()].sort((a, b) => hash(a) - hash(b));
  orders.set(count, order);
  return order;
}

/** Where in period 0 the period of this number begins. */
function rotationBytes({ periodBytes, unitBytes }: Repetition, period: number): number {
  const units = periodBytes / unitBytes;
  return unitBytes * scrambled(units)[modulo(period + Math.floor(period / units), units)];
}

/** The offset in period 0 whose byte is repeated at this offset from the origin, unless a slot of its own lies there. */
export function repeatedOffset(repetition: Repetition, offsetBytes: number): number {
  const { periodBytes } = repetition;
  return modulo(offsetBytes + rotationBytes(repetition, Math.floor(offsetBytes / periodBytes)), periodBytes);
}

/** Fills an object from its period 0, which begins at `originBytes`. */
export function repeatThroughout(data: Uint8Array, originBytes: number, repetition: Repetition): void {
  const { periodBytes } = repetition;
  const twice = new Uint8Array(2 * periodBytes);
  twice.set(data.subarray(originBytes, originBytes + periodBytes));
  twice.copyWithin(periodBytes, 0, periodBytes);
  for (let period = -Math.ceil(originBytes / periodBytes); originBytes + period * periodBytes < data.length; period++) {
    if (period === 0) continue;
    const start = originBytes + period * periodBytes;
    const from = rotationBytes(repetition, period);
    const [first, end] = [Math.max(0, -start), Math.min(periodBytes, data.length - start)];
    data.set(twice.subarray(from + first, from + end), start + first);
  }
}
