import { runLimits } from '../base/limits.ts';
import type { Program } from '../ir/module.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import type { Input } from '../signature/inputs.ts';
import type { InputShape } from '../signature/shape.ts';
import { Chooser } from './chooser.ts';
import { allNans } from './combine.ts';
import { Interpreter } from './interpreter.ts';
import { type Lane, Pending, Pointer, peek, Undef, Unrounded } from './lanes.ts';

type Behaviour =
  | { readonly kind: 'ub' }
  | { readonly kind: 'gave-up'; readonly reason: string }
  | {
      readonly kind: 'returned';
      readonly lanes: (bigint | 'poison')[];
      /** False if the run met a choice, other than the bits of a computed NaN in the result. */
      readonly determined: boolean;
    };

/** A lane's bits with every choice at its first option, and undef as zero. */
export function firstBits(lane: Lane): bigint | 'poison' {
  const value = peek(lane);
  if (value === POISON) return 'poison';
  return value instanceof Undef ? value.bits : value instanceof Pointer ? value.address : value;
}

function isDetermined(lane: Lane): boolean {
  if (lane instanceof Pending) return lane.computedNan !== undefined && allNans(lane.computedNan, lane.options);
  return typeof lane === 'bigint' || lane === POISON || lane instanceof Unrounded;
}

/** Gives one behaviour of the program for each input: the one with the first option of every choice. */
export function behaviourRunner(
  program: Program,
  shape: InputShape,
  maxSteps: number = runLimits.steps,
): (input: Input) => Behaviour {
  const interpreter = new Interpreter(program, shape);
  return (input) => {
    const chooser = new Chooser();
    const { kind, reason = '', lanes, doubt, guessed } = interpreter.run(input, { side: 'new', chooser, maxSteps });
    if (kind === 'ub') return { kind };
    if (kind === 'gave-up') return { kind, reason };
    const determined = chooser.trail.length === 0 && !doubt && !guessed && lanes.every(isDetermined);
    return { kind: 'returned', lanes: lanes.map(firstBits), determined };
  };
}
