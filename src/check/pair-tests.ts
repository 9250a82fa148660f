import { type BatchProgram, type BatchResult, compileBatch } from '../../interp/batch/engine.ts';
import { fingerprint } from '../../interp/ir/fingerprint.ts';
import { withoutSharedAssumptions } from '../../interp/ir/float-environment.ts';
import { withHintedReductions } from '../../interp/ir/hinted-reductions.ts';
import { type Program, withFunctions } from '../../interp/ir/module.ts';
import { hasLoopPromise } from '../../interp/ir/promises/breakable.ts';
import { maySpreadContract } from '../../interp/reference/contraction.ts';
import { interpreterFor } from '../../interp/reference/interpreter.ts';
import type { Effort } from '../../interp/refinement/effort.ts';
import type { Decide } from '../../interp/refinement/failing-inputs.ts';
import { FusedLoop, type ProgramPair } from '../../interp/refinement/fused-loop.ts';
import { IgnoredInputs } from '../../interp/refinement/ignored-inputs.ts';
import type { Judgement } from '../../interp/refinement/judge.ts';
import { Judge } from '../../interp/refinement/judge.ts';
import { allowanceFor, batchOf, shortRunSteps } from '../../interp/refinement/postponed-inputs.ts';
import { RecordedResults } from '../../interp/refinement/recorded-results.ts';
import type { TestSummary } from '../../interp/refinement/refinement-test.ts';
import { RefinementTest } from '../../interp/refinement/refinement-test.ts';
import { screen } from '../../interp/refinement/screen.ts';
import { screening } from '../../interp/refinement/screening.ts';
import { hasApproximateInstruction, withoutApproximationErrors } from '../../interp/semantics/approximations.ts';
import type { Input } from '../../interp/signature/inputs.ts';
import { InputBatch } from '../../interp/signature/inputs.ts';
import type { InputShape } from '../../interp/signature/shape.ts';
import { withAmdgcnFreedoms } from '../../interp/target-calls/amdgcn-freedoms.ts';
import { runsPtx, withoutPtxFusion, withPtxFlushingAs } from '../../interp/target-calls/ptx-freedoms.ts';
import { withZeroOrderOnly } from '../builtins/zero-order.ts';
import { blamedUnlessOld } from './blame.ts';
import type { BlockCoverage } from './coverage.ts';
import type { Finding, TestedPair } from './finding.ts';
import type { Inputs } from './input-source.ts';
import { newDoubt } from './new-doubt.ts';
import type { JudgeOptions } from './options.ts';

export interface Pair {
  readonly pass: string | undefined;
  readonly before: Program;
  readonly after: Program;
  readonly unlinked: NonNullable<Finding['unlinked']>;
  readonly recorded?: readonly Program[];
  /** Set for the two ends of a pipeline, whose proof is that of its passes. */
  readonly isOfEnds?: boolean;
  /** Kept for the last form of a function. */
  readonly coverage?: BlockCoverage;
}

export function pairOf(pass: string | undefined, old: Program, given: Program, unlinked: Pair['unlinked']): Pair {
  const before = withAmdgcnFreedoms(withPtxFlushingAs(withHintedReductions(old), given));
  const after = withZeroOrderOnly(withoutPtxFusion(given), unlinked.before);
  const fn = withoutSharedAssumptions(after.fn, before.fn);
  return { pass, before, unlinked, after: fn === after.fn ? after : { fn, module: withFunctions(after.module, [fn]) } };
}

/** A pair under test. The reference is set up when it is first needed, which for most pairs is never. */
interface PairTest {
  readonly test: RefinementTest;
  readonly decide: Decide;
  readonly known: RecordedResults | undefined;
  /** The test's summary, with the subject blamed for a doubt that only the new program raises. */
  readonly summary: () => TestSummary;
}

/** What all pairs of one function are judged with. */
interface Judging extends Pick<JudgeOptions, 'effort' | 'ignored'> {
  readonly isModel: boolean;
  /** The program that the subject was given. */
  readonly first: Program;
  /** Further inputs for one pair, once the common ones have shown no mismatch. */
  readonly steer?: (pair: Pair) => InputBatch | undefined;
}

/**
 * Whether only a back end's code has approximate instructions, as in a division by Newton's method. A mismatch must show
 * without their errors too, so the batch engine seeks one that way. The reference tries the errors on a sample.
 */
const onlyModelApproximates = ({ before, after }: Pair, isModel: boolean): boolean =>
  isModel && hasApproximateInstruction(after) && !hasApproximateInstruction(before);

/** The least size of that sample. Its first sixteen inputs are special values, on which no instruction errs. */
const inputsWithErrors = 24;

function testOf(pair: Pair, inputs: Inputs, { effort, ignored, isModel, first }: Judging): PairTest {
  const { before, after, recorded, pass, coverage } = pair;
  const { shape } = inputs;
  let judge: Judge | undefined;
  const known = recorded && new RecordedResults(recorded, after, shape, isModel);
  const dropping =
    ignored && new IgnoredInputs((failing) => ignored({ pass, before, after, shape, ...failing }), shape);
  // The batch engine knows that a value passed through `contract`, but not at which instructions.
  const sampled = effort.chosenInputs * (maySpreadContract(before, after) ? 16 : 1);
  const chosenInputs = onlyModelApproximates(pair, isModel) ? Math.max(sampled, inputsWithErrors) : sampled;
  const claims = pair.isOfEnds ? { ...inputs, provesNothing: true } : inputs;
  const test = new RefinementTest(() => judge?.steps ?? 0, { ...effort, chosenInputs }, claims, dropping);
  let blame: string | undefined;
  return {
    known,
    test,
    summary(): TestSummary {
      const summary = test.summary();
      return blame === undefined || summary.blamesSubject ? summary : { ...summary, doubt: blame, blamesSubject: true };
    },
    decide(input: Input, maxSteps: number): Judgement {
      try {
        if (!judge) {
          judge = new Judge(before, shape, isModel || runsPtx(before), () => test.mayProve);
          // A pass's dump of one function leaves out the metadata of its loops.
          judge.keepsLoops = before.fn === withHintedReductions(first).fn || !hasLoopPromise(first);
        }
        const interpreter = interpreterFor(after, shape);
        const judged = judge[isModel ? 'judgeModel' : 'judge'].bind(judge, input, interpreter, maxSteps);
        const judgement = coverage ? coverage.judging(interpreter, judged) : judged();
        const standing = known?.excuse(input, judgement, maxSteps) ?? judgement;
        // A model's doubts may be those of our own translation.
        if (judgement.kind === 'undecided' && standing.kind === 'undecided' && !isModel)
          blame ??= newDoubt(judge.before, interpreter, input, judgement.reason, maxSteps);
        return standing;
      } catch (error) {
        throw blamedUnlessOld(error, () => new Judge(first, shape, isModel).runOld(input, maxSteps));
      }
    },
  };
}

/** Each program of the pairs, as the batch engine runs it. A pipeline often comes back to a form, which then runs once. */
export function compileAll(
  pairs: readonly Pair[],
  shape: InputShape,
  isModel = false,
): Map<Program, BatchProgram | undefined> {
  const programs = new Set(pairs.flatMap(({ before, after }) => [before, after]));
  const watched = new Set(pairs.flatMap(({ after, coverage }) => (coverage ? [after] : [])));
  const refined = new Set(pairs.filter((pair) => onlyModelApproximates(pair, isModel)).map(({ after }) => after));
  const byForm = new Map<Program | string, BatchProgram | undefined>();
  const compiledOnce = (program: Program): BatchProgram | undefined => {
    const form = programs.size <= 3 || watched.has(program) ? program : fingerprint(program);
    if (!byForm.has(form))
      byForm.set(form, compileBatch(refined.has(program) ? withoutApproximationErrors(program) : program, shape));
    return byForm.get(form);
  };
  return new Map([...programs].map((program) => [program, compiledOnce(program)]));
}

/** The quick way through every input, where they are to be tried and are too many for one batch. */
export function fusedLoopFor(
  pairs: readonly Pair[],
  compiled: ReturnType<typeof compileAll>,
  { slots }: InputShape,
  { exhaustiveBits }: Effort,
): FusedLoop | undefined {
  if (
    exhaustiveBits < 32 ||
    pairs.some(({ after }) => hasApproximateInstruction(after)) ||
    [...compiled.values()].includes(undefined)
  )
    return undefined;
  const programs = pairs.map(({ before, after }) => [compiled.get(before), compiled.get(after)] as ProgramPair);
  return FusedLoop.of(programs, slots);
}

/** A pass that only the reference can judge gets few inputs, and may have missed the one on which the two ends differ. */
function retryOnEachPass(tests: readonly PairTest[], { slots }: InputShape): void {
  const found = tests.map(({ test }) => test.summary().worst);
  const atEnds = found.pop();
  if (!atEnds || found.some(Boolean)) return;
  for (const { test, decide } of tests.slice(0, -1))
    test.examine({ batch: InputBatch.of(slots, [atEnds.input]), codes: Uint8Array.of(screening.suspect) }, decide);
}

export function runTests(
  pairs: readonly Pair[],
  inputs: Inputs,
  compiled: ReturnType<typeof compileAll>,
  judging: Judging,
): TestedPair[] {
  const { effort, isModel } = judging;
  const tests = pairs.map((pair) => testOf(pair, inputs, judging));
  const areRefined = pairs.map((pair) => onlyModelApproximates(pair, isModel));
  // What long loops leave in memory is large, so a result is kept only until its last pair.
  const lastPairs = new Map(
    pairs.flatMap(({ before, after }, index) =>
      [before, after].map((program) => [compiled.get(program), index] as const),
    ),
  );
  const examine = (
    batch: InputBatch,
    isWanted: (test: RefinementTest) => boolean,
    expectedSteps = batch.expectedSteps,
  ): void => {
    const results = new Map<BatchProgram | undefined, BatchResult | undefined>();
    const resultOf = (program: Program): BatchResult | undefined => {
      const filter = compiled.get(program);
      if (!results.has(filter)) results.set(filter, filter?.run(batch, effort.maxSteps, expectedSteps));
      return results.get(filter);
    };
    for (const { after, coverage } of pairs) coverage?.watch(compiled.get(after), batch.count);
    for (const [index, { before, after, coverage }] of pairs.entries()) {
      const { test, decide, known } = tests[index];
      if (!isWanted(test)) continue;
      const filterable = compiled.get(before) && compiled.get(after);
      const [old, actual] = filterable ? [resultOf(before), resultOf(after)] : [];
      const codes = old && actual && screen(old, actual, isModel);
      if (codes && actual) known?.clear(batch, codes, actual, effort.maxSteps);
      if (codes) coverage?.addCleared(codes);
      if (codes && areRefined[index])
        codes.set(codes.map((code) => (code === screening.agree ? screening.chosen : code)));
      const isScreened = codes?.some((code) => code !== screening.unknown);
      const runSteps = expectedSteps && Math.max(shortRunSteps, 4 * expectedSteps);
      test.examine({ batch, codes: isScreened ? codes : undefined, actual, runSteps }, decide);
      if (lastPairs.get(compiled.get(before)) === index) results.delete(compiled.get(before));
    }
  };
  for (const batch of inputs.batches) {
    examine(batch, (test) => !test.isOver);
    if (tests.every(({ test }) => test.isOver)) break;
  }
  for (const { test } of tests) test.addAgreeing(inputs.cleared?.() ?? 0);
  // Once one pair has a mismatch, the verdict no longer waits for a pass of the others.
  const isOpen = (): boolean => tests.every(({ test }) => !test.hasMismatch && !test.isOver);
  const wantsSample = (): boolean => isOpen() && tests.some(({ test }) => test.wantsSample);
  for (const batch of (wantsSample() && inputs.reserve) || []) {
    examine(batch, (test) => test.wantsSample);
    if (!wantsSample()) break;
  }
  const allowance = allowanceFor(effort.maxSteps);
  for (const { test, decide } of tests) {
    const expectedSteps = isOpen() ? test.retryLongInputs(allowance, decide) : 0;
    const postponed = isOpen() ? test.takePostponed(expectedSteps) : [];
    if (postponed.length > 0)
      examine(
        batchOf(inputs.shape.slots, postponed),
        (other) => other === test,
        Math.max(expectedSteps, shortRunSteps),
      );
  }
  for (const [index, { test }] of tests.entries()) {
    // Where no input could be judged, no steered one can.
    const steered = isOpen() && test.tested.count > 0 ? judging.steer?.(pairs[index]) : undefined;
    if (steered) examine(steered, (other) => other === test);
  }
  retryOnEachPass(tests, inputs.shape);
  // Once one pass is wrong in a recorded or ignored way, the two ends may differ in any way.
  const counted =
    tests.length > 1 && tests.slice(0, -1).some(({ known, test }) => known?.wasUsed || test.dropped > 0)
      ? tests.slice(0, -1)
      : tests;
  return counted.map(({ summary }, index) => {
    const { recorded: _, coverage: __, isOfEnds: ___, ...pair } = pairs[index];
    // A model is our own translation, so a finding must not show it as the compiler's work.
    const hidden = isModel && {
      model: pair.unlinked.after,
      after: undefined,
      unlinked: { before: pair.unlinked.before, after: undefined },
    };
    return { ...pair, ...hidden, tested: summary() };
  });
}
