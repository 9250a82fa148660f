import { type GeneratorOptions, generateProgram } from '../../fuzz/generator/program.ts';
import { mutant } from '../../fuzz/mutate/mutant.ts';
import { randomFor } from '../../fuzz/random.ts';
import type { Program } from '../../interp/ir/module.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { seedsIn } from './corpus.ts';
import type { CampaignOptions } from './options.ts';

/** Program `index` of the campaign with this seed. */
export function programAt(seed: number, index: number, options: GeneratorOptions): Program {
  return generateProgram(randomFor(seed, index), `f${index}`, options);
}

/** The user's wishes, within what the subject can compile. */
export function generatorOptions(
  subject: Subject,
  { triple, without }: Pick<CampaignOptions, 'triple' | 'without'>,
): GeneratorOptions {
  const own = subject.kind === 'backend' ? subject.generation : {};
  return { llvmVersion: subject.llvmVersion, triple, ...own, without: [...without, ...(own.without ?? [])] };
}

/** Gives the campaign's program of each index. */
export function programSource(
  subject: Subject,
  options: CampaignOptions,
  onWarning: (message: string) => void = () => {},
): (index: number) => Program {
  const generation = generatorOptions(subject, options);
  if (!options.corpus) return (index) => programAt(options.seed, index, generation);
  const seeds = seedsIn(options.corpus, generation, onWarning);
  return (index) => mutant(randomFor(options.seed, index), `f${index}`, seeds, generation);
}
