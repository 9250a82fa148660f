import type { Random } from 'fast-check';
import { type Flag, fastMathFlags, valueFlags } from '../../../interp/ir/flags.ts';
import { type Feature, features, permits } from '../../../interp/ir/needs.ts';
import { type OperationName, operations } from '../../../interp/ir/operations.ts';
import {
  bfloatType,
  doubleType,
  type FloatType,
  floatType,
  fp80Type,
  fp128Type,
  halfType,
  type IntType,
  intType,
} from '../../../interp/ir/types.ts';
import type { NvvmIntrinsic } from '../../../interp/nvvm/intrinsics.ts';
import { chance, pick } from '../../random.ts';
import type { GeneratorOptions } from './options.ts';
import { times, weighted } from './weights.ts';

/** What one program is made of. Few ingredients, used often, meet each other more than many used once. */
export interface Profile {
  readonly llvmVersion: number;
  readonly triple: string | undefined;
  readonly features: ReadonlySet<Feature>;
  readonly without: readonly Feature[];
  readonly withoutOperations: readonly OperationName[];
  readonly withoutIntrinsics: readonly string[];
  /** Those of NVPTX that the program may call. */
  readonly intrinsics: readonly NvvmIntrinsic[];
  /** Long programs get tamer constants and fewer flags, or NaN and poison would swamp their results. */
  readonly long: boolean;
  /** The 16-bit format that the program is about. */
  readonly narrow: FloatType;
  /** The formats and integer types in play, each as often as it should be picked. */
  readonly floats: readonly FloatType[];
  readonly integers: readonly IntType[];
  readonly lanes: number;
  /**
   * The sets of flags that instructions draw from. A rewrite often needs one flag on several instructions, so there
   * is mostly one; with more, a rewrite that keeps the wrong instruction's flags shows.
   */
  readonly fastMath: readonly (readonly Flag[])[];
  /** One bit for each residue of a piece's index, set where those pieces are left out. */
  readonly muted: number;
}

/** How often a feature is on in a program whose outline does not call for it, in percent. */
const featureRates: Readonly<Record<Feature, number>> = {
  bfloat: 30,
  double: 50,
  'odd-widths': 35,
  vectors: 14,
  branches: 8,
  loops: 3,
  flags: 25,
  'fast-math': 35,
  approximate: 0,
  attributes: 12,
  poison: 12,
  undef: 0,
  structs: 1,
  memory: 1,
  calls: 1,
  fp128: 0,
  x86_fp80: 0,
  atomics: 0,
};

const usualIntegers = [8, 8, 16, 16, 16, 32, 32, 32, 64].map(intType);
// Most lie beside the precision or the exponent range of a format, where a conversion stops being exact.
const oddIntegers = [2, 3, 4, 5, 7, 9, 10, 11, 12, 13, 15, 17, 18, 24, 25, 26, 33, 53, 54].map(intType);
const laneCounts = weighted([
  [2, 10],
  [4, 7],
  [3, 2],
  [8, 2],
  [1, 1],
]);
const valueFlagSets = weighted<readonly Flag[]>([
  [['nnan'], 4],
  [['ninf'], 4],
  [['nsz'], 4],
  [['nnan', 'nsz'], 2],
  [['nnan', 'ninf'], 1],
  [['ninf', 'nsz'], 1],
  [valueFlags, 2],
]);
const rewriteFlagSets: readonly (readonly Flag[])[] = [
  ['reassoc'],
  ['reassoc', 'nsz'],
  ['arcp'],
  ['contract'],
  ['contract'],
  ['afn'],
  fastMathFlags,
];

export function drawProfile(
  random: Random,
  options: GeneratorOptions,
  needs: readonly Feature[],
  long: boolean,
  intrinsics: readonly NvvmIntrinsic[] = [],
): Profile {
  const isOn = (feature: Feature): boolean =>
    needs.includes(feature) || (featureRates[feature] > 0 && chance(random, featureRates[feature]));
  const on = new Set(features.filter((feature) => isOn(feature) && permits(options, feature)));
  const narrow = on.has('bfloat') && chance(random, 65) ? bfloatType : halfType;
  const floats = [narrow, narrow, narrow, narrow, floatType, floatType];
  if (on.has('bfloat')) floats.push(halfType, bfloatType);
  if (on.has('double')) floats.push(doubleType);
  if (on.has('fp128')) floats.push(...times(5, () => fp128Type));
  if (on.has('x86_fp80')) floats.push(...times(5, () => fp80Type));
  const integers = [pick(random, usualIntegers), pick(random, usualIntegers), pick(random, usualIntegers)];
  if (on.has('odd-widths')) integers.push(pick(random, oddIntegers), pick(random, oddIntegers));
  const flagSets = on.has('approximate') ? rewriteFlagSets : valueFlagSets;
  return {
    llvmVersion: options.llvmVersion ?? 22,
    triple: options.triple,
    features: on,
    without: options.without ?? [],
    withoutOperations: options.withoutOperations ?? [],
    withoutIntrinsics: options.withoutIntrinsics ?? [],
    intrinsics,
    long,
    narrow,
    floats,
    integers,
    lanes: pick(random, laneCounts),
    fastMath: times(on.has('fast-math') ? pick(random, [1, 1, 1, 2, 3]) : 0, () => pick(random, flagSets)),
    muted: long ? random.nextInt() & random.nextInt() : 0,
  };
}

export function allowsOperation({ llvmVersion, withoutOperations }: Profile, op: OperationName): boolean {
  return (operations[op].since ?? 0) <= llvmVersion && !withoutOperations.includes(op);
}
