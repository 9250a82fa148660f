import { type Dim3, volumeOf } from '../base/dimensions.ts';
import { Unsupported } from '../base/errors.ts';
import { hasAttribute } from '../ir/attributes.ts';
import type { Program } from '../ir/module.ts';
import { i32, isNumber, laneTypes } from '../ir/types.ts';
import { externalCalls, isKernel, whyThreadsTalk } from '../semantics/threads.ts';
import { type GridQuantity, gridSlotName, workItemQuery } from '../semantics/work-items.ts';
import type { InputSlot } from './inputs.ts';
import {
  allowsBlock,
  type Launch,
  type LaunchLimits,
  launchSlot,
  mostGroupsAlong,
  packLaunch,
  widestAlong,
} from './launch.ts';

/** The quantities that some form of a function reads, each with its axis. */
export function queriesIn(forms: readonly Program[]): (readonly [GridQuantity, number])[] {
  const found = new Map<string, readonly [GridQuantity, number]>();
  for (const [
    name,
    {
      operands: [first],
    },
  ] of forms.flatMap(externalCalls)) {
    const query = workItemQuery(name);
    const dimension = query?.dimension ?? (first?.kind === 'bits' ? Number(first.bits) : undefined);
    for (const quantity of query?.needs ?? [])
      for (const axis of [0, 1, 2].filter((axis) => axis === (dimension ?? axis)))
        found.set(gridSlotName(quantity, axis), [quantity, axis]);
  }
  return [...found.values()];
}

/** The sizes that a sample tries. Larger ones, with their ids, lie on paths. */
export function usualCounts(limits: LaunchLimits, quantity: 'local_size' | 'num_groups', axis: number): number[] {
  const isBlock = quantity === 'local_size';
  const most = isBlock ? widestAlong(limits, axis) : mostGroupsAlong(limits, axis);
  if (isBlock ? limits.block : limits.grid) return [most];
  if (isBlock && limits.minThreads > 4) return [axis === 0 ? limits.minThreads : 1];
  // The sizes are drawn apart, and must together stay within the limit of a block.
  const earlier = [0, 1].slice(0, isBlock ? axis : 0).map((each) => Math.max(...usualCounts(limits, quantity, each)));
  const room = isBlock ? Math.floor(earlier.reduce((threads, size) => threads / size, limits.maxThreads)) : most;
  return [...new Set((isBlock ? [4, 8] : [4, 3]).map((count) => Math.min(count, most, room)))];
}

function usualValues(limits: LaunchLimits, quantity: GridQuantity, axis: number): number[] {
  if (quantity === 'local_size' || quantity === 'num_groups') return usualCounts(limits, quantity, axis);
  const count = Math.min(...usualCounts(limits, quantity === 'local_id' ? 'local_size' : 'num_groups', axis));
  return [0, 1, 2, 3].slice(0, Math.min(count, quantity === 'local_id' ? 4 : 3));
}

/** A grid that the user gives runs whole up to this many blocks. Of a larger one, two neighbours run at a time. */
const wholeGrid = 4;

/** The launches of one block in the search, the plainest first. */
export function launchesOf(forms: readonly Program[], limits: LaunchLimits, block: Dim3): Launch[] {
  const read = queriesIn(forms).flatMap(([quantity, axis]) => (quantity === 'group_id' ? [axis] : []));
  const doubled = (axis: number): Dim3 => [axis === 0 ? 2 : 1, axis === 1 ? 2 : 1, axis === 2 ? 2 : 1];
  const grids = limits.grid
    ? [limits.grid]
    : [doubled(-1), ...read.filter((axis) => limits.maxGrid[axis] > 1).map(doubled)];
  const [first] = forms;
  const hasIntegers =
    !isKernel(first) && first.fn.parameters.some(({ type }) => laneTypes(type).some(({ kind }) => kind === 'int'));
  return grids.flatMap((grid) => {
    const count = volumeOf(grid);
    const starts =
      count <= wholeGrid ? [0] : [0, grid[0] - 1, count >> 1, count - 2].filter((start) => start <= count - 2);
    return [...new Set(starts)].flatMap((firstBlock) =>
      limits.warpSizes.flatMap((warpSize) =>
        (hasIntegers ? [true, false] : [false]).map((variesIntegers) => ({
          block,
          grid,
          warpSize,
          firstBlock,
          blocks: count <= wholeGrid ? count : 2,
          variesIntegers,
        })),
      ),
    );
  });
}

/** Its last two blocks have ids that differ along each axis, and that are neither 0 nor 1. */
const wideGrid: Dim3 = [7, 4, 3];

/** The launch with the last blocks of a wider grid. Undefined if the grid is given, or no form asks about it. */
export function inWideGrid(forms: readonly Program[], limits: LaunchLimits, launch: Launch): Launch | undefined {
  const read = queriesIn(forms).flatMap(([quantity, axis]) => (quantity.startsWith('local') ? [] : [axis]));
  const along = (axis: number): number => (read.includes(axis) ? Math.min(wideGrid[axis], limits.maxGrid[axis]) : 1);
  const grid: Dim3 = [along(0), along(1), along(2)];
  if (limits.grid || volumeOf(grid) === 1) return undefined;
  return { ...launch, grid, firstBlock: volumeOf(grid) - launch.blocks };
}

/** Two warps, or as near to that as the limits allow. */
export function usualBlock(limits: LaunchLimits): Dim3 {
  const wanted: Dim3 = [Math.max(64, 2 * limits.warpSizes[0]), 1, 1];
  if (limits.block || allowsBlock(limits, wanted)) return limits.block ?? wanted;
  return [Math.min(limits.maxThreads, Math.max(wanted[0], limits.minThreads)), 1, 1];
}

/** A function that is no kernel gets arguments of their own in so many threads. Further threads repeat them. */
export const distinctThreads = 64;

function argumentsOfOtherThreads({ fn }: Program): InputSlot[] {
  return fn.parameters.flatMap(({ type, attributes }, owner) => {
    const lanes = laneTypes(type);
    if (!lanes.every(isNumber) || hasAttribute(attributes, 'inreg')) return [];
    return Array.from({ length: (distinctThreads - 1) * lanes.length }, (_, at) => ({
      role: 'thread',
      type: lanes[at % lanes.length],
      owner,
      index: at,
    }));
  });
}

const slotFor = (launches: readonly Launch[]): InputSlot => ({
  role: 'query',
  ...launchSlot,
  index: 0,
  choices: launches.map(packLaunch),
});

/** The user's own inputs run on every thread of the launch. */
function givenLaunch(program: Program, limits: LaunchLimits): Launch {
  const {
    block,
    grid = [1, 1, 1],
    warpSizes: [warpSize],
  } = limits;
  if (!block && (isKernel(program) || program.module.launch))
    throw new Unsupported(`a launch of @${program.fn.name} on given inputs without --block`);
  return {
    block: block ?? [warpSize, 1, 1],
    grid,
    warpSize,
    firstBlock: 0,
    blocks: volumeOf(grid),
    variesIntegers: false,
  };
}

/** The inputs that say which threads run: a launch if they talk to each other, and else the ids of one. */
export function threadSlots(forms: readonly Program[], limits: LaunchLimits, isGiven: boolean): InputSlot[] {
  const [first] = forms;
  const queries = queriesIn(forms);
  const talks = forms.some(whyThreadsTalk);
  if (isGiven && (talks || (first.module.launch && (queries.length > 0 || isKernel(first)))))
    return [slotFor([givenLaunch(first, limits)])];
  if (talks)
    return [
      slotFor(launchesOf(forms, limits, usualBlock(limits))),
      ...(isKernel(first) ? [] : argumentsOfOtherThreads(first)),
    ];
  return queries.map(([quantity, axis]) => ({
    role: 'query',
    type: i32,
    owner: gridSlotName(quantity, axis),
    index: 0,
    choices: usualValues(limits, quantity, axis).map(BigInt),
  }));
}

/** The index of the launch among the slots; -1 if one thread runs alone. */
export const launchSlotIn = (slots: readonly InputSlot[]): number =>
  slots.findIndex(({ role, owner }) => role === 'query' && owner === launchSlot.owner);
