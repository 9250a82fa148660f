import type { Program } from '../../interp/ir/module.ts';
import { Chooser } from '../../interp/reference/chooser.ts';
import { Interpreter } from '../../interp/reference/interpreter.ts';
import { Indeterminate } from '../../interp/reference/lanes.ts';
import { textOf } from '../../interp/reference/library/output.ts';
import { dependenceOn } from '../../interp/reference/machine.ts';
import { type RunOutcome, visibleLanes } from '../../interp/reference/outcome.ts';
import { type Shown, type Style, showArguments, showLane, showResult } from '../../interp/reference/shown-values.ts';
import { seenIn } from '../../interp/refinement/match.ts';
import { requireSupport } from '../../interp/semantics/support.ts';
import { elementBytes } from '../../interp/signature/buffer-plan.ts';
import type { Input } from '../../interp/signature/inputs.ts';
import type { InputShape } from '../../interp/signature/shape.ts';
import type { Inputs } from './input-source.ts';

export interface Execution {
  readonly shape: InputShape;
  readonly input: Input;
  readonly outcome: RunOutcome;
}

/** One run as JSON has it. */
export interface RunResult {
  readonly args: readonly Shown[];
  /** `undecided` if a limit was reached, or if the result depends on a function without a body. */
  readonly value: Shown;
  /** The final contents of the buffers that the run wrote to. */
  readonly memory?: Readonly<Record<string, Shown>>;
  /** What it printed, to any stream. */
  readonly output?: string;
  readonly reason?: string;
}

/** A made-up value is no result. */
function withoutInventions(outcome: RunOutcome): RunOutcome {
  const isInvented = visibleLanes({ ...outcome, calls: [] }).some(
    (lane) => lane instanceof Indeterminate && lane.origin === 'invented',
  );
  const reason = isInvented ? dependenceOn('invented') : outcome.doubt;
  return isInvented || reason === dependenceOn('invented') ? { ...outcome, kind: 'gave-up', reason } : outcome;
}

/** Runs the reference on each input, taking the first option wherever LLVM leaves a choice. */
export function execute(program: Program, inputsOf: () => readonly Inputs[], maxSteps: number): Execution[] {
  requireSupport(program);
  return inputsOf().flatMap(({ shape, batches }) => {
    const interpreter = new Interpreter(program, shape);
    const inputs = [...batches].flatMap((batch) => Array.from({ length: batch.count }, (_, index) => batch.row(index)));
    return inputs.map((input) => ({
      shape,
      input,
      outcome: withoutInventions(
        interpreter.run(input, { side: 'new', chooser: new Chooser(), maxSteps, marksInvented: true }),
      ),
    }));
  });
}

export function showExecution({ shape, input, outcome }: Execution, style: Style): RunResult {
  const changed = outcome.kind === 'returned' ? outcome.memory.changedAllocations() : [];
  const buffers = changed.flatMap((allocation) => {
    const object = shape.objects.find(({ name }) => name === allocation.name);
    const bytes = outcome.memory.bytesOf(allocation);
    const slots = shape.slots.filter(({ role, owner }) => role === object?.role && owner === object.owner);
    const contents = slots.map(({ type, index }) =>
      showLane(type, seenIn(bytes.pieces(index, elementBytes(type))), style),
    );
    return object ? [[allocation.name, contents] as const] : [];
  });
  return {
    args: showArguments(shape, input, style),
    value: outcome.kind === 'gave-up' ? 'undecided' : showResult(shape.resultType, outcome, style),
    memory: buffers.length > 0 ? Object.fromEntries(buffers) : undefined,
    output: Buffer.from(textOf(outcome.output ?? []), 'latin1').toString() || undefined,
    reason: outcome.reason,
  };
}
