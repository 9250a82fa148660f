import type { RunOutcome } from '../reference/outcome.ts';
import { atomicRead, atomicWrite, type Guarantee } from '../reference/promises/ledger.ts';
import type { Race } from '../reference/threads/races.ts';
import type { EffectDifference } from './promise-match.ts';

/** A pass may split and rename the objects that the caller cannot see. */
const keyOf = ({ object, offset }: Race): string => (object.visible ? `${object.name} ${offset}` : '');

/** Two stores to one byte that race, where the old program has no such race. */
export function newStoreRace(old: RunOutcome, { races }: RunOutcome): Race | undefined {
  if (!races?.stores.length) return undefined;
  const known = new Set(old.races?.stores.map(keyOf));
  return races.stores.find((race) => !known.has(keyOf(race)));
}

export function matchRaces(old: RunOutcome, actual: RunOutcome): EffectDifference | undefined {
  const race = newStoreRace(old, actual);
  if (!race) return undefined;
  const { object, threads } = race;
  const found = `stores of threads ${threads[0]} and ${threads[1]} to ${object.name} that race`;
  return { kind: 'effect', symptom: 'memory', expected: 'no race', actual: found };
}

/** A load that races in the new program only. It is wrong if its value matters. */
export const newLoadRace = (old: RunOutcome, { races }: RunOutcome): Race | undefined =>
  old.races?.load ? undefined : races?.load;

/** A fence orders the accesses of every object. */
const isAtSamePlace = (was: Guarantee, is: Guarantee): boolean =>
  was.object === undefined || is.isFence || was.object === is.object;

/**
 * No run shows what a weaker ordering or a narrower scope lets threads outside it see. PTX has other scopes, and llc
 * leaves the ordering of an access to the hardware, so a model need only keep its atomics and its fences.
 */
export function lostGuarantee(
  { guarantees: old }: RunOutcome,
  { guarantees, settings }: RunOutcome,
): string | undefined {
  if (!old?.size || !guarantees) return undefined;
  const isModel = settings?.modelled === true;
  const covers = (was: Guarantee, is: Guarantee): boolean =>
    isModel && was.isFence
      ? is.isFence
      : was.what === is.what && isAtSamePlace(was, is) && (isModel || is.scope === undefined || is.scope === was.scope);
  const counts = ({ what, isFence, scope }: Guarantee): boolean =>
    scope !== 'singlethread' && (!isModel || isFence || what === atomicWrite);
  const lost = [...old].find((was) => counts(was) && ![...guarantees].some((is) => covers(was, is)));
  return (
    lost &&
    `only the old program has ${[atomicRead, atomicWrite].includes(lost.what) ? lost.what : `the ordering ${lost.what}`}${lost.scope ? ` in the scope "${lost.scope}"` : ''}, which matters to threads that were not run`
  );
}
