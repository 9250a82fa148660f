import { remembering } from '../../interp/base/remembering.ts';
import type { Instruction } from '../../interp/ir/instructions.ts';
import type { Program } from '../../interp/ir/module.ts';
import type { Witnesses } from '../../interp/refinement/failing-inputs.ts';
import type { Mismatch } from '../../interp/refinement/judge.ts';
import { isObserved, symptomOf } from '../../interp/refinement/symptom.ts';
import { type Finding, tracesOf } from '../check/finding.ts';
import { type Replay, replayOf } from './replay.ts';
import { roundingSuspects } from './rounding-suspects.ts';
import { SiteSearch } from './site-search.ts';
import { flushesIn, type Suspect, suspectsFor } from './suspects.ts';
import { judgeOf, otherFindings, witnessesOf } from './witnesses.ts';

/** A change with which the old program gives the new one's bits on one input. */
export interface Fit {
  readonly suspect: Suspect;
  readonly replay: Replay;
  readonly sites: readonly Instruction[];
}

const searchOf = remembering((finding: Finding) => new SiteSearch(finding));
const flushesOf = remembering((finding: Finding) => flushesIn(tracesOf(finding).before));

/**
 * The likeliest first: one whose values the new program has, and one that is made to whole instructions before one that
 * is made only in some lanes or iterations.
 */
export function* fitsOf(finding: Finding, changes: readonly Suspect[]): Generator<Fit> {
  const search = searchOf(finding);
  const unshown: Fit[] = [];
  const left: Omit<Fit, 'sites'>[] = [];
  for (const suspect of changes) {
    const replay = replayOf(finding, suspect);
    if (!replay) continue;
    const sites = search.wholeSites(replay);
    if (!sites) left.push({ suspect, replay });
    else if (search.isShown(replay, sites)) yield { suspect, replay, sites };
    else unshown.push({ suspect, replay, sites });
  }
  yield* unshown;
  for (const tried of left) {
    const sites = search.partsOfSites(tried.replay);
    if (sites) yield { ...tried, sites };
  }
}

function* allFits(finding: Finding, withRoundings: boolean): Generator<Fit> {
  yield* fitsOf(finding, suspectsFor(finding));
  yield* fitsOf(finding, flushesOf(finding));
  if (withRoundings) yield* fitsOf(finding, roundingSuspects);
}

const knownFits = remembering((_: Finding) => new WeakMap<Suspect, { readonly sites?: readonly Instruction[] }>());

/** Where the change fits another input, if it does. A wider format or a direction must stay the same. */
function sitesOn(other: Finding, { suspect, replay, sites }: Fit): readonly Instruction[] | undefined {
  const search = (): readonly Instruction[] | undefined => {
    const changed = new Set(sites);
    if (replay.fit(other, () => (occasion) => changed.has(occasion.site))) return sites;
    const isStrict = suspect.class === 'rounding-direction' || suspect.class === 'narrowed';
    const like = [
      ...suspectsFor(other),
      ...roundingSuspects,
      ...(suspect.class === 'subnormal' ? flushesOf(other) : []),
    ];
    const [fit] = fitsOf(other, isStrict ? [suspect] : like.filter((one) => one.class === suspect.class));
    return fit?.sites;
  };
  const known = knownFits(other).get(suspect) ?? { sites: search() };
  knownFits(other).set(suspect, known);
  return known.sites;
}

const placesOf = ({ differences }: Mismatch): string[] =>
  differences.map((difference) => (difference.kind === 'value' ? JSON.stringify(difference.place) : difference.kind));

/** How many right inputs a change is tried on. One that alters only ties gets all, as few have any. */
const usualControls = 24;
const falsePredictions = remembering((_: Witnesses) => new WeakMap<Program, string[][]>());

/** A quotient may be rounded in more ways than are tried, but the other remainders each have one definition. */
const isOtherRemainder = (suspect: Suspect): boolean =>
  suspect.class === 'remainder' && !suspect.variant.includes('quotient');

/**
 * Nearly any result that is one ulp off is some direction's, nearly any overflow is some format's, and a quotient that is
 * one too large gives the IEEE remainder. But such a change would also spoil other inputs, so it is no cause if the new
 * program gets those right.
 */
function isRefuted(finding: Finding, fit: Fit, others: readonly Finding[]): boolean {
  if (!roundingSuspects.includes(fit.suspect) && !isOtherRemainder(fit.suspect)) return false;
  const witnesses = witnessesOf(finding);
  const fitting = others.filter((other) => sitesOn(other, fit));
  const changed = fit.replay.changedAt([...fit.sites, ...fitting.flatMap((other) => sitesOn(other, fit) ?? [])]);
  const predict = (): string[][] =>
    witnesses.right
      .slice(0, fit.suspect.variant.includes('ties') ? undefined : usualControls)
      .map(judgeOf(finding, changed))
      .flatMap((one) =>
        one.kind === 'mismatch' && isObserved(one) && symptomOf(one) === 'number' ? [placesOf(one)] : [],
      );
  const predicted = falsePredictions(witnesses).get(changed) ?? predict();
  falsePredictions(witnesses).set(changed, predicted);
  // The fault may be in some lanes only.
  const wrongPlaces = new Set([finding, ...fitting].flatMap(({ mismatch }) => placesOf(mismatch)));
  // Changes at several sites may cancel, and not all of those need be known.
  const tolerated = fit.replay.sites.length > 1 ? fitting.length / 4 : 0;
  return predicted.filter((places) => places.some((place) => wrongPlaces.has(place))).length > tolerated;
}

const firstFitOf = remembering((finding: Finding): { readonly fit?: Fit } => {
  for (const fit of allFits(finding, true)) if (!isRefuted(finding, fit, [])) return { fit };
  return {};
});

/** Those that are left once the failing inputs of a second fault, of another class, are set aside. */
function withoutSecondFault(left: readonly Finding[], own: Fit): readonly Finding[] {
  for (const other of left.slice(0, 3)) {
    const { fit } = firstFitOf(other);
    const rest = fit && fit.suspect.class !== own.suspect.class ? left.filter((one) => !sitesOn(one, fit)) : left;
    if (left.length - rest.length >= 2) return rest;
  }
  return left;
}

const leastForDirection = 4;

/** How many of those that fit differ from the finding's input in half the slots. A sweep of one slot tells little. */
const unlikeInputs = ({ input }: Finding, others: readonly Finding[], left: readonly Finding[]): number =>
  others.filter(
    (other) =>
      !left.includes(other) && 2 * other.input.filter((value, slot) => value !== input[slot]).length >= input.length,
  ).length;

/** Many faults give a zero, an infinity or a neighbour of the right result. Few give just what another change does. */
const vagueClasses: readonly Suspect['class'][] = ['subnormal', 'rounding-direction', 'narrowed'];
const leastBesideOthers = 3;

/** Those on which the change alters the result. The rest may be of a second fault that has no class. */
function touchedBy({ replay, sites }: Fit, finding: Finding, others: readonly Finding[]): Finding[] {
  const judge = judgeOf(finding, replay.changedAt(sites));
  return others.filter(({ input }) => judge(input).kind !== 'agree');
}

export interface BestFit {
  readonly fit: Fit;
  /** Whether it accounts for enough of the failing inputs. */
  readonly isConfirmed: boolean;
}

/** Of the changes that fit a finding's own input, the one that fits most of the others. */
export function bestFit(finding: Finding, withRoundings: boolean): BestFit | undefined {
  let best: { readonly fit: Fit; readonly left: readonly Finding[] } | undefined;
  for (const fit of allFits(finding, withRoundings)) {
    const others = otherFindings(finding);
    const left = others.filter((other) => !sitesOn(other, fit));
    if ((best && left.length >= best.left.length) || isRefuted(finding, fit, others)) continue;
    // Half of all results that are one ulp off fit any one direction.
    if (fit.suspect.class === 'rounding-direction' && unlikeInputs(finding, others, left) < leastForDirection) continue;
    if (left.length === 0) return { fit, isConfirmed: true };
    best = { fit, left };
  }
  if (!best) return undefined;
  const { fit, left } = best;
  const fitting = 1 + otherFindings(finding).length - left.length;
  // No other fault gives another kind of remainder by chance, and its quotient may be rounded in more ways than are tried.
  const odds = fit.suspect.class === 'remainder' ? 1 / 3 : 3;
  const outweighs = ({ length }: readonly Finding[]): boolean => fitting >= odds * length;
  const isVague = vagueClasses.includes(fit.suspect.class);
  const isConfirmed =
    outweighs(left) ||
    outweighs(withoutSecondFault(left, fit)) ||
    (!isVague && fitting >= leastBesideOthers && outweighs(touchedBy(fit, finding, left)));
  // Nearly any fault has an input or two that these fit.
  const isChance = isVague && roundingSuspects.includes(fit.suspect) && fitting < leastBesideOthers;
  return isConfirmed || !isChance ? { fit, isConfirmed } : undefined;
}
