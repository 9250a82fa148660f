import { allNans } from '../reference/combine.ts';
import { type Choice, type Lane, Pending, sampleOf } from '../reference/lanes.ts';
import { type RunOutcome, visibleLanes } from '../reference/outcome.ts';
import type { Difference, Match } from './match.ts';

/** Up to this many combinations of an outcome's open choices are all tried. */
const combinationLimit = 128;

const badness = ({ differences, doubt }: Match): number => 2 * differences.length + (doubt ? 1 : 0);

const keyOf = (difference: Difference): string =>
  difference.kind === 'value' ? `${JSON.stringify(difference.place)} ${String(difference.actual)}` : difference.kind;

/** The choices that are still open in what the caller can see, and how many options each has. */
export function openChoices(outcome: RunOutcome): Map<Choice, number> {
  const open = new Map<Choice, number>();
  for (const lane of visibleLanes(outcome)) {
    const sample = sampleOf(lane);
    if (sample instanceof Pending && sample.choice.taken < 0) open.set(sample.choice, sample.options.length);
  }
  return open;
}

/** Finds the behaviour of a model's outcome that is most like one of the old program. */
export class ClosestBehaviour {
  private readonly outcome: RunOutcome;
  private readonly open: readonly (readonly [Choice, number])[];

  constructor(outcome: RunOutcome) {
    this.outcome = outcome;
    this.open = [...openChoices(outcome)];
  }

  /** Whether the outcome has no other behaviour, apart from the bits of a NaN that needed no choosing. */
  get isOnly(): boolean {
    const isNan = (lane: Lane): boolean =>
      !(lane instanceof Pending) || (lane.computedNan !== undefined && allNans(lane.computedNan, lane.options));
    return this.open.every(([choice]) => choice.taken < 0) && visibleLanes(this.outcome).every(isNan);
  }

  /** Leaves the choices as they match best. Differences are given only if no setting of the choices avoids them. */
  seek(match: () => Match): Match {
    this.set(this.open.map(() => -1));
    let best = match();
    let setting = this.open.map(() => -1);
    // What differs in the same way whatever is chosen.
    let constant = new Set(best.differences.map(keyOf));
    const attempt = (tried: number[]): void => {
      if (badness(best) === 0) return;
      this.set(tried);
      const found = match();
      constant = new Set(found.differences.map(keyOf).filter((key) => constant.has(key)));
      if (badness(found) < badness(best)) [best, setting] = [found, tried];
    };
    // Most choices show in one lane each, so they can be made one after the other.
    for (const [index, [, count]] of this.open.entries())
      for (let option = 1; option < count; option++) attempt(setting.with(index, option));
    const combinations = this.open.reduce((product, [, count]) => product * count, 1);
    const listed = combinations <= combinationLimit;
    if (listed && this.open.length > 1)
      for (let index = 0; index < combinations; index++) attempt(this.combination(index));
    this.set(setting);
    if (best.differences.length === 0) return best;
    if (!listed && constant.size === 0) return { differences: [], doubt: 'the model has too many behaviours to list' };
    return best;
  }

  private combination(index: number): number[] {
    let rest = index;
    return this.open.map(([, count]) => {
      const option = rest % count;
      rest = Math.floor(rest / count);
      return option;
    });
  }

  private set(options: readonly number[]): void {
    for (const [index, [choice]] of this.open.entries()) choice.taken = options[index];
  }
}
