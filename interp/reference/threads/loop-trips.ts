import type { ControlFlow } from '../../ir/cfg.ts';

/** The loops of a function, by which the progress of two threads can be compared. */
export class LoopNest {
  private readonly rank: readonly number[];
  /** For each block, the headers of the loops that hold it, the outermost first. */
  private readonly headers: number[][];

  constructor({ order, rank, predecessors }: ControlFlow) {
    this.rank = rank;
    this.headers = rank.map(() => []);
    for (const header of order) {
      const body = new Set(predecessors[header].filter((latch) => rank[latch] >= rank[header]));
      for (const block of body)
        for (const before of block === header ? [] : predecessors[block])
          if (rank[before] >= rank[header]) body.add(before);
      for (const block of body) this.headers[block].push(header);
    }
  }

  /** Counts an edge in `trips`, which is indexed by header. */
  follow(trips: number[], from: number, to: number): void {
    trips[to] = this.rank[to] <= this.rank[from] ? trips[to] + 1 : 0;
  }

  progress(trips: readonly number[], block: number, index: number): number[] {
    return [...this.headers[block].flatMap((header) => [this.rank[header], trips[header]]), this.rank[block], index];
  }
}
