import type { Random } from 'fast-check';
import type { Attribute } from '../../../interp/ir/attributes.ts';
import { permits } from '../../../interp/ir/needs.ts';
import { chance, pick } from '../../random.ts';
import type { GeneratorOptions } from './options.ts';
import { weighted } from './weights.ts';

/** In percent. It is low because only the reference can run such a program. */
const rate = 3;

const fixedModes: readonly (readonly [string, number])[] = [
  ['preserve-sign,preserve-sign', 8],
  ['positive-zero,positive-zero', 2],
  ['preserve-sign,ieee', 2],
  ['ieee,preserve-sign', 2],
];
const modesUpTo16 = weighted(fixedModes);
const modesFrom17 = weighted([...fixedModes, ['dynamic,dynamic', 3]]);

/** The attribute that gives all of a program's functions a denormal mode, if it is to have one. */
export function drawDenormalMode(random: Random, options: GeneratorOptions): Attribute | undefined {
  if (!options.denormalModes || !permits(options, 'attributes') || !chance(random, rate)) return undefined;
  const name = chance(random, 80) ? '"denormal-fp-math"' : '"denormal-fp-math-f32"';
  return { name, argument: pick(random, (options.llvmVersion ?? 22) >= 17 ? modesFrom17 : modesUpTo16) };
}
