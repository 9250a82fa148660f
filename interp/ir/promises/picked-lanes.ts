import { append } from '../../base/lists.ts';
import { remembering } from '../../base/remembering.ts';
import { type Instruction, isOperation, type MemoryAccess } from '../instructions.ts';
import { layoutOf } from '../layout.ts';
import { type IrFunction, instructionsOf, type Program } from '../module.ts';
import { traitsOf } from '../operations.ts';
import { laneCount } from '../types.ts';
import { constantLanes } from '../values.ts';
import type { AccessTags } from './metadata.ts';

type Picked = ReadonlyMap<string | undefined, ReadonlySet<number> | undefined>;

/** The lanes of its operand at this position that matter to an instruction; undefined if any may. */
function pickedLanes(user: Instruction, position: number, picked: Picked): Iterable<number> | undefined {
  const { op, operands, type, name } = user;
  if (op === 'extractelement') return operands[1].kind === 'bits' ? [Number(operands[1].bits)] : undefined;
  if (op === 'shufflevector') {
    const first = position * laneCount(operands[0].type);
    return constantLanes(operands[2]).flatMap((lane) => (lane.kind === 'bits' ? [Number(lane.bits) - first] : []));
  }
  // instcombine moves an operation from after a shuffle to before it.
  const own = isOperation(user) && type.kind === 'vector' && !traitsOf(op).divides ? picked.get(name) : undefined;
  const ratio = laneCount(operands[position].type) / laneCount(type);
  const overlapping = (lane: number): number[] => {
    const first = Math.floor(lane * ratio);
    return Array.from({ length: Math.ceil((lane + 1) * ratio) - first }, (_, at) => first + at);
  };
  return own && [...own].flatMap(overlapping);
}

/** By a vector's name; undefined for one that is used whole, or not at all. */
const pickedIn = remembering((fn: IrFunction): Picked => {
  const all = instructionsOf(fn);
  const uses = new Map<string | undefined, [Instruction, number][]>();
  for (const user of all)
    for (const [position, operand] of user.operands.entries())
      if (operand.kind === 'local' && operand.type.kind === 'vector') append(uses, operand.name, [user, position]);
  const picked = new Map<string | undefined, Set<number> | undefined>();
  for (const { name } of all.toReversed()) {
    const wanted = uses.get(name)?.map(([user, position]) => pickedLanes(user, position, picked));
    if (wanted?.every((lanes) => lanes !== undefined)) picked.set(name, new Set(wanted.flatMap((lanes) => [...lanes])));
  }
  return picked;
});

/**
 * The vectoriser loads an array of structs whole to pick one field, and gives the load that field's `!tbaa`. So the tag
 * of a vector load holds only for the lanes that are picked.
 */
export function onPickedLanes(
  { module, fn }: Program,
  access: MemoryAccess,
  tags: AccessTags | undefined,
): AccessTags | undefined {
  const { op, type, name = '' } = access;
  if (op !== 'load' || type.kind !== 'vector' || tags?.types.length !== 1) return tags;
  const [lanes, sizeBytes] = [pickedIn(fn).get(name), layoutOf(module).laneBits(type) / 8];
  const [whole] = tags.types;
  if (!lanes || !Number.isInteger(sizeBytes) || Number.isFinite(whole.sizeBytes)) return tags;
  const own = [...lanes].filter((lane) => lane >= 0 && lane < type.length);
  return { ...tags, types: own.map((lane) => ({ offsetBytes: lane * sizeBytes, sizeBytes, tag: whole.tag })) };
}
