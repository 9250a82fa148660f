import { compareSizes } from '../../fuzz/reduce/size.ts';
import { type CheckResult, count, emptyTotals, type Totals, type Verdict } from '../check/verdict.ts';
import type { MismatchClass } from '../triage/cause.ts';
import type { FunctionResult } from '../triage/evidence.ts';
import { type Example, worstFirst } from '../triage/group.ts';
import type { KeyedFailure } from '../triage/keyed-failures.ts';
import { addCount, type Counts, type Coverage, coverageKinds, emptyCoverage } from './coverage.ts';
import type { Sighting } from './learning.ts';
import type { Sample } from './sample.ts';

/** Each form, such as `fadd <4 x bfloat>`, with the first program that failed at it. */
type Forms = Readonly<Record<string, number>>;

/** The failures with one key. They all belong to the group that the earliest was reduced to. */
interface KeyEntry {
  readonly id: string;
  readonly program: number;
  readonly count: number;
  readonly forms?: Forms;
}

interface GroupEntry {
  readonly example: Example;
  /** How far into the run the group was first seen. */
  readonly seconds: number;
}

/** A program whose check ended in a fault of halfcheck's own. */
interface LostProgram {
  readonly program: number;
  readonly reason: string;
  readonly text: string;
}

/** What some of a campaign's programs came to. */
export interface Tally {
  readonly totals: Totals;
  /** How often each reason left a program `undecided` or `unsupported`. */
  readonly unchecked: Counts;
  readonly coverage: Coverage;
  readonly keys: Map<string, KeyEntry>;
  readonly groups: Map<string, GroupEntry>;
  readonly lost: LostProgram[];
  /** The earliest of the programs that `totals.blamed` counts. */
  firstBlamed?: { readonly program: number; readonly name: string; readonly reason: string };
  /** The workers' time, and how much of it went to reducing and grouping. */
  readonly workMs: { all: number; reducing: number };
}

export interface FailedProgram {
  readonly program: number;
  readonly verdict: Verdict;
  readonly inputs: number;
  readonly keyed: readonly KeyedFailure[];
}

/** What a worker says of some programs. Those that failed are not yet in the tally, since only their groups decide. */
export interface ChunkResult {
  readonly sample?: Sample;
  /** In a run that learns, one for each program that showed a rewrite. */
  readonly sightings?: readonly Sighting[];
  readonly tally: Tally;
  readonly failed: readonly FailedProgram[];
  /** One for each program, if the source is fixed. */
  readonly results: readonly FunctionResult[];
}

/** Past these, a long run only counts. */
const kept = { reasons: 200, lost: 20 } as const;

export function emptyTally(): Tally {
  return {
    totals: emptyTotals(),
    unchecked: new Map(),
    coverage: emptyCoverage(),
    keys: new Map(),
    groups: new Map(),
    lost: [],
    workMs: { all: 0, reducing: 0 },
  };
}

function mergeForms(first: Forms = {}, second: Forms = {}): Forms {
  const earliest = (form: string): number => Math.min(first[form] ?? second[form], second[form] ?? first[form]);
  const forms = Object.keys({ ...first, ...second }).sort();
  return Object.fromEntries(forms.map((form) => [form, earliest(form)]));
}

const withoutCount = (_: string, noun?: string, rest?: string): string => `some ${noun ? 'inputs' : rest}`;

/** Records why a program has no decision, if it has none. Programs must come in their order. */
export function noteUnjudged(tally: Tally, program: number, name: string, result: CheckResult): void {
  if (result.verdict !== 'undecided' && result.verdict !== 'unsupported') return;
  const { verdict, reason, blamesSubject } = result;
  // How many inputs one program had would give nearly every program a reason of its own.
  addCount(
    tally.unchecked,
    `${verdict}: ${reason.replace(/\b\d+ (?:(input)s?|(of the inputs|were left))\b/g, withoutCount)}`,
  );
  if (blamesSubject) tally.firstBlamed ??= { program, name, reason };
}

/** What decides which example of a group is kept. */
export type Rank = Pick<Example, 'id' | 'observed' | 'size'>;

export function isBetter(example: Rank, known: Rank): boolean {
  const unobserved = ({ observed }: Rank): number => Number(observed === false);
  return (unobserved(example) - unobserved(known) || compareSizes(example.size, known.size)) < 0;
}

export const ranksIn = ({ groups }: Tally): Rank[] =>
  [...groups.values()].map(({ example: { id, observed, size } }) => ({ id, observed, size }));

function addExample({ groups }: Tally, { example, seconds }: GroupEntry): void {
  const known = groups.get(example.id);
  groups.set(example.id, {
    example: !known || isBetter(example, known.example) ? example : known.example,
    seconds: Math.min(seconds, known?.seconds ?? seconds),
  });
}

/** The totals, ids and counts come out the same however the programs were shared out. */
export function addTally(into: Tally, from: Tally): void {
  for (const [key, amount] of Object.entries(from.totals) as [keyof Totals, number][])
    into.totals[key] = (into.totals[key] ?? 0) + amount;
  for (const [reason, amount] of from.unchecked) {
    const fits = into.unchecked.has(reason) || into.unchecked.size < kept.reasons;
    addCount(into.unchecked, fits ? reason : `${reason.split(':')[0]}: other reasons`, amount);
  }
  for (const kind of coverageKinds)
    for (const [key, amount] of from.coverage[kind]) addCount(into.coverage[kind], key, amount);
  for (const [key, entry] of from.keys) {
    const known = into.keys.get(key);
    into.keys.set(key, {
      ...(known && known.program < entry.program ? known : entry),
      count: entry.count + (known?.count ?? 0),
      forms: mergeForms(known?.forms, entry.forms),
    });
  }
  for (const group of from.groups.values()) addExample(into, group);
  into.lost.push(...from.lost.slice(0, kept.lost - into.lost.length));
  if (from.firstBlamed && from.firstBlamed.program < (into.firstBlamed?.program ?? Number.POSITIVE_INFINITY))
    into.firstBlamed = from.firstBlamed;
  into.workMs.all += from.workMs.all;
  into.workMs.reducing += from.workMs.reducing;
}

/** Chunks must be added in the order of their programs, so that each key's first failure brings its example. */
export function addChunk(tally: Tally, chunk: ChunkResult, seconds: number): void {
  addTally(tally, chunk.tally);
  for (const { program, verdict, inputs, keyed } of chunk.failed) {
    for (const { key, form, example } of keyed) {
      const known = tally.keys.get(key);
      if (!known && example) addExample(tally, { example, seconds });
      const entry = known ?? { id: example?.id ?? '', program, count: 0 };
      const forms = mergeForms(known?.forms, form === undefined ? {} : { [form]: program });
      tally.keys.set(key, { ...entry, count: entry.count + 1, forms });
    }
    // One that is undecided has failed through a smaller program, so it is not held against the share decided.
    count(tally.totals, { verdict, inputs, exempt: verdict === 'undecided' || undefined });
  }
}

export interface Group extends Example {
  readonly count: number;
  /** The first of the campaign's programs that showed it. */
  readonly program: number;
  readonly seconds: number;
  readonly forms: Forms;
}

/** Worst first. */
export function groupsOf({ keys, groups }: Tally, ignore: readonly MismatchClass[]): Group[] {
  const found = new Map<string, Group>();
  for (const { id, program, count, forms } of keys.values()) {
    const { example, seconds } = groups.get(id) as GroupEntry;
    const known = found.get(id);
    // Only a run of 0.2 or earlier holds such a group, and its totals leave it out.
    if (example.class && ignore.includes(example.class)) continue;
    found.set(id, {
      ...example,
      seconds,
      count: count + (known?.count ?? 0),
      program: Math.min(program, known?.program ?? program),
      forms: mergeForms(known?.forms, forms),
    });
  }
  return [...found.values()].sort(worstFirst);
}
