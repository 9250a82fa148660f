/** What the accesses of a run took for granted about an object that it did not make. */
export class ObjectUse {
  /** The first byte accessed, and the end of the last. An object is contiguous, so all between them exist. */
  from = Number.POSITIVE_INFINITY;
  to = Number.NEGATIVE_INFINITY;
  alignBytes = 1;
  private wordOffsets: Set<number> | undefined;

  /** The offsets of the aligned words around its narrow atomic accesses. */
  get words(): Set<number> {
    this.wordOffsets ??= new Set();
    return this.wordOffsets;
  }

  note(from: number, to: number, alignBytes: number): void {
    if (from < this.from) this.from = from;
    if (to > this.to) this.to = to;
    if (alignBytes > this.alignBytes) this.alignBytes = alignBytes;
  }
}
