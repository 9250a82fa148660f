import { remembering } from '../../interp/base/remembering.ts';
import type { Program, VectorUnit } from '../../interp/ir/module.ts';
import { Trace } from '../../interp/reference/trace.ts';
import type { Traces } from '../../interp/refinement/divergence.ts';
import type { Witnesses } from '../../interp/refinement/failing-inputs.ts';
import type { Mismatch } from '../../interp/refinement/judge.ts';
import type { TestSummary } from '../../interp/refinement/refinement-test.ts';
import type { Input } from '../../interp/signature/inputs.ts';
import type { InputShape } from '../../interp/signature/shape.ts';

/** A mismatch that the reference has confirmed. */
export interface Finding {
  /** Undefined where two programs are compared without a subject. */
  readonly pass: string | undefined;
  readonly before: Program;
  /** Undefined if it is machine code. */
  readonly after: Program | undefined;
  /** The two as the subject saw and made them, if library functions were given bodies for the run. */
  readonly unlinked?: { readonly before: Program; readonly after: Program | undefined };
  /** Our translation of the target's code, if that was run in a model. */
  readonly model?: Program;
  /** Set if it may depend on the length of scalable vectors. */
  readonly unit?: VectorUnit;
  readonly shape: InputShape;
  readonly input: Input;
  readonly mismatch: Mismatch;
  /** For a wrong number: other inputs of the same search. */
  readonly witnesses?: Witnesses;
  /** The greatest distance seen in an approximate value, on any input. */
  readonly ulps?: number;
  /** Set if the two ends of the pipeline show it, and judging each pass does not. */
  readonly endToEnd?: true;
}

/** Two programs, and what came of testing one against the other. */
export type TestedPair = Pick<Finding, 'pass' | 'before' | 'after' | 'unlinked' | 'model'> & {
  readonly tested: TestSummary;
};

/** Each program is run again only when its trace is first asked for. */
export const tracesOf = remembering(({ before, after, shape, input, mismatch }: Finding): Traces => {
  let [old, made]: (Trace | undefined)[] = [];
  return {
    get before(): Trace {
      old ??= new Trace(before, shape, input, mismatch.before);
      return old;
    },
    get after(): Trace | undefined {
      made ??= after && new Trace(after, shape, input, mismatch.after);
      return made;
    },
  };
});
