import { randomUUID } from 'node:crypto';
import { closeSync, fstatSync, openSync, readSync, unlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** A file for a tool to write to. It has no name, so nothing is left behind however this process ends. */
export class LogFile {
  readonly descriptor: number;

  private constructor(descriptor: number) {
    this.descriptor = descriptor;
  }

  /** Undefined if the temporary folder cannot be written; a pipe then does the same, more slowly. */
  static open(): LogFile | undefined {
    const path = join(tmpdir(), `halfcheck-${randomUUID()}.log`);
    try {
      const descriptor = openSync(path, 'ax+', 0o600);
      unlinkSync(path);
      return new LogFile(descriptor);
    } catch {
      return undefined;
    }
  }

  get size(): number {
    return fstatSync(this.descriptor).size;
  }

  read(mostBytes: number): Buffer {
    const buffer = Buffer.allocUnsafe(Math.min(this.size, mostBytes));
    return buffer.subarray(0, readSync(this.descriptor, buffer, 0, buffer.length, 0));
  }

  close(): void {
    closeSync(this.descriptor);
  }
}
