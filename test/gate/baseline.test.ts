import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { baselineSubject, inPlaceOf } from '../../src/campaign/baseline.ts';
import { expectRefusal, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { projectPath } from '../support/environment.ts';
import { fmaViaFloat, gate, gateJson, only, readJson } from './support.ts';

const file = scratchFiles();
const stored = projectPath('test/fixtures/format-1/baseline.json');
const [entry] = readJson(stored).groups;
const baselineOf = (name, ...groups) => file(name, JSON.stringify({ format: 1, groups }));
const statuses = ({ code, groups }) => [code, ...groups.map((group) => `${group.status} ${group.class}`)];
const own =
  'define half @own(half %a, half %b, half %c) {\n  %r = call half @llvm.fma.f16(half %c, half %b, half %a)\n  ret half %r\n}\n';
const few = only('fma', 'frem', 'fadd');

describe('a baseline', () => {
  test('accepts a fault once it is written, and no other', async () => {
    const path = file('new/known.json');
    const withBaseline = [...few, '--baseline', path];
    expect(statuses(await gateJson([...fmaViaFloat, ...few]))).toEqual([1, 'new double-rounding']);
    const written = await gateJson([...fmaViaFloat, ...withBaseline, '--update-baseline']);
    expect(statuses(written)).toEqual([0, 'added double-rounding']);
    expect(statuses(await gateJson([...fmaViaFloat, ...withBaseline]))).toEqual([0, 'known double-rounding']);
    const more = await gateJson(['--passes', 'legalize-f16:fma-via-float,handle-frem:quotient', ...withBaseline]);
    expect(statuses(more).sort()).toEqual([1, 'known double-rounding', 'new remainder']);
  });

  test('of format 1 excuses only its own programs, until an update converts it and loses nothing', async () => {
    const path = file(
      'old-format.json',
      JSON.stringify({ format: 1, team: 'gpu', groups: [{ ...entry, ticket: 12 }] }),
    );
    const words = [...fmaViaFloat, file('own.ll', own), '--baseline', path];
    const before = await gateJson([...words, ...only('fma', 'own')]);
    expect(before.results.map(({ status }) => status)).toEqual(['known', 'new']);
    expect([before.code, before.stderr]).toEqual([1, expect.stringContaining('--update-baseline converts')]);
    expect((await gate([...words, ...only('fma', 'own'), '--update-baseline'])).code).toBe(0);
    expect(readJson(path)).toMatchObject({
      format: 2,
      team: 'gpu',
      groups: [{ ...entry, id: expect.any(String), ticket: 12 }],
    });

    const text = readFileSync(path, 'utf8');
    const { code, groups } = await gateJson([...words, ...only('fma', 'own'), '--update-baseline']);
    expect({ code, groups }).toMatchObject({ code: 0, groups: [{ status: 'known', note: entry.note }] });
    expect(readFileSync(path, 'utf8')).toBe(text);
  });

  test('of format 1 keeps added keys that have the names of format 2', async () => {
    const top = { subject: 'GPU', decided: true, halfcheck: { wanted: 1 }, 'user-subject': 1 };
    const added = { function: 'saxpy', functions: ['a'], failure: 'rounds twice', forms: 2 };
    const path = file('same-names.json', JSON.stringify({ format: 1, ...top, groups: [{ ...entry, ...added }] }));
    const words = [...fmaViaFloat, ...few, '--baseline', path];
    expect(statuses(await gateJson(words))).toEqual([0, 'known double-rounding']);
    expect((await gate([...words, '--update-baseline'])).code).toBe(0);
    expect(readJson(path)).toMatchObject({
      'user-user-subject': 'GPU',
      'user-subject': 1,
      'user-decided': true,
      'user-halfcheck': { wanted: 1 },
      groups: [Object.fromEntries(Object.entries(added).map(([key, value]) => [`user-${key}`, value]))],
    });
  });

  test('keeps keys that were added to its inner objects, also when the failure changes', async () => {
    const path = file('inner.json');
    const update = (op) =>
      gate(['--cmd', `sed 's/= fadd/= ${op}/'`, ...only('fadd'), '--baseline', path, '--update-baseline']);
    const innerOf = ({ subject, groups: [{ failure, functions }] }) => [
      subject,
      failure,
      functions[0],
      functions[0].failure,
    ];
    await update('fsub');
    const written = readJson(path);
    for (const inner of innerOf(written)) inner.owner = 'us';
    // The records no longer fit, so the update makes them again.
    file('inner.json', JSON.stringify(written).replaceAll('= fsub', '= fmul'));
    await update('fsub');
    expect(readJson(path)).toEqual(written);

    const old = { crash: { reason: 'a', ticket: 1 }, machine: { stored: 'a', board: 2 }, undecided: true };
    expect(inPlaceOf(old, { crash: { reason: 'b' }, machine: { stored: 'b' } })).toEqual({
      crash: { reason: 'b', ticket: 1 },
      machine: { stored: 'b', board: 2 },
    });
  });

  test.each(['mattr', 'mcpu', 'mtriple', 'march'])('has -%s in its subject, however it is written', (name) => {
    for (const flags of [[`-${name}=x`], [`--${name}=x`], [`-${name}`, 'x'], [`--${name}`, 'x']])
      expect(baselineSubject({ kind: 'llc', triple: 't', flags: [...flags, '-O2'] }).target).toBe(`t -${name}=x`);
  });

  test('is not emptied by an update with other passes or another target', async () => {
    const path = file('one-subject.json');
    await gate([...fmaViaFloat, ...few, '--baseline', path, '--update-baseline']);
    const text = readFileSync(path, 'utf8');
    for (const other of [
      ['--passes', 'fold'],
      ['--llc', 'llc-22', '--target', 'aarch64'],
    ])
      expectRefusal(await gate([...other, ...few, '--baseline', path, '--update-baseline']), 2, /is the baseline of/);
    expect(readFileSync(path, 'utf8')).toBe(text);

    const old = baselineOf('other-subject.json', entry);
    await gate(['--passes', 'handle-frem', ...few, '--baseline', old, '--update-baseline']);
    expect(readJson(old).groups).toMatchObject([entry]);
  });

  test('from a worse reducer is matched by an update, which keeps what people wrote', async () => {
    const program = entry.program.toSpliced(3, 1, '  %n = fneg half %v1', '  ret half %n');
    const path = baselineOf('old.json', { ...entry, id: '0123456789', program, owner: 'gpu team' });
    const result = await gateJson([...fmaViaFloat, ...few, '--baseline', path, '--update-baseline']);
    expect(statuses(result)).toEqual([0, 'added double-rounding']);
    expect(readJson(path).groups).toMatchObject([
      { id: result.groups[0].id, note: entry.note, owner: 'gpu team', program: entry.program },
    ]);
  });

  test('lists a fixed group, and drops it only on an update', async () => {
    const path = baselineOf('fixed.json', entry);
    const words = ['--passes', 'legalize-f16:sm_52', ...few, '--baseline', path];
    const { code, stdout } = await gate(words);
    expect([code, stdout]).toEqual([0, expect.stringMatching(/^fixed: double-rounding in .*Rounds twice/m)]);
    expect(readJson(path).groups).toHaveLength(1);
    await gate([...words, '--update-baseline']);
    expect(readJson(path).groups).toEqual([]);
  });

  test('keeps a group that still fails, though the run does not meet it', async () => {
    const path = baselineOf('unmet.json', entry);
    const { code, fixed } = await gateJson([...fmaViaFloat, ...only('frem'), '--baseline', path, '--update-baseline']);
    expect([code, fixed, readJson(path).groups]).toMatchObject([0, [], [entry]]);
  });

  test("does not excuse another failure of an entry's program", async () => {
    const result = await gateJson(['--cmd', 'false {in} {out}', ...few, '--baseline', stored]);
    expect([...statuses(result), result.fixed]).toEqual([1, 'new undefined', []]);
  });

  test('with a known crash does not make a run green that decided nothing', async () => {
    const subject = ['--passes', 'promote-half:first-field-only', '--baseline', file('crash.json')];
    expect((await gate([...subject, ...only('make_pair', 'fadd'), '--update-baseline'])).code).toBe(0);
    expect(await gateJson([...subject, ...only('make_pair')])).toMatchObject({
      code: 3,
      groups: [{ status: 'known' }],
    });
  });

  test('is not written by a run that checked nothing', async () => {
    const path = file('never.json');
    const { code } = await gate(['--cmd', 'false {in} {out}', ...few, '--baseline', path, '--update-baseline']);
    expect([code, existsSync(path)]).toEqual([3, false]);
  });

  test('does not call a group fixed because an earlier pass hides it', async () => {
    // 3 * 683 is a tie that the addend breaks. `fold` computes it rightly before the faulty pass sees it.
    const call = '  %v1 = call half @llvm.fma.f16(half 3.0, half 683.0, half 0xH0001)';
    const path = baselineOf('hidden.json', { ...entry, id: 'old', program: entry.program.toSpliced(2, 1, call) });
    const words = ['--passes', 'fold,legalize-f16:fma-via-float', ...only('fdiv'), '--baseline', path];
    expect(await gateJson(words)).toMatchObject({ code: 0, fixed: [] });
  });

  test.each([
    ['{"format": 1, "gro', /is damaged/],
    ['{"format": 3}', /use a newer halfcheck/],
    ['{"format": 1, "groups": [{"id": "a"}]}', /is damaged, or is not a baseline/],
    [JSON.stringify({ format: 1, groups: [{ ...entry, program: ['define'] }] }), /in the program of group/],
  ])('that is unreadable is refused and left alone: %#', async (text, cause) => {
    const path = file('bad.json', text);
    expectRefusal(await gate([...fmaViaFloat, '--baseline', path, '--update-baseline']), 2, cause);
    expect(readFileSync(path, 'utf8')).toBe(text);
  });

  test('must exist unless it is to be written', async () => {
    expectRefusal(await gate(['--baseline', file('absent.json')]), 2, /does not exist; --update-baseline/);
    expectRefusal(await gate(['--update-baseline']), 2, /needs --baseline/);
  });

  test('lets fuzz fail only on new groups', async () => {
    const fuzz = (out, baseline, ...more) =>
      halfcheckJson([
        'fuzz',
        ...fmaViaFloat,
        '--seed=1',
        '--programs=100',
        '--jobs=1',
        '--out',
        file(out),
        '--resume',
        '--baseline',
        baseline,
        ...more,
      ]);
    const fresh = await fuzz('night', baselineOf('empty.json'));
    expect(fresh).toMatchObject({ code: 1, baseline: { new: [fresh.findings[0].id], known: [] } });
    const path = file('night.json');
    await fuzz('night', path, '--update-baseline');
    // Another release may have given the fault another id.
    const written = readJson(path);
    file('night.json', JSON.stringify({ ...written, groups: [{ ...written.groups[0], id: 'old' }] }));
    const known = await fuzz('night', path);
    expect(known).toMatchObject({ code: 0, baseline: { new: [], known: fresh.baseline.new } });
    expect([fresh, known].map(({ findings }) => findings[0].status)).toEqual(['new', 'known']);
    expect(await halfcheckJson(['triage', file('night')])).toMatchObject({ findings: known.findings });
  });
});
