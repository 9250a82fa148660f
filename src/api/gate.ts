import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import type { Module } from '../../interp/ir/module.ts';
import type { Feature } from '../../interp/ir/needs.ts';
import type { Baseline } from '../campaign/baseline.ts';
import { holdEntries } from '../campaign/baseline-comparison.ts';
import { updatedBaseline, updatedEntries } from '../campaign/baseline-update.ts';
import type { FixedFile } from '../campaign/fixed-source.ts';
import { corpusFiles, generatedFile } from '../campaign/fixed-source.ts';
import type { GateOutcome, JudgedGroup } from '../campaign/gate.ts';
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
import { newRun } from '../campaign/run.ts';
import type { UserFile } from '../campaign/sharing/shared-check.ts';
import { shortfallsOfRun } from '../campaign/shortfall.ts';
import { folderOf } from '../campaign/summary.ts';
import { functionFilter } from '../check/chosen-functions.ts';
import type { DecidedShare } from '../check/shortfall.ts';
import { writeFinding } from '../report/finding-folder.ts';
import { replayCommand } from '../report/replay.ts';
import { describeTotals } from '../report/results.ts';
import { symbolsFor } from '../sources/readable-names.ts';
import type { SubjectOptions } from '../subjects/choice.ts';
import { subjectSpec, tripleOf } from '../subjects/choice.ts';
import type { SubjectSpec } from '../subjects/open.ts';
import { openSubject } from '../subjects/open.ts';
import { insistOnOutputFolder } from '../system/outputs.ts';
import type { BaselineSettings } from './baseline.ts';
import { baselineFrom, noteOldFormat, saveBaseline } from './baseline.ts';
import type { CheckSettings, Listener } from './options.ts';
import { fileOf, functionsToCheck, sourceNamer } from './user-files.ts';

export const gateDefaults = { seed: 1, programs: 300 } as const;

export interface GateSettings extends CheckSettings, BaselineSettings, DecidedShare {
  readonly seed?: number;
  readonly programs?: number;
  readonly jobs?: number;
  readonly without?: readonly Feature[];
  readonly skipCorpus?: boolean;
  readonly requiredPasses?: readonly string[];
  /** The folder that gets one folder a group. */
  readonly out?: string;
}

async function filesFor(own: readonly UserFile[], settings: GateSettings): Promise<FixedFile[]> {
  const all: FixedFile[] = [
    ...(settings.skipCorpus ? [] : await corpusFiles()),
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

/** Checks the corpus, the first generated programs and the user's modules, and holds what fails against a baseline. */
export async function gateModules(
  modules: readonly Module[],
  choice: SubjectOptions,
  settings: GateSettings,
  listener: Listener,
): Promise<GateOutcome> {
  const { seed = gateDefaults.seed, jobs = availableParallelism(), without = [], ignore = [], out } = settings;
  const { onWarning } = listener;
  const given = subjectSpec(choice);
  const spec: SubjectSpec = given.kind === 'llc' ? { ...given, onlyUserModules: false } : given;
  if (out !== undefined) insistOnOutputFolder('--out', out, { '--baseline': settings.baseline });
  const baseline = baselineFrom(settings, spec);
  const judging = judgingOf(settings);
  const files = await filesFor(functionsToCheck(modules, undefined, listener), settings);
  const subject = await openSubject(spec, onWarning);
  const options = { seed, subject: spec, detail: 'each-pass', triple: tripleOf(choice), without, ignore } as const;
  const state = { ...newRun(options, subject), programs: files.reduce((sum, { names }) => sum + names.length, 0) };
  const onProgress = (): void => listener.onProgress?.(describeTotals(state.tally.totals, 'function'));
  const fixed = { files, judging: settings };
  const run = await runGate(state, subject, { fixed, jobs, timeMs: Number.POSITIVE_INFINITY, onProgress, onWarning });

  const context = { opened: { spec, subject }, judging, activePasses: run.passes.map(({ pass }) => pass), onWarning };
  const functions = baseline ? functionsOf(subject, { options, fixed }, run.results) : [];
  const held = baseline ? await holdEntries(baseline, run.groups, context) : [];
  noteOldFormat(settings, held, listener);
  const excused = await excusedFunctions(functions, held, context);
  const comparison = gateComparison(run, held, excused);
  const shortfalls = shortfallsOfRun({ ...state, minDecided: settings.minDecided }, settings.requiredPasses);
  const lapsed = baseline && !settings.updateBaseline ? noLongerDecided(functions, baseline) : [];
  shortfalls.push(
    ...lapsed.map(
      ({ file, function: name, verdict, reason }) =>
        `${file}: @${name} was decided when the baseline was written, and is now ${verdict}: ${reason}`,
    ),
  );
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
  const written = await saveBaseline(settings, updated, shortfalls, listener);
  const statusOf = (isKnown: boolean): JudgedGroup['status'] => (isKnown ? 'known' : written ? 'added' : 'new');
  const results = run.results
    .map((result) => (result.groups ? { ...result, status: statusOf(excused.has(result)) } : result))
    .map(sourceNamer(modules));
  const groups = run.groups.map(({ forms, ...group }): JudgedGroup => {
    const entry = comparison.known.get(group.id);
    const dir = out === undefined ? undefined : join(out, basename(folderOf(group)));
    const replay = replayCommand(group, join(dir ?? '.', 'before.ll'), process.cwd());
    const judged = { ...group, status: statusOf(entry !== undefined), note: entry?.note || undefined, dir, replay };
    if (dir !== undefined) writeFinding(dir, judged, subject, { inputs: modules.map(fileOf), onWarning });
    return judged;
  });
  const changed = written ? [] : comparison.changed;
  return { subject: subject.description, shortfalls, fixed: comparison.fixed, changed, ...run, results, groups };
}
