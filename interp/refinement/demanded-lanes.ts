import { append } from '../base/lists.ts';
import { type Instruction, isOperation } from '../ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../ir/module.ts';
import { laneCount } from '../ir/types.ts';
import { constantLanes, type Value } from '../ir/values.ts';

const laneNumber = (value: Value | undefined): number | undefined =>
  value?.kind === 'bits' ? Number(value.bits) : value?.kind === 'zero' ? 0 : undefined;

/** The lanes of the operand at `at` that these lanes of the user's result come from. Undefined for all of them. */
function lanesRead(user: Instruction, at: number, demanded: readonly number[]): number[] | undefined {
  const { op, type, operands } = user;
  const count = laneCount(operands[at].type);
  if (op === 'shufflevector') {
    const mask = constantLanes(operands[2]);
    return demanded
      .map((lane) => (laneNumber(mask[lane]) ?? -1) - at * count)
      .filter((lane) => lane >= 0 && lane < count);
  }
  const index = laneNumber(operands.at(-1));
  if (op === 'extractelement') return index === undefined ? undefined : [index];
  if (op === 'insertelement') return demanded.filter((lane) => lane !== index);
  const isLaneWise = isOperation(user) && !op.startsWith('vector.') && type.kind === 'vector';
  return isLaneWise && laneCount(type) === count ? [...demanded] : undefined;
}

/** For each vector that the function computes, the lanes that something may read. A pass may do anything to the rest. */
export function demandedLanes(fn: IrFunction): Map<string | undefined, ReadonlySet<number>> {
  const all = instructionsOf(fn);
  const uses = new Map<string | undefined, [user: Instruction, at: number][]>();
  for (const user of all)
    for (const [at, operand] of user.operands.entries())
      if (operand.kind === 'local' && operand.type.kind === 'vector') append(uses, operand.name, [user, at]);
  const demanded = new Map<string | undefined, ReadonlySet<number>>();
  const everyLane = ({ type }: Instruction): number[] =>
    type.kind === 'vector' ? Array.from({ length: laneCount(type) }, (_, lane) => lane) : [];
  for (const one of all.toReversed()) {
    if (one.type.kind !== 'vector') continue;
    const read = (uses.get(one.name) ?? []).flatMap(
      ([user, at]) => lanesRead(user, at, [...(demanded.get(user.name) ?? everyLane(user))]) ?? everyLane(one),
    );
    demanded.set(one.name, new Set(read));
  }
  return demanded;
}
