import { type Module, type Program, programOf } from '../../interp/ir/module.ts';
import { spellName } from '../../interp/ir/names.ts';
import { cover, emptyCoverage } from '../campaign/coverage.ts';
import { commonestFirst } from '../campaign/summary.ts';
import { checkFunctions } from '../check/check.ts';
import { quick } from '../check/effort.ts';
import type { JudgeOptions } from '../check/pipeline.ts';
import { count, emptyTotals, type Ruling, type Totals } from '../check/verdict.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { chunks } from '../system/split-batch.ts';
import type { MismatchClass } from '../triage/cause.ts';
import { type FunctionResult, resultOf } from '../triage/evidence.ts';
import { failuresIn } from '../triage/failure.ts';
import { type Example, worstFirst } from '../triage/group.ts';
import { sightingsIn } from '../triage/keyed-failures.ts';
import type { Opened } from '../triage/reduction.ts';
import type { Source } from './fixed-source.ts';

export interface GateResult extends FunctionResult {
  readonly origin: Source['origin'];
  /** Where the user's file defines the function. */
  readonly line?: number;
  /** The ids of the groups that its failures belong to. */
  readonly groups?: readonly string[];
}

export interface GateGroup extends Example {
  /** How many functions showed it. */
  readonly count: number;
}

export interface PassCount {
  readonly pass: string;
  readonly changed: number;
  readonly decided: number;
}

export interface GateRun {
  readonly totals: Totals;
  readonly passes: readonly PassCount[];
  /** Worst first. */
  readonly groups: readonly GateGroup[];
  readonly results: readonly GateResult[];
}

export interface GateOptions {
  /** For the corpus and the user's files. Generated programs get a campaign's effort. */
  readonly judging: JudgeOptions;
  readonly ignore: readonly MismatchClass[];
  readonly onProgress: (totals: Totals) => void;
  readonly onWarning: (message: string) => void;
}

/** The programs of this many functions are held in memory at once. */
const functionsAtOnce = 500;

/** A back end changes every function that it compiles. */
function withChanges(ruling: Ruling, subject: Subject): Ruling {
  if (subject.kind !== 'backend' || ruling.verdict === 'unsupported' || ruling.verdict === 'crash') return ruling;
  return { ...ruling, changes: [{ pass: subject.pipeline, decided: ruling.verdict !== 'undecided' }] };
}

async function* rulingsOf(subject: Subject, source: Source, judging: JudgeOptions): AsyncGenerator<[string, Ruling]> {
  const { origin, module, names, obstacles } = source;
  const options = { ...judging, effort: origin === 'generated' ? quick : judging.effort, detail: 'each-pass' } as const;
  for (const some of chunks(names, functionsAtOnce)) {
    const given = some.filter((name) => !obstacles?.has(name));
    const rulings = given.length > 0 ? await checkFunctions(subject, module, given, options) : [];
    for (const name of some) {
      const obstacle = obstacles?.get(name);
      yield obstacle === undefined
        ? [name, withChanges(rulings[given.indexOf(name)], subject)]
        : [name, { verdict: 'unsupported', inputs: 0, reason: `left out for this subject: ${obstacle}` }];
    }
  }
}

function lineOf({ source }: Module, name: string): number | undefined {
  const lines = source?.text.split('\n') ?? [];
  return lines.findIndex((line) => /^\s*define\b/.test(line) && line.includes(`@${spellName(name)}(`)) + 1 || undefined;
}

/** Checks the sources in order, and so finds the same groups every time. */
export async function runGate(opened: Opened, sources: Iterable<Source>, options: GateOptions): Promise<GateRun> {
  const { judging, ignore, onProgress, onWarning } = options;
  const totals = emptyTotals();
  const coverage = emptyCoverage();
  const results: GateResult[] = [];
  const examples = new Map<string, Example>();
  const groups = new Map<string, GateGroup>();

  async function groupsIn(program: Program, ruling: Ruling): Promise<string[]> {
    const isNew = (key: string): boolean => !examples.has(key);
    const sightings = await sightingsIn(opened, program, failuresIn(program, ruling), {
      link: judging.link,
      ignore,
      isNew,
      onWarning,
    });
    for (const { key, example } of sightings) if (example && isNew(key)) examples.set(key, example);
    const counted = sightings
      .map(({ key }) => examples.get(key) as Example)
      .filter((example) => example.class === undefined || !ignore.includes(example.class));
    const distinct = new Map(counted.map((example) => [example.id, example]));
    for (const [id, example] of distinct) {
      const known = groups.get(id);
      groups.set(id, { ...(known ?? example), count: (known?.count ?? 0) + 1 });
    }
    return [...distinct.keys()];
  }

  for (const source of sources) {
    const { origin, file, module } = source;
    for await (const [name, ruling] of rulingsOf(opened.subject, source, judging)) {
      const program = programOf(module, name) as Program;
      cover(coverage, program, ruling);
      const ids = await groupsIn(program, ruling);
      let result: GateResult = { ...resultOf(file, name, ruling, ignore), origin };
      if (ids.length > 0)
        result = { ...result, line: origin === 'user' ? lineOf(module, name) : undefined, groups: ids };
      else if (result.verdict === 'mismatch') {
        const reason = 'ignored: it reduces to an ignored class';
        result = { file, function: name, verdict: 'passed', inputs: result.inputs, reason, origin };
      }
      results.push(result);
      onProgress(count(totals, result));
    }
  }
  const passes = commonestFirst(coverage.changed).map(([pass, changed]) => ({
    pass,
    changed,
    decided: coverage.decided.get(pass) ?? 0,
  }));
  return { totals, passes, groups: [...groups.values()].sort(worstFirst), results };
}
