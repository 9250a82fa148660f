import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { checkModules } from '../../src/api/check.ts';
import { compareFiles } from '../../src/api/compare.ts';
import { reportOf } from '../../src/api/options.ts';
import { readModules } from '../../src/api/user-files.ts';
import { corpusAt, seedsIn } from '../../src/campaign/corpus.ts';
import { shortfallsOf } from '../../src/check/shortfall.ts';
import { emptyTotals } from '../../src/check/verdict.ts';
import { percent } from '../../src/cli/option-values.ts';
import { check, compare } from '../../src/index.ts';
import { openCommand } from '../../src/subjects/command/command.ts';
import { halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { needTools } from '../support/environment.ts';

const file = scratchFiles();
const quick = { effort: 'quick' };
const listener = { onWarning: () => {} };
const define = (name, body, linkage = '') =>
  `define ${linkage} half @${name}(half %x) {\n  %r = ${body}\n  ret half %r\n}\n`;
const doubled = (name, linkage) => define(name, 'fmul half %x, 2.0', linkage);
const added = (name) => define(name, 'fadd half %x, %x');
const wide = (name) =>
  `define ppc_fp128 @${name}(ppc_fp128 %x) {\n  %r = fmul ppc_fp128 %x, %x\n  ret ppc_fp128 %r\n}\n`;
const rewrite = "sed 's/fmul half %x, .*/fadd half %x, %x/'";
const blame = /could not be judged, through no fault of the input/;

describe('--min-decided', () => {
  test.each([
    ['1 of 100', { passed: 1, undecided: 99 }, undefined, /only 1% of 100/],
    ['79 of 100', { proved: 79, unsupported: 21 }, undefined, /only 79% of 100/],
    ['80 of 100', { proved: 77, passed: 1, mismatch: 1, crash: 1, unsupported: 20 }, undefined, /^$/],
    ['unchanged functions do not help', { passed: 1, undecided: 1, unchanged: 98 }, undefined, /only 50% of 2/],
    ['exempt functions do not harm', { passed: 1, unsupported: 9, exempt: 9 }, 100, /^$/],
    ['0 turns it off', { passed: 1, undecided: 99 }, 0, /^$/],
    ['0 excuses no blame', { passed: 99, undecided: 1, blamed: 1 }, 0, blame],
    ['0 does not excuse deciding nothing', { undecided: 1, unchanged: 1 }, 0, /nothing was checked/],
    ['all unchanged', { unchanged: 3 }, undefined, /^$/],
  ])('%s', (_, counts, minDecided, expected) => {
    const { exempt, blamed, ...verdicts } = counts;
    const programs = Object.values(verdicts).reduce((sum, count) => sum + count);
    expect(shortfallsOf({ ...emptyTotals(), ...counts, programs }, minDecided).join()).toMatch(expected);
  });

  test.each(['101', '-1', 'most'])('%s is refused', (value) => {
    expect(() => percent('min-decided', '').coerce(value)).toThrow(/from 0 to 100/);
  });

  test('a finding goes before a shortfall, and only the finding can be excused', async () => {
    const before = file('before.ll', doubled('f') + wide('g'));
    const words = ['compare', before, file('after.ll', define('f', 'fsub half %x, %x') + wide('g')), '--args', '1'];
    const shortfalls = [expect.stringContaining('only 50%')];
    const all = [words, [...words, '--exit-zero'], [...words, '--exit-zero', '--min-decided', '50']];
    expect(await Promise.all(all.map((each) => halfcheckJson(each)))).toMatchObject([
      { code: 1, shortfalls },
      { code: 3, shortfalls },
      { code: 0, shortfalls: [] },
    ]);
  });

  test('the gate puts it in JUnit, and writes no baseline', async () => {
    const own = file('own.ll', doubled('f') + wide('g'));
    const words = ['gate', own, '--skip-corpus', '--programs', '0', '--passes', 'legalize-f16'];
    const more = ['--junit', file('gate.xml'), '--baseline', file('known.json'), '--update-baseline'];
    expect((await halfcheck([...words, ...more])).code).toBe(3);
    expect(readFileSync(file('gate.xml'), 'utf8')).toMatch(/<error message="only 50%/);
    expect(() => readFileSync(file('known.json'))).toThrow();
  });
});

describe('a function that the output lacks', () => {
  const caller = define('f', 'call half @h(half %x)');
  const declared = 'declare half @h(half)\n';

  test.each([
    ['external', '', added('f'), blame],
    ['weak', 'weak_odr', added('f'), blame],
    ['inlined and dropped', 'linkonce_odr', added('f'), /^$/],
    ['declared, but not used', 'linkonce', added('f') + declared, /^$/],
    ['still called', 'linkonce_odr', added('f') + declared + caller.replace('@f', '@g'), blame],
    ['defined elsewhere', 'available_externally', added('f') + declared + caller.replace('@f', '@g'), /^$/],
  ])('%s', async (name, linkage, after, expected) => {
    const before = caller + doubled('h', linkage);
    expect(compare(before, after, { ...quick, minDecided: 0 }).shortfalls.join()).toMatch(expected);
    const { totals, shortfalls } = await check(before, { cmd: `cat '${file(`${name}.ll`, after)}'` }, quick);
    expect([totals.crash, shortfalls]).toEqual([expected === blame ? 1 : 0, []]);
  });

  test('a @src without its @tgt', () => {
    const { shortfalls } = compare(doubled('src1') + added('tgt1') + doubled('src2'), undefined, quick);
    expect(shortfalls.join()).toMatch(/@src2: there is no @tgt2/);
  });

  const ptxOf = (name, instruction) =>
    `.visible .func (.param .b16 r) ${name}(.param .b16 x) {\n.reg .b16 %h<2>;\nld.param.b16 %h0, [x];\n${instruction} %h1, %h0, %h0;\nst.param.b16 [r], %h1;\nret;\n}\n`;

  test.each([
    ['missing', '', '', blame],
    ['dropped', 'linkonce_odr', '', /^$/],
    ['not modelled', '', ptxOf('h', 'frob.f16'), blame],
  ])('in PTX: %s', async (name, linkage, more, expected) => {
    const ptx = file(
      `${name}.ptx`,
      `.version 7.0\n.target sm_80\n.address_size 64\n${ptxOf('f', 'add.rn.f16')}${more}`,
    );
    const old = file(`${name}-ptx.ll`, doubled('f') + doubled('h', linkage));
    const { totals, shortfalls } = reportOf([...(await compareFiles(old, ptx, quick, listener))], 0);
    expect(totals.proved + totals.passed).toBe(1);
    expect(shortfalls.join()).toMatch(expected);
  });
});

describe('what a command cannot read', () => {
  const two = doubled('f') + define('g', 'fsub half %x, 1.0');

  test.for([
    ['a wrong type', `${rewrite} | sed 's/fsub half/fsub float/' | opt-22 -S -passes=verify`],
    ['a use before its definition', `${rewrite} | sed 's/fsub half %x/fsub half %r/' | opt-22 -S -passes=verify`],
    ['an edit in place', `sed -i 's/%r = fsub/%s = fsub/' {in} && opt-22 -S -passes=instcombine {in}`],
  ])('%s, which a later tool rejects, is a crash', async ([, cmd], context) => {
    needTools(context, 'opt-22');
    expect((await check(two, { cmd }, quick)).results[1].verdict).toBe('crash');
  });

  test('valid output that halfcheck cannot read is blamed', async (context) => {
    needTools(context, 'llvm-as-22');
    const deep = file('deep.ll', `@d = global ${'[1 x '.repeat(600)}i8${']'.repeat(600)} zeroinitializer\n`);
    const cmd = `${rewrite} {in}; if grep -q fsub {in}; then cat '${deep}'; fi`;
    const { results, shortfalls } = await check(two, { cmd }, { ...quick, minDecided: 0 });
    expect(results[1]).toMatchObject({ verdict: 'unsupported', blamesSubject: true });
    expect(shortfalls.join()).toMatch(blame);
  });

  test('one file of several that the tool cannot read is blamed', async (context) => {
    needTools(context, 'opt-16');
    const newer = 'define i16 @g(i8 %n) {\n  %r = zext nneg i8 %n to i16\n  ret i16 %r\n}\n';
    const results = [];
    const subject = { cmd: `${rewrite} | opt-16 -S -passes=verify` };
    for await (const result of checkModules(
      [doubled('f'), newer].map((text) => readModule(text)),
      subject,
      quick,
      listener,
    ))
      results.push(result);
    expect(reportOf(results, 0).shortfalls).toEqual([expect.stringMatching(/no fault of the input.*cannot read/)]);
  });

  test.for([
    [16, 16],
    [22, undefined],
  ])('a command of LLVM %i is given programs that it reads', async ([version, llvmVersion], context) => {
    needTools(context, `opt-${version}`);
    const { accepts } = await openCommand({ command: `opt-${version} -S -passes=verify`, timeoutMs: 30_000 });
    expect(accepts.llvmVersion).toBe(llvmVersion);
  });
});

test.concurrent.each([
  ['check', 'process.exit(0)'],
  ['check', '(process.exitCode = 0, process.exit())'],
  ['gate', 'process.exit(0)'],
])('%s is not green if a plugin calls %s', async (command, exit) => {
  const name = `${command}${exit.length}`;
  const plugin = file(
    `${name}/quits.mjs`,
    `export default (module) => (module.functions.has('g') ? ${exit} : module);`,
  );
  const words = [command, file(`${name}.ll`, doubled('f') + doubled('g')), '--plugin', plugin, '--min-decided', '0'];
  const more = command === 'gate' ? ['--skip-corpus', '--programs', '0'] : [];
  const { code, stderr } = await halfcheck([...words, ...more, '--passes', 'quits,legalize-f16']);
  expect([code, stderr]).toEqual([3, expect.stringMatching(/plugin|worker died/)]);
});

test("a folder's bitcode is read, also as a corpus", async (context) => {
  needTools(context, 'llvm-as-22');
  file('mixed/a.ll', doubled('f'));
  file('mixed/b.bc', spawnSync('llvm-as-22', { input: doubled('g') }).stdout);
  const modules = await readModules([file('mixed')]);
  expect(modules.flatMap(({ functions }) => [...functions.keys()])).toEqual(['f', 'g']);
  const seeds = seedsIn(corpusAt([file('mixed')]), {}, expect.fail);
  expect(new Set(seeds.map(({ fn }) => fn.name))).toEqual(new Set(['f', 'g']));
});
