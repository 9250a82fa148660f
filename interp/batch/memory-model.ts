import type { Attribute } from '../ir/attributes.ts';
import type { Alloca, Call, Instruction, MemoryAccess } from '../ir/instructions.ts';
import type { Program } from '../ir/module.ts';
import type { Type } from '../ir/types.ts';
import type { InputShape } from '../signature/shape.ts';
import type { BatchLane } from './plan.ts';
import type { BatchLanes, PointerValues, Values } from './values.ts';

export type BatchShape = Pick<InputShape, 'slots' | 'objects'>;

/** Plans all that has to do with pointers, for all the functions of one program. It throws `Unsupported` for the rest. */
export interface MemoryModel extends PointerValues {
  /** A pointer parameter of the outermost function. */
  parameter(position: number): BatchLane;
  enterFunction(program: Program, parameters: readonly BatchLanes[]): void;
  /** A parameter, an argument, a result or a loaded value, as its attributes leave it. */
  passed(type: Type, lanes: BatchLanes, attributes: readonly Attribute[]): BatchLanes;
  returned?(type: Type, lanes: BatchLanes): void;
  /** At the head of a loop. */
  beginTrip?(): void;
  allocate(program: Program, alloca: Alloca): BatchLane;
  /** A load or a store. */
  access(program: Program, values: Values, instruction: MemoryAccess): BatchLanes;
  /** Any instruction that makes a value from values alone. */
  compute(values: Values, instruction: Instruction): BatchLanes;
  /** Undefined if the callee is no memory intrinsic. `argumentsOf` passes the arguments through their attributes. */
  intrinsic(program: Program, values: Values, call: Call, argumentsOf: () => BatchLanes[]): BatchLanes | undefined;
  /** Plans a call of a definition by `planCallee`. */
  call<T>(program: Program, call: Call, given: BatchLanes[], planCallee: () => T): T;
}
