import type { Instruction } from '../../interp/ir/instructions.ts';
import { instructionsOf, type Program } from '../../interp/ir/module.ts';
import { constantLanes, type Value } from '../../interp/ir/values.ts';
import { Chooser } from '../../interp/reference/chooser.ts';
import { Interpreter } from '../../interp/reference/interpreter.ts';
import { type Lane, Pending, sampleOf } from '../../interp/reference/lanes.ts';
import { type RunOutcome, visibleLanes } from '../../interp/reference/outcome.ts';
import { POISON } from '../../interp/semantics/lane-semantics.ts';
import type { Input } from '../../interp/signature/inputs.ts';
import type { InputShape } from '../../interp/signature/shape.ts';
import { remembering, rememberingLocally } from '../base/remembering.ts';
import type { RunSettings } from './machine.ts';

/** One run of one instruction. */
export interface Event {
  readonly instruction: Instruction;
  readonly result: readonly Lane[];
  /** Empty for an operand whose value is not known. */
  readonly operands: readonly (readonly Lane[])[];
}

const tracedInterpreter = remembering((program: Program) =>
  rememberingLocally((shape: InputShape) => new Interpreter(program, shape, true)),
);

/** `values` has the last value of each of the function's parameters and results. */
export function runTraced(
  program: Program,
  shape: InputShape,
  input: Input,
  settings: RunSettings,
  listen: (event: Event) => void,
): { readonly outcome: RunOutcome; readonly values: ReadonlyMap<string, readonly Lane[]> } {
  const interpreter = tracedInterpreter(program)(shape);
  const given = program.fn.parameters.map((): Lane[] => []);
  for (const [slot, { role, owner }] of shape.slots.entries())
    if (role === 'argument') given[owner as number].push(input[slot] === 'poison' ? POISON : input[slot]);
  const latest = new Map<string, readonly Lane[]>(
    program.fn.parameters.map(({ name, type }, position) => [
      name,
      type.kind === 'pointer' ? [interpreter.inputMemory.pointerFor(position, input)] : given[position],
    ]),
  );
  const inCallees = new Map<string, readonly Lane[]>();
  const outcome = interpreter.run(input, {
    ...settings,
    tracer: (fn, instruction, result) => {
      const values = fn === program.fn ? latest : inCallees;
      listen({ instruction, result, operands: instruction.operands.map((operand) => lanesIn(values, operand)) });
      if (instruction.name !== undefined) values.set(instruction.name, result);
    },
  });
  return { outcome, values: latest };
}

/** Runs a program again as it ran for `judged`, and gives the last values. */
export function runAgain(
  program: Program,
  shape: InputShape,
  input: Input,
  judged: RunOutcome,
  listen: (event: Event) => void,
): ReadonlyMap<string, readonly Lane[]> {
  const { settings, steps } = judged;
  const same = { maxSteps: 2 * steps + 100, chooser: new Chooser(settings?.chooser.answers) };
  const { outcome, values } = runTraced(program, shape, input, { side: 'old', ...settings, ...same }, listen);
  chooseAsIn(judged, outcome);
  return values;
}

/** The choices that a run leaves open are made by whoever judges it, and so are not among the chooser's answers. */
function chooseAsIn(judged: RunOutcome, again: RunOutcome): void {
  const lanes = visibleLanes(again).map(sampleOf);
  for (const [at, lane] of visibleLanes(judged).map(sampleOf).entries()) {
    const twin = lanes[at];
    if (lane instanceof Pending && twin instanceof Pending && twin.options.length === lane.options.length)
      twin.choice.taken = lane.choice.taken;
  }
}

/** So many events are kept, besides one for each instruction of the function. */
const eventsKept = 20_000;

/** The values that one run of a program gave. */
export class Trace {
  readonly program: Program;
  /** In the order in which they happened, in the function and in its callees. */
  readonly events: Event[] = [];
  readonly definitions: ReadonlyMap<string | undefined, Instruction>;
  private readonly latest: ReadonlyMap<string, readonly Lane[]>;

  constructor(program: Program, shape: InputShape, input: Input, outcome: RunOutcome) {
    const instructions = instructionsOf(program.fn);
    this.program = program;
    this.definitions = new Map(instructions.map((instruction) => [instruction.name, instruction]));
    this.latest = runAgain(program, shape, input, outcome, (event) => {
      if (this.events.length < eventsKept + instructions.length) this.events.push(event);
    });
  }

  /** Empty if the run never made the value. */
  lanesOf(value: Value): readonly Lane[] {
    return lanesIn(this.latest, value);
  }

  named(name: string): readonly Lane[] | undefined {
    return this.latest.get(name);
  }
}

function lanesIn(values: ReadonlyMap<string, readonly Lane[]>, value: Value): readonly Lane[] {
  if (value.kind === 'local') return values.get(value.name) ?? [];
  const lanes = constantLanes(value);
  return lanes.every(({ kind }) => kind === 'bits' || kind === 'poison')
    ? lanes.map((lane) => (lane.kind === 'bits' ? lane.bits : POISON))
    : [];
}
