import type { Instruction } from '../../interp/ir/instructions.ts';
import type { Program } from '../../interp/ir/module.ts';
import { Indeterminate } from '../../interp/reference/lanes.ts';
import { visibleLanes } from '../../interp/reference/outcome.ts';
import { symptomOf } from '../../interp/refinement/symptom.ts';
import { type Finding, tracesOf } from '../check/finding.ts';
import { replayOf } from './replay.ts';
import { SiteSearch } from './site-search.ts';
import { flushesIn, type Suspect, suspects } from './suspects.ts';

export const classes = [
  'poison',
  'memory',
  'nan-bits',
  'signed-zero',
  'contraction',
  'double-rounding',
  'excess-precision',
  'remainder',
  'subnormal',
  'split-fma',
  'reassociation',
  'rounding-direction',
  'narrowed',
  'fast-math',
  'accuracy',
  'value',
] as const;
export type MismatchClass = (typeof classes)[number];

export interface Cause {
  readonly class: MismatchClass;
  /** If a replay found the cause: the old program's instructions that it changed, and how. */
  readonly sites: readonly Instruction[];
  readonly variant?: string;
  /** Makes the old program with that change. */
  readonly replayed?: () => Program;
}

/**
 * The first of these changes with which the old program gives the new one's bits. One whose values the new program has
 * goes first, and one that is made to whole instructions before one that is made only in some lanes or iterations.
 */
export function replayedCause(finding: Finding, changes: readonly Suspect[]): Cause | undefined {
  const search = new SiteSearch(finding);
  let partial: Cause | undefined;
  let unshown: Cause | undefined;
  for (const suspect of changes) {
    const replay = replayOf(finding, suspect);
    if (!replay) continue;
    const { changedAt } = replay;
    const causeAt = (sites: readonly Instruction[] | undefined): Cause | undefined =>
      sites && { class: suspect.class, sites, variant: suspect.variant, replayed: () => changedAt(sites) };
    const whole = causeAt(search.wholeSites(replay));
    if (whole && search.isShown(replay, whole.sites)) return whole;
    unshown ??= whole;
    partial ??= causeAt(search.partsOfSites(replay));
  }
  return unshown ?? partial;
}

function findCause(finding: Finding): Cause {
  const symptom = symptomOf(finding.mismatch);
  if (symptom !== 'number') return { class: symptom, sites: [] };
  const replayed = replayedCause(finding, suspects) ?? replayedCause(finding, flushesIn(tracesOf(finding).before));
  if (replayed) return replayed;
  const rewritten = (side: 'before' | 'after'): number =>
    visibleLanes(finding.mismatch[side]).filter((lane) => lane instanceof Indeterminate && lane.origin === 'rewrite')
      .length;
  // The old result was approximate, but its bounds or a special case left it one value.
  if (finding.mismatch.before.narrowed) return { class: 'accuracy', sites: [] };
  return { class: rewritten('after') > rewritten('before') ? 'fast-math' : 'value', sites: [] };
}

const causes = new WeakMap<Finding, Cause>();

/** Finds a mismatch's class by experiment: the first change with which the old program gives the new one's bits. */
export function causeOf(finding: Finding): Cause {
  const cause = causes.get(finding) ?? findCause(finding);
  causes.set(finding, cause);
  return cause;
}
