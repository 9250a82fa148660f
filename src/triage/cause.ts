import { Unsupported } from '../../interp/base/errors.ts';
import type { Instruction } from '../../interp/ir/instructions.ts';
import { type IrFunction, type Program, withFunctions } from '../../interp/ir/module.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { Indeterminate } from '../../interp/reference/lanes.ts';
import { visibleLanes } from '../../interp/reference/outcome.ts';
import { Judge } from '../../interp/refinement/judge.ts';
import { symptomOf } from '../../interp/refinement/symptom.ts';
import type { InputShape } from '../../interp/signature/shape.ts';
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
  'accuracy',
  'value',
] as const;
export type MismatchClass = (typeof classes)[number];

export interface Cause {
  readonly class: MismatchClass;
  /** If a replay found the cause: the old program's instructions that it changed, and how. */
  readonly sites: readonly Instruction[];
  readonly variant?: string;
  /** The old program with that change. */
  readonly replayed?: Program;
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

/** What is set up to replay one program, since with `--ignore` it is replayed on many inputs. */
interface Replays {
  readonly shape: InputShape;
  readonly functions: readonly IrFunction[];
  readonly sites: Map<Suspect, readonly Instruction[]>;
  readonly judges: Map<string, Judge>;
}

const replays = new WeakMap<Program, Replays>();
const judgesKept = 256;

function replaysOf({ before, shape }: Finding): Replays {
  const known = replays.get(before);
  if (known?.shape === shape) return known;
  const functions = reachedBy(before).functions.filter(({ blocks }) => blocks.length > 0);
  const made = { shape, functions, sites: new Map(), judges: new Map() };
  replays.set(before, made);
  return made;
}

function replay(finding: Finding, suspect: Suspect): Cause | undefined {
  const { before, shape, input, mismatch } = finding;
  const { functions, sites, judges } = replaysOf(finding);
  const all = sites.get(suspect) ?? functions.flatMap((fn) => suspect.sites(fn));
  sites.set(suspect, all);
  const judgeWith = (chosen: readonly Instruction[]): Judge => {
    const key = [suspects.indexOf(suspect), ...chosen.map((site) => all.indexOf(site))].join();
    const known = judges.get(key);
    if (known) return known;
    const changed = functions.map((fn) => suspect.change(fn, new Set(chosen)));
    const judge = new Judge({ module: withFunctions(before.module, changed), fn: changed[0] }, shape);
    if (judges.size < judgesKept) judges.set(key, judge);
    return judge;
  };
  const fits = (chosen: readonly Instruction[]): boolean => {
    try {
      return judgeWith(chosen).reproduces(input, mismatch, 1000 + 64 * mismatch.before.steps);
    } catch (error) {
      if (error instanceof Unsupported) return false;
      throw error;
    }
  };
  const found = smallestFit(all, fits);
  if (!found) return undefined;
  return { class: suspect.class, sites: found, variant: suspect.variant, replayed: judgeWith(found).before.program };
}

/** The first of these changes with which the old program gives the new one's bits. */
export function replayedCause(finding: Finding, changes: readonly Suspect[]): Cause | undefined {
  for (const suspect of changes) {
    const cause = replay(finding, suspect);
    if (cause) return cause;
  }
  return undefined;
}

function findCause(finding: Finding): Cause {
  const symptom = symptomOf(finding.mismatch);
  if (symptom !== 'number') return { class: symptom, sites: [] };
  const replayed = replayedCause(finding, suspects);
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
