import { Unsupported } from '../base/errors.ts';
import { flatMap } from '../base/lists.ts';
import { remembering, rememberingLocally } from '../base/remembering.ts';
import type { Instruction } from '../ir/instructions.ts';
import type { Program } from '../ir/module.ts';
import { reachedInstructions } from '../ir/reach.ts';
import { holdsPointer, laneTypes, type Type } from '../ir/types.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import { requireSupport } from '../semantics/support.ts';
import { type Input, type InputValue, slotsOf } from '../signature/inputs.ts';
import { addressInInteger } from '../signature/integer-addresses.ts';
import { roundingOwner } from '../signature/rounding-slot.ts';
import type { InputShape } from '../signature/shape.ts';
import type { Allocation } from './allocation.ts';
import { regroup } from './bit-pieces.ts';
import { ExactValues } from './bounds/operands.ts';
import type { Bytes } from './bytes.ts';
import { Exposure } from './callees/exposure.ts';
import { forbidsNewExceptions } from './exceptions.ts';
import { tooDeep } from './function-body.ts';
import { Image } from './image.ts';
import { InputMemory } from './input-memory.ts';
import type { Lane } from './lanes.ts';
import { AbstractMachine, type CallWatch, dependenceOn, type EdgeWatch, type RunSettings, RunStop } from './machine.ts';
import { Memory } from './memory.ts';
import { mistypedCall } from './mistyped-call.ts';
import type { RunOutcome } from './outcome.ts';
import { setRounding } from './rounding.ts';
import type { Callable } from './scope.ts';
import { LaunchRunner, leavesUndef } from './threads/launch-runner.ts';
import type { Foresight } from './threads/races.ts';

type Adapter = (machine: AbstractMachine, lanes: Lane[]) => Lane[];

/** The UB that a made-up pointer can cause, directly or as poison from a step or an attribute. */
const mayStemFromPointer = /pointer|address|a call/;

const mostRounds = 4;

const noSurroundings: ReadonlyMap<string, InputValue> = new Map();

/** A constant expression may take a pointer apart. */
const mayTouchMemory = (instruction: Instruction): boolean =>
  instruction.op === 'call' ||
  holdsPointer(instruction.type) ||
  instruction.operands.some((operand) => operand.kind === 'expression' || holdsPointer(operand.type));

/** Runs a program on inputs of a shape, which may come from an earlier form of it. Throws `Unsupported`. */
export class Interpreter {
  readonly program: Program;
  readonly shape: InputShape;
  readonly inputMemory: InputMemory;
  edgeWatch: EdgeWatch | undefined;
  callWatch: CallWatch | undefined;
  private readonly image: Image;
  private readonly exposure: Exposure;
  private readonly allocations: readonly Allocation[];
  private readonly entry: Callable;
  private readonly launches: LaunchRunner | undefined;
  private readonly argumentSlots: readonly (readonly number[])[];
  private readonly surroundingSlots: readonly number[];
  private readonly adaptArguments: readonly Adapter[];
  private readonly adaptResult: Adapter;
  /** If no run can touch memory, they all share this. That spares each eight maps and sets. */
  private readonly unusedMemory: Memory | undefined;

  constructor(program: Program, shape: InputShape, traced = false) {
    requireSupport(program);
    const { parameters, resultType } = program.fn;
    if (parameters.length !== shape.parameterTypes.length)
      throw new Unsupported('the two functions have different parameters');
    this.program = program;
    this.shape = shape;
    this.image = new Image(program, shape, traced);
    this.entry = this.image.callable(program.fn);
    this.inputMemory = new InputMemory(shape, this.image.layout.bigEndian, this.image.allocations);
    this.exposure = new Exposure(program, shape, this.inputMemory);
    const objects = [...this.inputMemory.buffers, ...this.image.allocations.values()];
    this.launches = this.image.runsBlocks ? new LaunchRunner(program, shape, this.image, objects) : undefined;
    this.allocations = this.launches?.results ? [...objects, this.launches.results] : objects;
    this.argumentSlots = parameters.map((_, position) => slotsOf(shape.slots, 'argument', position));
    this.surroundingSlots = [...shape.slots.keys()].filter((slot) =>
      /^(?:query|environment)$/.test(shape.slots[slot].role),
    );
    this.adaptArguments = parameters.map(({ type }, position) => this.adapter(shape.parameterTypes[position], type));
    this.adaptResult = this.adapter(resultType, shape.resultType);
    const usesMemory = shape.objects.length > 0 || this.launches || reachedInstructions(program).some(mayTouchMemory);
    this.unusedMemory = usesMemory ? undefined : this.memoryFor([]);
  }

  /** The memory at the start of a run. */
  memoryFor(input: Input): Memory {
    const contentsOf = (allocation: Allocation): Bytes =>
      this.inputMemory.contentsOf(allocation.name, input) ?? this.image.initialContents(allocation);
    return new Memory({ allocations: this.allocations, bigEndian: this.image.layout.bigEndian, contentsOf });
  }

  run(input: Input, settings: RunSettings): RunOutcome {
    if (!this.launches) return this.runOnce(input, settings);
    // A read may race with a write that our schedule puts later. The next run then knows.
    const foresight: Foresight = new Map();
    let steps = 0;
    for (let round = 1; ; round++) {
      const outcome = this.runOnce(input, settings, foresight);
      steps += outcome.steps;
      if (!outcome.races?.isStale || outcome.kind !== 'returned') return { ...outcome, steps };
      if (round === mostRounds) return { ...outcome, steps, doubt: outcome.doubt ?? 'its races change its course' };
      settings.chooser.rewind();
    }
  }

  private start(machine: AbstractMachine, operands: readonly (readonly Lane[])[]): Lane[] {
    const given = flatMap(operands, (lanes, position) => this.adaptArguments[position](machine, lanes as Lane[]));
    const result = this.entry(machine, given);
    return machine.waiting?.andThen((late) => this.adaptResult(machine, late)) ?? this.adaptResult(machine, result);
  }

  private runOnce(input: Input, settings: RunSettings, foresight?: Foresight): RunOutcome {
    const surroundings =
      this.surroundingSlots.length === 0
        ? noSurroundings
        : new Map(this.surroundingSlots.map((slot) => [String(this.shape.slots[slot].owner), input[slot]]));
    const machine = new AbstractMachine(settings, this.unusedMemory ?? this.memoryFor(input), surroundings);
    if (this.image.approximation === 'regrouped') machine.exactValues = new ExactValues();
    if (this.image.notesExceptions) {
      const forbidsOthers = forbidsNewExceptions(this.program);
      machine.exceptions = { certain: 0, possible: 0, heeded: 0, promised: 0, kept: 0, forbidsOthers };
    }
    machine.input = input;
    machine.hasAtomics = this.image.hasAtomics;
    machine.exposure = this.exposure;
    machine.edgeWatch = this.edgeWatch;
    machine.callWatch = this.callWatch;
    let lanes: Lane[] = [];
    let stop: RunStop | undefined;
    try {
      const mode = surroundings.get(roundingOwner);
      if (typeof mode === 'bigint') setRounding(machine, mode, this.program.module.targetModes?.roundings);
      const operands = this.shape.parameterTypes.map((type, position): Lane[] =>
        type.kind === 'pointer'
          ? [this.inputMemory.pointerFor(position, input)]
          : this.argumentSlots[position].map((slot) => (input[slot] === 'poison' ? POISON : input[slot])),
      );
      lanes =
        this.launches && foresight
          ? this.launches.run(machine, operands, (own) => this.start(machine, own), foresight)
          : this.start(machine, operands);
    } catch (thrown) {
      // Calls whose promises are watched take more of the host's stack, which may then end a little before the limit.
      const overflowed = thrown instanceof RangeError && thrown.message.includes('call stack') && machine.depth > 100;
      if (!overflowed && !(thrown instanceof RunStop)) throw thrown;
      stop = thrown instanceof RunStop ? thrown : tooDeep();
    }
    const absent = stop?.kind === 'ub' && mayStemFromPointer.test(stop.reason) && this.absentMemory(machine);
    if (absent) {
      const reason = `the memory ${absent} is not modelled`;
      if (settings.side === 'old' || settings.marksInvented) stop = new RunStop('gave-up', reason);
      machine.doubt = reason;
    }
    if (settings.side === 'old') machine.doubt ??= mistypedCall(this.program.module, machine.calls);
    const { memory, calls, doubt, guessed, narrowed, stepsLeft } = machine;
    const steps = settings.maxSteps - stepsLeft + (memory.givenBytes >> 10) + Math.floor(memory.heapBytes / 64);
    return {
      kind: stop?.kind ?? 'returned',
      reason: stop?.reason,
      lanes,
      memory,
      calls,
      output: machine.output,
      rounding: machine.rounding,
      exceptions: machine.exceptions,
      volatiles: machine.promises.volatiles,
      claims: machine.promises.claims,
      guarantees: machine.promises.guarantees,
      races: machine.races,
      isSpoilt:
        machine.loadedIllFormed ||
        (machine.races?.gaveUndef && (doubt === dependenceOn('undef') || leavesUndef(memory))),
      endless: machine.promises.endless,
      steps,
      doubt,
      guessed,
      narrowed,
      settings,
    };
  }

  /** Memory that a real caller may give, and that a run lacks. */
  private absentMemory({ madeUpPointer, settings }: AbstractMachine): string | undefined {
    if (madeUpPointer) return `that @${madeUpPointer} returns`;
    const parameter = settings.side === 'old' ? addressInInteger(this.program) : undefined;
    return parameter === undefined ? undefined : `whose address %${parameter} holds as an integer`;
  }

  /** Values are matched bit for bit, so that a pass may turn `half` into `i16`, or `<2 x half>` into `i32`. */
  private adapter(from: Type, to: Type): Adapter {
    const { layout } = this.image;
    const [fromBits, toBits] = [from, to].map((type) => laneTypes(type).map((lane) => layout.laneBits(lane)));
    const total = (widths: readonly number[]): number => widths.reduce((sum, width) => sum + width, 0);
    if (from.kind === 'pointer' && to.kind === 'pointer') return (_, lanes) => lanes;
    if (from.kind === 'pointer' || to.kind === 'pointer' || total(fromBits) !== total(toBits)) {
      throw new Unsupported(`one function has ${from.text} where the other has ${to.text}`);
    }
    if (fromBits.join() === toBits.join()) return (_, lanes) => lanes;
    return (machine, lanes) => regroup(machine, lanes, fromBits, toBits, layout.bigEndian);
  }
}

const interpreters = remembering((shape: InputShape) =>
  rememberingLocally((program: Program) => new Interpreter(program, shape)),
);

/** Each form in a pipeline is the new program of one pass and the old one of the next, and is set up once. */
export const interpreterFor = (program: Program, shape: InputShape): Interpreter => interpreters(shape)(program);
