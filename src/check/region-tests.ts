import { randomBatches } from '../../fuzz/inputs/random-batches.ts';
import { Unsupported } from '../../interp/base/errors.ts';
import { type BatchProgram, compileBatch } from '../../interp/batch/engine.ts';
import { instructionsOf } from '../../interp/ir/module.ts';
import type { Effort } from '../../interp/refinement/effort.ts';
import { type TestSummary, vacuousReason } from '../../interp/refinement/refinement-test.ts';
import type { RegionPrograms } from '../../interp/refinement/regions/region-programs.ts';
import { screen } from '../../interp/refinement/screen.ts';
import { countCodes, indicesWith, screening } from '../../interp/refinement/screening.ts';
import { type Input, InputBatch } from '../../interp/signature/inputs.ts';
import { inputShape } from '../../interp/signature/shape.ts';
import { isCachedFact, keepFact } from '../system/cache.ts';
import { type Inputs, searchedInputs } from './input-source.ts';
import { compileAll, fusedLoopFor, type Pair, runTests } from './pair-tests.ts';

/** What came of testing a region by itself, on inputs without poison. */
export interface RegionResult {
  /** Whether it may still be proved with more effort. */
  readonly agrees: boolean;
  readonly isProved: boolean;
  /** Values of its inputs on which it is wrong. The function need not be able to give it those. */
  readonly failing?: InputBatch;
  /** Of random inputs. */
  readonly failingShare?: number;
}

/** Up to this many bits, trying every input takes a few milliseconds. */
export const smallRegionBits = 16;
export const withSmallRegions = (effort: Effort): Effort =>
  effort.exhaustiveBits > smallRegionBits ? { ...effort, exhaustiveBits: smallRegionBits } : effort;

const failingKept = 1024;
/** An operation without a formula makes an input about so many times as slow. */
const costlyFactor = 32;
const resultsKept = 20_000;

/** A result depends only on its key, so a campaign repeats whichever worker meets a region first. */
const results = new Map<string, RegionResult>();

const unproved: RegionResult = { agrees: false, isProved: false };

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

function tested({ key, before, after }: RegionPrograms, effort: Effort): RegionResult {
  const pair: Pair = { pass: undefined, before, after, unlinked: { before, after } };
  const shape = inputShape(before);
  const compiled = compileAll([pair], shape);
  const means = { filters: [...compiled.values()], poison: false };
  const summaryOn = (inputs: Inputs): TestSummary =>
    runTests([pair], inputs, compiled, { effort, isModel: false, first: before })[0].tested;
  const sample = searchedInputs([before, after], shape, withSmallRegions(effort), means);
  let summary = summaryOn(sample);
  const agrees = !summary.worst && (summary.doubt === undefined || summary.doubt === vacuousReason);
  // Without a formula for each operation, or with approximate values, all of 2^32 inputs would take hours.
  const isQuick = summary.ulps === undefined && !means.filters.some((filter) => filter?.isCostly);
  const fusedLoop = agrees && isQuick && fusedLoopFor([pair], compiled, shape, effort);
  if (fusedLoop) {
    const fact = ['region', key];
    if (isCachedFact(fact)) return { agrees, isProved: true };
    summary = summaryOn(searchedInputs([before, after], shape, effort, { ...means, fusedLoop }));
    if (isComplete(summary)) keepFact(fact);
  }
  if (summary.worst) {
    // The function may be unable to give the region that one input, so more are gathered.
    const rows = [summary.worst.input, ...differingIn(sample.batches, means.filters).rows];
    const { share } = differingIn(randomBatches(shape.slots, 2 * effort.inputs), means.filters);
    return { ...unproved, failing: InputBatch.of(shape.slots, rows), failingShare: share };
  }
  const isWhole = sample.exhaustive || Boolean(fusedLoop);
  return { agrees: isWhole ? isComplete(summary) : agrees, isProved: isWhole && isComplete(summary) };
}

function remembered(key: string, find: () => RegionResult): RegionResult {
  let result = results.get(key);
  if (result) return result;
  try {
    result = find();
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    result = unproved;
  }
  if (results.size === resultsKept) results.clear();
  results.set(key, result);
  return result;
}

/** Tries every input of a region that has few enough bits for the effort, and a sample of any other's. */
export function testRegion(programs: RegionPrograms, given: Effort): RegionResult {
  const effort = { ...given, suggest: undefined, judgesAll: false };
  return remembered(`${Object.values(effort)}\n${programs.key}`, () => tested(programs, effort));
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
  const search = (): RegionResult => {
    const shape = inputShape(before);
    const filters = [before, after].map((program) => compileBatch(program, shape));
    const isCostly = filters.some((filter) => filter?.isCostly);
    const { rows } = differingIn(
      randomBatches(shape.slots, Math.ceil(count / (isCostly ? costlyFactor : 1))),
      filters,
      kept,
    );
    return { ...unproved, failing: rows.length > 0 ? InputBatch.of(shape.slots, rows) : undefined };
  };
  return remembered(`${count} ${kept}\n${key}`, search).failing;
}
