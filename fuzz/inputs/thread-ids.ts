import { type GridQuantity, gridSlotName } from '../../interp/semantics/work-items.ts';
import { mostGroupsAlong, widestAlong } from '../../interp/signature/launch.ts';
import type { InputShape } from '../../interp/signature/shape.ts';
import { usualCounts } from '../../interp/signature/thread-slots.ts';
import type { Control } from './controls.ts';

// The ids of a thread that runs alone, beyond the few small ones of the sample. Each setting is part of a legal launch.

type Values = Map<number, bigint>;

/** A larger id would need buffers of many megabytes. */
const mostGroups = 60_000;
/** The ends of a warp and of a wave, and each bit of an id without the others. */
const boundaryIds = [31, 32, 63, 64, 0x155, 0x2aa];
const mostConstants = 4;

const slotOf = ({ slots }: InputShape, quantity: GridQuantity, axis: number): number =>
  slots.findIndex(({ role, owner }) => role === 'query' && owner === gridSlotName(quantity, axis));

function put(shape: InputShape, values: Values, quantity: GridQuantity, axis: number, value: number): void {
  const slot = slotOf(shape, quantity, axis);
  if (slot >= 0) values.set(slot, BigInt(value));
}

function putGroup(shape: InputShape, values: Values, axis: number, wanted: number): number {
  const { limits } = shape;
  const group = Math.min(wanted, mostGroups, mostGroupsAlong(limits, axis) - 1);
  put(shape, values, 'group_id', axis, group);
  put(shape, values, 'num_groups', axis, Math.max(usualCounts(limits, 'num_groups', axis)[0], group + 1));
  return group;
}

/** The block is as narrow along the other axes as it may be. Gives its size along this one. */
function putLocal(
  shape: InputShape,
  values: Values,
  axis: number,
  id: number,
  wanted = 2 ** Math.ceil(Math.log2(id + 1)),
): number {
  const { limits } = shape;
  const size = limits.block?.[axis] ?? Math.min(widestAlong(limits, axis), Math.max(limits.minThreads, wanted));
  for (const other of [0, 1, 2]) {
    put(shape, values, 'local_id', other, other === axis ? Math.min(id, size - 1) : 0);
    put(shape, values, 'local_size', other, other === axis ? size : (limits.block?.[other] ?? 1));
  }
  return size;
}

/** The global id along each axis, and for a larger block the local id along the first. */
export function idControls(shape: InputShape): Control[] {
  const reads = (quantity: GridQuantity, axis: number): boolean => slotOf(shape, quantity, axis) >= 0;
  const global =
    (axis: number): Control['set'] =>
    (values, value) => {
      const [size] = usualCounts(shape.limits, 'local_size', axis);
      const perGroup = reads('local_size', axis) || reads('local_id', axis) ? size : 1;
      putGroup(shape, values, axis, Math.floor(Math.abs(value) / perGroup));
      put(shape, values, 'local_id', axis, Math.abs(value) % size);
      put(shape, values, 'local_size', axis, size);
    };
  const local: Control['set'] = (values, value) => {
    if (value >= 4) putLocal(shape, values, 0, value);
  };
  const axes = [0, 1, 2].filter((axis) => reads('group_id', axis) || reads('local_id', axis));
  return [...axes.map(global), ...(reads('local_id', 0) ? [local] : [])].map((set) => ({ isLength: false, set }));
}

/** Ids that are tried though they take no new edge, and the global id that they make. */
export interface IdSetting {
  readonly values: ReadonlyMap<number, bigint>;
  readonly reach: number;
}

/** The last thread of the widest block, and those at boundaries and beside the program's constants. */
export function boundarySettings(shape: InputShape, constants: readonly number[], isThorough: boolean): IdSetting[] {
  return [0, 1, 2].flatMap((axis) => {
    const settingFor = (id: number, wanted: number, wantedSize?: number): IdSetting => {
      const values: Values = new Map();
      const size = putLocal(shape, values, axis, id, wantedSize);
      const group = putGroup(shape, values, axis, wanted);
      return { values, reach: group * size + id };
    };
    const last = widestAlong(shape.limits, axis) - 1;
    // With a size that is no power of two, the global id is a sum that carries.
    const lastGroup = slotOf(shape, 'group_id', axis) >= 0 ? [settingFor(Math.min(last, 37), 2, 48)] : [];
    if (slotOf(shape, 'local_id', axis) < 0) return lastGroup;
    const beside = constants.filter((constant) => constant > 3 && constant <= last).slice(0, mostConstants);
    const ids = [
      last,
      ...(isThorough
        ? [...boundaryIds, ...beside.flatMap((constant) => [constant - 1, constant, constant + 1])]
        : [32]),
    ];
    return [...[...new Set(ids)].filter((id) => id > 3 && id <= last).map((id) => settingFor(id, 0)), ...lastGroup];
  });
}
