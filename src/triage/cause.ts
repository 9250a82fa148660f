import type { Instruction } from '../../interp/ir/instructions.ts';
import type { Program } from '../../interp/ir/module.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { approximationOf } from '../../interp/reference/bounds/accuracy.ts';
import { Indeterminate } from '../../interp/reference/lanes.ts';
import { visibleLanes } from '../../interp/reference/outcome.ts';
import { symptomOf } from '../../interp/refinement/symptom.ts';
import { newLoadRace, newStoreRace } from '../../interp/refinement/thread-match.ts';
import type { Finding } from '../check/finding.ts';
import type { classes } from './classes.ts';
import { needsDenormalMode } from './denormal-mode.ts';
import { bestFit, type Fit } from './fits.ts';
import { reorderedSites } from './reordering.ts';
import { isDirected, mistakenMode } from './rounding-mode.ts';
import { directions } from './rounding-suspects.ts';

export type MismatchClass = (typeof classes)[number];

export interface Cause {
  readonly class: MismatchClass;
  /** If a replay found the cause: the old program's instructions that it changed, and how. */
  readonly sites: readonly Instruction[];
  readonly variant?: string;
  /** Makes the old program with that change. */
  readonly replayed?: () => Program;
  /** A class that fits this input, but too few of the others. */
  readonly unconfirmed?: MismatchClass;
}

export const causeFrom = ({ suspect, replay, sites }: Fit): Cause => ({
  class: suspect.class,
  sites,
  variant: suspect.variant,
  replayed: () => replay.changedAt(sites),
});

function approximationIn({ mismatch }: Finding): MismatchClass | undefined {
  // The old result was approximate, but its bounds or a special case left it one value.
  if (mismatch.before.narrowed) return 'accuracy';
  const rewritten = (side: 'before' | 'after'): number =>
    visibleLanes(mismatch[side]).filter((lane) => lane instanceof Indeterminate && lane.origin === 'rewrite').length;
  return rewritten('after') > rewritten('before') ? 'fast-math' : undefined;
}

function findCause(finding: Finding): Cause {
  const { before, after } = finding.mismatch;
  if (newStoreRace(before, after) ?? newLoadRace(before, after)) return { class: 'race', sites: [] };
  const symptom = symptomOf(finding.mismatch);
  // Bounds that only stand for the ways to fuse are LLVM's rule, and no policy of ours.
  const isExact = finding.mismatch.boundsContraction && approximationOf(reachedBy(finding.before).functions) === 'none';
  if (isExact && (symptom === 'number' || symptom === 'accuracy')) return { class: 'value', sites: [] };
  if (symptom !== 'number') return { class: symptom, sites: [] };
  const approximation = approximationIn(finding);
  if (isDirected(finding)) {
    const found = mistakenMode(finding);
    if (found) return { class: 'rounding-direction', sites: found.sites, variant: directions[found.mode] };
  }
  const best = bestFit(finding, !approximation);
  const fit = best?.isConfirmed ? best.fit : undefined;
  // Under a denormal mode, a change of format also changes what is flushed, and so fits by chance.
  if (fit?.suspect.class !== 'subnormal' && needsDenormalMode(finding)) return { class: 'subnormal', sites: [] };
  if (fit) return causeFrom(fit);
  const sites = approximation ? undefined : reorderedSites(finding);
  if (sites) return { class: 'reassociation', sites };
  return { class: approximation ?? 'value', sites: [], unconfirmed: best?.fit.suspect.class };
}

const causes = new WeakMap<Finding, Cause>();

/** Finds a mismatch's class by experiment: a change with which the old program gives the new one's bits on its failing inputs. */
export function causeOf(finding: Finding): Cause {
  const cause = causes.get(finding) ?? findCause(finding);
  causes.set(finding, cause);
  return cause;
}
