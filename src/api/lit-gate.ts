import { InputError } from '../../interp/base/errors.ts';
import type { Baseline } from '../campaign/baseline.ts';
import { type GateOutcome, type GateResult, type JudgedGroup, lineOf } from '../campaign/gate.ts';
import { LitBaseline } from '../campaign/lit-baseline.ts';
import { runsOf } from '../campaign/lit-result.ts';
import { shortfallsOfRun } from '../campaign/shortfall.ts';
import { summaryOf } from '../campaign/summary.ts';
import { addTally, emptyTally } from '../campaign/tally.ts';
import { bySubject, type LitTest } from '../lit/plan.ts';
import { describeUnused, shortfallsOfLines } from '../lit/shortfall.ts';
import type { LitJob } from '../lit/test-reader.ts';
import { writeFinding } from '../report/finding-folder.ts';
import type { SubjectOptions } from '../subjects/choice.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { insistOnOutputFolder } from '../system/outputs.ts';
import { worstFirst } from '../triage/group.ts';
import { baselineFrom, saveBaseline } from './baseline.ts';
import { describeLapse, type GateSettings, gateSubject, type SubjectGate, withStatuses } from './gate.ts';
import { type LitSettings, litListener, litPlan } from './lit.ts';
import type { Listener } from './options.ts';

/** A group, with the subject that its example is from. */
type Found = readonly [JudgedGroup, Subject];

/** One fault is one group, whatever lines show it. It is known only if it is known under every subject. */
function merged(all: readonly Found[]): Found[] {
  const groups = new Map<string, Found>();
  for (const found of all) {
    const [{ id, count, status }] = found;
    const earlier = groups.get(id);
    const [group, subject] = !earlier || (earlier[0].status === 'known' && status !== 'known') ? found : earlier;
    groups.set(id, [{ ...group, count: count + (earlier?.[0].count ?? 0) }, subject]);
  }
  return [...groups.values()].sort(([a], [b]) => worstFirst(a, b));
}

/** Ties each result to its RUN line, and to its place in the test, which an earlier command's output does not have. */
function placed(gate: SubjectGate, jobs: readonly LitJob[], texts: ReadonlyMap<string, string>): SubjectGate {
  const runs = runsOf(jobs);
  const places = new Map(
    gate.run.results.map((result, index): [GateResult, GateResult] => {
      const line = result.groups && lineOf(texts.get(result.file) ?? '', result.function);
      return [result, { ...result, line, run: runs[index] }];
    }),
  );
  const moved = (result: GateResult): GateResult => places.get(result) ?? result;
  return {
    ...gate,
    run: { ...gate.run, results: [...places.values()] },
    excused: new Map([...gate.excused].map(([result, entry]) => [moved(result), entry])),
    lapsed: gate.lapsed.map(moved),
  };
}

/** A gate for each subject that the RUN lines name, with one baseline and one outcome for all. */
export async function gateTests(
  tests: readonly LitTest[],
  choice: SubjectOptions,
  settings: GateSettings & LitSettings,
  listener: Listener,
): Promise<GateOutcome> {
  const { out, minDecided, updateBaseline } = settings;
  if (settings.programs || settings.distilled || settings.seed !== undefined || settings.without)
    throw new InputError(
      '--lit checks only the tests, so --programs, --distilled, --seed and --without do not go with it',
    );
  if (out !== undefined) insistOnOutputFolder('--out', out, { '--baseline': settings.baseline });
  const stored = baselineFrom(settings);
  const baseline = stored && new LitBaseline(settings.baseline ?? '', stored);
  const plan = await litPlan(tests, choice, settings, listener);
  const texts = new Map(tests.map(({ file, text }) => [file, text]));

  const gates = new Map<string, SubjectGate>();
  const tally = emptyTally();
  for (const [name, jobs] of bySubject(plan.jobs)) {
    const files = jobs.map(
      ({ file, module, names }) => ({ origin: 'user', file, text: module.source?.text ?? '', names }) as const,
    );
    const { spec, subject } = jobs[0];
    const part = { files, baseline: baseline?.partFor(name) };
    const gate = await gateSubject({ spec, subject }, part, settings, litListener(listener));
    addTally(tally, gate.state.tally);
    gates.set(name, placed(gate, jobs, texts));
  }
  const all = [...gates.values()];
  const whole = all.length > 0 ? { ...all[0].state, tally, minDecided } : undefined;

  const lapsedLines = plan.summary.unused.filter((line) => !updateBaseline && baseline?.hasLapsed(line));
  const isSettled = (line: (typeof lapsedLines)[number]): boolean =>
    updateBaseline
      ? line.kind === 'failed'
      : lapsedLines.includes(line) || (line.kind === 'failed' && !!baseline?.accepts(line));
  const shortfalls = [
    ...shortfallsOfLines(plan.summary, minDecided, isSettled),
    ...lapsedLines.map(
      (line) => `a RUN line that was judged when the baseline was written is not now: ${describeUnused(line)}`,
    ),
    ...(whole ? shortfallsOfRun(whole, settings.requiredPasses) : []),
    ...all.flatMap(({ lapsed }) => lapsed.map(describeLapse)),
  ];
  const updated = async (): Promise<Baseline> => {
    const parts = new Map<string, Baseline>();
    for (const [name, gate] of gates) parts.set(name, await gate.updated());
    return (baseline as LitBaseline).updated(plan, parts);
  };
  const written = await saveBaseline(settings, updated, shortfalls, listener);

  const judged = all.map((gate) => ({ subject: gate.subject, ...withStatuses(gate, written, out) }));
  const found = merged(judged.flatMap(({ groups, subject }) => groups.map((group): Found => [group, subject])));
  const folderSettings = { inputs: [...texts.keys()], onWarning: listener.onWarning };
  for (const [group, subject] of found)
    if (group.dir !== undefined) writeFinding(group.dir, group, subject, folderSettings);
  return {
    subject: ['lit tests', choice.opt, choice.llc].filter(Boolean).join(', '),
    shortfalls,
    fixed: judged.flatMap(({ fixed }) => fixed),
    changed: judged.flatMap(({ changed }) => changed),
    totals: tally.totals,
    passes: whole ? summaryOf(whole).passes : [],
    groups: found.map(([group]) => group),
    results: judged.flatMap(({ results }) => results),
    lit: plan.summary,
  };
}
