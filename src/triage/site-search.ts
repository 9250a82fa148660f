import type { Instruction } from '../../interp/ir/instructions.ts';
import { findDivergence, rewrittenBehind } from '../../interp/refinement/divergence.ts';
import type { Mismatch } from '../../interp/refinement/judge.ts';
import { type Finding, tracesOf } from '../check/finding.ts';
import { type Computed, NewValues } from './new-values.ts';
import type { Occasion, Plan, Replay } from './replay.ts';

/** Up to this many sites every subset is replayed. */
const mostForSubsets = 6;
/** How many sites or occasions are replayed alone. Where the new program's values rank them, a long run gets fewer. */
const triesAlone = { most: 48, fewest: 6, steps: 48_000 } as const;

type Place = Pick<Occasion, 'site' | 'position'>;

/** The occasions of the old program's run. */
interface Survey {
  /** The first few, those at which the new program computes something else before the rest. */
  readonly likeliest: readonly Place[];
  /** The sites that have any, in the same order. */
  readonly sites: readonly Instruction[];
}

/** Which lanes of the result, and which elements of each buffer's written part, are wrong. */
function wrongPositions({ differences, before: { memory } }: Mismatch): Set<number> {
  const firstWritten = new Map(
    memory.changedAllocations().map((object) => [object.name, memory.writtenIn(object)?.indexOf(1)]),
  );
  return new Set(
    differences.flatMap((difference) => {
      if (difference.kind !== 'value' || difference.type.kind === 'pointer') return [];
      const { place, type } = difference;
      if (place.kind !== 'memory') return place.lane;
      return (8 * (place.offsetBytes - (firstWritten.get(place.object) ?? 0))) / type.widthBits;
    }),
  );
}

/** Finds where a change must be made for the old program to give the new one's bits, in a bounded number of runs. */
export class SiteSearch {
  private readonly finding: Finding;
  private readonly tries: number;
  private readonly surveys = new WeakMap<Replay, Survey>();
  private newValues: NewValues | undefined;

  constructor(finding: Finding) {
    const { most, fewest, steps } = triesAlone;
    const affordable = Math.floor(steps / (finding.mismatch.before.steps + 1));
    this.finding = finding;
    this.tries = finding.after ? Math.max(fewest, Math.min(most, affordable)) : most;
  }

  /** A small set of sites that fits if the change is made in all their lanes and iterations. */
  wholeSites(replay: Replay): readonly Instruction[] | undefined {
    const { sites } = replay;
    const fit = (chosen: readonly Instruction[]): Instruction[] | undefined => {
      const changed = new Set(chosen);
      return replay.fit(this.finding, () => (occasion) => changed.has(occasion.site));
    };
    const areFew = sites.length <= this.tries;
    const single = (areFew ? sites : this.likeliestSites(replay)).find((site) => fit([site]));
    if (single || sites.length < 2) return single && [single];
    const needed = fit(sites);
    if (needed) {
      const drop = (kept: readonly Instruction[], site: Instruction): readonly Instruction[] => {
        const rest = kept.filter((other) => other !== site);
        return rest.length > (areFew ? 1 : 0) && fit(rest) ? rest : kept;
      };
      const start = areFew || needed.length === 0 ? sites : needed;
      return start.slice(0, this.tries).reduce(drop, start);
    }
    const count = sites.length <= mostForSubsets ? 2 ** sites.length - 1 : 0;
    const subsets = Array.from({ length: count }, (_, mask) => sites.filter((_, index) => (mask >> index) & 1));
    return subsets.filter((subset) => subset.length > 1).find(fit);
  }

  /** Whether the new program has the values that the change gives at these sites. If not, one of many may fit by chance. */
  isShown(replay: Replay, sites: readonly Instruction[]): boolean {
    const changed = new Set(sites);
    const plan: Plan = (occasion) => changed.has(occasion.site) && this.shows(occasion.results());
    return !this.values || replay.sites.length === 1 || replay.fit(this.finding, () => plan) !== undefined;
  }

  /** The sites of a fit in which the change is made on only some occasions. */
  partsOfSites(replay: Replay): Instruction[] | undefined {
    for (const planned of this.partialPlans(replay)) {
      const sites = replay.fit(this.finding, planned);
      if (sites?.length) return sites;
    }
    return undefined;
  }

  private *partialPlans(replay: Replay): Generator<() => Plan> {
    let [count, repeats] = [0, false];
    const seen = new Set<Instruction>();
    replay.survey(this.finding, ({ site }) => {
      repeats ||= ++count > seen.add(site).size;
    });
    if (count === 0 || (!repeats && replay.sites.length <= mostForSubsets)) return;
    const isShown = (occasion: Occasion): boolean => this.shows(occasion.results());
    const { values } = this;
    if (values) {
      yield () => this.departures();
      // The new program may compute both results, and keep the changed one.
      yield () => isShown;
      for (const makesBoth of [false, true]) {
        yield () => {
          const isNext = values.orderer(makesBoth);
          return (occasion) => isNext(...occasion.results()) && isShown(occasion);
        };
      }
    }
    if (!repeats) return;
    const { likeliest, sites } = this.survey(replay);
    // Lanes with equal values can be told apart only by their place.
    const wrong = wrongPositions(this.finding.mismatch);
    const isWrong = (occasion: Occasion): boolean => wrong.has(occasion.position) && isShown(occasion);
    yield () => isWrong;
    for (const site of sites.length > 1 ? sites.slice(0, this.tries) : [])
      yield () => (occasion) => occasion.site === site && isWrong(occasion);
    for (const { site, position } of likeliest)
      yield () => (occasion) => occasion.site === site && occasion.position === position;
  }

  /** Undefined for machine code. */
  private get values(): NewValues | undefined {
    const { after, model } = this.finding;
    const program = after ?? model;
    this.newValues ??= program && new NewValues(program, this.finding);
    return this.newValues;
  }

  /** Whether the new program, as far as can be seen, has the changed result and the operands that it comes from. */
  private shows([plain, changed]: readonly [Computed, Computed]): boolean {
    const { values } = this;
    if (!values) return true;
    const hasOperands = ({ operands }: Computed): boolean => operands.every((operand) => values.has(operand));
    return values.has(changed.result) && (hasOperands(plain) || hasOperands(changed));
  }

  /** The plan that makes the change wherever the new program has the changed result, and does not compute the plain one. */
  private departures(): Plan {
    const isKept = this.values?.matcher();
    return (occasion) => {
      const results = occasion.results();
      return !isKept?.(results[0]) && this.shows(results);
    };
  }

  private survey(replay: Replay): Survey {
    const known = this.surveys.get(replay);
    if (known) return known;
    const departs = this.departures();
    const [likely, others]: Place[][] = [[], []];
    const [likelySites, sites] = [new Set<Instruction>(), new Set<Instruction>()];
    replay.survey(this.finding, (occasion) => {
      const { site, position } = occasion;
      sites.add(site);
      const isLikely = departs(occasion);
      if (isLikely) likelySites.add(site);
      const places = isLikely ? likely : others;
      if (places.length < this.tries && (isLikely || this.shows(occasion.results()))) places.push({ site, position });
    });
    const likeliest = [...likely, ...others].slice(0, this.tries);
    const survey = { likeliest, sites: [...new Set([...likelySites, ...sites])] };
    this.surveys.set(replay, survey);
    return survey;
  }

  /** Of many sites, those at the first difference of the two traces, and then those that the survey ranks first. */
  private likeliestSites(replay: Replay): Instruction[] {
    const { sites } = this.survey(replay);
    if (sites.length === 0) return replay.sites.slice(0, 1);
    const traces = tracesOf(this.finding);
    const divergence = sites.length > this.tries ? findDivergence(traces) : undefined;
    const behind = divergence ? rewrittenBehind(traces.before, traces.after, divergence.before) : [];
    const effective = new Set(sites);
    const near = behind.slice(0, this.tries / 2).filter((instruction) => effective.has(instruction));
    return [...new Set([...near, ...sites])].slice(0, this.tries);
  }
}
