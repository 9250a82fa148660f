import { hasKnownMeaning, memoryWritten, workItemQuery } from '../callees.ts';
import type { Input } from '../inputs.ts';
import { hasAttribute } from '../ir/attributes.ts';
import { calleeName } from '../ir/instructions.ts';
import { instructionsOf, isVisible, type Program } from '../ir/module.ts';
import { reachedBy } from '../ir/reach.ts';
import { laneTypes, type ScalarType } from '../ir/types.ts';
import type { InputShape } from '../shape.ts';
import { Chooser, Exploration } from './chooser.ts';
import { Interpreter } from './interpreter.ts';
import { POISON } from './lane-semantics.ts';
import { origins, Pending, peek, sampleOf, Vague } from './lanes.ts';
import type { RunSettings } from './machine.ts';
import { type CallWeight, type Difference, type Match, matchOutcomes } from './match.ts';
import { type Outcome, visibleLanes } from './outcome.ts';

export interface Mismatch {
  readonly kind: 'mismatch';
  readonly differences: readonly Difference[];
  readonly before: Outcome;
  /** Its open choices are set to the behaviour that is wrong. */
  readonly after: Outcome;
}

export type Judgement =
  /** It is `complete` if every behaviour of the new program was looked at. */
  | { readonly kind: 'agree'; readonly complete: boolean }
  /** The old program has UB or gives only poison. */
  | { readonly kind: 'vacuous' }
  | { readonly kind: 'undecided'; readonly reason: string }
  | { readonly kind: 'gave-up'; readonly side: 'old' | 'new'; readonly reason: string }
  | Mismatch;

/** How many runs one input may take to list a program's behaviours, and how many steps they may take together. */
const runsAllowed = { old: 600, hopeless: 24, new: 12 } as const;
const explorationSteps = 100_000;
/** How many other options of the choices in one outcome of the new program are tried. */
const variationsTried = 64;

const runsFor = (limit: number, { steps }: Outcome): number =>
  Math.max(2, Math.min(limit, explorationSteps / (steps + 1)));

interface Calls {
  readonly weights: Map<string, CallWeight>;
  /** Whether both a multiplication and an addition have `contract`. */
  readonly contracts: boolean;
}

function survey(program: Program): Calls {
  const weights = new Map<string, CallWeight>();
  const contracted = new Set<string>();
  for (const instruction of reachedBy(program).functions.flatMap(instructionsOf)) {
    const { op, flags } = instruction;
    if (flags.includes('contract')) contracted.add(op === 'fsub' ? 'fadd' : op === 'fdiv' ? 'fmul' : op);
    const name = instruction.op === 'call' ? calleeName(instruction) : undefined;
    const declaration = name === undefined ? undefined : program.module.functions.get(name);
    if (instruction.op !== 'call' || name === undefined || declaration?.blocks.length || workItemQuery(name)) continue;
    const attributes = [...instruction.site.attributes, ...(declaration?.attributes ?? [])];
    const written = hasAttribute(attributes, 'noreturn') ? 'anything' : memoryWritten(attributes);
    const droppable = written === 'arguments' || hasKnownMeaning(name, attributes);
    if (weights.get(name) !== 'ignored')
      weights.set(name, written === 'nothing' ? 'ignored' : droppable ? 'doubtful' : 'result');
  }
  return { weights, contracts: contracted.has('fmul') && contracted.has('fadd') };
}

/** Values from the input and the new outcome, since a pass that picks a value for an undef mostly picks one of those. */
function hintsFrom(input: Input, actual: Outcome): bigint[] {
  const values = [...visibleLanes(actual).map(peek), ...input].filter((value) => typeof value === 'bigint');
  return [...new Set(values)].slice(0, 12);
}

/** Sets the outcome to each of its behaviours in turn: the first, then with one choice changed. */
function* variations(outcome: Outcome): Generator<boolean> {
  yield true;
  const open = new Map(
    visibleLanes(outcome)
      .map(sampleOf)
      .flatMap((lane) =>
        lane instanceof Pending && lane.choice.taken < 0 ? [[lane.choice, lane.options.length]] : [],
      ),
  );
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
  private readonly resultTypes: readonly ScalarType[];
  private readonly calls: Calls;
  private readonly ownNans: boolean;

  constructor(before: Program, shape: InputShape, ownNans = false) {
    this.before = new Interpreter(before, shape);
    this.resultTypes = laneTypes(shape.resultType);
    this.calls = survey(before);
    this.ownNans = ownNans;
  }

  runOld(input: Input, maxSteps: number, settings: Partial<RunSettings> = {}): Outcome {
    const { ownNans } = this;
    return this.counted(
      this.before.run(input, { side: 'old', chooser: new Chooser(), maxSteps, ownNans, ...settings }),
    );
  }

  /** Judges every behaviour of a new program, as far as they can be listed. */
  judge(input: Input, after: Interpreter, maxSteps: number): Judgement {
    // Passes move `contract` about freely, so fusing is held against the new program only if the old one has no such pair.
    const settings = { side: 'new', maxSteps, fuses: !this.calls.contracts } as const;
    const outcomes = new Exploration(
      (chooser) => this.counted(after.run(input, { ...settings, chooser })),
      (first) => runsFor(runsAllowed.new, first),
    );
    const judgement = this.judgeOutcomes(input, outcomes, maxSteps);
    return judgement.kind === 'agree' && !outcomes.complete ? { kind: 'agree', complete: false } : judgement;
  }

  /** Judges outcomes that the new program certainly has. Only the first can make the input `undecided`. */
  judgeOutcomes(input: Input, outcomes: Iterable<Outcome>, maxSteps: number): Judgement {
    const firstChooser = new Chooser();
    const first = this.runOld(input, maxSteps, { chooser: firstChooser });
    if (first.kind === 'ub') return { kind: 'vacuous' };
    if (first.kind === 'gave-up') return { kind: 'gave-up', side: 'old', reason: first.reason ?? '' };
    let allowed: Exploration<Outcome> | undefined;
    let usual: Judgement | undefined;
    let complete = true;
    for (const actual of outcomes) {
      if (actual.kind === 'gave-up' && !usual) return { kind: 'gave-up', side: 'new', reason: actual.reason ?? '' };
      const hints = !allowed && first.guessed ? hintsFrom(input, actual) : undefined;
      const settled = !first.guessed && firstChooser.trail.length === 0;
      allowed ??= new Exploration(
        (chooser) => (settled ? first : this.runOld(input, maxSteps, { chooser, hints })),
        () => runsFor(first.doubt ? runsAllowed.hopeless : runsAllowed.old, first),
      );
      for (const withinBudget of variations(actual)) {
        const judgement = withinBudget && actual.kind !== 'gave-up' ? this.judgeBehaviour(allowed, actual) : undefined;
        if (judgement?.kind === 'mismatch') return judgement;
        usual ??= judgement;
        complete &&= judgement?.kind === 'agree' && !actual.guessed;
        if (!judgement) break;
      }
    }
    if (usual?.kind !== 'agree') return usual ?? { kind: 'vacuous' };
    const onlyPoison = first.lanes.length > 0 && first.lanes.every((lane) => lane === POISON);
    if (onlyPoison && first.calls.length === 0 && first.memory.changedRegions().length === 0)
      return { kind: 'vacuous' };
    return { kind: 'agree', complete: complete && usual.complete };
  }

  /** Whether the old program gives just this behaviour, and not merely poison or UB that would allow any. */
  reproduces(input: Input, { before, after }: Mismatch, maxSteps: number): boolean {
    const poisoned = (outcome: Outcome): number => visibleLanes(outcome).filter((lane) => peek(lane) === POISON).length;
    const outcomes = new Exploration(
      (chooser) => this.runOld(input, maxSteps, { chooser }),
      (first) => runsFor(runsAllowed.hopeless, first),
    );
    for (const old of outcomes) {
      if (old.kind !== after.kind || poisoned(old) > poisoned(before)) continue;
      const { differences, doubt } = this.match(old, after);
      if (differences.length === 0 && !doubt) return true;
    }
    return false;
  }

  private match(old: Outcome, actual: Outcome): Match {
    if (actual.kind === 'ub') return { differences: [{ kind: 'ub', reason: actual.reason ?? '' }], doubt: undefined };
    const { globals } = this.before.program.module;
    const declares = (object: string): boolean => {
      const global = globals.get(object.slice(1));
      return global !== undefined && isVisible(global);
    };
    const weigh = (callee: string): CallWeight => this.calls.weights.get(callee) ?? 'doubtful';
    return matchOutcomes(old, actual, this.resultTypes, weigh, declares);
  }

  private judgeBehaviour(allowed: Exploration<Outcome>, actual: Outcome): Judgement {
    let doubt = actual.doubt;
    let mismatch: Mismatch | undefined;
    for (const old of allowed) {
      if (old.kind === 'ub') return { kind: 'agree', complete: true };
      doubt ??= old.kind === 'gave-up' ? old.reason : old.doubt;
      if (old.kind === 'gave-up') continue;
      const match = this.match(old, actual);
      if (match.differences.length > 0)
        mismatch ??= { kind: 'mismatch', differences: match.differences, before: old, after: actual };
      else if (match.doubt) doubt ??= match.doubt;
      else return judgeFreedom(old, actual);
    }
    const stranger = actual.calls.find(({ callee }) => !this.calls.weights.has(callee));
    if (stranger) doubt ??= `only the new program calls @${stranger.callee}, which has no body`;
    if (!allowed.complete) doubt ??= 'the old program has too many behaviours to list';
    return doubt === undefined && mismatch ? mismatch : { kind: 'undecided', reason: doubt ?? '' };
  }

  private counted(outcome: Outcome): Outcome {
    this.steps += outcome.steps;
    return outcome;
  }
}

/** The behaviours agree, but the new program may have approximate ones that the old does not. */
function judgeFreedom(old: Outcome, actual: Outcome): Judgement {
  const approximate = (outcome: Outcome, origin?: string): boolean =>
    visibleLanes(outcome).some((lane) => lane instanceof Vague && lane.origin === (origin ?? lane.origin));
  if (!approximate(actual)) return { kind: 'agree', complete: true };
  const invented = actual.lanes.some(
    (lane, index) => lane instanceof Vague && lane.origin === 'rewrite' && typeof old.lanes[index] === 'bigint',
  );
  if (
    !old.doubt &&
    (invented || (approximate(actual, 'rewrite') && !approximate(old) && !old.lanes.includes(POISON)))
  ) {
    return { kind: 'undecided', reason: `only the new program's result depends on ${origins.rewrite}` };
  }
  return { kind: 'agree', complete: false };
}
