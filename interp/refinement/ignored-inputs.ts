import { type BatchProgram, type BatchResult, compileBatch } from '../batch/engine.ts';
import type { Program } from '../ir/module.ts';
import type { InputBatch } from '../signature/inputs.ts';
import type { InputShape } from '../signature/shape.ts';
import type { FailingInput, Witnesses } from './failing-inputs.ts';
import { screen } from './screen.ts';
import { screening } from './screening.ts';
import { symptomOf } from './symptom.ts';

/** Says that a mismatch is of an ignored class. `like` is the old program with the change that explains it, if one does. */
export interface Dismissal {
  readonly like?: Program;
}

const likesKept = 16;

/** Tells which of one pair's wrong inputs are to be dropped. */
export class IgnoredInputs {
  /** About what it has cost to find their classes. */
  steps = 0;
  private readonly dismiss: (failing: FailingInput) => Dismissal | undefined;
  private readonly shape: InputShape;
  private readonly likes = new Set<Program>();
  private readonly filters: BatchProgram[] = [];

  constructor(dismiss: IgnoredInputs['dismiss'], shape: InputShape) {
    this.dismiss = dismiss;
    this.shape = shape;
  }

  drops(failing: FailingInput): boolean {
    const { mismatch } = failing;
    // A wrong number is replayed with each change to each instruction.
    const { steps } = mismatch.before;
    if (symptomOf(mismatch) === 'number') this.steps += (steps + 20) * Math.min(64, 4 + steps);
    const dismissal = this.dismiss(failing);
    const like = dismissal?.like;
    if (like && !this.likes.has(like) && this.likes.size < likesKept) {
      this.likes.add(like);
      const filter = compileBatch(like, this.shape);
      if (filter) this.filters.push(filter);
    }
    return dismissal !== undefined;
  }

  /** Without the wrong inputs that are dropped, which tell nothing about a fault that is not. */
  kept(witnesses: Witnesses): Witnesses {
    return { ...witnesses, wrong: witnesses.wrong.filter((failing) => !this.dismiss({ ...failing, witnesses })) };
  }

  /** Tells, without the reference, on which inputs `actual` is just what a change that is ignored gives. */
  explainerFor(batch: InputBatch, actual: BatchResult, maxSteps: number): (index: number) => boolean {
    const codes: Uint8Array[] = [];
    return (index) =>
      this.filters.some((filter, at) => {
        codes[at] ??= screen(filter.run(batch, maxSteps), actual);
        return codes[at][index] === screening.agree || codes[at][index] === screening.chosen;
      });
  }
}
