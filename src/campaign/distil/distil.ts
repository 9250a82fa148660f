import { asFold, asNeighbour, asPairing } from '../../../fuzz/distil/choice.ts';
import { type Coverer, cover } from '../../../fuzz/distil/cover.ts';
import { likenessOf } from '../../../fuzz/distil/likeness.ts';
import { traitsOfFunction } from '../../../fuzz/distil/traits.ts';
import { neighboursOf, withManyFlags } from '../../../fuzz/distil/variants.ts';
import { SmallPrograms } from '../../../fuzz/enumerate/small-programs.ts';
import { showsPairings } from '../../../fuzz/feedback/pairings.ts';
import { entryOf, type Pool } from '../../../fuzz/feedback/pool.ts';
import { generateProgram } from '../../../fuzz/generator/program.ts';
import { misfit } from '../../../fuzz/mutate/misfit.ts';
import { randomFor } from '../../../fuzz/random.ts';
import { alone } from '../../../fuzz/reduce/candidates.ts';
import { canonical } from '../../../fuzz/reduce/canonical.ts';
import { type IrFunction, instructionsOf, type Program } from '../../../interp/ir/module.ts';
import type { Subject } from '../../subjects/common/subject.ts';
import { chunks } from '../../system/split-batch.ts';
import { acceptedBy } from '../source.ts';
import { type Fold, FoldSearch, kindOf } from './fold-search.ts';
import { type Identified, identified, Observer } from './observer.ts';

/** A program that could go into the set. A neighbour has the fold that it was made from. */
export interface Sighting extends Fold {
  readonly kind: Subject['kind'];
  readonly origin?: Fold;
}

export interface SearchSettings {
  readonly seed: number;
  /** How many programs to start from. About four times as many are compiled by a transform. */
  readonly programs: number;
  readonly onProgress?: (compiled: number, folds: number) => void;
}

const programsAtOnce = 2000;
/** One program in so many is generated, for the folds of more than two steps. Longer ones than this cost much to cut. */
const generated = { every: 4, mostInstructions: 10 } as const;
/** Neighbours show further folds, whose turn comes in the next round. `share` is the folds for each starting program. */
const neighbours = { rounds: 3, share: 1 / 30, mutants: 12, foldsAtOnce: 100 } as const;

const usesFloats = ({ fn }: Program): boolean => traitsOfFunction(fn).formats !== '';
/** The names of two programs' types would clash in one module. */
const hasNamedTypes = ({ module }: Program): boolean => module.types.size > 0;

function covererOf({ kind, program: { fn }, rewrites, origin }: Sighting): Coverer {
  if (kind === 'backend') return asPairing(fn, rewrites);
  if (!origin) return asFold(fn, rewrites);
  return asNeighbour(fn, origin.program.fn, origin.rewrites, rewrites.length > 0);
}

function choose(sightings: readonly Sighting[], budget: number): Sighting[] {
  const weighed = sightings.map((sighting) => ({ sighting, ...covererOf(sighting) }));
  return cover(weighed, budget).map(({ sighting }) => sighting);
}

/** The folds that a subject shows on small and generated programs, and their neighbours; for a back end, pairings. */
export async function search(subject: Subject, { seed, programs, onProgress }: SearchSettings): Promise<Sighting[]> {
  const { kind } = subject;
  const options = acceptedBy(subject, { triple: undefined, without: [] });
  const [random, small, observer] = [randomFor(seed), new SmallPrograms(), new Observer(subject)];
  const finder = new FoldSearch(observer);
  const found: Sighting[] = [];
  const taken = (some: readonly Program[]): Identified[] =>
    some
      .filter((program) => usesFloats(program) && !hasNamedTypes(program) && !misfit(program, options))
      .map(identified);
  const draw = (index: number): Program =>
    index % generated.every === 0
      ? generateProgram(random, 'f', options)
      : withManyFlags(random, small.at(small.drawIndex(random), 'f'), options);
  const explore = async (some: readonly Identified[]): Promise<void> => {
    await finder.explore(some);
    onProgress?.(observer.compiled, finder.folds.length);
  };

  for (const indices of chunks([...Array(programs).keys()], programsAtOnce)) {
    const drawn = indices.map(draw);
    if (kind === 'transform') {
      await explore(taken(drawn.filter(({ fn }) => instructionsOf(fn).length <= generated.mostInstructions)));
      continue;
    }
    const short = taken(drawn.filter(({ fn }) => showsPairings(fn)));
    await observer.observe(short);
    found.push(...short.map((program) => ({ kind, program, rewrites: observer.rewritesOf(program) })));
  }

  const folds = (): Sighting[] =>
    finder.folds.filter(({ program }) => usesFloats(program)).map((fold) => ({ kind, ...fold }));
  const expanded = new Set<string>();
  for (let round = 1; round <= neighbours.rounds; round++) {
    const leading = choose(folds(), programs * neighbours.share).filter(({ program }) => !expanded.has(program.id));
    for (const some of chunks(leading, neighbours.foldsAtOnce)) {
      const near = some.map(({ program }) => taken(neighboursOf(random, program, neighbours.mutants, options)));
      await explore(near.flat());
      for (const [at, origin] of some.entries()) {
        expanded.add(origin.program.id);
        const kinds = origin.rewrites.map(kindOf);
        for (const program of new Map(near[at].map((one) => [one.id, one])).values()) {
          const rewrites = observer.rewritesOf(program);
          // One that shows only other rewrites says nothing of this fold.
          if (rewrites.length === 0 || rewrites.some((rewrite) => kinds.includes(kindOf(rewrite))))
            found.push({ kind, program, rewrites, origin });
        }
      }
    }
  }
  return [...folds(), ...found].filter(({ program }) => !observer.isBeyondModel(program));
}

/**
 * The programs that show most for the budget, which counts one that a subject changes as about 1. A program that the
 * gate will be measured by is `barred`, even if the search came upon it by itself.
 */
export function distil(sightings: readonly Sighting[], budget: number, barred: readonly IrFunction[]): Pool {
  const likenesses = new Set(barred.map(likenessOf));
  const allowed = sightings.filter(({ program }) => !likenesses.has(likenessOf(program.fn)));
  const entries = choose(allowed, budget).map(({ program, rewrites }) => entryOf(canonical(alone(program)), rewrites));
  return { programs: [...new Map(entries.map((entry) => [entry.text, entry])).values()] };
}
