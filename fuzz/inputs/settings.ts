import type { Control } from './controls.ts';
import type { FastRandom } from './fast-random.ts';

/** A value for each control, and the number of the contents that fill the other slots. */
export interface Setting {
  readonly values: readonly number[];
  readonly contents: number;
  /** By slot: ids or a launch, which go before what the controls set. */
  readonly threads?: ReadonlyMap<number, bigint>;
}

/** Whether a setting leads to a new edge. A probe is long, and is not worth keeping if it is very long. */
type Attempt = (setting: Setting, isProbe?: boolean) => boolean;

const smallValues = [0, 1, 2, 3, 4, 5, 7, 8, -1, -2];
/** Up to this, a constant may be the number of elements in one round of a vector loop. */
const widestRound = 256;
const mostConstants = 24;
const mostPairs = 28;
const randomSettings = 96;

/** All controls equal, so that the dimensions of matrices agree. Strides of 1 and offsets of 0 have code of their own. */
export const uniformSettings = (controls: readonly Control[]): Setting[] =>
  [2, 1, 3, 0, 4, 8, 16, 32, 64].map((value) => ({ values: controls.map(() => value), contents: 0 }));

export const withValue = (setting: Setting, group: readonly number[], value: number): Setting => ({
  ...setting,
  values: setting.values.map((own, control) => (group.includes(control) ? value : own)),
});

/** A length that goes twice round the widest loop, and leaves the most for those after it. */
function roundTripLength(constants: readonly number[]): number {
  return 3 * Math.max(8, ...constants.map(Math.abs).filter((constant) => constant <= widestRound)) - 1;
}

/** Small values, and those beside each constant, the shortest first. */
function ladderOf(constants: readonly number[]): number[] {
  const large = constants.filter((constant) => Math.abs(constant) > 4).sort((a, b) => Math.abs(b) - Math.abs(a));
  const beside = large
    .slice(0, mostConstants)
    .flatMap((constant) =>
      constant < 0 ? [constant - 1, constant, -constant] : [constant - 1, constant, constant + 1],
    );
  // A guard may lead to a vector loop, for which its own bound is no whole number of rounds.
  const beyond = large
    .filter((constant) => constant > widestRound)
    .map((bound) => 2 ** Math.ceil(Math.log2(bound + 1)));
  return [...new Set([...smallValues, ...beside, ...beyond])].sort((a, b) => Math.abs(a) - Math.abs(b));
}

/** Each control alone, all lengths together, and pairs, for dimensions that must be equal. */
function groupsOf(controls: readonly Control[]): { singles: number[][]; several: number[][] } {
  const lengths = [...controls.keys()].filter((control) => controls[control].isLength);
  const pairs = lengths.flatMap((a) => lengths.filter((b) => b > a).map((b) => [a, b])).slice(0, mostPairs);
  return {
    singles: controls.map((_, control) => [control]),
    several: lengths.length > 2 ? [...pairs, lengths] : pairs,
  };
}

/** What the search for one program's edges starts from. */
interface Ground {
  readonly controls: readonly Control[];
  readonly constants: readonly number[];
  /** Settings that work. Those that take a new edge are added as the search goes. */
  readonly parents: readonly Setting[];
  readonly contentsCount: number;
  readonly rng: FastRandom;
}

/** Tries settings around the parents, the likeliest to take a new edge first. It yields after each, to be stopped. */
export function* varySettings(
  { controls, constants, parents, contentsCount, rng }: Ground,
  attempt: Attempt,
): Generator<void> {
  const ladder = ladderOf(constants);
  const long = roundTripLength(constants);
  const { singles, several } = groupsOf(controls);
  function* climb(parent: Setting, group: readonly number[]): Generator<void> {
    for (const value of ladder) yield void attempt(withValue(parent, group, value));
  }
  for (const parent of parents.slice(0, 2)) {
    for (const group of singles) if (attempt(withValue(parent, group, long), true)) yield* climb(parent, group);
    yield;
  }
  for (const parent of parents)
    for (const group of singles)
      for (const value of [1, 0, long]) yield void attempt(withValue(parent, group, value), true);
  for (const parent of parents)
    for (let contents = 0; contents < Math.min(3, contentsCount); contents++)
      yield void attempt({ ...parent, contents });
  for (const parent of parents.slice(0, 2)) {
    for (const group of several) {
      if (attempt(withValue(parent, group, long), true)) yield* climb(parent, group);
      yield;
    }
  }
  for (const parent of parents) for (const group of singles) yield* climb(parent, group);
  for (let left = randomSettings; left > 0; left--) {
    const group = [...controls.keys()].filter(() => rng.below(controls.length + 1) < 2);
    // A multiple of a constant passes a test of divisibility.
    const value = rng.chance(70) ? ladder[rng.below(ladder.length)] * rng.between(1, 4) : rng.below(long);
    const setting = withValue(parents[rng.below(parents.length)], group, value);
    yield void attempt(rng.chance(50) ? setting : { ...setting, contents: rng.below(contentsCount) });
  }
}
