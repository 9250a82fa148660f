import { searchInputs } from '../../fuzz/inputs/search.ts';
import { randomFor } from '../../fuzz/random.ts';
import type { BatchProgram } from '../../interp/batch/engine.ts';
import { fingerprint } from '../../interp/ir/fingerprint.ts';
import type { Program } from '../../interp/ir/module.ts';
import type { Effort } from '../../interp/refinement/effort.ts';
import type { FusedLoop } from '../../interp/refinement/fused-loop.ts';
import type { InputClaims } from '../../interp/refinement/refinement-test.ts';
import { inputsForPass } from '../../interp/refinement/tested-inputs.ts';
import { type Input, InputBatch } from '../../interp/signature/inputs.ts';
import type { InputShape } from '../../interp/signature/shape.ts';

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

function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash >>> 0;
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
    count: filtered ? effort.inputs : effort.referenceInputs,
    sweeps: filtered ? effort.sweeps : 0,
    exhaustiveBits: Math.min(effort.exhaustiveBits, filtered || effort.judgesAll ? filteredBits : affordableBits),
    poison,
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
    exhaustive: search.exhaustive,
    reserve: search.reserve,
    batches: { [Symbol.iterator]: batches },
  };
}
