import { type GeneratorOptions, generateProgram } from '../../fuzz/generator/program.ts';
import { randomFor } from '../../fuzz/random.ts';
import type { Program } from '../../interp/ir/module.ts';

/** Program `index` of the campaign with this seed. */
export function programAt(seed: number, index: number, options: GeneratorOptions): Program {
  return generateProgram(randomFor(seed, index), `f${index}`, options);
}
