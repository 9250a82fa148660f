import type { BatchProgram } from '../batch/engine.ts';
import { compileBatch } from '../batch/engine.ts';
import type { BatchResult } from '../batch/result.ts';
import type { Program } from '../ir/module.ts';
import { Interpreter } from '../reference/interpreter.ts';
import type { Input, InputBatch } from '../signature/inputs.ts';
import type { InputShape } from '../signature/shape.ts';
import type { Judgement } from './judge.ts';
import { Judge } from './judge.ts';
import { screen } from './screen.ts';
import { screening } from './screening.ts';

interface Recording {
  readonly program: Program;
  readonly filter: BatchProgram | undefined;
  judge?: Judge;
  interpreter?: Interpreter;
}

/** Tells on which inputs a wrong program gives just what one of some earlier wrong programs gave. */
export class RecordedResults {
  /** Whether some input was excused. */
  wasUsed = false;
  private readonly recordings: readonly Recording[];
  private readonly after: Program;
  private readonly shape: InputShape;
  private readonly isModel: boolean;
  private own: { readonly judge: Judge; readonly interpreter: Interpreter } | undefined;

  constructor(recorded: readonly Program[], after: Program, shape: InputShape, isModel: boolean) {
    this.recordings = recorded.map((program) => ({ program, filter: compileBatch(program, shape) }));
    this.after = after;
    this.shape = shape;
    this.isModel = isModel;
  }

  /** Sets the codes of the inputs on which `actual` and a recorded program allow each other to `agree`. */
  clear(batch: InputBatch, codes: Uint8Array, actual: BatchResult, maxSteps: number): void {
    for (const { filter } of this.recordings) {
      const then = filter?.run(batch, maxSteps);
      if (!then) continue;
      const [forward, backward] = [screen(then, actual), screen(actual, then)];
      for (let input = 0; input < codes.length; input++) {
        if (codes[input] <= screening.chosen) continue;
        const [there, back] = [forward[input], backward[input]];
        const isVacuous = there === screening.vacuous || back === screening.vacuous;
        // Poison allows anything, so only poison repeats it; and poison is not UB.
        const isAlike = isVacuous
          ? there === back && then.status[input] === actual.status[input]
          : Math.max(there, back) <= screening.chosen;
        if (!isAlike) continue;
        codes[input] = screening.agree;
        this.wasUsed = true;
      }
    }
  }

  /** The judgement, or `agree` if what it objects to was recorded. */
  excuse(input: Input, judgement: Judgement, maxSteps: number): Judgement {
    const isGross = judgement.kind === 'open' && judgement.gross !== undefined;
    if (judgement.kind !== 'mismatch' && judgement.kind !== 'undecided' && !isGross) return judgement;
    if (!this.recordings.some((recording) => this.repeats(recording, input, judgement, maxSteps))) return judgement;
    this.wasUsed = true;
    return { kind: 'agree', complete: false };
  }

  private repeats(recording: Recording, input: Input, judgement: Judgement, maxSteps: number): boolean {
    const { after, shape, isModel } = this;
    this.own ??= { judge: new Judge(after, shape, isModel), interpreter: new Interpreter(after, shape) };
    recording.judge ??= new Judge(recording.program, shape, isModel);
    recording.interpreter ??= new Interpreter(recording.program, shape);
    const forward = recording.judge[isModel ? 'judgeModel' : 'judge'](input, this.own.interpreter, maxSteps).kind;
    if (isModel) return forward === 'agree';
    if (forward !== 'agree' && forward !== 'vacuous') return false;
    const backward = this.own.judge.judge(input, recording.interpreter, maxSteps).kind;
    if (backward === forward) return true;
    // It has fewer behaviours than it had, so the wrong one must be among those that were really there.
    return judgement.kind === 'mismatch' && recording.judge.reproduces(input, judgement, maxSteps);
  }
}
