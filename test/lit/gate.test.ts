import { execSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { expectRefusal, halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { needTools } from '../support/environment.ts';

const file = scratchFiles();
const flags = ['-instcombine-maxarray-size=7', '-instcombine-maxarray-size=9'];
const tests = file(
  'tests/add.ll',
  `${['', ...flags].map((flag) => `; RUN: opt -S -passes=instcombine ${flag} < %s | FileCheck %s\n`).join('')}; RUN: not opt %s
define half @f(half %x) {
  %r = fsub half %x, 0xH4000
  ret half %r
}
`,
);
const wrong = `opt-22 "$@" | sed 's/fadd half/fmul half/'; exit`;

/** An opt that does something else when it has one of these flags. */
function optWith(name, faults) {
  const cases = Object.entries(faults).map(([flag, action]) => `*"${flag} "*) ${action};;`);
  const path = file(name, `#!/bin/sh\ncase "$* " in ${cases.join(' ')} esac\nexec opt-22 "$@"\n`);
  chmodSync(path, 0o755);
  return path;
}
const gate = (opt, ...words) => halfcheckJson(['gate', '--lit', tests, '--opt', opt, '--jobs', '1', ...words]);

test("a baseline excuses a fault only under the RUN line's own subject", { timeout: 120_000 }, async (context) => {
  needTools(context, 'opt-22');
  const [one, both] = [
    optWith('one', { [flags[0]]: wrong }),
    optWith('both', { [flags[0]]: wrong, [flags[1]]: wrong }),
  ];
  const baseline = ['--baseline', file('known.json')];
  const statuses = ({ results }) => results.map(({ run, status, verdict }) => `${run.line} ${status ?? verdict}`);

  const first = await gate(one, ...baseline, '--update-baseline');
  expect([first.code, statuses(first)]).toEqual([0, ['1 proved', '2 added', '3 proved']]);
  expect(await gate(one, ...baseline)).toMatchObject({ code: 0, groups: [{ status: 'known' }] });

  const spread = await gate(both, ...baseline, '--junit', file('gate.xml'), '--out', file('found'));
  expect([spread.code, statuses(spread)]).toEqual([1, ['1 proved', '2 known', '3 new']]);
  expect(spread.groups).toMatchObject([{ status: 'new', count: 2 }]);
  expect(spread.groups[0].replay).toContain(flags[1]);
  expect(execSync(`${spread.groups[0].replay}; echo exit $?`, { encoding: 'utf8' })).toMatch(/mismatch.*exit 1/s);
  const junit = readFileSync(file('gate.xml'), 'utf8');
  expect(junit).toMatch(/name="f \(RUN line 3, [^"]*">\s*<failure/);
  expect(junit).toMatch(/name="\(RUN line 4\)">\s*<skipped message="it expects the tool to fail"/);

  expect(await gate('opt-22', ...baseline)).toMatchObject({
    code: 0,
    fixed: [{ run: expect.stringContaining(flags[0]) }],
  });
  const plain = ['gate', '--opt', 'opt-22', '--passes', 'instcombine', ...baseline, '--update-baseline'];
  expectRefusal(await halfcheck(plain), 2, /is the baseline of 'lit'/);
});

test('a compiler that starts to refuse a line, or to crash on it, fails the gate', {
  timeout: 120_000,
}, async (context) => {
  needTools(context, 'opt-22');
  const baseline = ['--baseline', file('clean.json')];
  expect((await gate('opt-22', ...baseline, '--update-baseline')).code).toBe(0);

  const forgets = optWith('forgets', { [flags[0]]: `echo "Unknown command line argument '${flags[0]}'" >&2; exit 1` });
  expect(await gate(forgets, ...baseline)).toMatchObject({
    code: 3,
    shortfalls: [expect.stringMatching(/was judged when the baseline was written.*add\.ll:2/)],
  });
  expect((await gate(forgets, ...baseline, '--update-baseline')).code).toBe(0);
  expect(await gate(forgets, ...baseline)).toMatchObject({ code: 0, lit: { judged: 2 } });

  expect(await gate(optWith('fails', { [flags[0]]: 'exit 1' }))).toMatchObject({
    code: 3,
    shortfalls: [expect.stringContaining('add.ll:2')],
  });
  const crash = `ir=$(cat); case $ir in *fsub*) kill -SEGV $$;; esac; echo "$ir" | opt-22 "$@"; exit`;
  const crashed = await gate(optWith('crashes', { [`${flags[0]} -passes=instcombine<no-verify-fixpoint>`]: crash }));
  expect([crashed.code, crashed.results.map(({ verdict }) => verdict)]).toEqual([1, ['proved', 'crash', 'proved']]);
});
