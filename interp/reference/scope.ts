import type { Flag } from '../ir/flags.ts';
import { impliedFlags } from '../ir/float-environment.ts';
import type { Instruction } from '../ir/instructions.ts';
import type { DataLayout } from '../ir/layout.ts';
import type { IrFunction, Module } from '../ir/module.ts';
import { laneCount, type Type } from '../ir/types.ts';
import type { Value } from '../ir/values.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import type { LaunchLimits } from '../signature/launch.ts';
import type { Allocation } from './allocation.ts';
import type { Approximation } from './bounds/accuracy.ts';
import type { Lane } from './lanes.ts';
import type { AbstractMachine } from './machine.ts';

/** The lanes of all the values of one call. */
export type CallFrame = Lane[];

/** One instruction, ready to run. */
export type Action = (frame: CallFrame, machine: AbstractMachine) => void;

/** A function, ready to run on the lanes of its arguments. */
export type Callable = (machine: AbstractMachine, lanes: readonly Lane[]) => Lane[];

/** What a function needs from the program around it. */
export interface Linkage {
  readonly module: Module;
  readonly layout: DataLayout;
  readonly limits: LaunchLimits;
  /** Whether all the threads of a block run, and may wait for each other. */
  readonly runsBlocks: boolean;
  readonly approximation: Approximation;
  /** Whether an operation may meet, or name, another rounding mode than the default. */
  readonly hasRoundingMode: boolean;
  readonly notesExceptions: boolean;
  /** Whether an object lies in a GPU's shared memory. */
  isShared(object: Allocation): boolean;
  constantLanes(value: Value): Lane[];
  callable(fn: IrFunction): Callable;
}

/** Gives the values of one function their places in its frame. */
export class FunctionScope {
  readonly linkage: Linkage;
  readonly fn: IrFunction;
  /** A frame at the start of a call: it holds the constants. Place 0 holds the `0n` that stands for no operand. */
  readonly template: CallFrame = [0n];
  private readonly places = new Map<string, number[]>();
  private readonly implied: readonly Flag[];

  constructor(linkage: Linkage, fn: IrFunction) {
    this.linkage = linkage;
    this.fn = fn;
    this.implied = impliedFlags(fn);
  }

  /** Where each lane of an operand is. */
  read(value: Value): number[] {
    if (value.kind === 'local') return this.local(value.name, value.type);
    if (value.type.text === 'metadata') return [];
    return this.linkage.constantLanes(value).map((lane) => this.template.push(lane) - 1);
  }

  result({ name, type }: Instruction): number[] {
    return this.local(name ?? '', type);
  }

  local(name: string, type: Type): number[] {
    const known = this.places.get(name);
    if (known) return known;
    const places = new Array<number>(laneCount(type));
    for (let lane = 0; lane < places.length; lane++) places[lane] = this.template.push(POISON) - 1;
    if (name !== '') this.places.set(name, places);
    return places;
  }

  /** The instruction's flags, and those that the function's attributes put on it. */
  floatFlags({ flags }: Instruction): readonly Flag[] {
    return this.implied.length === 0 ? flags : [...new Set([...flags, ...this.implied])];
  }
}

export const gather = (frame: CallFrame, places: readonly number[]): Lane[] => places.map((place) => frame[place]);

export function scatter(frame: CallFrame, places: readonly number[], lanes: readonly Lane[]): void {
  for (let lane = 0; lane < places.length; lane++) frame[places[lane]] = lanes[lane];
}

export function copying(from: readonly number[], to: readonly number[]): Action {
  return (frame) => {
    for (let lane = 0; lane < to.length; lane++) frame[to[lane]] = frame[from[lane]];
  };
}

export function sequence(actions: readonly (Action | undefined)[]): Action {
  const steps = actions.filter((action) => action !== undefined);
  if (steps.length === 1) return steps[0];
  return (frame, machine) => {
    for (const step of steps) step(frame, machine);
  };
}
