import { remembering } from '../../interp/base/remembering.ts';
import { gainsImpliedFlags } from '../../interp/ir/float-environment.ts';
import { isInterposable } from '../../interp/ir/interposition.ts';
import { type Alias, isVisible, type Program } from '../../interp/ir/module.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { forbidsNewExceptions } from '../../interp/reference/exceptions.ts';
import { vacuousReason } from '../../interp/refinement/refinement-test.ts';
import { heedsExceptions } from '../../interp/semantics/rounding-mode.ts';
import { isRoundingSlot } from '../../interp/signature/rounding-slot.ts';
import { callsUnknown, restsOnLibrary } from './callee-assumptions.ts';
import type { TestedPair } from './finding.ts';
import type { Inputs } from './input-source.ts';
import { mayShareNans } from './shared-nans.ts';

/** Gives the number of regions of the stage at this index, if it is proved by parts. */
export type ProofByParts = (stage: number) => number | undefined;

/** Whether it can depend on what an earlier call left behind, or on the definition that the linker picks. */
function hasSurroundings(program: Program): boolean {
  const { globals, functions } = reachedBy(program);
  const isWeakAlias = ({ text }: Alias): boolean => /^(?:weak|linkonce) /.test(text);
  return (
    globals.some((global) => !global.constant && !isVisible(global)) ||
    [...globals, ...functions.slice(1)].some(isInterposable) ||
    [...program.module.aliases.values()].some(isWeakAlias)
  );
}

type Stage = Pick<TestedPair, 'before' | 'after' | 'unlinked'>;

const programsOf = (stages: readonly Stage[]): Program[] => [
  stages[0].before,
  ...stages.flatMap(({ after }) => after ?? []),
];

const assumesSomething = remembering((program: Program) => hasSurroundings(program) || callsUnknown(program));
const assumesLibrary = remembering(restsOnLibrary);

export function restsOnAssumption(stages: readonly Stage[]): boolean {
  const programs = programsOf(stages);
  const unlinked = stages.flatMap(({ unlinked }) => [unlinked?.before, unlinked?.after].flatMap((each) => each ?? []));
  return (
    programs.some(assumesSomething) ||
    reachedBy(programs[0]).functions.some((fn) => gainsImpliedFlags(fn) || heedsExceptions(fn)) ||
    (forbidsNewExceptions(programs[0]) && !programs.every(forbidsNewExceptions)) ||
    unlinked.some(assumesLibrary)
  );
}

/** Whether the inputs were all that there are, and all that each program's behaviour depends on. */
function coverEverything({ shape: { slots, objects }, exhaustive }: Inputs, stages: readonly TestedPair[]): boolean {
  return (
    exhaustive &&
    slots.every((slot) => slot.role === 'argument' || isRoundingSlot(slot)) &&
    objects.length === 0 &&
    programsOf(stages).every((program) => reachedBy(program).globals.every(({ constant }) => constant)) &&
    !mayShareNans(stages[0].before)
  );
}

/** Undefined unless each stage, none of which has a mismatch, is proved on every input or by parts. */
export function proofOf(
  stages: readonly TestedPair[],
  inputs: Inputs,
  byParts: ProofByParts | undefined,
): { readonly regions?: number } | undefined {
  if ((!inputs.exhaustive && !byParts) || restsOnAssumption(stages)) return undefined;
  const isWhole = coverEverything(inputs, stages);
  let regions: number | undefined;
  for (const [index, { tested }] of stages.entries()) {
    if (isWhole && tested.complete && tested.doubt === undefined) continue;
    // A program that is never defined allows anything, which is more likely a mistake than worth a proof.
    const own = tested.doubt === vacuousReason ? undefined : byParts?.(index);
    if (own === undefined) return undefined;
    regions = (regions ?? 0) + own;
  }
  return regions === undefined ? {} : { regions };
}
