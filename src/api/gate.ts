import { availableParallelism } from 'node:os';
import { basename, join } from 'node:path';
import type { Module } from '../../interp/ir/module.ts';
import type { Feature } from '../../interp/ir/needs.ts';
import { compareGroups } from '../campaign/baseline-comparison.ts';
import type { FixedFile } from '../campaign/fixed-source.ts';
import { corpusFiles, generatedFile } from '../campaign/fixed-source.ts';
import type { GateOutcome, JudgedGroup } from '../campaign/gate.ts';
import { runGate } from '../campaign/gate.ts';
import { newRun } from '../campaign/run.ts';
import { shortfallsOfRun } from '../campaign/shortfall.ts';
import { folderOf } from '../campaign/summary.ts';
import { functionFilter } from '../check/chosen-functions.ts';
import { judgeOptionsOf } from '../check/options.ts';
import type { DecidedShare } from '../check/shortfall.ts';
import { replayCommand } from '../report/replay.ts';
import { describeTotals } from '../report/results.ts';
import { writeFinding } from '../report/run-folder.ts';
import type { SubjectOptions } from '../subjects/choice.ts';
import { subjectSpec, tripleOf } from '../subjects/choice.ts';
import type { SubjectSpec } from '../subjects/open.ts';
import { openSubject } from '../subjects/open.ts';
import type { BaselineSettings } from './baseline.ts';
import { baselineFrom, saveBaseline } from './baseline.ts';
import type { CheckSettings, Listener } from './options.ts';
import type { UserFile } from './user-files.ts';
import { functionsToCheck } from './user-files.ts';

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
    settings.functions,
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
  const baseline = baselineFrom(settings);
  const { link } = judgeOptionsOf(settings);
  const files = await filesFor(functionsToCheck(modules, undefined, listener), settings);
  const subject = await openSubject(spec, onWarning);
  const options = { seed, subject: spec, detail: 'each-pass', triple: tripleOf(choice), without, ignore } as const;
  const state = { ...newRun(options, subject), programs: files.reduce((sum, { names }) => sum + names.length, 0) };
  const onProgress = (): void => listener.onProgress?.(describeTotals(state.tally.totals, 'function'));
  const fixed = { files, judging: settings };
  const run = await runGate(state, subject, { fixed, jobs, timeMs: Number.POSITIVE_INFINITY, onProgress, onWarning });

  const activePasses = run.passes.map(({ pass }) => pass);
  const comparison = await compareGroups(
    run.groups,
    baseline?.groups ?? [],
    { spec, subject },
    { link, activePasses, onWarning },
  );
  const shortfalls = shortfallsOfRun({ ...state, minDecided: settings.minDecided }, settings.requiredPasses);
  const written = saveBaseline(settings, { ...baseline, groups: [...comparison.updated] }, shortfalls, listener);
  const groups = run.groups.map((group): JudgedGroup => {
    const entry = comparison.known.get(group.id);
    const dir = out === undefined ? undefined : join(out, basename(folderOf(group)));
    const replay = replayCommand(group, join(dir ?? '.', 'before.ll'), process.cwd());
    const judged = {
      ...group,
      status: entry ? 'known' : written ? 'added' : 'new',
      note: entry?.note || undefined,
      dir,
      replay,
    } as const;
    if (dir !== undefined) writeFinding(dir, judged, subject);
    return judged;
  });
  return { subject: subject.description, shortfalls, fixed: comparison.fixed, ...run, groups };
}
