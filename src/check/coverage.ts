import type { BatchProgram } from '../../interp/batch/engine.ts';
import { ControlFlow } from '../../interp/ir/cfg.ts';
import type { IrFunction } from '../../interp/ir/module.ts';
import type { Interpreter } from '../../interp/reference/interpreter.ts';
import type { Judgement } from '../../interp/refinement/judge.ts';
import { screening } from '../../interp/refinement/screening.ts';

export interface BlockCount {
  readonly reached: number;
  readonly total: number;
}

/** The blocks of a function that were entered by an input which was judged, and on which the old program had no UB. */
export class BlockCoverage {
  private readonly total: number;
  /** By their indices. */
  private readonly unreached: Set<number>;
  /** The index of the block at each of the batch engine's places. */
  private readonly order: readonly number[];
  /** For each block that is still unreached: 1 for the inputs of the batch in hand that entered it. */
  private readonly entered = new Map<number, Uint8Array>();

  /** A block that holds only `unreachable` does not count, since to enter it is UB. */
  constructor(fn: IrFunction) {
    this.order = new ControlFlow(fn).order;
    this.unreached = new Set(
      this.order.filter((block) => block === 0 || fn.blocks[block].instructions[0].op !== 'unreachable'),
    );
    this.total = this.unreached.size;
  }

  get count(): BlockCount {
    return { reached: this.total - this.unreached.size, total: this.total };
  }

  /** `judge` runs the function in this interpreter. */
  judging(interpreter: Interpreter, judge: () => Judgement): Judgement {
    if (this.unreached.size === 0) return judge();
    const entered = new Set<number>();
    interpreter.edgeWatch = (fn, _, to): void => {
      if (fn === interpreter.program.fn) entered.add(to);
    };
    const judgement = judge();
    interpreter.edgeWatch = undefined;
    if (judgement.kind === 'agree' || judgement.kind === 'open' || judgement.kind === 'mismatch')
      for (const block of entered) this.unreached.delete(block);
    return judgement;
  }

  /** Notes where the inputs go when the filter next runs the function, on a batch of this size. */
  watch(filter: BatchProgram | undefined, count: number): void {
    this.entered.clear();
    if (!filter) return;
    filter.blockWatch = (place, active, chunk): void => {
      const block = this.order[place];
      if (block === 0 || !this.unreached.has(block)) return;
      const inputs = this.entered.get(block) ?? new Uint8Array(count);
      this.entered.set(block, inputs);
      for (let lane = 0; lane < active.length; lane++)
        if (active[lane]) inputs[typeof chunk === 'number' ? chunk + lane : chunk[lane]] = 1;
    };
  }

  /** Counts the inputs of that batch which the filter has cleared. */
  addCleared(codes: Uint8Array): void {
    const isCleared = (code: number): boolean => code === screening.agree || code === screening.chosen;
    if (this.unreached.has(0) && codes.some(isCleared)) this.unreached.delete(0);
    for (const [block, inputs] of this.entered)
      if (inputs.some((hasEntered, input) => hasEntered && isCleared(codes[input]))) this.unreached.delete(block);
  }
}
