import { isJoinedAtLimit } from '../../../fuzz/distil/choice.ts';
import { costOf } from '../../../fuzz/distil/cost.ts';
import { type Effect, effectOf } from '../../../fuzz/distil/effect.ts';
import { type FoldProfile, profileOf } from '../../../fuzz/distil/fold-profile.ts';
import { isOnceAFamily, neighboursOf, type Step } from '../../../fuzz/distil/neighbours.ts';
import { plainerForms } from '../../../fuzz/distil/plainer-forms.ts';
import { constantClass, constantsOf, predicatesOf } from '../../../fuzz/distil/shape.ts';
import { asProgram, functionIn, type Specimen, specimenOf } from '../../../fuzz/distil/specimen.ts';
import { isWorthDistilling } from '../../../fuzz/distil/starts.ts';
import type { GeneratorOptions } from '../../../fuzz/generator/draft/options.ts';
import { withElements } from '../../../fuzz/mutate/other-types.ts';
import { chunks } from '../../../interp/base/lists.ts';
import type { IrFunction } from '../../../interp/ir/module.ts';
import { bfloatType, halfType } from '../../../interp/ir/types.ts';
import { isValid } from '../../../interp/ir/verify/verifier.ts';
import { type Changed, changedOf } from './fold-search.ts';
import type { FoundFold } from './folds.ts';
import type { Observed, Observer } from './observer.ts';

/** A program that could go into the set. Only a fold's own has no step. */
interface Candidate {
  readonly text: string;
  readonly cost: number;
  readonly step?: Step;
  readonly effect: Effect;
}

/** A fold with the programs around it, as plain data. */
export interface Surroundings {
  readonly fold: FoldProfile;
  readonly candidates: readonly Candidate[];
  /** The texts of those that the subject turns into something that cannot be run here. */
  readonly beyondModel: readonly string[];
}

const foldsAtOnce = 250;

const specimenIn = (text: string): Specimen => ({ text, fn: functionIn(text) });

/** A variant stands for its predicates, and for the classes of the constants that go in and come out. */
function variantOf({ text, fn, rewrite: { before, after } }: Changed): Candidate[] {
  const classes = [before, after].map((shape) => constantsOf(shape).map(constantClass));
  return [`${predicatesOf(before)}`, `${classes[0]}`, `to ${classes[1]}`].map((what) => ({
    text,
    cost: costOf(fn, true),
    step: { kind: 'variant', what },
    effect: 'same',
  }));
}

interface Unseen extends Specimen {
  readonly step?: Step;
}

/** A fold or a neighbour, as it was compiled. */
interface Near extends Observed {
  readonly step?: Step;
  readonly effect: Effect;
}

const candidateOf = ({ text, fn, after, step, effect }: Near): Candidate => ({
  text,
  cost: costOf(fn, after !== undefined),
  step,
  effect,
});

/** Where a flag is carried into the new program. */
const isCarried = ({ step, effect }: Near): boolean =>
  effect === 'moved' || (effect === 'kept' && !!step?.what.endsWith('nsz'));

const mixesFormats = ({ step }: Near): boolean => step?.kind === 'castEnd' && step.what.endsWith('bfloat');

const exchange = new Map([
  [halfType, bfloatType],
  [bfloatType, halfType],
]);

class Surveyor {
  private readonly families = new Set<string>();
  private readonly observer: Observer;
  private readonly options: GeneratorOptions;

  constructor(observer: Observer, options: GeneratorOptions) {
    this.observer = observer;
    this.options = options;
  }

  async surround(found: readonly FoundFold[]): Promise<Surroundings[]> {
    const own = await this.observer.observeEach(found.map(({ text, variants }) => [text, ...variants].map(specimenIn)));
    const variants = own.map((list) => list.flatMap((one) => changedOf(one) ?? [])).filter((list) => list.length > 0);
    const folds = await this.plainest(variants.map(([fold]) => fold));
    const near = await this.observe(
      folds,
      folds.map((fold) => [fold, ...this.neighboursOf(fold)]),
    );
    const twins = await this.observe(
      folds,
      near.map((list, at) => this.twinsOf(folds[at], list)),
    );
    return folds.map((fold, at) => ({
      fold: profileOf(fold.rewrite),
      candidates: [...[...near[at], ...twins[at]].map(candidateOf), ...[fold, ...variants[at]].flatMap(variantOf)],
      beyondModel: [...near[at], ...twins[at]].flatMap(({ text, isBeyondModel }) => (isBeyondModel ? text : [])),
    }));
  }

  private fits(fn: IrFunction): boolean {
    return isValid(asProgram(fn).module) && isWorthDistilling(fn, this.options);
  }

  /** Each fold in the plainest form that has its rewrite. */
  private async plainest(folds: readonly Changed[]): Promise<Changed[]> {
    let current = [...folds];
    for (const edit of plainerForms) {
      const edited = current.map((fold) => specimenOf(edit(fold.fn)));
      const forms = await this.observer.observe(edited.map((form, at) => (this.fits(form.fn) ? form : current[at])));
      current = current.map((fold, at) => {
        const form = changedOf(forms[at]);
        return form?.rewrite.key === fold.rewrite.key ? form : fold;
      });
    }
    return current;
  }

  private neighboursOf({ fn, text, rewrite }: Changed): Unseen[] {
    const { family } = profileOf(rewrite);
    const isFirst = !this.families.has(family);
    this.families.add(family);
    const met = new Set([text]);
    return [...neighboursOf(fn, this.options.llvmVersion ?? 22)]
      .filter(({ fn, step }) => (isFirst || !isOnceAFamily(step)) && this.fits(fn))
      .map(({ fn, step }) => ({ ...specimenOf(fn), step }))
      .filter(({ text }) => !met.has(text) && met.add(text));
  }

  /** The programs that are worth most come with half and bfloat exchanged too, so that barring one does not lose its rewrite. */
  private twinsOf({ rewrite }: Changed, near: readonly Near[]): Unseen[] {
    const profile = profileOf(rewrite);
    return near
      .filter((one) => !one.step || isCarried(one) || mixesFormats(one) || isJoinedAtLimit(profile, one.step))
      .map(({ fn, step }) => ({ ...specimenOf(withElements(asProgram(fn), exchange).fn), step }))
      .filter(({ fn }) => this.fits(fn));
  }

  private async observe(folds: readonly Changed[], lists: readonly (readonly Unseen[])[]): Promise<Near[][]> {
    const observed = await this.observer.observeEach(lists);
    return lists.map((list, at) =>
      list.map(({ step }, index) => {
        const one = observed[at][index];
        return { ...one, step, effect: effectOf(folds[at].rewrite, step, changedOf(one)?.rewrite) };
      }),
    );
  }
}

/** Compiles the neighbours of each fold. The folds must come with the best first. */
export async function surround(
  observer: Observer,
  options: GeneratorOptions,
  found: readonly FoundFold[],
  onProgress?: (compiled: number, folds: number) => void,
): Promise<Surroundings[]> {
  const surveyor = new Surveyor(observer, options);
  const all: Surroundings[] = [];
  for (const some of chunks(found, foldsAtOnce)) {
    all.push(...(await surveyor.surround(some)));
    onProgress?.(observer.compiled, all.length);
  }
  return all;
}
