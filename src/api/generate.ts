import { randomInt } from 'node:crypto';
import type { GeneratorOptions } from '../../fuzz/generator/draft/options.ts';
import { InputError } from '../../interp/base/errors.ts';
import { mergeModules } from '../../interp/ir/merge.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { programAt } from '../campaign/source.ts';

/** More than this would make a module past the size that halfcheck reads. */
const mostPrograms = 150_000;

export const randomSeed = (): number => randomInt(2 ** 31);

/** The text of one module with the first programs of a seed. */
export function generateModule(seed: number, length: number, options: GeneratorOptions): string {
  if (length > mostPrograms) throw new InputError(`--programs is past the limit of ${mostPrograms} for one module`);
  return printModule(mergeModules(Array.from({ length }, (_, index) => programAt(seed, index, options).module)));
}
