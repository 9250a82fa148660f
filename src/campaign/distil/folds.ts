import type { Random } from 'fast-check';
import { foldWorth } from '../../../fuzz/distil/choice.ts';
import { cover } from '../../../fuzz/distil/cover.ts';
import { profileOf } from '../../../fuzz/distil/fold-profile.ts';
import { asProgram, functionIn, type Specimen, specimenOf } from '../../../fuzz/distil/specimen.ts';
import { drawStart, isWorthDistilling } from '../../../fuzz/distil/starts.ts';
import type { GeneratorOptions } from '../../../fuzz/generator/draft/options.ts';
import { mutated } from '../../../fuzz/mutate/mutant.ts';
import { pick } from '../../../fuzz/random.ts';
import { chunks } from '../../../interp/base/lists.ts';
import type { IrFunction } from '../../../interp/ir/module.ts';
import { type Fold, FoldSearch } from './fold-search.ts';
import type { Observer } from './observer.ts';

export interface FoldSettings {
  /** How many programs to draw. With their mutants and parts, about seven times as many are compiled. */
  readonly programs: number;
  /** Programs to try first, such as the folds of another compiler. */
  readonly given?: readonly FoundFold[];
  readonly onProgress?: (compiled: number, folds: number) => void;
}

/** The texts of a fold's program and of its variants. */
export interface FoundFold {
  readonly text: string;
  readonly variants: readonly string[];
}

const programsAtOnce = 3000;
/** Mutants show further folds, whose turn comes in the next round. */
const mutants = { rounds: 4, ofAFold: 12, share: 0.8, steps: [1, 1, 1, 2] } as const;

function leading(folds: readonly Fold[], count: number): Fold[] {
  const weighed = folds.map((fold) => ({ fold, covers: foldWorth(profileOf(fold.rewrite)), cost: 1 }));
  return cover(weighed, count).map(({ fold }) => fold);
}

/** The folds that a transform shows on small and generated programs, and on mutants of those folds; the best first. */
export async function findFolds(
  observer: Observer,
  random: Random,
  options: GeneratorOptions,
  { programs, given = [], onProgress }: FoldSettings,
): Promise<FoundFold[]> {
  const isWanted = (fn: IrFunction): boolean => isWorthDistilling(fn, options);
  const finder = new FoldSearch(observer, isWanted);
  const explore = async <T>(items: readonly T[], functionOf: (item: T) => IrFunction): Promise<void> => {
    for (const some of chunks(items, programsAtOnce)) {
      const specimens: Specimen[] = some.map(functionOf).filter(isWanted).map(specimenOf);
      await finder.explore(await observer.observe(specimens));
      onProgress?.(observer.compiled, finder.folds.length);
    }
  };
  await explore(given, ({ text }) => functionIn(text));
  await explore([...Array(programs).keys()], () => drawStart(random, options));
  for (let round = 0; round < mutants.rounds; round++) {
    const parents = leading(finder.folds, (programs * mutants.share) / mutants.rounds / mutants.ofAFold);
    await explore(
      parents.flatMap((fold) => Array<Fold>(mutants.ofAFold).fill(fold)),
      (fold) => {
        const { fn } = pick(random, [fold, ...fold.variants.values()]);
        return mutated(random, 'f', asProgram(fn), pick(random, mutants.steps), options).fn;
      },
    );
  }
  return leading(finder.folds, Number.POSITIVE_INFINITY).map(({ text, variants }) => ({
    text,
    variants: [...variants.values()].map((variant) => variant.text),
  }));
}
