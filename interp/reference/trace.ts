import type { Instruction } from '../../interp/ir/instructions.ts';
import { instructionsOf, type Program } from '../../interp/ir/module.ts';
import { constantLanes, type Value } from '../../interp/ir/values.ts';
import { Chooser } from '../../interp/reference/chooser.ts';
import { Interpreter } from '../../interp/reference/interpreter.ts';
import type { Lane } from '../../interp/reference/lanes.ts';
import type { RunOutcome } from '../../interp/reference/outcome.ts';
import { POISON } from '../../interp/semantics/lane-semantics.ts';
import type { Input } from '../../interp/signature/inputs.ts';
import type { InputShape } from '../../interp/signature/shape.ts';

/** One run of one instruction. */
interface Event {
  readonly instruction: Instruction;
  readonly result: readonly Lane[];
  /** Empty for an operand whose value is not known. */
  readonly operands: readonly (readonly Lane[])[];
}

const eventsKept = 20_000;

/** The values that one run of a program gave. */
export class Trace {
  readonly program: Program;
  /** In the order in which they happened, in the function and in its callees. */
  readonly events: Event[] = [];
  readonly definitions: ReadonlyMap<string | undefined, Instruction>;
  /** The last value of each of the function's parameters and results. */
  private readonly latest = new Map<string, readonly Lane[]>();

  /** Runs the program again as it ran for `outcome`. */
  constructor(program: Program, shape: InputShape, input: Input, { settings, steps }: RunOutcome) {
    this.program = program;
    this.definitions = new Map(instructionsOf(program.fn).map((instruction) => [instruction.name, instruction]));
    const interpreter = new Interpreter(program, shape, true);
    for (const [position, { name, type }] of program.fn.parameters.entries()) {
      const given = input.filter(
        (_, slot) => shape.slots[slot].role === 'argument' && shape.slots[slot].owner === position,
      );
      const lanes = given.map((value): Lane => (value === 'poison' ? POISON : value));
      this.latest.set(name, type.kind === 'pointer' ? [interpreter.inputMemory.pointerFor(position, input)] : lanes);
    }
    const inCallees = new Map<string, readonly Lane[]>();
    interpreter.run(input, {
      side: 'old',
      ...settings,
      maxSteps: 2 * steps + 100,
      chooser: new Chooser(settings?.chooser.answers),
      tracer: (fn, instruction, result) => {
        const values = fn === program.fn ? this.latest : inCallees;
        const operands = instruction.operands.map((operand) => lanesIn(values, operand));
        if (this.events.length < eventsKept) this.events.push({ instruction, result, operands });
        if (instruction.name !== undefined) values.set(instruction.name, result);
      },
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
