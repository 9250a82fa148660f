import { rememberingLocally } from '../../interp/base/remembering.ts';
import { fingerprint } from '../../interp/ir/fingerprint.ts';
import { instructionsOf, type Program, type VectorUnit } from '../../interp/ir/module.ts';
import { withFixedLengths } from '../../interp/ir/vectors/fixed-length.ts';
import { dependsOnUnit } from '../../interp/ir/vectors/lengths.ts';
import { besideProof, type Effort, glancing } from '../../interp/refinement/effort.ts';
import type { FusedLoop } from '../../interp/refinement/fused-loop.ts';
import { severityOf, wrongNumberSeverity } from '../../interp/refinement/symptom.ts';
import type { InputBatch } from '../../interp/signature/inputs.ts';
import { withPoisonedBuffers } from '../../interp/signature/poisoned-buffers.ts';
import { linkedInTurn, requireJudgeable, withNewEffectsBlamed } from './blame.ts';
import { BlockCoverage } from './coverage.ts';
import { unlessFailed } from './failing-main.ts';
import { type Inputs, searchedInputs, searchedShape } from './input-source.ts';
import { inputsFromMain, longMain, startInputs, withoutTypeTags } from './main-run.ts';
import { withNewPromisesDoubted } from './new-promises.ts';
import type { JudgeOptions } from './options.ts';
import { compileAll, fusedLoopFor, type Pair, pairOf, runTests } from './pair-tests.ts';
import { type ProofByParts, restsOnAssumption } from './proof.ts';
import { proveByParts } from './proof-by-parts.ts';
import { RegionSearch } from './region-search.ts';
import { withSmallRegions } from './region-tests.ts';
import { inputsAtEachLength, isJudgedAgain, onEachUnit, unitsFor } from './vector-lengths.ts';
import type { CheckResult } from './verdict.ts';
import { findingsOf, mergeResults, unlessUnsupported, verdictOn } from './verdict.ts';

/** A function of so few instructions is tried in full as quickly as one of its regions. */
const fewInstructions = 8;

interface Parts {
  /** Whether each pass is proved by small regions, so that running the function only checks that proof. */
  readonly isProved: boolean;
  readonly prove: ProofByParts | undefined;
  readonly steer: (pair: Pair) => InputBatch | undefined;
}

/** What the regions of each pass add to a test on these inputs. */
function partsOf(pairs: readonly Pair[], inputs: Inputs, effort: Effort): Parts {
  const seeksProof = effort.limitSteps > 0;
  const small = withSmallRegions(effort);
  const quickProof = rememberingLocally((pair: Pair) => ({
    regions: seeksProof ? proveByParts(pair, small) : undefined,
  }));
  const prove: ProofByParts = (stage) =>
    quickProof(pairs[stage]).regions ?? (effort === small ? undefined : proveByParts(pairs[stage], effort));
  let search: RegionSearch | undefined;
  return {
    isProved:
      !inputs.exhaustive && pairs.every((pair) => quickProof(pair).regions !== undefined) && !restsOnAssumption(pairs),
    prove: seeksProof ? prove : undefined,
    steer(pair: Pair): InputBatch | undefined {
      if (inputs.exhaustive || !pairs.includes(pair) || quickProof(pair).regions !== undefined) return undefined;
      search ??= new RegionSearch(inputs.shape, effort);
      return search.inputsFor(pair);
    },
  };
}

type Filters = ReturnType<typeof compileAll>;

/** For a few inputs, which the reference runs sooner than the batch engine is set up. */
const unfiltered: Filters = new Map();

/** The verdict on the inputs that the search chooses. `single` are the pairs of one pass each. */
function searchAll(
  programs: readonly Program[],
  pairs: readonly Pair[],
  single: readonly Pair[],
  effort: Effort,
  isModel: boolean,
  judgeOn: (inputs: Inputs, compiled: Filters, parts?: Parts) => CheckResult,
): CheckResult {
  const shape = withPoisonedBuffers(searchedShape(programs, effort), programs);
  const compiled = compileAll(pairs, shape, isModel);
  const means = { filters: [...compiled.values()], poison: !isModel };
  const search = (used: Effort, forRegions: Effort, fusedLoop?: FusedLoop): CheckResult => {
    const inputs = searchedInputs(programs, shape, used, { ...means, fusedLoop });
    return judgeOn(inputs, compiled, isModel ? undefined : partsOf(single, inputs, forRegions));
  };
  const fusedLoop = fusedLoopFor(pairs, compiled, shape, effort);
  if (!fusedLoop) return search(effort, effort);
  // The fused loop meets the inputs in no useful order, and cannot tell one that agrees from one that tests nothing.
  const small = withSmallRegions(effort);
  const sampled = search(
    { ...effort, exhaustiveBits: 0 },
    instructionsOf(programs[0].fn).length > fewInstructions ? effort : small,
  );
  if (sampled.verdict === 'mismatch' || sampled.verdict === 'proved') return sampled;
  return search(effort, small, sampled.verdict === 'passed' ? fusedLoop : undefined);
}

type Stages = readonly { readonly pass: string | undefined; readonly program: Program }[];

/** The verdict where `link` fixes the lengths of vectors. With `onlyScalable`, other passes were judged before. */
function judgeLinked(
  original: Program,
  stages: Stages,
  pipeline: string | undefined,
  options: JudgeOptions,
  how: { readonly isModel: boolean; readonly link: (program: Program) => Program; readonly laterUnit?: VectorUnit },
): CheckResult {
  const { effort, ignored, givenInputs, recorded } = options;
  const { isModel, link, laterUnit } = how;
  // A model's blocks are those of our own translation.
  const last = isModel ? undefined : stages.at(-1)?.program;
  const coverage = last && new BlockCoverage(last.fn);
  const judged = unlessUnsupported((): CheckResult => {
    const given = [original, ...stages.map(({ program }) => program)];
    const main = givenInputs ? undefined : longMain(original, options);
    if (main?.ub) return { verdict: 'undecided', inputs: 1, reason: `the old program has UB: ${main.ub}` };
    const linked = (program: Program): Program => (main?.typeClash ? withoutTypeTags(link(program)) : link(program));
    const programs = linkedInTurn(given, linked);
    const between = (pass: string | undefined, from: number, to: number): Pair => ({
      ...pairOf(pass, programs[from], programs[to], { before: given[from], after: given[to] }),
      coverage: to === stages.length ? coverage : undefined,
      recorded: recorded?.map(
        (program) => pairOf(pass, programs[from], link(program), { before: given[from], after: program }).after,
      ),
    });
    const [first] = programs;
    requireJudgeable(programs);
    const accepted = new Set(recorded?.map(fingerprint));
    const open = [...stages.keys()].filter((index) => !(recorded && accepted.has(fingerprint(stages[index].program))));
    const isJudged = (from: number, to: number): boolean =>
      !laterUnit || isJudgedAgain(laterUnit, given[from], given[to]);
    const pairs = open
      .filter((index) => isJudged(index, index + 1))
      .map((index) => between(stages[index].pass, index, index + 1));
    const passes = pairs.length;
    if (passes === 0) return { verdict: 'passed', inputs: 0 };
    if (passes > 1 && open.length === stages.length && (!laterUnit?.splitsEvenly || isJudged(0, stages.length)))
      pairs.push({ ...between(pipeline, 0, stages.length), isOfEnds: true });
    const single = pairs.slice(0, passes);
    const judgeOn = (
      inputs: Inputs,
      compiled = compileAll(pairs, inputs.shape, isModel),
      parts?: Parts,
      chosen = pairs,
    ): CheckResult => {
      const used = parts?.isProved ? besideProof(effort) : effort;
      const tested = runTests(chosen, inputs, compiled, { effort: used, ignored, isModel, first, steer: parts?.steer });
      const verdict = verdictOn(tested.slice(0, passes), tested[passes], inputs, parts?.prove);
      const result = withNewEffectsBlamed(verdict, single);
      return isModel ? result : withNewPromisesDoubted(result, single);
    };
    if (givenInputs) return mergeResults(givenInputs(first).map((inputs) => judgeOn(inputs)));
    if (main) {
      const start = startInputs(first);
      const isCostly = pairs.length > passes && passes * main.steps > effort.budgetSteps;
      const atEnds = isCostly ? judgeOn(start, unfiltered, undefined, pairs.slice(passes)) : undefined;
      const isSettled = atEnds && (atEnds.verdict !== 'mismatch' || main.typeClash);
      const result = isSettled ? atEnds : judgeOn(start, unfiltered);
      if (result.verdict !== 'mismatch' || !main.typeClash) return unlessFailed(result, main.failure);
      return { verdict: 'undecided', inputs: 1, reason: `they differ, but the old program has UB: ${main.typeClash}` };
    }
    const searched = searchAll(programs, pairs, single, effort, isModel, judgeOn);
    const isPlain = findingsOf(searched).some(({ mismatch }) => severityOf(mismatch) >= wrongNumberSeverity);
    const real = isPlain
      ? []
      : inputsFromMain(original.module, first, options).map((each) => judgeOn(each, unfiltered));
    return mergeResults([searched, ...real]);
  });
  return coverage && judged.inputs > 0 ? { ...judged, blocks: coverage.count } : judged;
}

/**
 * Judges each stage against the one before it, and the last against the first, which `pipeline` names. A model gets no
 * poison, and is wrong only if all its choices are.
 */
export function judgeStages(
  original: Program,
  stages: Stages,
  pipeline: string | undefined,
  options: JudgeOptions,
  isModel = false,
): CheckResult {
  const { givenInputs } = options;
  const forms = [original, ...stages.map(({ program }) => program)];
  const linkFor =
    (unit: VectorUnit) =>
    (program: Program): Program =>
      withFixedLengths(options.link?.(program) ?? program, unit);
  if (!forms.some(dependsOnUnit))
    return judgeLinked(original, stages, pipeline, options, { isModel, link: linkFor({ vscale: 1 }) });
  return unlessUnsupported(() => {
    const units = unitsFor(forms, options.vscaleRange);
    const given =
      givenInputs &&
      inputsAtEachLength(
        units.map((unit) => linkFor(unit)(original)),
        givenInputs,
      );
    return onEachUnit(units, (unit, isFirst) => {
      const inputs = given?.[units.indexOf(unit)];
      if (inputs?.length === 0) return undefined;
      const how = { isModel, link: linkFor(unit), laterUnit: isFirst ? undefined : unit };
      const effort = unit.isFar && !inputs ? glancing(options.effort) : options.effort;
      return judgeLinked(
        original,
        stages,
        pipeline,
        { ...options, effort, givenInputs: inputs && ((): Inputs[] => inputs) },
        how,
      );
    });
  });
}
