import { Unsupported } from '../base/errors.ts';
import type { Call } from '../ir/instructions.ts';
import type { IrFunction } from '../ir/module.ts';
import { elementBits } from '../ir/types.ts';
import {
  gridChoices,
  gridIndices,
  gridSlotName,
  isPrimitive,
  type WorkItemQuery,
  workItemQuery,
} from '../semantics/callees.ts';
import { OpaqueCall } from './callees/opaque-call.ts';
import type { Builtin } from './memory-actions.ts';
import { primitiveCall } from './primitive-calls.ts';
import type { FunctionScope, Linkage } from './scope.ts';

const statesGroupSize = ({ attributes, metadata = [] }: IrFunction): boolean =>
  attributes.some(({ name }) => name.includes('reqntid')) || metadata.some(({ kind }) => kind.startsWith('reqd_'));

/** Whether the answer may go against what the kernel promises. Any global id fits a mere limit on a group's size. */
function mayBreakPromise({ needs }: WorkItemQuery, { fixedGroups, module }: Linkage): boolean {
  if (!fixedGroups || needs.every((quantity) => gridIndices.has(quantity))) return false;
  return !needs.includes('local_id') || [...module.functions.values()].some(statesGroupSize);
}

function answering(query: WorkItemQuery, widthBits: number, assumed: boolean): Builtin {
  return (machine, [[argument] = [0n]]) => {
    const dimension = query.dimension ?? Number(machine.decide(argument, 'a dimension'));
    const values = query.needs.map((quantity) => {
      if (dimension > 2) return gridIndices.has(quantity) ? 0n : 1n;
      const given = machine.surroundings.get(gridSlotName(quantity, dimension));
      return typeof given === 'bigint' ? given : gridChoices[quantity][0];
    });
    if (assumed) machine.doubt ??= 'the kernel promises a work-group size, which is not modelled';
    return [BigInt.asUintN(widthBits, query.answer(...values))];
  };
}

/** A call of a function without a body. */
export function undefinedCall(
  scope: FunctionScope,
  call: Call,
  name: string,
  declaration: IrFunction | undefined,
): Builtin {
  const query = workItemQuery(name);
  if (query) return answering(query, elementBits(call.type), mayBreakPromise(query, scope.linkage));
  if (isPrimitive(name)) return primitiveCall(scope, call, name);
  const opaque = new OpaqueCall(scope, call, name, declaration);
  if (name.startsWith('llvm.') && opaque.hasPointers) throw new Unsupported(`the intrinsic ${name}`);
  return (machine, operands) => opaque.run(machine, operands);
}
