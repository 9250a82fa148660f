import { Unsupported } from '../../base/errors.ts';
import type { Call } from '../../ir/instructions.ts';
import { elementBits } from '../../ir/types.ts';
import { atomicFunction } from '../../semantics/atomic-functions.ts';
import { collectiveNamed } from '../../semantics/collectives.ts';
import {
  type GridQuantity,
  gridSlotName,
  laneQuery,
  type WorkItemQuery,
  workItemQuery,
} from '../../semantics/work-items.ts';
import { type LaunchLimits, mostGroupsAlong, widestAlong } from '../../signature/launch.ts';
import type { AbstractMachine } from '../machine.ts';
import type { Builtin } from '../memory-actions.ts';
import type { FunctionScope } from '../scope.ts';
import { atomicCall } from './atomic-calls.ts';
import { collectiveCall } from './exchanges.ts';
import type { Thread } from './thread.ts';

/** A count that is no input is the largest, which every id is below. */
function quantityOf(
  { thread, surroundings }: AbstractMachine,
  limits: LaunchLimits,
  quantity: GridQuantity,
  axis: number,
): bigint {
  const isId = quantity.endsWith('_id');
  if (axis > 2) return isId ? 0n : 1n;
  if (thread) return BigInt(thread.ids[quantity][axis]);
  const given = surroundings.get(gridSlotName(quantity, axis));
  if (typeof given === 'bigint') return given;
  return BigInt(isId ? 0 : (quantity === 'local_size' ? widestAlong : mostGroupsAlong)(limits, axis));
}

function answering(query: WorkItemQuery, widthBits: number, limits: LaunchLimits): Builtin {
  return (machine, [[argument] = [0n]]) => {
    const axis = query.dimension ?? Number(machine.decide(argument, 'a dimension'));
    return [
      BigInt.asUintN(
        widthBits,
        query.answer(...query.needs.map((quantity) => quantityOf(machine, limits, quantity, axis))),
      ),
    ];
  };
}

/** A call of a function without a body that concerns the thread or its neighbours. Undefined for any other. */
export function threadCall(scope: FunctionScope, call: Call, name: string): Builtin | undefined {
  const query = workItemQuery(name);
  if (query) return answering(query, elementBits(call.type), scope.linkage.limits);
  const atomic = atomicFunction(name);
  if (atomic) return atomicCall(scope, call, name, atomic);
  const [collective, ofLane] = [collectiveNamed(name), laneQuery(name)];
  if (!collective && !ofLane) return undefined;
  if (!scope.linkage.runsBlocks) throw new Unsupported(`@${name} in a thread that runs alone`);
  if (!collective)
    return (machine, operands) => {
      const values = operands.map(([lane]) => machine.decide(lane, `an operand of @${name}`));
      return [BigInt.asUintN(elementBits(call.type), BigInt(ofLane?.(machine.thread as Thread, ...values) ?? 0))];
    };
  const { decided, exchange } = collective;
  const isWellFormed =
    decided.every((at) => call.operands[at]?.type.kind === 'int') &&
    (exchange
      ? call.type.kind !== 'void' && (exchange.kind === 'vote' || exchange.valueAt < call.operands.length)
      : call.type.kind === 'void');
  if (!isWellFormed) throw new Unsupported(`a call of @${name} with unusual types`);
  return collectiveCall(scope, call, name, collective);
}
