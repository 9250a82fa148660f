import type { Random } from 'fast-check';
import { type Program, withFunctions } from '../../interp/ir/module.ts';
import { lacking, needsOf } from '../../interp/ir/needs.ts';
import { isValid } from '../../interp/ir/verify/verifier.ts';
import type { GeneratorOptions } from '../generator/draft/options.ts';
import { drawProfile, type Profile } from '../generator/draft/profile.ts';
import { pick } from '../random.ts';
import { misfit } from './misfit.ts';
import { mutateOnce } from './mutations.ts';
import { otherFormat, otherLanes } from './other-types.ts';
import { named } from './seeds.ts';

const attempts = 12;
const percentOf = { otherFormat: 12, otherLanes: 7 } as const;

function neighbour(random: Random, profile: Profile, program: Program): Program | undefined {
  const roll = random.nextInt(0, 99);
  if (roll < percentOf.otherFormat) return otherFormat(random, profile, program);
  if (roll < percentOf.otherFormat + percentOf.otherLanes) return otherLanes(random, profile, program);
  const fn = mutateOnce(random, profile, program.fn);
  return fn && { module: withFunctions(program.module, [fn]), fn };
}

/** The program under this name, after so many small changes, or as many as it allows. */
export function mutated(
  random: Random,
  name: string,
  seed: Program,
  steps: number,
  options: GeneratorOptions,
): Program {
  let program = named(seed, name);
  const profile = drawProfile(random, options, [], false);
  const fits = (candidate: Program): boolean => {
    const problem = misfit(candidate, options);
    // A user's function may hold what the generator would not write.
    return !problem || (problem === misfit(seed, options) && !lacking(needsOf(candidate), options));
  };
  for (let attempt = 0, left = steps; attempt < attempts && left > 0; attempt++) {
    const candidate = neighbour(random, profile, program);
    if (!candidate || !isValid(candidate.module) || !fits(candidate)) continue;
    program = candidate;
    left--;
  }
  return { module: { ...program.module, triple: options.triple }, fn: program.fn };
}

/** One of the seeds with a few small changes. Now and then it has none, since a float test made half is already new. */
export function mutant(random: Random, name: string, seeds: readonly Program[], options: GeneratorOptions): Program {
  return mutated(random, name, pick(random, seeds), pick(random, [0, 1, 1, 1, 1, 2, 2, 2, 3, 4]), options);
}
