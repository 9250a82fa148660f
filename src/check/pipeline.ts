import { Unsupported } from '../../interp/base/errors.ts';
import { type BatchProgram, type BatchResult, compileBatch } from '../../interp/batch/engine.ts';
import { withoutSharedAssumptions } from '../../interp/ir/float-environment.ts';
import { type Program, withFunctions } from '../../interp/ir/module.ts';
import { Interpreter } from '../../interp/reference/interpreter.ts';
import { FusedLoop, type ProgramPair } from '../../interp/refinement/fused-loop.ts';
import { Judge } from '../../interp/refinement/judge.ts';
import { screen } from '../../interp/refinement/screen.ts';
import { screening } from '../../interp/refinement/screening.ts';
import { requireSupport } from '../../interp/semantics/support.ts';
import { InputBatch } from '../../interp/signature/inputs.ts';
import { type InputShape, inputShape } from '../../interp/signature/shape.ts';
import type { Effort } from './effort.ts';
import type { Finding } from './finding.ts';
import { type Inputs, searchedInputs } from './input-source.ts';
import { type Court, Trial } from './refinement-test.ts';
import { doubtOf, type Ruling } from './verdict.ts';

export interface Stage {
  readonly pass: string | undefined;
  readonly program: Program;
}

export interface JudgeOptions {
  readonly effort: Effort;
  /** The user's own inputs, in place of the search. */
  readonly givenInputs?: (program: Program) => Inputs[];
  /** Gives bodies to functions that have none. */
  readonly link?: (program: Program) => Program;
  /** Whether the new program is a model of a target's code: it gets no poison, and is wrong only if all its choices are. */
  readonly modelled?: boolean;
  /** Leaves it to the caller to show a finding with its function alone, as that takes a start of the tool for each. */
  readonly unconfirmed?: boolean;
}

interface Pair {
  readonly pass: string | undefined;
  readonly before: Program;
  readonly after: Program;
  readonly unlinked: Finding['unlinked'];
}

function pairOf(pass: string | undefined, before: Program, after: Program, unlinked: Pair['unlinked']): Pair {
  const fn = withoutSharedAssumptions(after.fn, before.fn);
  return { pass, before, unlinked, after: fn === after.fn ? after : { fn, module: withFunctions(after.module, [fn]) } };
}

function courtFor({ before, after }: Pair, shape: InputShape, modelled: boolean): Court {
  const judge = new Judge(before, shape, modelled);
  const interpreter = new Interpreter(after, shape);
  return { judge, decide: (input, maxSteps) => judge[modelled ? 'judgeModel' : 'judge'](input, interpreter, maxSteps) };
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
function seekGuiltyPass(trials: readonly Trial[], { slots }: InputShape): void {
  const [passes, ends] = [trials.slice(0, -1), trials[trials.length - 1]];
  if (!ends.worst || passes.some(({ worst }) => worst)) return;
  for (const trial of passes) trial.examine(InputBatch.of(slots, [ends.worst.input]), undefined);
}

function runTrials(
  pairs: readonly Pair[],
  inputs: Inputs,
  compiled: ReturnType<typeof compileAll>,
  { effort, modelled = false }: JudgeOptions,
): Trial[] {
  const budgetSteps = effort.budgetSteps / Math.min(pairs.length, 8);
  const trials = pairs.map(
    (pair) => new Trial(() => courtFor(pair, inputs.shape, modelled), effort, budgetSteps, inputs.exhaustive),
  );
  for (const batch of inputs.batches) {
    const results = new Map<Program, BatchResult | undefined>();
    const resultOf = (program: Program): BatchResult | undefined => {
      if (!results.has(program)) results.set(program, compiled.get(program)?.run(batch, effort.maxSteps));
      return results.get(program);
    };
    for (const [index, { before, after }] of pairs.entries()) {
      if (trials[index].isOver) continue;
      const filterable = compiled.get(before) && compiled.get(after);
      const [old, actual] = filterable ? [resultOf(before), resultOf(after)] : [];
      const codes = old && actual && screen(old, actual);
      trials[index].examine(batch, codes?.some((code) => code !== screening.unknown) ? codes : undefined);
    }
    if (trials.every((trial) => trial.isOver)) break;
  }
  seekGuiltyPass(trials, inputs.shape);
  const allowance = { steps: effort.maxSteps };
  for (const trial of trials) {
    trial.agreed += inputs.cleared?.() ?? 0;
    trial.retryLongInputs(allowance);
  }
  return trials;
}

function rule(pairs: readonly Pair[], trials: readonly Trial[], { shape, exhaustive }: Inputs, stages: number): Ruling {
  const inputs = Math.max(...trials.map((trial) => trial.inputs));
  const changes = pairs.slice(0, stages).flatMap(({ pass }, index) => {
    const decided = trials[index].worst !== undefined || doubtOf(trials[index]) === undefined;
    return pass === undefined ? [] : [{ pass, decided }];
  });
  const found = pairs.map((pair, index): Finding[] =>
    trials[index].worst ? [{ ...pair, shape, ...trials[index].worst }] : [],
  );
  // The comparison of the ends adds nothing once a single pass is known to be wrong.
  const single = found.slice(0, stages).flat();
  const findings = single.length > 0 ? single : found.flat();
  if (findings.length > 0) return { verdict: 'mismatch', inputs, findings, changes };
  const skipped = Math.max(...trials.map((trial) => trial.skipped)) || undefined;
  const doubted = trials.slice(0, stages).findIndex((trial) => doubtOf(trial) !== undefined);
  if (doubted >= 0)
    return {
      verdict: 'undecided',
      inputs,
      skipped,
      changes,
      pass: pairs[doubted].pass,
      reason: doubtOf(trials[doubted]),
    };
  const closed = shape.slots.every(({ role }) => role === 'argument') && shape.objects.length === 0;
  const proved = exhaustive && closed && trials.slice(0, stages).every((trial) => trial.complete);
  return { verdict: proved ? 'proved' : 'passed', inputs, skipped, changes };
}

/** One ruling from those on several sets of the user's inputs. */
export function mergeRulings(rulings: readonly Ruling[]): Ruling {
  const deciding =
    rulings.find(({ verdict }) => verdict === 'mismatch') ?? rulings.find(({ verdict }) => verdict === 'undecided');
  return { ...(deciding ?? rulings[0]), inputs: rulings.reduce((total, { inputs }) => total + inputs, 0) };
}

/** Turns what an engine does not model into a verdict. */
export function unlessUnsupported(judge: () => Ruling): Ruling {
  try {
    return judge();
  } catch (error) {
    if (error instanceof Unsupported) return { verdict: 'unsupported', inputs: 0, reason: error.message };
    throw error;
  }
}

/** Judges each stage against the one before it, and the last against the first, which `pipeline` names. */
export function judgeStages(
  original: Program,
  stages: readonly Stage[],
  pipeline: string | undefined,
  options: JudgeOptions,
): Ruling {
  const { effort, givenInputs, link = (program): Program => program } = options;
  return unlessUnsupported(() => {
    const given = [original, ...stages.map(({ program }) => program)];
    const programs = given.map(link);
    const between = (pass: string | undefined, from: number, to: number): Pair =>
      pairOf(pass, programs[from], programs[to], { before: given[from], after: given[to] });
    const [first] = programs;
    programs.forEach(requireSupport);
    const pairs = stages.map(({ pass }, index) => between(pass, index, index + 1));
    if (stages.length > 1) pairs.push(between(pipeline, 0, stages.length));
    const judgeOn = (inputs: Inputs, compiled = compileAll(pairs, inputs.shape)): Ruling =>
      rule(pairs, runTrials(pairs, inputs, compiled, options), inputs, stages.length);
    if (givenInputs) return mergeRulings(givenInputs(first).map((inputs) => judgeOn(inputs)));
    const shape = inputShape(first);
    const compiled = compileAll(pairs, shape);
    const means = { filters: [...compiled.values()], poison: !options.modelled };
    const search = (used: Effort, fusedLoop?: FusedLoop): Ruling =>
      judgeOn(searchedInputs(programs, shape, used, { ...means, fusedLoop }), compiled);
    const fusedLoop = fusedLoopFor(pairs, compiled, shape, effort);
    // The fused loop meets the inputs in no useful order, and cannot tell one that agrees from one that tests nothing.
    const sampled = fusedLoop && search({ ...effort, exhaustiveBits: 0 });
    return sampled?.verdict === 'mismatch'
      ? sampled
      : search(effort, sampled?.verdict === 'passed' ? fusedLoop : undefined);
  });
}
