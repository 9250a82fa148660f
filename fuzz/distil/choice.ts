import { type OperationName, traitsOf } from '../../interp/ir/operations.ts';
import type { Effect } from './effect.ts';
import type { FoldProfile } from './fold-profile.ts';
import type { Step } from './neighbours.ts';

// What a program is worth to the gate. A fold is wrong where it carries a flag over, and in a format or with a
// predicate that its author did not think of. It becomes wrong when a later change lets it take a neighbour too.

type Worths = Partial<Record<Effect, number>>;

const stepWorths: Readonly<Record<Step['kind'], Worths>> = {
  flag: { moved: 3, kept: 0.2, same: 0.5, other: 0.8, none: 0.1 },
  freeZero: { moved: 0.8, same: 0.2, other: 0.2 },
  noFlag: { same: 0.5, other: 0.5, none: 1 },
  otherPlace: { same: 7.5, other: 0.5, none: 0.4 },
  otherClass: { same: 3, other: 1, none: 0.3 },
  predicate: { same: 0.9, other: 0.2, none: 0.15 },
  atZero: { same: 0.9, other: 0.2 },
  constant: { same: 0.3, other: 0.12, none: 0.05 },
  sign: { same: 1, other: 0.4, none: 0.4 },
  swap: { same: 0.4, other: 0.2, none: 0.15 },
  bits: { same: 0.9, other: 0.9 },
  excluded: { same: 0.05, other: 0.3 },
  use: { same: 0.3, other: 0.3, none: 0.08 },
  vector: { same: 0.25, other: 0.4, none: 0.05 },
  type: { same: 0.25, other: 0.6, none: 0.08 },
  castEnd: { same: 0.7, other: 0.9, none: 0.4 },
  operation: { same: 0.1, other: 0.04, none: 0.03 },
  variant: { same: 0.8 },
};

/** The first fold of a family, or with a root, stands for the others, so its neighbours count again under those. */
const levels = { key: 1, family: 2, root: 2 } as const;

export function foldWorth(fold: FoldProfile): Map<string, number> {
  const { scale } = fold;
  return new Map([
    [fold.key, 4 * scale],
    [fold.family, 8 * scale],
    [fold.root, 8 * scale],
    ...fold.edges.map((edge): [string, number] => [`${edge} for ${fold.root}`, (3 * scale) / fold.edges.length]),
  ]);
}

export const isJoinedAtLimit = ({ joinsConstants }: FoldProfile, { kind, what }: Step): boolean =>
  joinsConstants && kind === 'constant' && /^all .* (?:largest|-least|ones)$/.test(what);

function stepWorth(fold: FoldProfile, step: Step, effect: Effect): number {
  const { kind, what } = step;
  // Unlike the other flags, it lets an instruction that stays give more values than a fold may reckon with.
  if (effect === 'kept' && what.endsWith(' nsz')) return 2;
  // The constant that the fold works out may overflow.
  if (isJoinedAtLimit(fold, step) && effect !== 'none') return 1.5;
  // An `nnan` on the last instruction mostly holds for the operands too.
  if (kind === 'flag' && effect === 'moved' && what.endsWith(' nnan')) return 1.8;
  // A fold that takes a whole class of intrinsics may not reckon with a struct for a result.
  if (kind === 'operation' && traitsOf(what as OperationName).result?.length === 2) return 0.2;
  // Half and bfloat have one width, and neither holds the other.
  const isShort = (kind === 'type' || kind === 'castEnd') && what.endsWith('bfloat');
  return (stepWorths[kind][effect] ?? 0) * (isShort ? 2 : 1);
}

export function neighbourWorth(fold: FoldProfile, step: Step, effect: Effect): Map<string, number> {
  const worth = stepWorth(fold, step, effect) * fold.scale;
  const change = `${step.kind} ${step.what} ${effect}`;
  if (step.kind === 'variant') return new Map([[`${fold.key}; ${change}`, worth]]);
  return new Map([
    [`${fold.key}; ${step.at} ${change}`, worth * levels.key],
    [`${fold.family}; ${change}`, worth * levels.family],
    [`${fold.root}; ${change}`, worth * levels.root],
  ]);
}

/** For a back end. A lone operation with its `ret` has one pairing, which names its types; several have many weak ones. */
export const pairingWorth = (size: number, pairings: readonly string[]): Map<string, number> =>
  new Map(pairings.map((pairing) => [pairing, size > 2 ? 1 : 4]));
