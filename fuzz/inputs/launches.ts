import { type Dim3, spellDim3, volumeOf } from '../../interp/base/dimensions.ts';
import type { Program } from '../../interp/ir/module.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import type { Type } from '../../interp/ir/types.ts';
import { sharedSpace } from '../../interp/semantics/threads.ts';
import { allowsBlock, type Launch, packLaunch } from '../../interp/signature/launch.ts';
import type { InputShape } from '../../interp/signature/shape.ts';
import { inWideGrid, launchesOf, launchSlotIn, queriesIn, usualBlock } from '../../interp/signature/thread-slots.ts';
import type { Trial } from './trials.ts';

// Most kernels work for only some sizes of block, and do not say which. Trial runs tell.

/** Blocks are tried in this order: those that cross a warp, then smaller ones, a partial warp, and large ones. */
const inOneDimension = [64, 128, 32, 1, 256, 48, 96, 16, 512, 1024, 8, 192, 4, 384, 2, 768];
const inMore: readonly Dim3[] = [
  [8, 8, 1],
  [16, 4, 1],
  [32, 2, 1],
  [16, 8, 1],
  [32, 4, 1],
  [16, 16, 1],
  [4, 4, 4],
  [8, 4, 2],
  [32, 8, 1],
  [4, 32, 1],
  [4, 4, 1],
  [32, 2, 2],
  [2, 2, 2],
  [8, 8, 8],
  [32, 32, 1],
];
/** So many sizes are kept. */
const mostBlocks = 6;
/** A launch is in the sample if it takes no more than so many times the steps of the usual one. The others lie on paths. */
const sampledSteps = 4.5;

function dimensionsOf(type: Type): number[] {
  return type.kind === 'array' ? [...dimensionsOf(type.element), type.length] : [];
}

function blocksToTry(forms: readonly Program[], { limits }: InputShape): Dim3[] {
  if (limits.block) return [limits.block];
  const axes = queriesIn(forms).flatMap(([quantity, axis]) => (quantity.startsWith('local') ? [axis] : []));
  // A shared array often has one element for each thread.
  const ofArrays = reachedBy(forms[0]).globals.flatMap(({ addressSpace, type }): Dim3[] => {
    const [x, y = 1, z = 1] = addressSpace === sharedSpace ? dimensionsOf(type) : [];
    return x ? [[x, y, z]] : [];
  });
  const flat = [usualBlock(limits), ...[...inOneDimension, limits.maxThreads].map((x): Dim3 => [x, 1, 1])];
  const depth = Math.max(0, ...axes);
  const deepFirst = inMore.toSorted((a, b) => Number(b[depth] > 1) - Number(a[depth] > 1));
  const all = depth > 0 ? [...deepFirst, ...ofArrays, ...flat] : [...flat, ...ofArrays];
  const fitting = all.filter(
    (block) => allowsBlock(limits, block) && block.every((size, axis) => size === 1 || axis <= depth),
  );
  return [...new Map(fitting.map((block) => [block.join(), block])).values()];
}

/** Lower is better. A race that changes nothing, such as two stores of one value, is often a sign of a launch that is too large. */
const faultOf = ({ ending, threads }: Trial): number =>
  ending !== 'ended' || threads === 'spoilt' ? 2 : threads === 'racing' ? 1 : 0;

export interface Launches {
  /** With the launches of the sample as the slot's choices. */
  readonly shape: InputShape;
  readonly all: readonly bigint[];
}

/**
 * Finds launches on which the first form has defined results. `tryOn` runs it on one, and a launch past the first is
 * not worth more than `mostSteps`.
 */
export function findLaunches(
  forms: readonly Program[],
  shape: InputShape,
  tryOn: (launch: bigint) => Trial,
  mostSteps: number,
): Launches {
  const tried: { readonly launch: Launch; readonly trial: Trial }[] = [];
  const clean = new Map<Dim3, number>();
  const isAffordable = (block: Dim3): boolean => volumeOf(block) * ([...clean.values()][0] ?? 0) <= mostSteps;
  const blocks = blocksToTry(forms, shape);
  for (const block of blocks) {
    if (clean.size === mostBlocks || !isAffordable(block)) continue;
    for (const launch of launchesOf(forms, shape.limits, block)) {
      // What works for one size of block works for the others, so they get only the plainest launch.
      if (clean.size > 0 && clean.has(block) && clean.size > 2) break;
      const trial = tryOn(packLaunch(launch));
      tried.push({ launch, trial });
      if (faultOf(trial) === 0 && !clean.has(block)) clean.set(block, trial.steps / volumeOf(block));
    }
    if (tried.at(-1)?.trial.ending === 'too-long' && clean.size === 0 && volumeOf(block) <= 32) break;
  }
  // One thread alone is clean, whatever the kernel does.
  const several = tried.filter(({ launch }) => volumeOf(launch.block) > 1 || shape.limits.maxThreads === 1);
  const least = Math.min(...several.map(({ trial }) => faultOf(trial)));
  if (least === 2) {
    const [{ launch, trial }] = tried;
    const problem = trial.reason ?? 'a race, an absent lane or unwritten shared memory leaves undef in its results';
    const worksAlone = [...clean.keys()].some((block) => volumeOf(block) === 1);
    const advice = shape.limits.block
      ? ''
      : `; no other size of block that was tried works either${worksAlone ? ', but for one thread alone' : ''}, so give --block`;
    return {
      shape: { ...shape, launchProblem: `with a block of ${spellDim3(launch.block)}, ${problem}${advice}` },
      all: [],
    };
  }
  const kept = tried.filter(({ trial }) => faultOf(trial) <= least);
  const usual = kept.find((each) => several.includes(each)) ?? kept[0];
  const sampled = [
    usual,
    ...kept.filter((each) => each !== usual && each.trial.steps <= sampledSteps * usual.trial.steps),
  ];
  // The last steps of a reduction matter only in a large block, and a block's ids only in a wide grid.
  const larger = blocks
    .filter((block) => isAffordable(block) && tried.every(({ launch }) => launch.block !== block))
    .filter((block) => kept.every(({ launch }) => volumeOf(block) > volumeOf(launch.block)))
    .toSorted((a, b) => volumeOf(b) - volumeOf(a))
    .map((block) => ({ ...usual.launch, block }));
  const works = (launch: Launch | undefined): boolean => !!launch && faultOf(tryOn(packLaunch(launch))) <= least;
  const paired = kept.find((each) => each.launch.blocks > 1 && several.includes(each)) ?? usual;
  const far = [larger, [inWideGrid(forms, shape.limits, paired.launch)]].flatMap((each) => each.find(works) ?? []);
  const slot = launchSlotIn(shape.slots);
  const choices = sampled.map(({ launch }) => packLaunch(launch));
  return {
    shape: { ...shape, slots: shape.slots.with(slot, { ...shape.slots[slot], choices }) },
    all: [...kept.map(({ launch }) => launch), ...far].map(packLaunch),
  };
}
