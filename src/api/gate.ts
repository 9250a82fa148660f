import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import type { Module } from '../../interp/ir/module.ts';
import type { Feature } from '../../interp/ir/needs.ts';
import type { Baseline, Entry } from '../campaign/baseline.ts';
import { type Comparison, holdEntries } from '../campaign/baseline-comparison.ts';
import { updatedBaseline, updatedEntries } from '../campaign/baseline-update.ts';
import type { FixedFile } from '../campaign/fixed-source.ts';
import { corpusFiles, distilledFile, generatedFile, usualDistilled } from '../campaign/fixed-source.ts';
import type { GateOutcome, GateResult, GateRun, JudgedGroup } from '../campaign/gate.ts';
import { runGate } from '../campaign/gate.ts';
import {
  excusedFunctions,
  functionsOf,
  gateComparison,
  noLongerDecided,
  updatedDecided,
  withFunctionRecords,
} from '../campaign/gate-baseline.ts';
import { judgingOf } from '../campaign/judging.ts';
import { newRun, type Run } from '../campaign/run.ts';
import type { UserFile } from '../campaign/sharing/shared-check.ts';
import { shortfallsOfRun } from '../campaign/shortfall.ts';
import { withStages } from '../campaign/stages.ts';
import { folderOf } from '../campaign/summary.ts';
import { functionFilter } from '../check/chosen-functions.ts';
import type { DecidedShare } from '../check/shortfall.ts';
import { writeFinding } from '../report/finding-folder.ts';
import { underRun } from '../report/lit.ts';
import { replayCommand } from '../report/replay.ts';
import { describeTotals } from '../report/results.ts';
import { symbolsFor } from '../sources/readable-names.ts';
import type { SubjectOptions } from '../subjects/choice.ts';
import { subjectSpec, tripleOf } from '../subjects/choice.ts';
import type { Subject } from '../subjects/common/subject.ts';
import type { SubjectSpec } from '../subjects/open.ts';
import { openSubject } from '../subjects/open.ts';
import { insistOnOutputFolder } from '../system/outputs.ts';
import type { OpenedSubject } from '../triage/reduction.ts';
import type { BaselineSettings } from './baseline.ts';
import { baselineFrom, noteOldFormat, saveBaseline } from './baseline.ts';
import type { CheckSettings, Listener } from './options.ts';
import { fileOf, functionsToCheck, sourceNamer } from './user-files.ts';

export const gateDefaults = { seed: 1, programs: 300 } as const;

export interface GateSettings extends CheckSettings, BaselineSettings, DecidedShare {
  readonly seed?: number;
  readonly programs?: number;
  /** How many of the distilled programs to check. */
  readonly distilled?: number;
  readonly jobs?: number;
  readonly without?: readonly Feature[];
  readonly skipCorpus?: boolean;
  readonly requiredPasses?: readonly string[];
  /** The folder that gets one folder a group. */
  readonly out?: string;
}

/** Fewer generated programs than usual ask for a quick gate. More of them must not make it check less. */
function distilledCount(spec: SubjectSpec, settings: GateSettings): number {
  const { distilled, skipCorpus, programs = gateDefaults.programs } = settings;
  return distilled ?? (skipCorpus ? 0 : programs < gateDefaults.programs ? programs : usualDistilled[spec.kind]);
}

async function filesFor(
  { spec, subject }: OpenedSubject,
  own: readonly UserFile[],
  settings: GateSettings,
): Promise<FixedFile[]> {
  const all: FixedFile[] = [
    ...(settings.skipCorpus ? [] : await corpusFiles()),
    distilledFile(subject, distilledCount(spec, settings)),
    generatedFile(settings.programs ?? gateDefaults.programs),
    ...own.map(
      ({ file, module, names }) => ({ origin: 'user', file, text: module.source?.text ?? '', names }) as const,
    ),
  ];
  const isWanted = functionFilter(
    symbolsFor(
      own.map(({ module }) => module),
      settings.functions,
    ),
    all.toReversed().flatMap(({ names }) => names),
  );
  return all.map((file) => ({ ...file, names: file.names.filter(isWanted) }));
}

/** One subject's run, held against its baseline. */
export interface SubjectGate {
  readonly subject: Subject;
  readonly state: Run;
  readonly run: GateRun;
  readonly comparison: Comparison;
  readonly excused: ReadonlyMap<GateResult, Entry>;
  /** The functions that were decided when the baseline was written, and are not now. */
  readonly lapsed: readonly GateResult[];
  readonly updated: () => Promise<Baseline>;
}

export async function gateSubject(
  opened: OpenedSubject,
  { files, triple, baseline }: { files: readonly FixedFile[]; triple?: string; baseline: Baseline | undefined },
  settings: GateSettings,
  listener: Listener,
): Promise<SubjectGate> {
  const { seed = gateDefaults.seed, jobs = availableParallelism(), without = [], ignore = [] } = settings;
  const { onWarning } = listener;
  const { spec, subject } = opened;
  const options = { seed, subject: spec, detail: 'each-pass', triple, without, ignore } as const;
  const state = { ...newRun(options, subject), programs: files.reduce((sum, { names }) => sum + names.length, 0) };
  const onProgress = (): void => listener.onProgress?.(describeTotals(state.tally.totals, 'function'));
  const fixed = { files, judging: settings };
  const found = await runGate(state, subject, { fixed, jobs, timeMs: Number.POSITIVE_INFINITY, onProgress, onWarning });
  const run = settings.out === undefined ? found : { ...found, groups: await withStages(found.groups, { jobs }) };

  const context = {
    opened,
    judging: judgingOf(settings),
    activePasses: run.passes.map(({ pass }) => pass),
    onWarning,
    onProgress: listener.onProgress,
  };
  const functions = baseline ? functionsOf(subject, { options, fixed }, run.results) : [];
  const held = baseline ? await holdEntries(baseline, run.groups, context) : [];
  noteOldFormat(settings, held, listener);
  const excused = await excusedFunctions(functions, held, context);
  const lapsed = baseline && !settings.updateBaseline ? noLongerDecided(functions, baseline) : [];
  const updated = async (old: Baseline = baseline ?? { groups: [] }): Promise<Baseline> => {
    const entries = await withFunctionRecords(
      await updatedEntries(held, run.groups, context),
      functions,
      held,
      excused,
      context,
    );
    return { ...updatedBaseline(old, entries, context), decided: updatedDecided(functions, old) };
  };
  return { subject, state, run, comparison: gateComparison(run, held, excused), excused, lapsed, updated };
}

export const describeLapse = (result: GateResult): string =>
  `${result.file}: @${result.function}${underRun(result)} was decided when the baseline was written, and is now ${result.verdict}: ${result.reason}`;

/** Gives each failure its status, once it is known whether the baseline was written. */
export function withStatuses(
  { run, comparison, excused }: SubjectGate,
  written: boolean,
  out: string | undefined,
): Pick<GateOutcome, 'results' | 'groups' | 'fixed' | 'changed'> {
  const statusOf = (isKnown: boolean): JudgedGroup['status'] => (isKnown ? 'known' : written ? 'added' : 'new');
  const results = run.results.map((result) =>
    result.groups ? { ...result, status: statusOf(excused.has(result)) } : result,
  );
  const groups = run.groups.map(({ forms, ...group }): JudgedGroup => {
    const entry = comparison.known.get(group.id);
    const dir = out === undefined ? undefined : join(out, basename(folderOf(group)));
    const replay = replayCommand(group, join(dir ?? '.', 'before.ll'), process.cwd());
    return { ...group, status: statusOf(entry !== undefined), note: entry?.note || undefined, dir, replay };
  });
  return { results, groups, fixed: comparison.fixed, changed: written ? [] : comparison.changed };
}

/** Checks the programs that come with halfcheck and the user's modules, and holds what fails against a baseline. */
export async function gateModules(
  modules: readonly Module[],
  choice: SubjectOptions,
  settings: GateSettings,
  listener: Listener,
): Promise<GateOutcome> {
  const { out, minDecided, requiredPasses } = settings;
  const { onWarning } = listener;
  const given = subjectSpec(choice);
  const spec: SubjectSpec = given.kind === 'llc' ? { ...given, onlyUserModules: false } : given;
  if (out !== undefined) insistOnOutputFolder('--out', out, { '--baseline': settings.baseline });
  const baseline = baselineFrom(settings, spec);
  const own = functionsToCheck(modules, undefined, listener);
  const subject = await openSubject(spec, onWarning);
  const files = await filesFor({ spec, subject }, own, settings);
  const gate = await gateSubject({ spec, subject }, { files, triple: tripleOf(choice), baseline }, settings, listener);
  const shortfalls = [
    ...shortfallsOfRun({ ...gate.state, minDecided }, requiredPasses),
    ...gate.lapsed.map(describeLapse),
  ];
  const written = await saveBaseline(settings, gate.updated, shortfalls, listener);
  const { results, groups, fixed, changed } = withStatuses(gate, written, out);
  for (const group of groups)
    if (group.dir !== undefined) writeFinding(group.dir, group, subject, { inputs: modules.map(fileOf), onWarning });
  const named = results.map(sourceNamer(modules));
  return { subject: subject.description, shortfalls, fixed, changed, ...gate.run, results: named, groups };
}
