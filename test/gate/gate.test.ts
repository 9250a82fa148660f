import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { corpusFiles } from '../../src/campaign/fixed-source.ts';
import { expectRefusal, halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { needTools, projectPath } from '../support/environment.ts';
import { fmaViaFloat, gate, gateJson, only } from './support.ts';

const file = scratchFiles();
const ownOnly = ['--skip-corpus', '--programs', '0'];

describe('gate', () => {
  test('passes a correct lowering on the whole corpus', async () => {
    const { code, totals, results, passes } = await gateJson(['--passes', 'legalize-f16:sm_52', '--programs', '10']);
    expect([code, results.length]).toEqual([0, totals.programs]);
    expect(results.filter(({ origin }) => origin === 'generated')).toHaveLength(10);
    const decided = totals.proved + totals.passed;
    expect(decided).toBeGreaterThan(100);
    expect(passes).toEqual([{ pass: 'legalize-f16:sm_52', changed: decided + totals.undecided, decided }]);
  });

  test('gives the same answer every time', async () => {
    const words = [...fmaViaFloat, '--skip-corpus', '--programs', '15', '--json'];
    expect(await gate(words)).toEqual(await gate(words));
  });

  test('exits 3 for a missing tool, and 1 for one that fails', async () => {
    expectRefusal(await gate(['--opt', file('no-opt'), '--passes', 'instcombine']), 3, /no-opt/);
    expect(await gateJson(['--cmd', 'false {in} {out}', ...only('fadd', 'fma')])).toMatchObject({
      code: 1,
      groups: [{ verdict: 'crash', count: 2 }],
    });
  });

  test('exits 3 if nothing is changed, or nothing by a required pass', async () => {
    const idle = await gate(['--cmd', 'cp {in} {out}', ...only('fadd'), '--exit-zero']);
    expect(idle).toMatchObject({ code: 3, stderr: expect.stringContaining('no pass changed any function') });
    const required = ['--require-pass', 'legalize-f16', '--require-pass', 'fold'];
    const { code, shortfalls } = await gateJson(['--passes', 'fold,legalize-f16:sm_52', ...only('fadd'), ...required]);
    expect([code, shortfalls]).toEqual([3, ['the required pass fold changed no function']]);
  });

  test('drops an ignored class', async () => {
    const result = await gateJson([...fmaViaFloat, ...only('fma'), '--ignore', 'double-rounding']);
    expect(result).toMatchObject({ code: 0, groups: [], totals: { passed: 1 } });
  });

  test('counts what a back end compiles', async (context) => {
    needTools(context, 'llc-22');
    const { code, passes } = await gateJson(['--llc', 'llc-22', '--target', 'nvptx64', ...only('fadd')]);
    expect({ code, passes }).toMatchObject({ code: 0, passes: [{ changed: 1, decided: 1 }] });
  });

  test('keeps odd names as text in XML, annotations and the step summary', async () => {
    const names = ['<script>&amp;', '=cmd()|`', String.raw`a\0A::error::b\01%0A##[error]`];
    const body =
      '(half %a, half %b, half %c) {\n  %r = call half @llvm.fma.f16(half %a, half %b, half %c)\n  ret half %r\n}\n';
    const own = file(
      'a,b.ll',
      `declare half @llvm.fma.f16(half, half, half)\n${names.map((name) => `define half @"${name}"${body}`).join('')}`,
    );
    const env = {
      GITHUB_ACTIONS: 'true',
      GITHUB_WORKSPACE: file(''),
      GITHUB_STEP_SUMMARY: file('summary.md', 'earlier\n'),
    };
    const words = [own, ...fmaViaFloat, ...ownOnly, '--junit', file('reports/junit.xml')];
    const { stderr, results } = await gateJson(words, { env });
    expect(results[2].function).toBe('a\n::error::b\x01%0A##[error]');
    expect(stderr).toMatch(/^::error file=a%2Cb\.ll,line=2,title=double-rounding in legalize-f16%3A[^\n]*\n$/);
    expect(stderr).toContain(String.raw`@a\0A::error::b\01%250A`);

    const xml = readFileSync(file('reports/junit.xml'), 'utf8');
    expect(xml).toContain('tests="4" failures="3" errors="0" skipped="0"');
    expect(xml).toContain('name="&#x3C;script>&#x26;amp;"');
    expect(xml).not.toMatch(/<script|[^\P{Cc}\n]/u);

    const summary = readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8');
    expect(summary).toMatch(/^earlier\n## halfcheck gate.*@<script>/s);
    expect(summary.replace(/^```\n.*?^```$/gms, '')).not.toMatch(/<script|=cmd/);

    const { stdout } = await gate(words, { env });
    expect(stdout.split('\n').filter((line) => /^\s*::|##\[/.test(line))).toEqual([stderr.trimEnd()]);
  });

  test('keep adds a finding to a corpus, and overwrites nothing', async () => {
    const { groups } = await gateJson([...fmaViaFloat, ...only('fma'), '--out', file('found')]);
    const keep = () => halfcheck(['keep', groups[0].dir, file('mine')]);
    const path = (await keep()).stdout.trim();
    expect(await gateJson([file('mine'), ...fmaViaFloat, ...ownOnly])).toMatchObject({
      code: 1,
      results: [{ file: path, groups: [groups[0].id] }],
    });
    expect((await keep()).code).toBe(0);
    writeFileSync(path, '; edited\n');
    expectRefusal(await keep(), 2, /holds something else/);
    expect(readFileSync(path, 'utf8')).toBe('; edited\n');
    expectRefusal(await halfcheck(['keep', file('mine'), file('other')]), 2, /not a finding's folder/);
  });

  test('passes the example LLVM pass, and fails it with its fault on', async (context) => {
    needTools(context, 'opt-22', 'clang++-22', 'llvm-config-22');
    const headers = execFileSync('llvm-config-22', ['--includedir'], { encoding: 'utf8' }).trim();
    if (process.env.CI !== 'true' && !existsSync(`${headers}/llvm`)) context.skip('needs llvm-22-dev');
    execFileSync('sh', [projectPath('examples/llvm-pass/build.sh'), file('Narrow Half.so')]);
    const subject = [
      '--opt',
      'opt-22',
      "--opt-flags='-load-pass-plugin=./Narrow Half.so'",
      '--require-pass',
      'narrow-half',
    ];
    const run = (pass) =>
      gateJson([...subject, '--passes', pass, '--programs', '20', '--out', 'llvm'], { cwd: file('') });
    expect(await run('narrow-half')).toMatchObject({ code: 0, groups: [] });
    const { code, groups } = await run('narrow-half<fma>');
    expect({ code, groups }).toMatchObject({ code: 1, groups: [{ pass: 'narrow-half' }] });
    const replayed = spawnSync('sh', ['-c', groups[0].replay], { cwd: projectPath(), encoding: 'utf8' });
    expect(replayed).toMatchObject({ status: 1, stdout: expect.stringContaining('mismatch') });
  });
});

test('the gate gives the same answer on one worker and on three', async () => {
  // Each file of the corpus is a chunk, and the generated programs are two.
  const fromCorpus = (await corpusFiles()).flatMap(({ names }) => names.slice(0, 2));
  const names = ['fma', ...fromCorpus, ...Array.from({ length: 120 }, (_, index) => `f${index}`)];
  const words = [
    'gate',
    ...fmaViaFloat,
    '--without',
    'memory,loops',
    '--programs',
    '120',
    ...names.map((name) => `--function=${name}`),
  ];
  const [one, three] = await Promise.all(['1', '3'].map((jobs) => halfcheckJson([...words, '--jobs', jobs])));
  expect(one.groups.length).toBeGreaterThan(0);
  expect(three).toEqual(one);
});
