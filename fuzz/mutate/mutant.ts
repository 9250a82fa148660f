import type { Random } from 'fast-check';
import { type Program, withFunctions } from '../../interp/ir/module.ts';
import { lacking, needsOf } from '../../interp/ir/needs.ts';
import { isValid } from '../../interp/ir/verify/verifier.ts';
import type { GeneratorOptions } from '../generator/draft/options.ts';
import { drawProfile } from '../generator/draft/profile.ts';
import { pick } from '../random.ts';
import { mutateOnce } from './mutations.ts';
import { named } from './seeds.ts';

const attempts = 12;

/** One of the seeds with a few small changes. Now and then it has none, since a float test made half is already new. */
export function mutant(random: Random, name: string, seeds: readonly Program[], options: GeneratorOptions): Program {
  let { module, fn } = named(pick(random, seeds), name);
  const profile = drawProfile(random, options, [], false);
  let wanted = pick(random, [0, 1, 1, 1, 1, 2, 2, 2, 3, 4]);
  for (let attempt = 0; attempt < attempts && wanted > 0; attempt++) {
    const changed = mutateOnce(random, profile, fn);
    const candidate = changed && withFunctions(module, [changed]);
    if (!candidate || !isValid(candidate) || lacking(needsOf({ module: candidate, fn: changed }), options)) continue;
    [module, fn] = [candidate, changed];
    wanted--;
  }
  return { module: { ...module, triple: options.triple }, fn };
}
