import { type Call, calleeName } from '../ir/instructions.ts';
import { i32 } from '../ir/types.ts';
import { gridSlotName, workItemQuery } from '../semantics/work-items.ts';
import type { InputSlot } from '../signature/inputs.ts';
import type { Cells } from './cells.ts';
import type { BatchLane } from './plan.ts';

/** The input that a call gives, if it is an intrinsic that reads an id or a count of a thread that runs alone. */
export type ThreadIds = (call: Call) => BatchLane | undefined;

export function threadIdsOf(slots: readonly InputSlot[], cells: Cells): ThreadIds {
  const lanes = new Map<InputSlot['owner'], BatchLane>();
  for (const [slot, { role, type, owner }] of slots.entries())
    if (role === 'query' && type === i32) lanes.set(owner, cells.input(slot, i32));
  return (call) => {
    const query = lanes.size > 0 && call.type === i32 ? workItemQuery(calleeName(call) ?? '') : undefined;
    const isOneInput = query?.dimension !== undefined && query.needs.length === 1;
    return isOneInput ? lanes.get(gridSlotName(query.needs[0], query.dimension)) : undefined;
  };
}
