import type { Effort } from '../../interp/refinement/effort.ts';
import { Composition } from '../../interp/refinement/regions/composition.ts';
import type { Region } from '../../interp/refinement/regions/cuts.ts';
import { Difference, type Step } from '../../interp/refinement/regions/difference.ts';
import { type RegionPrograms, regionPrograms } from '../../interp/refinement/regions/region-programs.ts';
import { sharedSkeleton } from '../../interp/refinement/regions/skeleton.ts';
import type { Term } from '../../interp/refinement/regions/terms.ts';
import type { Pair } from './pair-tests.ts';
import { proveRegion, smallRegionBits, withSmallRegions } from './region-tests.ts';

/** Each of these inputs doubles the number of proofs that a region needs. */
const maxPoisonInputs = 4;
/** After so many regions have turned out wrong, a proof is no longer likely. */
const failuresAllowed = 24;

const subsetsOf = (terms: readonly Term[]): Term[][] =>
  terms.reduce<Term[][]>((subsets, term) => subsets.flatMap((subset) => [subset, [...subset, term]]), [[]]);

/** Of those that are small enough: the first that is closed, then the largest, which knows most about its inputs. */
function worthTrying(regions: readonly Region[], bits: number): Region[] {
  const small = regions.filter(({ inputBits }) => inputBits <= bits);
  return [...new Set([small.find(({ isClosed }) => isClosed), small.at(-1)])].flatMap((region) => region ?? []);
}

/**
 * The number of regions in which two programs differ, if they are the same in all else and each region is right for
 * every input. Regions of more than `effort.exhaustiveBits` are not tried.
 */
export function proveByParts({ before, after }: Pair, effort: Effort): number | undefined {
  const skeleton = sharedSkeleton(before, after);
  if (!skeleton) return undefined;
  const composition = new Composition(before, skeleton);
  const casesOf = (region: Region): RegionPrograms[] =>
    subsetsOf(composition.poisonInputs(region)).map((poisoned) =>
      regionPrograms(region, [before, after], { poisoned, isExact: true }),
    );
  // A large region takes seconds, so it is only sampled until the proof is known to need it.
  const sampling = withSmallRegions(effort);
  let failures = 0;
  const holds = (region: Region): boolean => {
    if (failures > failuresAllowed) return false;
    const isLarge = region.inputBits > smallRegionBits;
    const isRight = casesOf(region).every(
      (programs) => proveRegion(programs, sampling, isLarge)[isLarge ? 'agrees' : 'isProved'],
    );
    if (!isRight) failures++;
    return isRight;
  };
  const accept = (around: Iterable<Region>): Region | undefined => {
    const regions = [...around].filter(
      (region) =>
        region.inputBits <= effort.exhaustiveBits &&
        composition.admits(region) &&
        composition.poisonInputs(region).length <= maxPoisonInputs,
    );
    return [
      ...new Set([...worthTrying(regions, smallRegionBits), ...worthTrying(regions, effort.exhaustiveBits)]),
    ].find(holds);
  };
  const { uses } = skeleton;
  const difference = new Difference(
    uses.map(({ old }) => old),
    uses.map(({ made }) => made),
    accept,
  );
  const roots: Step[] = [];
  for (const { old, made } of uses) {
    const step = difference.relate(old, made);
    if (!step) return undefined;
    roots.push(step);
  }
  const regions = composition.regionsOf(roots);
  const isProved = (region: Region): boolean =>
    region.inputBits <= smallRegionBits || casesOf(region).every((programs) => proveRegion(programs, effort).isProved);
  return regions?.every(isProved) ? regions.length : undefined;
}
