import { calleeName } from '../ir/instructions.ts';
import { isVisible, type Program } from '../ir/module.ts';
import { reachedInstructions } from '../ir/reach.ts';
import { laneTypes, type ScalarType } from '../ir/types.ts';
import { Chooser, Exploration } from '../reference/chooser.ts';
import { contractsThroughout } from '../reference/contraction.ts';
import { type Interpreter, interpreterFor } from '../reference/interpreter.ts';
import { Indeterminate, origins, peek } from '../reference/lanes.ts';
import { dependenceOn, type RunSettings, type Steering } from '../reference/machine.ts';
import { type RunOutcome, visibleLanes } from '../reference/outcome.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import { isThreadFunction } from '../semantics/threads.ts';
import type { Input } from '../signature/inputs.ts';
import type { InputShape } from '../signature/shape.ts';
import { withBoundedContraction } from './bounded-contraction.ts';
import { callWeight } from './call-weight.ts';
import { CallerMemory } from './caller-memory.ts';
import { ClosestBehaviour, openChoices } from './closest-behaviour.ts';
import { endedEarly } from './early-ending.ts';
import { FloatTrials, type RunChoices } from './float-trials.ts';
import { ignoresFrozenValues } from './frozen-values.ts';
import { isFromPtx } from './fusion-trials.ts';
import { allowsEachValue, type CallWeight, type Difference, type Match, matchOutcomes } from './match.ts';
import { matchEndings } from './promise-match.ts';

export interface Mismatch {
  readonly kind: 'mismatch';
  readonly differences: readonly Difference[];
  readonly before: RunOutcome;
  /** Its open choices are set to the behaviour that is wrong. */
  readonly after: RunOutcome;
  readonly ulps?: number;
  /**
   * Set if some behaviour of the new program is right. A plain run takes the first option of every choice, and shows
   * the mismatch unless it needs another.
   */
  readonly needs?: 'usual-choice' | 'other-choice';
  /** Set if the old program can give each of the new values, but not all of them in one run. */
  readonly isJoint?: true;
  /** Set if the old program's contractions were too many to list, and its values are bounds on them all. */
  readonly boundsContraction?: true;
}

export type Judgement =
  /** It is `complete` if every behaviour of the new program was looked at. */
  | { readonly kind: 'agree'; readonly complete: boolean; readonly ulps?: number }
  /** They differ in approximate values whose bounds decide nothing; or in estimates, by a `gross` amount. */
  | { readonly kind: 'open'; readonly gross?: Mismatch }
  /** The old program has UB or gives only poison. */
  | { readonly kind: 'vacuous' }
  | { readonly kind: 'undecided'; readonly reason: string }
  | { readonly kind: 'gave-up'; readonly side: 'old'; readonly reason: string }
  | { readonly kind: 'gave-up'; readonly side: 'new'; readonly reason: string; readonly oldSteps: number }
  | Mismatch;

/** How many runs one input may take to list a program's behaviours, and how many steps they may take together. */
const runsAllowed = { old: 600, doubtful: 24, new: 12, model: 48 } as const;
const explorationSteps = 100_000;
/** How many other options of the choices in one outcome of the new program are tried. */
const variationsTried = 64;
const choicesVaried = 4;

const runsFor = (limit: number, { steps }: RunOutcome): number =>
  Math.max(2, Math.min(limit, explorationSteps / (steps + 1)));

/** The old program's usual outcome, and a way to list all that could allow an outcome of the new one. */
interface OldBehaviours {
  readonly first: RunOutcome;
  readonly allowing: (actual: RunOutcome) => Exploration<RunOutcome>;
}

interface Calls {
  readonly weights: Map<string, CallWeight>;
  /** Whether the basic operations all have `contract`, and two of them could be fused. */
  readonly contracts: boolean;
}

function callsOf(program: Program): Calls {
  const weights = new Map<string, CallWeight>();
  for (const instruction of reachedInstructions(program)) {
    const name = instruction.op === 'call' ? calleeName(instruction) : undefined;
    const declaration = name === undefined ? undefined : program.module.functions.get(name);
    if (instruction.op !== 'call' || name === undefined || declaration?.blocks.length || isThreadFunction(name))
      continue;
    const attributes = [...instruction.site.attributes, ...(declaration?.attributes ?? [])];
    if (weights.get(name) !== 'ignored') weights.set(name, callWeight(name, attributes));
  }
  return { weights, contracts: contractsThroughout(program) };
}

/** Values from the input and the new outcome, since a pass that picks a value for an undef mostly picks one of those. */
function hintsFrom(input: Input, actual: RunOutcome): bigint[] {
  const values = [...visibleLanes(actual).map(peek), ...input].filter((value) => typeof value === 'bigint');
  return [...new Set(values)].slice(0, 12);
}

/** Sets the outcome to each of its behaviours in turn: the first, then with one choice changed. */
function* variations(outcome: RunOutcome): Generator<boolean> {
  yield true;
  const open = openChoices(outcome);
  let tried = 0;
  for (const [choice, count] of open) {
    for (choice.taken = 1; choice.taken < count; choice.taken++) yield tried++ < variationsTried;
    choice.taken = -1;
  }
}

/** Decides, one input at a time, whether what a new program does is something that the old one may do. */
export class Judge {
  readonly before: Interpreter;
  /** The steps of all runs so far. */
  steps = 0;
  /** False if the old program may have lost a `llvm.loop.mustprogress`, so that its endless loops prove nothing. */
  keepsLoops = true;
  private readonly trials: FloatTrials;
  private readonly resultTypes: readonly ScalarType[];
  private readonly calls: Calls;
  /** The calls of the old program's first run on the input at hand. */
  private followed: RunOutcome['calls'] | undefined;
  private readonly callerMemory: CallerMemory;
  private readonly ownNans: RunSettings['ownNans'];
  private bounded: Judge | undefined;
  /** A compiler that fused everything on one input does so on the next. */
  private triesFusedFirst = false;
  private readonly weigh = (callee: string): CallWeight => this.calls.weights.get(callee) ?? 'doubtful';

  constructor(
    before: Program,
    shape: InputShape,
    ownNans: RunSettings['ownNans'] = false,
    seeksProof = (): boolean => false,
  ) {
    this.ownNans = ownNans;
    this.trials = new FloatTrials(seeksProof, ownNans);
    this.before = interpreterFor(before, shape);
    this.resultTypes = laneTypes(shape.resultType);
    this.calls = callsOf(before);
    this.callerMemory = new CallerMemory(this.before);
  }

  runOld(input: Input, maxSteps: number, choices: RunChoices = {}): RunOutcome {
    return this.counted(this.before.run(input, this.trials.settingsFor(this.before.program, 'old', maxSteps, choices)));
  }

  /** Judges every behaviour of a new program, as far as they can be listed. */
  judge(input: Input, after: Interpreter, maxSteps: number): Judgement {
    return this.despiteContractions(
      () => this.trials.judge(() => this.tryProgram(input, after, maxSteps), false),
      (bounded) => bounded.judge(input, after, maxSteps),
    );
  }

  /** Judges outcomes that were observed on a back end. */
  judgeOutcomes(input: Input, outcomes: readonly RunOutcome[], maxSteps: number): Judgement {
    return this.despiteContractions(
      () => this.trials.judge(() => this.tryOutcomes(input, this.oldBehaviours(input, maxSteps), outcomes), true),
      (bounded) => bounded.judgeOutcomes(input, outcomes, maxSteps),
    );
  }

  /** Judges a model of a target's code. The target may make any of its choices, so all must be wrong for a mismatch. */
  judgeModel(input: Input, after: Interpreter, maxSteps: number): Judgement {
    const trial = (): Judgement => this.tryModel(input, after, maxSteps);
    return this.despiteContractions(
      () =>
        isFromPtx(this.before.program) ? this.trials.judgePtx(trial, after.program) : this.trials.judge(trial, true),
      (bounded) =>
        bounded.judgeModel(input, interpreterFor(withBoundedContraction(after.program), after.shape), maxSteps),
    );
  }

  /** Where the ways to fuse are too many to list, the likeliest may still be right, or bounds may show that none is. */
  private despiteContractions(listing: () => Judgement, byBounds: (bounded: Judge) => Judgement): Judgement {
    const { program, shape } = this.before;
    const allFused = (): Judgement | undefined => {
      const fused = isFromPtx(program) ? undefined : this.trials.fusing({ old: 'always' }, listing);
      this.triesFusedFirst = fused?.kind === 'agree';
      return fused?.kind === 'agree' ? { ...fused, complete: false } : undefined;
    };
    const triedFused = this.triesFusedFirst;
    const judgement = (triedFused && allFused()) || listing();
    if (judgement.kind !== 'undecided' || !judgement.reason.endsWith('too many behaviours to list')) return judgement;
    if (withBoundedContraction(program) === program) return judgement;
    const fused = !triedFused && allFused();
    if (fused) return fused;
    this.bounded ??= new Judge(withBoundedContraction(program), shape, this.ownNans);
    this.bounded.steps = 0;
    const found = byBounds(this.bounded);
    this.steps += this.bounded.steps;
    return found.kind === 'mismatch' ? { ...found, boundsContraction: true } : judgement;
  }

  private tryProgram(input: Input, after: Interpreter, maxSteps: number): Judgement {
    // Where the old program may fuse everywhere, `contract` is new nowhere.
    const fuses = !this.calls.contracts;
    const settingsWith = (chooser: Chooser): RunSettings =>
      this.trials.settingsFor(after.program, 'new', maxSteps, { chooser, fuses, followed: this.followed });
    const explore = (): Exploration<RunOutcome> =>
      new Exploration(
        (chooser) => this.counted(after.run(input, settingsWith(chooser))),
        (first) => runsFor(runsAllowed.new, first),
      );
    const outcomes = explore();
    const old = this.oldBehaviours(input, maxSteps);
    // UB excuses only what follows the last call that may end the run.
    const ended = old.first.kind === 'ub' && endedEarly(old.first, this.weigh);
    if (ended) {
      const early = this.tryOutcomes(input, this.oldBehaviours(input, maxSteps, ended), explore(), after);
      return early.kind === 'mismatch' ? early : { kind: 'vacuous' };
    }
    const judgement = this.tryOutcomes(input, old, outcomes, after);
    return judgement.kind === 'agree' && !outcomes.complete ? { ...judgement, complete: false } : judgement;
  }

  /** Judges outcomes that the new program certainly has. As a rule, only the first can make the input `undecided`. */
  private tryOutcomes(
    input: Input,
    { first, allowing }: OldBehaviours,
    outcomes: Iterable<RunOutcome>,
    after?: Interpreter,
  ): Judgement {
    if (first.kind === 'ub') return { kind: 'vacuous' };
    // It stopped at something that is not modelled, and not at a limit.
    if (first.doubt && first.doubt === first.reason) return { kind: 'undecided', reason: first.doubt };
    if (first.endless && after && this.keepsLoops) return judgeEndless(first, outcomes, allowing);
    if (first.kind === 'gave-up') return { kind: 'gave-up', side: 'old', reason: first.reason ?? '' };
    let allowed: Exploration<RunOutcome> | undefined;
    let usual: Judgement | undefined;
    let complete = true;
    for (const actual of outcomes) {
      if (actual.kind === 'gave-up' && !usual)
        return { kind: 'gave-up', side: 'new', reason: actual.reason ?? '', oldSteps: first.steps };
      const isPlain = !allowed;
      allowed ??= allowing(actual);
      for (const withinBudget of variations(actual)) {
        const judgement = withinBudget && actual.kind !== 'gave-up' ? this.judgeBehaviour(allowed, actual) : undefined;
        if (judgement?.kind === 'mismatch') {
          if (usual) return { ...judgement, needs: 'other-choice' };
          return this.isWrongThroughout(allowed, actual) ? judgement : { ...judgement, needs: 'usual-choice' };
        }
        usual ??= judgement;
        if (judgement?.kind === 'undecided' && usual?.kind === 'agree' && ignoresFrozenValues(allowed))
          usual = judgement;
        complete &&= judgement?.kind === 'agree' && !actual.guessed;
        if (!judgement) break;
      }
      const excess = after && this.judgeUses(input, first, allowed, actual, after);
      if (excess?.kind === 'mismatch') return isPlain ? excess : { ...excess, needs: 'other-choice' };
      if (excess && usual?.kind !== 'undecided') usual = excess;
    }
    if (usual?.kind !== 'agree') return (!first.isSpoilt && usual) || { kind: 'vacuous' };
    return givesOnlyPoison(first) || first.isSpoilt
      ? { kind: 'vacuous' }
      : complete
        ? usual
        : { kind: 'agree', complete, ulps: usual.ulps };
  }

  /** Whether an outcome that is wrong stays so with other options for its first few choices. It is left as it was. */
  private isWrongThroughout(allowed: Exploration<RunOutcome>, actual: RunOutcome): boolean {
    if (!actual.settings) return true;
    return [...openChoices(actual)].slice(0, choicesVaried).every(([choice, count]) => {
      let isWrong = true;
      for (choice.taken = 1; isWrong && choice.taken < count; choice.taken++)
        isWrong = this.judgeBehaviour(allowed, actual).kind === 'mismatch';
      choice.taken = -1;
      return isWrong;
    });
  }

  private tryModel(input: Input, after: Interpreter, maxSteps: number): Judgement {
    if (input.includes('poison')) return { kind: 'vacuous' };
    const { first, allowing } = this.oldBehaviours(input, maxSteps);
    if (first.kind === 'ub' || givesOnlyPoison(first) || first.isSpoilt) return { kind: 'vacuous' };
    if (first.kind === 'gave-up') return { kind: 'gave-up', side: 'old', reason: first.reason ?? '' };
    const settings = this.trials.modelSettings(maxSteps);
    let choices = 0;
    const outcomes = new Exploration(
      (chooser) => {
        const outcome = this.counted(after.run(input, { ...settings, chooser, followed: first.calls }));
        choices += chooser.trail.length;
        return outcome;
      },
      (usual) => runsFor(runsAllowed.model, usual),
    );
    let allowed: Exploration<RunOutcome> | undefined;
    let verdict: Judgement | undefined;
    for (const actual of outcomes) {
      if (actual.kind === 'gave-up')
        return { kind: 'gave-up', side: 'new', reason: actual.reason ?? '', oldSteps: first.steps };
      // The values that the old program is given for an undef come from the outcome that it must explain.
      if (!allowed || first.guessed) allowed = allowing(actual);
      const closest = new ClosestBehaviour(actual);
      const seek = (old: RunOutcome): Match => closest.seek(() => this.match(old, actual));
      const matched = this.judgeBehaviour(allowed, actual, seek);
      const judgement =
        (matched.kind !== 'mismatch' && this.judgeUses(input, first, allowed, actual, after)) || matched;
      if (judgement.kind === 'agree')
        return { ...judgement, complete: judgement.complete && choices === 0 && closest.isOnly };
      if (judgement.kind === 'open') return judgement;
      if (judgement.kind === 'mismatch') seek(judgement.before);
      if (!verdict || (verdict.kind === 'mismatch' && judgement.kind !== 'mismatch')) verdict = judgement;
      if (verdict.kind !== 'mismatch' && first.doubt) break;
    }
    if (verdict && (verdict.kind !== 'mismatch' || outcomes.complete)) return verdict;
    return { kind: 'undecided', reason: 'the model has too many behaviours to list' };
  }

  /** Whether the old program gives just this behaviour, and not merely poison or UB that would allow any. */
  reproduces(input: Input, { before, after }: Mismatch, maxSteps: number, steer?: () => Steering): boolean {
    const poisoned = (outcome: RunOutcome): number =>
      visibleLanes(outcome).filter((lane) => peek(lane) === POISON).length;
    const outcomes = new Exploration(
      (chooser) => this.runOld(input, maxSteps, { chooser, followed: before.calls, steering: steer?.() }),
      (first) => runsFor(runsAllowed.doubtful, first),
    );
    for (const old of outcomes) {
      if (old.kind !== after.kind || poisoned(old) > poisoned(before)) continue;
      const { differences, doubt, approximate } = this.match(old, after);
      const isApart = approximate && approximate.ulps + approximate.wide > 0;
      if (differences.length === 0 && !doubt && !isApart) return true;
    }
    return false;
  }

  private oldBehaviours(input: Input, maxSteps: number, followed?: RunOutcome['calls']): OldBehaviours {
    const firstChooser = new Chooser();
    const first = this.runOld(input, maxSteps, { chooser: firstChooser, followed });
    this.followed = first.calls;
    const settled = !first.guessed && firstChooser.trail.length === 0;
    const allowing = (actual: RunOutcome): Exploration<RunOutcome> => {
      const hints = first.guessed ? hintsFrom(input, actual) : undefined;
      return new Exploration(
        (chooser) => (settled ? first : this.runOld(input, maxSteps, { chooser, hints, followed: first.calls })),
        () => runsFor(first.doubt ? runsAllowed.doubtful : runsAllowed.old, first),
      );
    };
    return { first, allowing };
  }

  /** Undefined unless the outcome counts on memory that no behaviour of the old program needs. */
  private judgeUses(
    input: Input,
    first: RunOutcome,
    allowed: Exploration<RunOutcome>,
    actual: RunOutcome,
    after: Interpreter,
  ): Judgement | undefined {
    const excess = (olds: readonly RunOutcome[]): string | undefined =>
      this.callerMemory.excess(input, olds, actual, after.program.module);
    const olds = actual.kind !== 'ub' && excess([first]) ? [...allowed] : undefined;
    const reason = olds?.every(({ kind }) => kind !== 'ub') ? excess(olds) : undefined;
    if (!olds || reason === undefined) return undefined;
    const doubted = [actual, ...olds].find(({ doubt, kind }) => doubt !== undefined || kind === 'gave-up');
    if (doubted?.doubt === dependenceOn('unbounded')) return { kind: 'open' };
    if (doubted || !allowed.complete)
      return { kind: 'undecided', reason: doubted?.doubt ?? 'the old program has too many behaviours to list' };
    const differences = [{ kind: 'ub', reason } as const];
    return { kind: 'mismatch', differences, before: first, after: { ...actual, kind: 'ub', reason } };
  }

  private match(old: RunOutcome, actual: RunOutcome): Match {
    if (actual.kind === 'ub') return { differences: [{ kind: 'ub', reason: actual.reason ?? '' }], doubt: undefined };
    const { globals } = this.before.program.module;
    const declares = (object: string): boolean => {
      const global = globals.get(object.slice(1));
      return global !== undefined && isVisible(global);
    };
    return matchOutcomes(old, actual, this.resultTypes, this.weigh, declares);
  }

  private judgeBehaviour(
    allowed: Exploration<RunOutcome>,
    actual: RunOutcome,
    matchWith = (old: RunOutcome): Match => this.match(old, actual),
  ): Judgement {
    let doubt = actual.doubt;
    let mismatch: Mismatch | undefined;
    let estimate: Mismatch | undefined;
    const matches: Match[] = [];
    for (const old of allowed) {
      if (old.kind === 'ub') return { kind: 'agree', complete: true };
      doubt ??= old.kind === 'gave-up' ? old.reason : old.doubt;
      if (old.kind === 'gave-up') continue;
      const match = matchWith(old);
      matches.push(match);
      const { gross = [], wide = 0, inside = 0, ulps } = match.approximate ?? {};
      const differences = match.differences.length > 0 ? match.differences : gross;
      const found: Mismatch = { kind: 'mismatch', differences, before: old, after: actual, ulps };
      if (match.differences.length > 0 && old.narrowed !== 'by-estimate') mismatch ??= found;
      else if (match.doubt) doubt ??= match.doubt;
      else if (differences.length > 0) estimate ??= found;
      else if (wide > 0 && wide >= inside) return { kind: 'open' };
      else return judgeFreedom(old, actual, match);
    }
    if (doubt === dependenceOn('unbounded')) return { kind: 'open' };
    const unknownCall = actual.calls.find(({ callee }) => !this.calls.weights.has(callee));
    if (unknownCall) doubt ??= `only the new program calls @${unknownCall.callee}, which has no body`;
    if (!allowed.complete) doubt ??= 'the old program has too many behaviours to list';
    if (doubt === undefined && estimate) return { kind: 'open', gross: estimate };
    if (doubt !== undefined || !mismatch) return { kind: 'undecided', reason: doubt ?? '' };
    return allowsEachValue(matches) ? { ...mismatch, isJoint: true } : mismatch;
  }

  private counted(outcome: RunOutcome): RunOutcome {
    this.steps += outcome.steps;
    return outcome;
  }
}

/** An endless loop that promises no progress must stay one. */
function judgeEndless(
  first: RunOutcome,
  [actual]: Iterable<RunOutcome>,
  allowing: (actual: RunOutcome) => Exploration<RunOutcome>,
): Judgement {
  const allowed = allowing(actual);
  const isCertain = [...allowed].every(({ endless, doubt }) => endless && !doubt) && allowed.complete && !actual.doubt;
  const isSilent = ({ calls, volatiles, output }: RunOutcome): boolean =>
    calls.length === 0 && !volatiles?.length && !output?.length;
  if (isCertain && actual.endless && isSilent(first) && isSilent(actual)) return { kind: 'agree', complete: false };
  const difference =
    actual.kind === 'ub' ? ({ kind: 'ub', reason: actual.reason ?? '' } as const) : matchEndings(first, actual);
  if (!isCertain || !difference) return { kind: 'gave-up', side: 'old', reason: first.reason ?? '' };
  return { kind: 'mismatch', differences: [difference], before: first, after: actual };
}

function givesOnlyPoison({ lanes, calls, memory }: RunOutcome): boolean {
  const onlyPoison = lanes.length > 0 && lanes.every((lane) => lane === POISON);
  return onlyPoison && calls.length === 0 && memory.changedAllocations().length === 0;
}

function hasPoison({ lanes, memory }: RunOutcome): boolean {
  const stored = memory.changedAllocations().flatMap((object) => memory.bytesOf(object).pieces(0, object.sizeBytes));
  return lanes.includes(POISON) || stored.some(({ lane }) => lane === POISON);
}

/** The behaviours agree, but the new program may have approximate ones that the old does not. */
function judgeFreedom(old: RunOutcome, actual: RunOutcome, { approximate }: Match): Judgement {
  const isIndeterminate = (outcome: RunOutcome, origin?: string): boolean =>
    visibleLanes(outcome).some((lane) => lane instanceof Indeterminate && lane.origin === (origin ?? lane.origin));
  const ulps = approximate && approximate.inside > 0 ? approximate.ulps : undefined;
  if (!isIndeterminate(actual)) return { kind: 'agree', complete: !old.narrowed && !approximate, ulps };
  const isNew =
    approximate?.hasNewLicence || (isIndeterminate(actual, 'rewrite') && !isIndeterminate(old) && !hasPoison(old));
  if (isNew && !old.doubt && !old.narrowed)
    return { kind: 'undecided', reason: `only the new program's result depends on ${origins.rewrite}` };
  return { kind: 'agree', complete: false, ulps };
}
