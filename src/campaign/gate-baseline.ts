import { extract } from '../../interp/ir/extract.ts';
import { fingerprint } from '../../interp/ir/fingerprint.ts';
import type { Program } from '../../interp/ir/module.ts';
import { printModule } from '../../interp/ir/printer.ts';
import type { JudgeOptions } from '../check/options.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { programText, typedInput } from '../triage/group.ts';
import { shortHash } from '../triage/signature.ts';
import type { Baseline, Entry, FunctionRecord, StoredProgram } from './baseline.ts';
import { inPlaceOf, linesOf, programIn } from './baseline.ts';
import type { Comparison, HeldEntry } from './baseline-comparison.ts';
import { comparisonOf } from './baseline-comparison.ts';
import { joined } from './baseline-update.ts';
import type { BaselineContext } from './entry-state.ts';
import { fitsEntry } from './entry-state.ts';
import { recordFailure, replay } from './failure-record.ts';
import { fixedChunkSize } from './fixed-source.ts';
import type { GateResult, GateRun } from './gate.ts';
import type { CampaignPlan } from './source.ts';
import { openSource } from './source.ts';

/** One of the gate's functions, with what it is judged by. */
export interface GateFunction {
  readonly result: GateResult;
  readonly program: Program;
  readonly options: JudgeOptions;
}

/** The functions of a gate that has run, in the order of its results. */
export function functionsOf(
  subject: Subject,
  plan: Required<Omit<CampaignPlan, 'learned'>>,
  results: readonly GateResult[],
): GateFunction[] {
  const source = openSource(subject, plan);
  const all: GateFunction[] = [];
  while (all.length < results.length) {
    const { programs, options } = source(
      Array.from({ length: fixedChunkSize(plan.fixed, all.length) }, (_, at) => all.length + at),
    );
    for (const program of programs) all.push({ result: results[all.length], program, options });
  }
  return all;
}

const fails = ({ result }: GateFunction): boolean => result.groups !== undefined;
const isUnjudged = ({ result }: GateFunction): boolean =>
  result.verdict === 'undecided' || result.verdict === 'unsupported';
const hashOf = ({ program }: GateFunction): string => shortHash([programText(program)]);

function storedOf({ result, program: { module, fn } }: GateFunction): StoredProgram & { function: string } {
  const names = [...module.functions.keys()].filter((name) => name === fn.name || result.with?.includes(name));
  const text = printModule(extract(module, names));
  return { function: fn.name, input: typedInput({ ...result, files: { 'before.ll': text } }), program: linesOf(text) };
}

/** Its file may have moved, and its values may have other names. */
const isRecordOf = (record: StoredProgram, { program }: GateFunction): boolean =>
  record.function === program.fn.name && fingerprint(programIn(record)) === fingerprint(program);

async function excuseOf(
  fn: GateFunction,
  held: readonly HeldEntry[],
  { opened }: BaselineContext,
): Promise<Entry | undefined> {
  for (const { entry, state } of held) {
    const record = entry.functions?.find((each) => isRecordOf(each, fn));
    // It is replayed as it failed in this run, which may be with other functions than then.
    if (record && (await replay(opened, storedOf(fn), record.failure, fn.options)) === 'same') return entry;
    const isStored = (): boolean => fingerprint(programIn(entry)) === fingerprint(fn.program);
    if (state === 'unrecorded' && fitsEntry(entry, fn.result, opened) && isStored()) return entry;
  }
  return undefined;
}

/** The entry of each failing function that was recorded, and that gives only the wrong results that it gave then. */
export async function excusedFunctions(
  functions: readonly GateFunction[],
  held: readonly HeldEntry[],
  context: BaselineContext,
): Promise<Map<GateResult, Entry>> {
  const excused = new Map<GateResult, Entry>();
  for (const fn of held.length > 0 ? functions.filter(fails) : []) {
    const entry = await excuseOf(fn, held, context);
    if (entry) excused.set(fn.result, entry);
  }
  return excused;
}

/** A group is known only if every function that shows it is excused. */
export function gateComparison(
  { groups, results }: GateRun,
  held: readonly HeldEntry[],
  excused: ReadonlyMap<GateResult, Entry>,
): Comparison {
  const known = groups.flatMap(({ id }) => {
    const entries = results.filter((result) => result.groups?.includes(id)).map((result) => excused.get(result));
    const entry = entries.find((each) => each?.id === id) ?? entries[0];
    return entry && entries.every(Boolean) ? [[id, entry] as const] : [];
  });
  return comparisonOf(held, new Map(known));
}

const decidedIn = ({ decided = [] }: Baseline): Set<string> => new Set(decided.flatMap((line) => line.split(' ')));

/** The functions that were decided, or left unchanged, when the baseline was written, and cannot be judged now. */
export function noLongerDecided(functions: readonly GateFunction[], baseline: Baseline): GateResult[] {
  const decided = decidedIn(baseline);
  return functions.filter((fn) => isUnjudged(fn) && decided.has(hashOf(fn))).map(({ result }) => result);
}

/** What is known of functions that this run lacks stays. A line holds the hashes with one start, to keep diffs small. */
export function updatedDecided(functions: readonly GateFunction[], baseline: Baseline): string[] {
  const decided = decidedIn(baseline);
  for (const fn of functions) decided[isUnjudged(fn) ? 'delete' : 'add'](hashOf(fn));
  const sorted = [...decided].sort();
  return [...'0123456789abcdef'].map((digit) => sorted.filter((hash) => hash[0] === digit).join(' ')).filter(Boolean);
}

/** The entries with a record of each function that fails now, under its first group. */
export async function withFunctionRecords(
  given: ReadonlyMap<string, Entry>,
  functions: readonly GateFunction[],
  held: readonly HeldEntry[],
  excused: ReadonlyMap<GateResult, Entry>,
  context: BaselineContext,
): Promise<Entry[]> {
  const { opened, judging } = context;
  const entries = new Map([...given].map(([id, entry]): [string, Entry] => [id, { ...entry, functions: undefined }]));
  const add = (id: string, record: FunctionRecord): void => {
    const entry = entries.get(id) as Entry;
    entries.set(id, { ...entry, functions: [...(entry.functions ?? []), record] });
  };
  const failing = functions.filter(fails);
  const earlier = [...given.values()].flatMap(({ id, functions: records = [] }) =>
    records.map((record) => ({ id, record })),
  );
  // Where each entry's functions have gone, for its note to follow them.
  const successors = new Map<string, string>();
  for (const fn of failing) {
    const [id] = fn.result.groups ?? [];
    const old = earlier.find(({ record }) => isRecordOf(record, fn));
    const stored = storedOf(fn);
    const isKept = old && excused.has(fn.result);
    if (isKept) successors.set(old.id, id);
    add(id, {
      ...old?.record,
      file: fn.result.file,
      ...(isKept
        ? old.record
        : {
            ...stored,
            failure: inPlaceOf(old?.record.failure, await recordFailure(opened.subject, stored, fn.options)),
          }),
    });
  }
  for (const { id, record } of earlier.filter((each) => !failing.some((fn) => isRecordOf(each.record, fn)))) {
    const state = await replay(opened, record, record.failure, judging);
    if (state === 'same' || state === 'unknown') add(id, record);
  }
  for (const { entry, state, group } of held) {
    const kept = entries.get(entry.id);
    if (!kept || group || kept.functions || !entry.functions || (state !== 'fixed' && state !== 'changed')) continue;
    entries.delete(entry.id);
    const successor = entries.get(successors.get(entry.id) ?? '');
    if (successor) entries.set(successor.id, joined(successor, kept));
  }
  return [...entries.values()];
}
