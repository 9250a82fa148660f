import { type Instruction, resultOf } from '../../interp/ir/instructions.ts';
import { instructionsOf } from '../../interp/ir/module.ts';
import { spellValue } from '../../interp/ir/print-value.ts';
import { laneTypes, type Type } from '../../interp/ir/types.ts';
import { local } from '../../interp/ir/values.ts';
import { Chooser } from '../../interp/reference/chooser.ts';
import { Indeterminate, peek } from '../../interp/reference/lanes.ts';
import { type Event, runTraced } from '../../interp/reference/trace.ts';
import type { Mismatch } from '../../interp/refinement/judge.ts';
import { POISON } from '../../interp/semantics/lane-semantics.ts';
import type { Input } from '../../interp/signature/inputs.ts';
import type { Finding } from '../check/finding.ts';
import { factsOf, properties, roundingFacts } from './properties.ts';
import type { Survey } from './survey.ts';
import { stepsLike } from './witnesses.ts';

/** One input, or one lane of its result. */
interface Case {
  readonly isWrong: boolean;
  readonly lane: number;
  /** By name, the facts about each lane of the old program's values, over all runs of an instruction. */
  readonly facts: ReadonlyMap<string, readonly number[]>;
}

/** Something that a condition can be about. */
interface Topic {
  readonly words: string;
  readonly factsIn: (one: Case) => number;
  readonly isArgument?: boolean;
  /** Whether it stands for several values, of which one has nearly any common property. */
  readonly isLoose?: boolean;
}

const mostValues = 48;
const mostLanesNamed = 8;
const mostClauses = 3;
const many = 100;
/** A clause must be unlikely to hold for all by chance: the natural logarithm of the odds against. */
const leastSurprise = { ofClause: 8, ofAll: 4 } as const;
/** A clause must rule out this share of the other cases that are left. */
const leastShare = 0.25;

const wrongLanesIn = ({ differences }: Mismatch): (number | undefined)[] =>
  differences.map((one) => (one.kind === 'value' && one.place.kind === 'result' ? one.place.lane : undefined));

class Cases {
  readonly all: Case[] = [];
  /** Whether each lane of the result is a case. */
  readonly byLane: boolean;
  /** Whether some input or lane is no case, as the old program leaves its result open. */
  hasOpen = false;
  private readonly finding: Finding;
  private readonly watched: ReadonlySet<Instruction>;
  private readonly repeated = new Set<string>();

  constructor(finding: Finding, { wrong, others }: Survey) {
    const named = instructionsOf(finding.before.fn).filter(({ name }) => name !== undefined);
    this.finding = finding;
    this.watched = new Set(named.slice(0, mostValues));
    this.byLane =
      laneTypes(finding.shape.resultType).length > 1 &&
      wrong.every(({ mismatch }) => !wrongLanesIn(mismatch).includes(undefined));
    for (const { input, mismatch } of wrong) this.add(input, mismatch);
    for (const input of others) this.add(input, undefined);
  }

  /** Arguments come first. */
  get topics(): Topic[] {
    const { before, shape } = this.finding;
    const union = (lanes: readonly number[] = []): number => lanes.reduce((all, facts) => all | facts, 0);
    const about = (name: string, type: Type): Topic[] => {
      const words = `${this.repeated.has(name) ? 'some value of ' : ''}${spellValue(local(type, name))}`;
      const { length } = laneTypes(type);
      const lane =
        (at: number): Topic['factsIn'] =>
        ({ facts }) =>
          facts.get(name)?.[at] ?? 0;
      if (length === 1) return [{ words, factsIn: lane(0) }];
      const isLevel = this.byLane && length === laneTypes(shape.resultType).length;
      return [
        ...(isLevel ? [{ words: `that lane of ${words}`, factsIn: (one: Case) => lane(one.lane)(one) }] : []),
        ...Array.from({ length: Math.min(length, mostLanesNamed) }, (_, at) => ({
          words: `lane ${at} of ${words}`,
          factsIn: lane(at),
        })),
        { words: `some lane of ${words}`, factsIn: ({ facts }) => union(facts.get(name)), isLoose: true },
      ];
    };
    const { parameters } = before.fn;
    const floats = parameters.filter(({ type }) => laneTypes(type).every(({ kind }) => kind === 'float'));
    const pairs =
      floats.length > 4 ? [] : floats.flatMap((one, at) => floats.slice(at + 1).map((other) => [one, other]));
    const either = [...pairs, ...(floats.length > 2 ? [floats] : [])].map(
      (some): Topic => ({
        words:
          some.length > 2
            ? 'some float argument'
            : some.map(({ name, type }) => spellValue(local(type, name))).join(' or '),
        factsIn: ({ facts }) => union(some.flatMap(({ name }) => facts.get(name) ?? [])),
        isLoose: true,
      }),
    );
    const given = [...parameters.slice(0, mostValues).flatMap(({ name, type }) => about(name, type)), ...either];
    return [
      ...given.map((topic) => ({ ...topic, isArgument: true })),
      ...[...this.watched].flatMap((instruction) => about(instruction.name ?? '', resultOf(instruction).type)),
    ];
  }

  /** What the old program leaves undefined, or approximate without bounds, is neither right nor wrong. */
  private add(input: Input, mismatch: Mismatch | undefined): void {
    const { before, shape } = this.finding;
    const facts = new Map<string, number[]>();
    const note = (event: Event): void => {
      const { name = '', type } = event.instruction;
      if (!this.watched.has(event.instruction)) return;
      const [known, types] = [facts.get(name), laneTypes(type)];
      if (known) this.repeated.add(name);
      facts.set(
        name,
        event.result.map((lane, at) => (known?.[at] ?? 0) | factsOf(types[at], lane) | roundingFacts(event, at)),
      );
    };
    const settings = { side: 'old', chooser: new Chooser(), maxSteps: stepsLike(this.finding.mismatch) } as const;
    const { outcome, values } = runTraced(before, shape, input, settings, note);
    if (!mismatch && (outcome.kind === 'ub' || outcome.kind === 'gave-up')) {
      this.hasOpen = true;
      return;
    }
    for (const { name, type } of before.fn.parameters) {
      const types = laneTypes(type);
      facts.set(
        name,
        (values.get(name) ?? []).map((lane, at) => factsOf(types[at], lane)),
      );
    }
    const defined = outcome.lanes.map((lane) =>
      lane instanceof Indeterminate ? lane.bounds !== undefined : peek(lane) !== POISON,
    );
    if (!mismatch && defined.includes(false)) this.hasOpen = true;
    if (this.byLane) {
      const wrong = mismatch ? wrongLanesIn(mismatch) : [];
      for (const [lane, isDefined] of defined.entries())
        if (isDefined || wrong.includes(lane)) this.all.push({ isWrong: wrong.includes(lane), lane, facts });
    } else if (mismatch || defined.length === 0 || defined.includes(true))
      this.all.push({ isWrong: mismatch !== undefined, lane: 0, facts });
  }
}

interface Clauses {
  readonly words: string;
  /** How many of the other cases meet them too. */
  readonly alike: number;
}

/** What all of `own` have in common, and few of `others`. Each clause is the one that rules out most. */
function clausesAbout(topics: readonly Topic[], own: readonly Case[], others: readonly Case[]): Clauses | undefined {
  const shared = topics.flatMap((topic) => {
    const facts = [...new Set(own.map(topic.factsIn))];
    return properties
      .filter(({ wanted, isSpecial }) => (isSpecial || !topic.isLoose) && facts.every((one) => one & wanted))
      .map((property) => ({ topic, ...property }));
  });
  const surprise = (from: number, to: number): number => own.length * Math.log((own.length + from) / (own.length + to));
  const chosen: typeof shared = [];
  let left = others;
  while (chosen.length < mostClauses && left.length > 0) {
    const [best] = shared
      .map((clause) => ({ clause, meeting: left.filter((one) => clause.topic.factsIn(one) & clause.wanted) }))
      .filter(({ meeting }) => meeting.length <= (1 - leastShare) * left.length)
      .filter(
        ({ clause, meeting }) =>
          clause.isSpecial ||
          (meeting.length === 0 && own.length >= many) ||
          surprise(left.length, meeting.length) >= leastSurprise.ofClause,
      )
      .sort((a, b) => a.meeting.length - b.meeting.length);
    if (!best) break;
    chosen.push(best.clause);
    left = best.meeting;
  }
  if (left.length > 0 && surprise(others.length, left.length) < leastSurprise.ofAll) return undefined;
  return { words: chosen.map(({ topic, words }) => `${topic.words} ${words}`).join(' and '), alike: left.length };
}

/** A condition on the arguments is easier to use, so it is taken if it tells as much. */
function clausesFor(own: readonly Case[], others: readonly Case[], topics: readonly Topic[]): Clauses | undefined {
  const [outer, any] = [topics.filter(({ isArgument }) => isArgument), topics].map((some) =>
    clausesAbout(some, own, others),
  );
  return outer && (!any || outer.alike <= any.alike) ? outer : any;
}

export interface Condition {
  /** Undefined if the wrong inputs have nothing in common that is looked for. */
  readonly words?: string;
  /** The same, with the counts that it rests on. */
  readonly sentence: string;
}

const leastForLanes = 16;
const nearlyAll = 0.9;

/** For which inputs a finding's new program is wrong. It holds for every input of the survey, which is only a sample. */
export function conditionIn(finding: Finding, survey: Survey): Condition | undefined {
  if (!survey.isBroad) return undefined;
  const cases = new Cases(finding, survey);
  const wrong = cases.all.filter(({ isWrong }) => isWrong);
  const lanes = [...new Set(wrong.map(({ lane }) => lane))].sort((a, b) => a - b);
  const isOfLanes = wrong.length >= leastForLanes * lanes.length && cases.all.some(({ lane }) => !lanes.includes(lane));
  const right = cases.all.filter(({ isWrong, lane }) => !isWrong && (!isOfLanes || lanes.includes(lane)));
  const where = isOfLanes ? `only in ${lanes.length > 1 ? 'lanes' : 'lane'} ${lanes.join(', ')}, and there ` : '';
  const [it, units] = cases.byLane ? [isOfLanes ? 'It' : 'A lane', 'lanes'] : ['It', 'inputs'];
  const total = wrong.length + right.length;
  const stated = (words: string, counts: string): Condition => ({
    words: where + words,
    sentence: `${it} is wrong ${where}${words}: ${counts}.`,
  });
  // The survey changes values only: each pointer keeps its alignment, and the object that it shares or has to itself.
  const given = [
    ...(cases.hasOpen ? ['that has a defined result'] : []),
    ...(finding.shape.objects.some(({ role }) => role === 'buffer')
      ? ['with the pointers aligned and placed as here']
      : []),
  ];
  const scope = given.length > 0 ? ` ${given.join(', ')}` : '';
  if (right.length === 0) return stated(`for every input${scope}`, `all ${total} ${units} tried`);
  const { topics } = cases;
  const [only, except] = [clausesFor(wrong, right, topics), clausesFor(right, wrong, topics)];
  const counts = (wrongOnes: number, rightOnes: number): string =>
    `in a sample, that holds for ${wrongOnes} of ${wrong.length} wrong ${units} and ${rightOnes} of ${right.length} right ones`;
  if (except?.alike === 0 && only?.alike !== 0)
    return stated(`${scope && `for every input${scope}, `}except when ${except.words}`, counts(0, right.length));
  if (only) return stated(`only when ${only.words}`, counts(wrong.length, only.alike));
  const share = `${wrong.length} of ${total} ${units} tried`;
  if (wrong.length >= nearlyAll * total) return stated(`for nearly every input${scope}`, share);
  if (except)
    return stated(
      `${scope ? `for every input${scope}` : 'always'}, unless ${except.words}`,
      counts(except.alike, right.length),
    );
  const found = stated('for some inputs', `${share}, with nothing found in common`);
  return isOfLanes ? found : { sentence: found.sentence };
}
