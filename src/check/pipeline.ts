import { type BatchProgram, type BatchResult, compileBatch } from '../../interp/batch/engine.ts';
import { fingerprint } from '../../interp/ir/fingerprint.ts';
import { withoutSharedAssumptions } from '../../interp/ir/float-environment.ts';
import { type Program, withFunctions } from '../../interp/ir/module.ts';
import { Interpreter } from '../../interp/reference/interpreter.ts';
import type { Effort } from '../../interp/refinement/effort.ts';
import { FusedLoop, type ProgramPair } from '../../interp/refinement/fused-loop.ts';
import type { Judgement } from '../../interp/refinement/judge.ts';
import { Judge } from '../../interp/refinement/judge.ts';
import { RecordedResults } from '../../interp/refinement/recorded-results.ts';
import type { Decide } from '../../interp/refinement/refinement-test.ts';
import { RefinementTest } from '../../interp/refinement/refinement-test.ts';
import { screen } from '../../interp/refinement/screen.ts';
import { screening } from '../../interp/refinement/screening.ts';
import { requireSupport } from '../../interp/semantics/support.ts';
import type { Input } from '../../interp/signature/inputs.ts';
import { InputBatch } from '../../interp/signature/inputs.ts';
import { type InputShape, inputShape } from '../../interp/signature/shape.ts';
import type { Finding } from './finding.ts';
import { type Inputs, searchedInputs } from './input-source.ts';
import type { JudgeOptions } from './options.ts';
import type { CheckResult, TestedPair } from './verdict.ts';
import { mergeResults, unlessUnsupported, verdictOn } from './verdict.ts';

interface Pair {
  readonly pass: string | undefined;
  readonly before: Program;
  readonly after: Program;
  readonly unlinked: NonNullable<Finding['unlinked']>;
  readonly recorded?: readonly Program[];
}

function pairOf(pass: string | undefined, before: Program, after: Program, unlinked: Pair['unlinked']): Pair {
  const fn = withoutSharedAssumptions(after.fn, before.fn);
  return { pass, before, unlinked, after: fn === after.fn ? after : { fn, module: withFunctions(after.module, [fn]) } };
}

/** A pair under test. The reference is set up when it is first needed, which for most pairs is never. */
interface PairTest {
  readonly test: RefinementTest;
  readonly decide: Decide;
  readonly known: RecordedResults | undefined;
}

function testOf(
  { before, after, recorded }: Pair,
  inputs: Inputs,
  isModel: boolean,
  effort: Effort,
  budgetSteps: number,
): PairTest {
  let judge: Judge | undefined;
  let interpreter: Interpreter | undefined;
  const known = recorded && new RecordedResults(recorded, after, inputs.shape, isModel);
  return {
    known,
    test: new RefinementTest(() => judge?.steps ?? 0, effort, budgetSteps, inputs.exhaustive),
    decide(input: Input, maxSteps: number): Judgement {
      judge ??= new Judge(before, inputs.shape, isModel);
      interpreter ??= new Interpreter(after, inputs.shape);
      const judgement = judge[isModel ? 'judgeModel' : 'judge'](input, interpreter, maxSteps);
      return known?.excuse(input, judgement, maxSteps) ?? judgement;
    },
  };
}

/** Each program of the pairs, as the batch engine runs it. */
function compileAll(pairs: readonly Pair[], shape: InputShape): Map<Program, BatchProgram | undefined> {
  const programs = new Set(pairs.flatMap(({ before, after }) => [before, after]));
  return new Map([...programs].map((program) => [program, compileBatch(program, shape)]));
}

/** The quick way through every input, where they are to be tried and are too many for one batch. */
function fusedLoopFor(
  pairs: readonly Pair[],
  compiled: ReturnType<typeof compileAll>,
  { slots }: InputShape,
  { exhaustiveBits }: Effort,
): FusedLoop | undefined {
  if (exhaustiveBits < 32 || [...compiled.values()].includes(undefined)) return undefined;
  const programs = pairs.map(({ before, after }) => [compiled.get(before), compiled.get(after)] as ProgramPair);
  return FusedLoop.of(programs, slots);
}

/** A pass that only the reference can judge gets few inputs, and may have missed the one on which the two ends differ. */
function retryOnEachPass(tests: readonly PairTest[], { slots }: InputShape): void {
  const found = tests.map(({ test }) => test.summary().worst);
  const atEnds = found.pop();
  if (!atEnds || found.some(Boolean)) return;
  for (const { test, decide } of tests.slice(0, -1))
    test.examine(InputBatch.of(slots, [atEnds.input]), undefined, decide);
}

function runTests(
  pairs: readonly Pair[],
  inputs: Inputs,
  compiled: ReturnType<typeof compileAll>,
  isModel: boolean,
  effort: Effort,
): TestedPair[] {
  const budgetSteps = effort.budgetSteps / Math.min(pairs.length, 8);
  const tests = pairs.map((pair) => testOf(pair, inputs, isModel, effort, budgetSteps));
  for (const batch of inputs.batches) {
    const results = new Map<Program, BatchResult | undefined>();
    const resultOf = (program: Program): BatchResult | undefined => {
      if (!results.has(program)) results.set(program, compiled.get(program)?.run(batch, effort.maxSteps));
      return results.get(program);
    };
    for (const [index, { before, after }] of pairs.entries()) {
      const { test, decide, known } = tests[index];
      if (test.isOver) continue;
      const filterable = compiled.get(before) && compiled.get(after);
      const [old, actual] = filterable ? [resultOf(before), resultOf(after)] : [];
      const codes = old && actual && screen(old, actual);
      if (codes && actual) known?.clear(batch, codes, actual, effort.maxSteps);
      test.examine(batch, codes?.some((code) => code !== screening.unknown) ? codes : undefined, decide);
    }
    if (tests.every(({ test }) => test.isOver)) break;
  }
  retryOnEachPass(tests, inputs.shape);
  const allowance = { steps: effort.maxSteps };
  // Once one pass is wrong in a recorded way, the two ends may differ in any way.
  const counted =
    tests.length > 1 && tests.slice(0, -1).some(({ known }) => known?.wasUsed) ? tests.slice(0, -1) : tests;
  return counted.map(({ test, decide }, index) => {
    test.addAgreeing(inputs.cleared?.() ?? 0);
    test.retryLongInputs(allowance, decide);
    const { recorded: _, ...pair } = pairs[index];
    // A model is our own translation, so a finding must not show it as the compiler's work.
    const hidden = isModel && {
      model: pair.unlinked.after,
      after: undefined,
      unlinked: { before: pair.unlinked.before, after: undefined },
    };
    return { ...pair, ...hidden, tested: test.summary() };
  });
}

/**
 * Judges each stage against the one before it, and the last against the first, which `pipeline` names. A model gets no
 * poison, and is wrong only if all its choices are.
 */
export function judgeStages(
  original: Program,
  stages: readonly { readonly pass: string | undefined; readonly program: Program }[],
  pipeline: string | undefined,
  { effort, givenInputs, recorded, link = (program): Program => program }: JudgeOptions,
  isModel = false,
): CheckResult {
  return unlessUnsupported(() => {
    const given = [original, ...stages.map(({ program }) => program)];
    const programs = given.map(link);
    const between = (pass: string | undefined, from: number, to: number): Pair => ({
      ...pairOf(pass, programs[from], programs[to], { before: given[from], after: given[to] }),
      recorded: recorded?.map(
        (program) => pairOf(pass, programs[from], link(program), { before: given[from], after: program }).after,
      ),
    });
    const [first] = programs;
    programs.forEach(requireSupport);
    const accepted = new Set(recorded?.map(fingerprint));
    const pairs = stages.flatMap(({ pass, program }, index) =>
      recorded && accepted.has(fingerprint(program)) ? [] : [between(pass, index, index + 1)],
    );
    const passes = pairs.length;
    if (passes === 0) return { verdict: 'passed', inputs: 0 };
    if (passes > 1 && passes === stages.length) pairs.push(between(pipeline, 0, passes));
    const judgeOn = (inputs: Inputs, compiled = compileAll(pairs, inputs.shape)): CheckResult => {
      const tested = runTests(pairs, inputs, compiled, isModel, effort);
      return verdictOn(tested.slice(0, passes), tested[passes], inputs);
    };
    if (givenInputs) return mergeResults(givenInputs(first).map((inputs) => judgeOn(inputs)));
    const shape = inputShape(first);
    const compiled = compileAll(pairs, shape);
    const means = { filters: [...compiled.values()], poison: !isModel };
    const search = (used: Effort, fusedLoop?: FusedLoop): CheckResult =>
      judgeOn(searchedInputs(programs, shape, used, { ...means, fusedLoop }), compiled);
    const fusedLoop = fusedLoopFor(pairs, compiled, shape, effort);
    // The fused loop meets the inputs in no useful order, and cannot tell one that agrees from one that tests nothing.
    const sampled = fusedLoop && search({ ...effort, exhaustiveBits: 0 });
    return sampled?.verdict === 'mismatch'
      ? sampled
      : search(effort, sampled?.verdict === 'passed' ? fusedLoop : undefined);
  });
}
