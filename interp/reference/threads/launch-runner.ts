import { findAttribute } from '../../ir/attributes.ts';
import type { DataLayout } from '../../ir/layout.ts';
import type { Program } from '../../ir/module.ts';
import { laneTypes } from '../../ir/types.ts';
import { POISON } from '../../semantics/lane-semantics.ts';
import { slotsOf } from '../../signature/inputs.ts';
import { type Launch, unpackLaunch } from '../../signature/launch.ts';
import type { InputShape } from '../../signature/shape.ts';
import { distinctThreads, launchSlotIn } from '../../signature/thread-slots.ts';
import type { Allocation } from '../allocation.ts';
import { Indeterminate, type Lane, Undef } from '../lanes.ts';
import type { AbstractMachine } from '../machine.ts';
import type { Memory } from '../memory.ts';
import { byvalCopy } from '../memory-actions.ts';
import type { Linkage } from '../scope.ts';
import { type Foresight, RaceDetector } from './races.ts';
import { runBlock } from './scheduler.ts';
import type { Thread } from './thread.ts';

/** Runs the function in one thread, on each argument's lanes. Its result may not be ready when it returns. */
type Entry = (operands: readonly (readonly Lane[])[]) => Lane[];

/** So many threads' results are compared. */
const resultsKept = 2048;

/** Runs a function on all the threads of an input's launch. */
export class LaunchRunner {
  /** For a function with a result: where that of each thread is put, so that they are compared as memory is. */
  readonly results: Allocation | undefined;
  private readonly program: Program;
  private readonly shape: InputShape;
  private readonly layout: DataLayout;
  private readonly slot: number;
  private readonly shared: ReadonlySet<Allocation>;

  constructor(program: Program, shape: InputShape, linkage: Linkage, objects: readonly Allocation[]) {
    this.program = program;
    this.shape = shape;
    this.layout = linkage.layout;
    this.slot = launchSlotIn(shape.slots);
    this.shared = new Set(objects.filter((object) => linkage.isShared(object)));
    const sizeBytes = resultsKept * this.resultBytes.reduce((total, size) => total + size, 0);
    this.results =
      sizeBytes > 0
        ? { kind: 'buffer', name: 'results', base: 2n ** 62n, sizeBytes, constant: false, visible: true }
        : undefined;
  }

  /** Gives the first thread's result. `operands` are its arguments. */
  run(machine: AbstractMachine, operands: readonly (readonly Lane[])[], entry: Entry, foresight: Foresight): Lane[] {
    const launch = unpackLaunch(machine.input[this.slot] as bigint);
    const races = new RaceDetector(this.shared, foresight, machine.settings.modelled === true);
    machine.races = races;
    let first: Lane[] = [];
    const start = (thread: Thread): Lane[] =>
      entry(operands.map((lanes, position) => this.argumentFor(machine, thread, launch, position, lanes)));
    const end = ({ serial }: Thread, result: Lane[]): void => {
      if (serial === 0) first = result;
      if (this.results && serial < resultsKept) this.keep(machine.memory, this.results, serial, result);
    };
    for (let block = launch.firstBlock; block < launch.firstBlock + launch.blocks; block++) {
      races.startBlock();
      if (block > launch.firstBlock) for (const object of this.shared) machine.memory.reset(object);
      runBlock(machine, launch, block, { start, end });
    }
    races.settle();
    return first;
  }

  private get resultBytes(): number[] {
    return laneTypes(this.shape.resultType).map((type) => Math.ceil(this.layout.laneBits(type) / 8));
  }

  private keep(memory: Memory, results: Allocation, serial: number, lanes: readonly Lane[]): void {
    const types = laneTypes(this.shape.resultType);
    let offset = (serial * results.sizeBytes) / resultsKept;
    for (const [at, sizeBytes] of this.resultBytes.entries()) {
      memory.writable(results).write(offset, sizeBytes, lanes[at], types[at]);
      offset += sizeBytes;
    }
  }

  private argumentFor(
    machine: AbstractMachine,
    { index }: Thread,
    launch: Launch,
    position: number,
    usual: readonly Lane[],
  ): readonly Lane[] {
    const parameter = this.program.fn.parameters[position];
    const copied = findAttribute(parameter.attributes, 'byval')?.type;
    if (copied) return [byvalCopy(machine, this.program.module, parameter, this.layout.allocSize(copied), usual[0])];
    const slots = slotsOf(this.shape.slots, 'thread', position);
    const start = ((index % distinctThreads) - 1) * usual.length;
    return usual.map((lane, at) => {
      const slot = slots[start + at];
      const varies = slot !== undefined && (launch.variesIntegers || this.shape.slots[slot].type.kind === 'float');
      return varies ? (machine.input[slot] === 'poison' ? POISON : machine.input[slot]) : lane;
    });
  }
}

/** Whether a run has left undef, or what was computed from it, where the caller looks. */
export function leavesUndef(memory: Memory): boolean {
  const isUndef = (lane: Lane): boolean =>
    lane instanceof Undef || (lane instanceof Indeterminate && lane.origin === 'undef');
  return memory.changedAllocations().some((object) => {
    const bytes = memory.bytesOf(object);
    return bytes.written.some((isWritten, offset) => isWritten && isUndef(bytes.pieces(offset, 1)[0].lane));
  });
}
