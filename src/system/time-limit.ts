/** Starting a tool takes about as long as compiling this much text. */
const startBytes = 20_000;
const slowdown = 50;
const leastSeconds = 3;

/**
 * How long to wait for one tool. A tool that has hung once will hang again at each step of splitting a batch and of
 * reducing, so from then on it gets a multiple of the time that it usually takes for so much text.
 */
export class TimeLimit {
  private readonly mostMs: number;
  private hasHung = false;
  private readonly finished = { bytes: 0, ms: 0 };

  constructor(mostMs: number) {
    this.mostMs = mostMs;
  }

  msFor(bytes: number): number {
    const { finished, mostMs } = this;
    if (!this.hasHung || finished.bytes === 0) return mostMs;
    const usualMs = ((bytes + startBytes) * finished.ms) / finished.bytes;
    return Math.min(mostMs, 1000 * Math.max(leastSeconds, Math.ceil((slowdown * usualMs) / 1000)));
  }

  noteHang(): void {
    this.hasHung = true;
  }

  noteFinished(bytes: number, ms: number): void {
    this.finished.bytes += bytes + startBytes;
    this.finished.ms += ms;
  }
}
