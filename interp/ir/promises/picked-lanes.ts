import type { Instruction, MemoryAccess } from '../instructions.ts';
import { layoutOf } from '../layout.ts';
import { type IrFunction, instructionsOf, type Program } from '../module.ts';
import { remembering } from '../references.ts';
import { laneCount } from '../types.ts';
import { constantLanes } from '../values.ts';
import type { AccessTags } from './metadata.ts';

/** The lanes of its operand at this position that an instruction picks; undefined if it may use any. */
function pickedLanes({ op, operands }: Instruction, position: number): number[] | undefined {
  if (op === 'extractelement' && operands[1].kind === 'bits') return [Number(operands[1].bits)];
  if (op !== 'shufflevector') return undefined;
  const first = position * laneCount(operands[0].type);
  return constantLanes(operands[2]).flatMap((lane) => (lane.kind === 'bits' ? [Number(lane.bits) - first] : []));
}

/** By a vector's name; undefined for one that is used whole. */
const pickedIn = remembering((fn: IrFunction) => {
  const picked = new Map<string, Set<number> | undefined>();
  for (const user of instructionsOf(fn)) {
    for (const [position, operand] of user.operands.entries()) {
      if (operand.kind !== 'local' || operand.type.kind !== 'vector') continue;
      const known = picked.has(operand.name) ? picked.get(operand.name) : new Set<number>();
      const lanes = known && pickedLanes(user, position);
      for (const lane of lanes ?? []) known?.add(lane);
      picked.set(operand.name, lanes && known);
    }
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
