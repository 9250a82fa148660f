import { Unsupported } from '../../interp/base/errors.ts';
import type { Instruction } from '../../interp/ir/instructions.ts';
import { type Program, withFunctions } from '../../interp/ir/module.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { Indeterminate } from '../../interp/reference/lanes.ts';
import { visibleLanes } from '../../interp/reference/outcome.ts';
import { Judge } from '../../interp/refinement/judge.ts';
import { symptomOf } from '../../interp/refinement/symptom.ts';
import type { Finding } from '../check/finding.ts';
import { type Suspect, suspects } from './suspects.ts';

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
  'fast-math',
  'value',
] as const;
export type MismatchClass = (typeof classes)[number];

export interface Cause {
  readonly class: MismatchClass;
  /** If a replay found the cause: the old program's instructions that it changed, and how. */
  readonly sites: readonly Instruction[];
  readonly variant?: string;
}

/** Up to this many sites every subset is replayed; up to that many, each alone. */
const siteLimits = { subsets: 6, singles: 48 } as const;

/** A small set of sites for which `fits` holds, or undefined if none was found. */
function smallestFit(
  sites: readonly Instruction[],
  fits: (chosen: readonly Instruction[]) => boolean,
): Instruction[] | undefined {
  const single = sites.slice(0, siteLimits.singles).find((site) => fits([site]));
  if (single || sites.length < 2) return single && [single];
  if (fits(sites)) {
    const drop = (kept: Instruction[], site: Instruction): Instruction[] => {
      const rest = kept.filter((other) => other !== site);
      return rest.length > 1 && fits(rest) ? rest : kept;
    };
    return sites.slice(0, siteLimits.singles).reduce(drop, [...sites]);
  }
  const count = sites.length <= siteLimits.subsets ? 2 ** sites.length - 1 : 0;
  const subsets = Array.from({ length: count }, (_, mask) => sites.filter((_, index) => (mask >> index) & 1));
  return subsets.filter((subset) => subset.length > 1).find(fits);
}

function replay({ before, shape, input, mismatch }: Finding, suspect: Suspect): Instruction[] | undefined {
  const functions = reachedBy(before).functions.filter(({ blocks }) => blocks.length > 0);
  const fits = (chosen: readonly Instruction[]): boolean => {
    const changed = functions.map((fn) => suspect.change(fn, new Set(chosen)));
    const program: Program = { module: withFunctions(before.module, changed), fn: changed[0] };
    try {
      return new Judge(program, shape).reproduces(input, mismatch, 1000 + 64 * mismatch.before.steps);
    } catch (error) {
      if (error instanceof Unsupported) return false;
      throw error;
    }
  };
  return smallestFit(
    functions.flatMap((fn) => suspect.sites(fn)),
    fits,
  );
}

function findCause(finding: Finding): Cause {
  const symptom = symptomOf(finding.mismatch);
  if (symptom !== 'number') return { class: symptom, sites: [] };
  for (const suspect of suspects) {
    const sites = replay(finding, suspect);
    if (sites) return { class: suspect.class, sites, variant: suspect.variant };
  }
  const rewritten = (side: 'before' | 'after'): number =>
    visibleLanes(finding.mismatch[side]).filter((lane) => lane instanceof Indeterminate && lane.origin === 'rewrite')
      .length;
  return { class: rewritten('after') > rewritten('before') ? 'fast-math' : 'value', sites: [] };
}

const causes = new WeakMap<Finding, Cause>();

/** Finds a mismatch's class by experiment: the first change with which the old program gives the new one's bits. */
export function causeOf(finding: Finding): Cause {
  const cause = causes.get(finding) ?? findCause(finding);
  causes.set(finding, cause);
  return cause;
}
