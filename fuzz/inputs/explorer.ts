import type { Program } from '../../interp/ir/module.ts';
import type { Input, InputValue } from '../../interp/signature/inputs.ts';
import type { InputShape } from '../../interp/signature/shape.ts';
import type { Control } from './controls.ts';
import { FastRandom } from './fast-random.ts';
import type { FoundPath } from './fitting.ts';
import { writeNumber } from './numbers.ts';
import { factsOf } from './program-facts.ts';
import { Sampler } from './sampler.ts';
import { packSections } from './sections.ts';
import { type Setting, uniformSettings, varySettings, withValue } from './settings.ts';
import type { IdSetting } from './thread-ids.ts';
import { roomLevels, type Trial, type TrialLimits, Trials } from './trials.ts';

export interface TrialBudget {
  /** The limit of one run, and what the search for the edges of one program may cost. */
  readonly maxSteps: number;
  readonly budgetSteps: number;
}

/** The first run gets so many steps, and so many times more for as long as it gets further into some buffer. */
const firstRun = { steps: 100_000, growth: 10 } as const;
/** A later run may take a few times the first one's steps, and some more for each unit of its longest length. */
const laterRun = { factor: 4, steps: 30_000, stepsPerUnit: 80 } as const;
/** The first form may take so many times the steps of a vectorised one, up to so many. */
const patience = { factor: 128, steps: 300_000 } as const;
/** A trial that takes a new edge is not counted against the budget, until so many budgets are spent. */
const mostBudgets = 6;
const sampledContents = 12;
/** For the trials of launches: first a length at which the threads of two warps all have work. */
const launchLengths = [128, 32, 8, 2, 1, -1];
const launchShare = 4;
const mostCounts = 3;

const furthestIn = ({ extents }: Trial): number =>
  [...extents.values()].reduce((total, { beforeBytes, afterBytes }) => total + beforeBytes + afterBytes, 0);

/** One form of the function, and the edges of it that some path takes. */
class Form {
  readonly trials: Trials;
  readonly taken = new Set<number>();
  readonly tried = new Map<string, Trial>();

  constructor(program: Program, shape: InputShape) {
    this.trials = new Trials(program, shape);
  }

  get isCovered(): boolean {
    return this.taken.size === this.trials.edgeCount;
  }
}

/** Finds settings of a function's controls that together take every edge of its forms, and on which the first has no UB. */
export class Explorer {
  readonly found = new Map<string, FoundPath>();
  private readonly shape: InputShape;
  private readonly controls: readonly Control[];
  private readonly options: TrialBudget;
  private readonly first: Form;
  private readonly rng = new FastRandom(1);
  private readonly contents: readonly Input[];
  private readonly parents: Setting[] = [];
  private base: Trial | undefined;
  private launchLength: number | undefined;

  constructor(programs: readonly Program[], shape: InputShape, controls: readonly Control[], options: TrialBudget) {
    this.shape = shape;
    this.controls = controls;
    this.options = options;
    this.first = new Form(programs[0], shape);
    this.contents = this.contentsFor(programs);
  }

  /** Whether some plain setting works. The first that does is the measure of the later ones. */
  begin(): boolean {
    const { maxSteps, budgetSteps } = this.options;
    for (const setting of uniformSettings(this.controls)) {
      if (this.parents.length === 2 || this.first.trials.spent > budgetSteps) break;
      if (this.base) {
        this.keep(setting);
        continue;
      }
      const key = this.keyOf(setting);
      if (this.first.tried.has(key)) continue;
      const trial = this.runToEnd(this.inputFor(setting), maxSteps);
      this.first.tried.set(key, trial);
      if (trial.ending === 'too-long') break;
      if (trial.ending === 'ended') this.base = trial;
      this.keep(setting);
    }
    return this.base !== undefined;
  }

  /** What an input that was not found here needs of the buffers. */
  measure(input: Input): Trial {
    return this.runToEnd(input, this.options.maxSteps);
  }

  /** Seeks the edges of one form. Without a program it is the first. */
  cover(program: Program | undefined, constants: readonly number[], budgetSteps: number): void {
    const form = program ? new Form(program, this.shape) : this.first;
    const spent = (): number => form.trials.spent + (program ? this.first.trials.spent : 0);
    let limit = spent() + budgetSteps;
    const lastLimit = spent() + budgetSteps * mostBudgets;
    const attempt = (setting: Setting, isProbe = false): boolean => {
      if (form.isCovered || spent() > limit) return false;
      const spentBefore = spent();
      const trial = this.trialOf(form, setting);
      if (trial.edges.every((edge) => form.taken.has(edge))) return false;
      // It is kept too if only the later form has UB or does not end, which the test will then report.
      const leastSteps =
        isProbe || trial.ending === 'too-long' ? 0 : Math.min(patience.factor * trial.steps, patience.steps);
      if (!this.keep(setting, trial, leastSteps))
        return this.first.tried.get(this.keyOf(setting))?.ending === 'too-long';
      for (const edge of trial.edges) form.taken.add(edge);
      limit = Math.min(lastLimit, limit + spent() - spentBefore);
      return true;
    };
    for (const parent of this.parents) attempt(parent);
    const { controls, parents, rng } = this;
    for (const _ of varySettings({ controls, constants, parents, rng, contentsCount: this.contents.length }, attempt))
      if (form.isCovered || spent() > limit) break;
  }

  /** Each length in turn at this value, whether or not it takes a new edge. */
  lengthen(value: number): void {
    const limit = this.first.trials.spent + this.options.budgetSteps;
    for (const [control, { isLength }] of this.controls.entries()) {
      if (!isLength || this.first.trials.spent > limit) continue;
      const [longer, plain] = [withValue(this.parents[0], [control], value), this.base as Trial];
      // A stride would only make the buffers larger.
      const trial = this.trialOf(this.first, longer);
      if (trial.steps > plain.steps + value || furthestIn(trial) < furthestIn(plain) + 32 * value) this.keep(longer);
    }
  }

  /** Runs a launch, with every control at the first of a few values on which the function does well. */
  tryLaunch(threads: ReadonlyMap<number, bigint>): Trial {
    const on = (value: number): Trial =>
      this.runToEnd(
        this.inputFor({ values: this.controls.map(() => value), contents: 0, threads }),
        this.options.maxSteps / launchShare,
      );
    const trial = on(this.launchLength ?? launchLengths[0]);
    if (this.launchLength !== undefined || this.controls.length === 0) return trial;
    for (const length of launchLengths) {
      const other = length === launchLengths[0] ? trial : on(length);
      if (other.ending !== 'ended' || other.threads === 'spoilt') continue;
      this.launchLength = length;
      return other;
    }
    return trial;
  }

  /** Makes a path of these ids or this launch. A length is raised past `reach` if the threads would else do less than others. */
  visit({ values: threads, reach }: IdSetting, needsLength: boolean): void {
    const worth = ({ edges, written, ending }: Trial): number =>
      ending === 'ended' ? edges.length + written.size : -1;
    const trialOf = (setting: Setting): Trial => this.trialOf(this.first, setting, patience.steps);
    const usual = this.parents
      .filter((each) => !each.threads)
      .reduce((a, b) => (worth(trialOf(b)) > worth(trialOf(a)) ? b : a));
    const plain = { ...usual, threads };
    const isEnough = !needsLength && worth(trialOf(plain)) >= worth(trialOf(usual));
    const longer = isEnough ? [] : this.counts.map((control) => withValue(plain, [control], reach + 5));
    const candidates = [plain, ...longer, ...(longer.length > 1 ? [withValue(plain, this.counts, reach + 5)] : [])];
    const isBetter = (a: Trial, b: Trial): boolean =>
      worth(a) > worth(b) || (needsLength && worth(a) === worth(b) && a.steps > b.steps && a.steps < patience.steps);
    const best = candidates.reduce((a, b) => (isBetter(trialOf(b), trialOf(a)) ? b : a));
    this.keep(best, undefined, patience.steps);
  }

  /** The first few controls that are arguments, any of which may bound the ids. */
  private get counts(): number[] {
    const isArgument = ({ set }: Control): boolean => {
      const values = new Map<number, bigint>();
      set(values, 0);
      return values.size === 1 && [...values.keys()].every((slot) => this.shape.slots[slot].role === 'argument');
    };
    return [...this.controls.keys()].filter((control) => isArgument(this.controls[control])).slice(0, mostCounts);
  }

  /** Makes a path of a setting, if the first form ends on it. */
  private keep(setting: Setting, later?: Trial, leastSteps = 0): boolean {
    const trial = this.trialOf(this.first, setting, leastSteps);
    if (trial.ending !== 'ended') return false;
    const key = this.keyOf(setting);
    const known = this.found.get(key);
    if (!known) this.parents.push(setting);
    const steps = Math.max(trial.steps, later?.steps ?? 0, known?.steps ?? 0);
    const edgeCount = Math.max(trial.edges.length, later?.edges.length ?? 0, known?.edgeCount ?? 0);
    const aliasChecks = new Set([trial, later, known].flatMap((each) => [...(each?.aliasChecks ?? [])]));
    this.found.set(key, {
      trial,
      steps,
      edgeCount,
      aliasChecks,
      values: this.valuesFor(setting),
      example: this.inputFor(setting),
    });
    return true;
  }

  private trialOf(form: Form, setting: Setting, leastSteps = 0): Trial {
    const key = this.keyOf(setting);
    const known = form.tried.get(key);
    if (known && (known.ending !== 'too-long' || known.steps >= Math.min(leastSteps, this.options.maxSteps)))
      return known;
    const { steps, roomLevel } = this.base ?? { steps: 0, roomLevel: 0 };
    const longest = Math.max(0, ...setting.values.map(Math.abs));
    const allowed = laterRun.factor * steps + laterRun.steps + laterRun.stepsPerUnit * longest;
    const maxSteps = Math.min(this.options.maxSteps, Math.max(allowed, leastSteps));
    const levels = setting.values.some((value) => value < 0) ? 1 : 2;
    const trial = form.trials.run(this.inputFor(setting), {
      maxSteps,
      fromLevel: roomLevel,
      toLevel: roomLevel + levels,
    });
    form.tried.set(key, trial);
    return trial;
  }

  private runToEnd(input: Input, maxSteps: number): Trial {
    let limits: TrialLimits = { maxSteps: Math.min(maxSteps, firstRun.steps), fromLevel: 0, toLevel: roomLevels };
    for (let furthest = 0; ; ) {
      const trial = this.first.trials.run(input, limits);
      if (trial.ending !== 'too-long' || limits.maxSteps === maxSteps || furthestIn(trial) <= furthest) return trial;
      furthest = furthestIn(trial);
      limits = {
        ...limits,
        fromLevel: trial.roomLevel,
        maxSteps: Math.min(maxSteps, limits.maxSteps * firstRun.growth),
      };
    }
  }

  private valuesFor({ values, threads = new Map() }: Setting): Map<number, bigint> {
    const bySlot = new Map<number, bigint>();
    for (const [control, { set }] of this.controls.entries()) set(bySlot, values[control]);
    for (const [slot, value] of threads) bySlot.set(slot, value);
    return bySlot;
  }

  private keyOf(setting: Setting): string {
    return `${setting.contents} ${[...this.valuesFor(setting)]}`;
  }

  private inputFor(setting: Setting): Input {
    const input = [...this.contents[setting.contents]];
    for (const [slot, value] of this.valuesFor(setting)) input[slot] = value;
    return input;
  }

  /** Moderate values; zeros and ones, for which code often has a case of its own; then special values and constants. */
  private contentsFor(programs: readonly Program[]): Input[] {
    const { slots } = this.shape;
    const sampler = new Sampler(slots, factsOf(programs), this.rng);
    const sections = [
      sampler.random(3, 'moderate'),
      sampler.specials(sampledContents / 2),
      sampler.constants(sampledContents / 2),
    ];
    const [batch] = packSections(slots, sections, 3 + sampledContents);
    for (const [slot, { type }] of slots.entries())
      for (const value of [0, 1])
        writeNumber(batch.columns[slot], ((1 + value) * batch.columns[slot].length) / batch.count, type, value);
    return Array.from({ length: batch.count }, (_, row) =>
      batch.row(row).map((value, slot): InputValue => slots[slot].choices?.[0] ?? value),
    );
  }
}
