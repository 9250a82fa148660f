import { exploredShape } from '../../fuzz/inputs/explore.ts';
import { searchInputs } from '../../fuzz/inputs/search.ts';
import { randomFor } from '../../fuzz/random.ts';
import type { BatchProgram } from '../../interp/batch/engine.ts';
import { fingerprint } from '../../interp/ir/fingerprint.ts';
import type { Program } from '../../interp/ir/module.ts';
import { needsOf } from '../../interp/ir/needs.ts';
import { reachedInstructions } from '../../interp/ir/reach.ts';
import { laneCount } from '../../interp/ir/types.ts';
import type { Effort } from '../../interp/refinement/effort.ts';
import type { FusedLoop } from '../../interp/refinement/fused-loop.ts';
import type { InputClaims } from '../../interp/refinement/refinement-test.ts';
import { inputsForPass, launchesForPass } from '../../interp/refinement/tested-inputs.ts';
import { type Input, InputBatch } from '../../interp/signature/inputs.ts';
import { type InputShape, inputShape } from '../../interp/signature/shape.ts';
import { launchSlotIn } from '../../interp/signature/thread-slots.ts';

/** Inputs of one shape. */
export interface Inputs extends InputClaims {
  readonly shape: InputShape;
  readonly batches: Iterable<InputBatch>;
  /** For when too few of those test something. */
  readonly reserve?: Iterable<InputBatch>;
  /** How many more were run and found to agree, and so are in no batch. */
  readonly cleared?: () => number;
}

/** These inputs and no others, as one batch. */
export const listedInputs = (shape: InputShape, inputs: readonly Input[]): Inputs => ({
  shape,
  batches: [InputBatch.of(shape.slots, inputs)],
  exhaustive: false,
  listed: true,
});

interface Means {
  /** Each program as the batch engine runs it, if it can. */
  readonly filters: readonly (BatchProgram | undefined)[];
  readonly poison: boolean;
  readonly fusedLoop?: FusedLoop;
}

/** Of the reference's budget: for trial runs, and for one program's runs along paths if no filter takes them. */
const shares = { trials: 1 / 8, paths: 1 / 4 } as const;
const leastTrialSteps = 60_000;
/** What the filter may spend along paths, for each input of the sample. */
const filteredPaths = { steps: 2048, inputs: 1 / 2 } as const;

function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
}

/** The shape of the inputs of a function's forms, the old one first, with buffers and paths that trial runs have found. */
export function searchedShape(
  programs: readonly Program[],
  { maxSteps, budgetSteps, sweeps, suggest }: Effort,
): InputShape {
  const shape = inputShape(programs[0], { later: programs.slice(1) });
  const wanted = suggest && ((): Input => suggest(programs[0], shape));
  return exploredShape(programs, shape, {
    maxSteps,
    budgetSteps: Math.max(leastTrialSteps, budgetSteps * shares.trials),
    isThorough: sweeps > 0,
    wanted,
  });
}

/** The batch engine refuses wide formats and atomics, but the reference is quick on a few such instructions. */
function isShortAndRefused(program: Program): boolean {
  const { features } = needsOf(program);
  const isRefused = features.has('fp128') || features.has('x86_fp80') || features.has('atomics');
  const lanes = reachedInstructions(program).reduce((total, { type }) => total + Math.max(1, laneCount(type)), 0);
  return isRefused && !features.has('loops') && lanes <= 24;
}

/** The search is seeded by what the function does, so it gives the same inputs wherever the function stands. */
export function searchedInputs(
  programs: readonly Program[],
  shape: InputShape,
  effort: Effort,
  { filters, poison, fusedLoop }: Means,
): Inputs {
  const filtered = filters.every(Boolean);
  const isCostly = shape.objects.length > 0 || filters.some((filter) => filter?.isCostly);
  const affordableBits = Math.floor(
    Math.log2(Math.max(inputsForPass, effort.referenceInputs * (effort.sweeps > 0 ? 32 : 2))),
  );
  const filteredBits = isCostly ? effort.costlyExhaustiveBits : effort.exhaustiveBits;
  const search = searchInputs(programs, shape.slots, {
    random: randomFor(hashOf(fingerprint(programs[0]))),
    count: filtered
      ? effort.inputs
      : effort.referenceInputs * (launchSlotIn(shape.slots) < 0 && programs.some(isShortAndRefused) ? 4 : 1),
    sweeps: filtered ? effort.sweeps : 0,
    exhaustiveBits: Math.min(effort.exhaustiveBits, filtered || effort.judgesAll ? filteredBits : affordableBits),
    poison,
    along: {
      shape,
      budget: filtered
        ? { steps: effort.inputs * filteredPaths.steps, inputs: effort.inputs * filteredPaths.inputs }
        : { steps: effort.budgetSteps * shares.paths, inputs: effort.referenceInputs * filteredPaths.inputs },
    },
    enumeration: fusedLoop && ((): Iterable<InputBatch> => fusedLoop.batches()),
  });
  function* batches(): Generator<InputBatch> {
    yield* search.batches;
    const suggested = effort.suggest?.(programs[0], shape);
    if (suggested && (poison || !suggested.includes('poison'))) yield InputBatch.of(shape.slots, [suggested]);
  }
  const cleared = fusedLoop && ((): number => fusedLoop.cleared);
  return {
    shape,
    cleared,
    needed: launchSlotIn(shape.slots) >= 0 ? launchesForPass : undefined,
    exhaustive: search.exhaustive,
    reserve: search.reserve,
    batches: { [Symbol.iterator]: batches },
  };
}
