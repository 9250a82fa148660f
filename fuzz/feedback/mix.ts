import type { Random } from 'fast-check';
import { scramble } from '../../interp/base/integers.ts';
import type { Program } from '../../interp/ir/module.ts';
import { drawRoundTrip } from '../enumerate/conversions.ts';
import { drawSmallProgram } from '../enumerate/small-programs.ts';
import type { GeneratorOptions } from '../generator/draft/options.ts';
import { misfit } from '../mutate/misfit.ts';
import { mutant, mutated } from '../mutate/mutant.ts';
import { chance, pick, randomFor } from '../random.ts';
import { type Parent, Parents } from './parents.ts';

/** In percent. A small pool gets a smaller share, or its mutants would repeat. */
const mutantShare = { most: 50, perParent: 1 / 4, fromCorpus: 35 } as const;
/** In percent. What is neither a mutant nor one of these is generated. */
const enumeratedShare = { all: 8, roundTrips: 25 } as const;
/** One program in so many is one that the campaign began with, unchanged, until each has had its turn. */
const replayEvery = 3;
/** A prime above the size of any pool, so that stepping by it meets each program once. */
const stride = 1_000_003;
const stepCounts = [1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4];

export interface MixSources {
  /** Programs that came with halfcheck, the best first, and those of the campaign's own pool. */
  readonly given: readonly Parent[];
  readonly learned: readonly Parent[];
  readonly corpus: readonly Program[];
}

/** Gives program `index` of a campaign with a pool, or undefined where that program is to be generated. */
export function mixFrom(
  seed: number,
  { given, learned, corpus }: MixSources,
  options: GeneratorOptions,
): (index: number, name: string) => Program | undefined {
  const parents = new Parents(given, learned, options);
  const hashOf = (value: number): number => scramble(scramble(seed % 2 ** 32) ^ scramble(value)) >>> 0;
  const replayed = (index: number): Program | undefined => {
    const turn = Math.floor(index / replayEvery);
    // A fixed place in each turn would give all of them to one shard.
    if (hashOf(~turn) % replayEvery !== index % replayEvery) return undefined;
    if (turn < corpus.length) return corpus[turn];
    const [own, at] = [parents.countFor(0) - given.length, turn - corpus.length];
    if (at < own) return parents.programAt(given.length + ((hashOf(0) + at * stride) % own));
    return at - own < given.length ? parents.programAt(at - own) : undefined;
  };
  const enumerated = (random: Random, name: string): Program | undefined => {
    const program = (chance(random, enumeratedShare.roundTrips) ? drawRoundTrip : drawSmallProgram)(random, name);
    return misfit(program, options) ? undefined : mutated(random, name, program, 0, options);
  };
  return (index, name) => {
    const same = replayed(index);
    if (same) return mutated(randomFor(seed, index), name, same, 0, options);
    const roll = hashOf(index) % 100;
    if (roll >= 100 - enumeratedShare.all) return enumerated(randomFor(seed, index), name);
    const share = (parents.countFor(index) + corpus.length) * mutantShare.perParent;
    const least = corpus.length > 0 ? mutantShare.fromCorpus : 0;
    if (roll >= Math.max(least, Math.min(mutantShare.most, share))) return undefined;
    const random = randomFor(seed, index);
    const parent =
      corpus.length > 0 && chance(random, mutantShare.fromCorpus) ? undefined : parents.draw(random, index);
    if (parent) return mutated(random, name, parent, pick(random, stepCounts), options);
    return corpus.length > 0 ? mutant(random, name, corpus, options) : undefined;
  };
}
