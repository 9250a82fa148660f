import type { Random } from 'fast-check';
import { operations } from '../../interp/ir/operations.ts';
import { elementOf, type Type } from '../../interp/ir/types.ts';
import { chance } from '../random.ts';
import type { Step } from './steps.ts';

// No run has time for every small program. These weights, of at most 1, say which to try first.

const elementWeights: Readonly<Record<string, number>> = { half: 1, float: 0.3, bfloat: 0.2, i16: 0.3, i32: 0.2 };

/** Most folds are the same for every format, and for each lane of a vector. */
export const inputWeight = (type: Type): number =>
  (elementWeights[elementOf(type).text] ?? 0.06) * (type.kind === 'vector' ? 0.2 : 1);

/** More folds are written for instructions than for intrinsics, and few of those on integers concern floats. */
export function stepWeight({ op }: Step): number {
  const { family, syntax } = operations[op];
  if (family === 'sign') return 1;
  if (family === 'integer') return syntax === 'intrinsic' ? 0.02 : 0.15;
  if (family === 'inspect' && syntax !== 'shared') return syntax === 'cast' ? 0.3 : 0.08;
  return syntax !== 'intrinsic' ? 1 : family === 'library' ? 0.15 : 0.4;
}

/** A select with its compare stands for a minimum, a maximum, a clamp and a guard, and has the folds of them all. */
const comparingPercent = 15;

/** The position of one of the steps. */
export function drawStep<T extends Step>(random: Random, steps: readonly T[], weightOf: (step: T) => number): number {
  const mustCompare = chance(random, comparingPercent) && steps.some(({ compares }) => compares);
  for (;;) {
    const at = random.nextInt(0, steps.length - 1);
    if (mustCompare && !steps[at].compares) continue;
    if (random.nextDouble() < weightOf(steps[at])) return at;
  }
}

/** Operands and flags are listed from the plainest on: values and zeros, and no flag or one that changes values. */
function drawChoice(random: Random, choices: readonly unknown[]): number {
  const plain = choices[0] === 'fresh' ? 6 : Array.isArray(choices[0]) ? 4 : undefined;
  if (plain && chance(random, 30)) return 0;
  // Many folds need one value in two places.
  if (choices[0] === 'fresh' && chance(random, 20)) return choices.indexOf('earlier');
  return random.nextInt(0, Math.min(plain && chance(random, 55) ? plain : choices.length, choices.length) - 1);
}

export const drawVariant = (random: Random, { choices }: Step): number =>
  choices.reduceRight((variant, some) => variant * some.length + drawChoice(random, some), 0);
