import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runFuzzer } from '../../src/api/fuzz.ts';
import { readBaseline } from '../../src/campaign/baseline.ts';
import { campaignComparison, holdEntries } from '../../src/campaign/baseline-comparison.ts';
import { groupsOf } from '../../src/campaign/tally.ts';
import { judgeOptionsOf } from '../../src/check/options.ts';
import { readRun } from '../../src/report/run-folder.ts';
import { openSubject } from '../../src/subjects/open.ts';
import { halfcheckJson, scratchFiles } from '../support/cli.ts';
import { fixturePath, needTools } from '../support/environment.ts';
import { reduceText } from '../triage/support.ts';
import { fuzzWith, gateWith, isRed, readJson } from './support.ts';

// Release 0.3.0 wrote these files, when ids came from the operations that survived a reduction.
const stored = (name) => fixturePath(`release-0.3/${name}`);
const file = scratchFiles();
const cmd = "sed 's/= fadd /= fsub /'";
const quiet = { onWarning() {} };

function withNotes(name) {
  const baseline = readJson(stored(name));
  const groups = baseline.groups.map((entry) => ({ ...entry, note: `was ${entry.id}` }));
  return file(name, JSON.stringify({ ...baseline, groups }));
}

async function excusedBy(path, groups, spec) {
  const opened = { spec, subject: await openSubject(spec) };
  const context = { opened, judging: judgeOptionsOf({ effort: 'quick' }), activePasses: [], ...quiet };
  return [...campaignComparison(await holdEntries(readBaseline(path), groups, context)).known.keys()].sort();
}

test('a baseline with former ids excuses its fault and no other, and an update keeps its notes', async () => {
  const baseline = withNotes('fadd.json');
  const [{ id: former }] = readJson(baseline).groups;
  expect((await fuzzWith({ cmd }, { programs: 30, baseline })).fresh).toEqual([]);
  const worse = await fuzzWith({ cmd: `${cmd} | sed 's/= fmul /= fdiv /'` }, { programs: 60, baseline });
  expect(worse.fresh.map(({ operation }) => operation)).toEqual([expect.stringContaining('fmul')]);
  await fuzzWith({ cmd }, { programs: 30, baseline, updateBaseline: true });
  expect(readJson(baseline).groups).toMatchObject([{ id: expect.not.stringMatching(former), note: `was ${former}` }]);
});

test('a run with former ids opens, and either baseline excuses its groups beside new ones', async () => {
  const { findings } = await halfcheckJson(['triage', stored('run')]);
  expect(findings).toMatchObject([{ id: readJson(stored('fadd.json')).groups[0].id, count: 2 }]);
  const { run } = await runFuzzer(
    { cmd },
    { seed: 1, programs: 30, jobs: 1, baseline: file('now.json'), updateBaseline: true },
    quiet,
  );
  // What a resumed run holds.
  const groups = [readRun(stored('run')), run].flatMap(({ tally }) => groupsOf(tally, []));
  const ids = [...new Set(groups.map(({ id }) => id))].sort();
  expect(ids).toHaveLength(2);
  for (const path of [stored('fadd.json'), file('now.json')])
    expect(await excusedBy(path, groups, run.options.subject), path).toEqual(ids);
});

test('two entries of one rewrite each excuse it, and become one with both notes', async (context) => {
  needTools(context, 'opt-16');
  const [text, baseline] = [readFileSync(stored('folds.ll'), 'utf8'), withNotes('folds.json')];
  const { groups: entries, ...rest } = readJson(baseline);
  const example = await reduceText(text, { kind: 'opt', tool: 'opt-16', passes: 'instcombine' });
  for (const entry of entries) {
    const alone = file('alone.json', JSON.stringify({ ...rest, groups: [entry] }));
    expect(await excusedBy(alone, [{ ...example, forms: {} }], example.subject)).toEqual([example.id]);
  }
  const gate = (settings) => gateWith(text, { opt: 'opt-16', passes: 'instcombine' }, { baseline, ...settings });
  expect(isRed(await gate())).toBe(false);
  await gate({ updateBaseline: true });
  const [joined, ...others] = readJson(baseline).groups;
  expect([joined.id, joined.functions.length, others]).toEqual([example.id, 2, []]);
  expect(joined.note.split('; ').sort()).toEqual(entries.map(({ note }) => note).sort());
});
