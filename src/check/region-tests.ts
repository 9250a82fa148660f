import { randomBatches } from '../../fuzz/inputs/random-batches.ts';
import { BoundedMemo } from '../../interp/base/bounded-memo.ts';
import { Unsupported } from '../../interp/base/errors.ts';
import { remembering } from '../../interp/base/remembering.ts';
import { type BatchProgram, compileBatch } from '../../interp/batch/engine.ts';
import { instructionsOf } from '../../interp/ir/module.ts';
import type { Effort } from '../../interp/refinement/effort.ts';
import type { FusedLoop } from '../../interp/refinement/fused-loop.ts';
import { type InputClaims, type TestSummary, vacuousReason } from '../../interp/refinement/refinement-test.ts';
import type { RegionPrograms } from '../../interp/refinement/regions/region-programs.ts';
import { screen } from '../../interp/refinement/screen.ts';
import { countCodes, indicesWith, screening } from '../../interp/refinement/screening.ts';
import { type Input, InputBatch } from '../../interp/signature/inputs.ts';
import { type InputShape, inputShape } from '../../interp/signature/shape.ts';
import { isCachedFact, keepFact } from '../system/cache.ts';
import { type Inputs, searchedInputs } from './input-source.ts';
import { compileAll, fusedLoopFor, type Pair, runTests } from './pair-tests.ts';

/** What came of trying to prove a region by itself, on inputs without poison. */
interface RegionProof {
  /** Whether it may still be proved with more effort. */
  readonly agrees: boolean;
  readonly isProved: boolean;
}

interface RegionFault {
  /** Values of its inputs on which it is wrong. The function need not be able to give it those. */
  readonly failing: InputBatch;
  /** Of random inputs. */
  readonly failingShare: number;
}

/** Up to this many bits, trying every input takes a few milliseconds. */
export const smallRegionBits = 16;
export const withSmallRegions = (effort: Effort): Effort =>
  effort.exhaustiveBits > smallRegionBits ? { ...effort, exhaustiveBits: smallRegionBits } : effort;

const failingKept = 1024;
/** An operation without a formula makes an input about so many times as slow. */
const costlyFactor = 32;

/** A result depends only on its key, so a campaign repeats whichever worker meets a region first. */
const keptBytes = 2 ** 24;
const bytesOf = (batch: InputBatch | undefined): number =>
  batch?.columns.reduce((total, column) => total + column.byteLength, 0) ?? 0;
const proofs = new BoundedMemo<RegionProof>(keptBytes);
const faults = new BoundedMemo<RegionFault | undefined>(keptBytes, (fault) => bytesOf(fault?.failing));
const differences = new BoundedMemo<InputBatch | undefined>(keptBytes, bytesOf);

const unproved: RegionProof = { agrees: false, isProved: false };

const isComplete = ({ worst, complete, doubt }: TestSummary): boolean =>
  !worst && complete && (doubt === undefined || doubt === vacuousReason);

type Filters = readonly (BatchProgram | undefined)[];

/** Up to about `kept` inputs on which the batch engine sees a difference, and the share of such inputs. */
function differingIn(
  batches: Iterable<InputBatch>,
  [old, made]: Filters,
  kept = failingKept,
): { rows: Input[]; share: number } {
  const rows: Input[] = [];
  let [differing, tried] = [0, 0];
  for (const batch of old && made ? batches : []) {
    const codes = screen((old as BatchProgram).run(batch), (made as BatchProgram).run(batch));
    const counts = countCodes(codes);
    for (const code of [screening.suspect, screening.excusable]) {
      const indices = indicesWith(codes, code, counts[code]);
      const step = Math.ceil((4 * indices.length) / kept);
      for (let at = 0; at < indices.length; at += step) rows.push(batch.row(indices[at]));
      differing += indices.length;
    }
    tried += batch.count;
    if (rows.length >= kept) break;
  }
  return { rows, share: differing / Math.max(1, tried) };
}

/** A region's two sides, ready to be run. */
class RegionTest {
  readonly shape: InputShape;
  readonly filters: Filters;
  readonly sample: Inputs;
  private readonly programs: RegionPrograms;
  private readonly effort: Effort;
  private readonly pair: Pair;
  private readonly compiled: ReturnType<typeof compileAll>;

  constructor(programs: RegionPrograms, effort: Effort) {
    const { before, after } = programs;
    this.programs = programs;
    this.effort = { ...effort, suggest: undefined, judgesAll: false };
    this.pair = { pass: undefined, before, after, unlinked: { before, after } };
    this.shape = inputShape(before);
    this.compiled = compileAll([this.pair], this.shape);
    this.filters = [...this.compiled.values()];
    this.sample = this.inputsWith(withSmallRegions(this.effort));
  }

  /** Whether the effort allows for every input, be it in the sample or in a fused loop. */
  get mayBeWhole(): boolean {
    return this.sample.exhaustive || this.effort.exhaustiveBits > smallRegionBits;
  }

  /** The summary on every input if they can all be tried, and on the sample if not. */
  run(question: InputClaims['question']): Pick<TestSummary, 'worst'> & RegionProof {
    const { sample, effort } = this;
    const summary = this.summaryOn({
      ...sample,
      question: sample.exhaustive ? question : 'failing-input',
      provesNothing: question !== 'proof',
    });
    const { worst, doubt, ulps } = summary;
    if (sample.exhaustive) return { worst, agrees: isComplete(summary), isProved: isComplete(summary) };
    const agrees = !worst && (doubt === undefined || doubt === vacuousReason);
    // Without a formula for each operation, or with approximate values, all of 2^32 inputs would take hours.
    const isQuick = ulps === undefined && !this.filters.some((filter) => filter?.isCostly);
    const fusedLoop = agrees && isQuick && fusedLoopFor([this.pair], this.compiled, this.shape, effort);
    if (!fusedLoop) return { worst, agrees, isProved: false };
    const fact = ['region', this.programs.key];
    if (isCachedFact(fact)) return { worst, agrees, isProved: true };
    const whole = this.summaryOn({ ...this.inputsWith(effort, fusedLoop), question: 'failing-input' });
    if (isComplete(whole)) keepFact(fact);
    return { worst: whole.worst, agrees: isComplete(whole), isProved: isComplete(whole) };
  }

  private inputsWith(effort: Effort, fusedLoop?: FusedLoop): Inputs {
    const { before, after } = this.programs;
    return searchedInputs([before, after], this.shape, effort, { filters: this.filters, poison: false, fusedLoop });
  }

  private summaryOn(inputs: Inputs): TestSummary {
    const { pair, compiled, effort } = this;
    return runTests([pair], inputs, compiled, { effort, isModel: false, first: pair.before })[0].tested;
  }
}

function unlessUnsupported<T>(find: () => T): T | undefined {
  try {
    return find();
  } catch (error) {
    if (error instanceof Unsupported) return undefined;
    throw error;
  }
}

const effortKey = remembering(({ suggest: _, judgesAll: __, ...figures }: Effort) => Object.values(figures).join());
const keyOf = (programs: RegionPrograms, effort: Effort): string => `${effortKey(effort)}\n${programs.key}`;

/**
 * Tries every input of a region that has few enough bits for the effort. Any other gets a sample, if `isSampled`, which
 * tells whether it `agrees`.
 */
export function proveRegion(programs: RegionPrograms, effort: Effort, isSampled = false): RegionProof {
  const prove = (): RegionProof => {
    const test = new RegionTest(programs, effort);
    if (!isSampled && !test.mayBeWhole) return unproved;
    const { agrees, isProved } = test.run('proof');
    return { agrees, isProved };
  };
  return proofs.get(
    `${isSampled ? 'sampled ' : ''}${keyOf(programs, effort)}`,
    () => unlessUnsupported(prove) ?? unproved,
  );
}

/** Undefined if the region is right on every input, or on a sample if it has too many. */
export function searchRegion(programs: RegionPrograms, effort: Effort): RegionFault | undefined {
  const key = keyOf(programs, effort);
  const search = (): RegionFault | undefined => {
    const test = new RegionTest(programs, effort);
    const { worst, agrees, isProved } = test.run('failing-input');
    if (isProved) proofs.get(key, () => ({ agrees, isProved }));
    if (!worst) return undefined;
    const { shape, sample, filters } = test;
    // The function may be unable to give the region that one input, so more are gathered.
    const rows = [worst.input, ...differingIn(sample.batches, filters).rows];
    const { share } = differingIn(randomBatches(shape.slots, 2 * effort.inputs), filters);
    return { failing: InputBatch.of(shape.slots, rows), failingShare: share };
  };
  return proofs.peek(key)?.isProved ? undefined : faults.get(key, () => unlessUnsupported(search));
}

/** Up to `kept` of `most` random inputs, or of as many as take this many operations, on which the two sides differ. */
export function differingInputs(
  { key, before, after }: RegionPrograms,
  most: number,
  operations: number,
  kept: number,
): InputBatch | undefined {
  const size = instructionsOf(after.fn).length + after.fn.parameters.length;
  const count = Math.ceil(Math.min(most, operations / size));
  const search = (): InputBatch | undefined => {
    const shape = inputShape(before);
    const filters = [before, after].map((program) => compileBatch(program, shape));
    const isCostly = filters.some((filter) => filter?.isCostly);
    const { rows } = differingIn(
      randomBatches(shape.slots, Math.ceil(count / (isCostly ? costlyFactor : 1))),
      filters,
      kept,
    );
    return rows.length > 0 ? InputBatch.of(shape.slots, rows) : undefined;
  };
  return differences.get(`${count} ${kept}\n${key}`, () => unlessUnsupported(search));
}
