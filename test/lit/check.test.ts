import { execSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { dirname, relative } from 'node:path';
import { expect, test } from 'vitest';
import { expectRefusal, halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { fixturePath, needTools } from '../support/environment.ts';

const file = scratchFiles();
const tools = ['--opt', 'opt-22', '--llc', 'llc-22', '--jobs', '1'];
const check = (path, words = tools, options = {}) => halfcheckJson(['check', '--lit', path, ...words], options);
const doubled = 'define half @f(half %x) {\n  %r = fsub half %x, 0xH4000\n  ret half %r\n}\n';
const withRuns = (commands, ir = doubled) => commands.map((command) => `; RUN: ${command}\n`).join('') + ir;

test('each usable line of 30 tests is judged, and only the one with -O0 is wrong', {
  timeout: 180_000,
}, async (context) => {
  needTools(context, 'opt-22', 'llc-22', 'qemu-aarch64', 'qemu-riscv64');
  const { code, lit, results, totals, shortfalls, stderr } = await check(fixturePath('lit'));
  const place = (path, line) => `${relative(fixturePath('lit'), path)}:${line}`;
  expect({ code, shortfalls }).toEqual({ code: 1, shortfalls: [] });
  // Where ptxas is installed, it may not know an old architecture.
  expect(stderr.replace(/^warning: ptxas .* does not take .*\n/gm, '')).toBe('');
  expect(lit).toMatchObject({ tests: 30, lines: 47, judged: 29 });
  expect(totals).toMatchObject({ undecided: 0, unsupported: 0, crash: 0 });
  expect(Object.fromEntries(lit.unused.map(({ file, line, reason }) => [place(file, line), reason]))).toEqual({
    'CodeGen/AArch64/apple.ll:1': expect.stringContaining('arm64-apple-ios'),
    'CodeGen/NVPTX/half.ll:2': expect.stringContaining('%if'),
    'CodeGen/RISCV/xlen.ll:1': expect.stringContaining('sed'),
    'CodeGen/RISCV/zfh.ll:3': expect.stringContaining('lp64f'),
    'CodeGen/X86/half.ll:2': expect.stringContaining('i686'),
    'CodeGen/X86/stop-after.ll:1': expect.stringContaining('-stop-after'),
    'CodeGen/X86/stop-after.ll:2': expect.stringContaining('-enable-unsafe-fp-math'),
    'Negative/invalid.ll:1': expect.stringContaining('%missing'),
    'Negative/lacking.ll:1': expect.stringContaining('half-combine'),
    'Negative/lacking.ll:2': expect.stringContaining('-half-combine-depth'),
    'Negative/lacking.ll:3': expect.stringContaining('plugin'),
    'Negative/not.ll:1': expect.stringContaining('fail'),
    'Negative/split.ll:1': expect.stringContaining('split-file'),
    'Negative/split.ll:2': expect.stringContaining('%t/first.ll'),
    'Negative/xfail.ll:2': expect.stringContaining('XFAIL'),
    'Transforms/analysis.ll:1': expect.stringContaining('transforms nothing'),
    'Transforms/temporary.ll:1': expect.stringContaining('llvm-as'),
    'Transforms/temporary.ll:3': expect.stringContaining('FileCheck'),
  });
  const subjectsOf = (name) => results.filter(({ file }) => file.endsWith(name)).map(({ run }) => run.subject);
  expect(subjectsOf('/legacy.ll')).toEqual(['opt-22 instcombine', 'opt-22 instcombine']);
  expect(subjectsOf('/level.ll')).toEqual(['opt-22 default<O2>', 'opt-22 default<O2>']);
  expect(subjectsOf('/conditional.ll').sort()).toEqual(['opt-22 instcombine', 'opt-22 instsimplify']);
  expect(subjectsOf('/zfh.ll')).toEqual(['llc-22 riscv64-unknown-unknown -mattr=+d,+zfh -target-abi=lp64d']);
  // The second opt gets what the first printed, in which the slot is gone.
  expect(
    results
      .filter(({ file }) => file.endsWith('/two-opts.ll'))
      .map((each) => `${each.run.subject} ${each.function} ${each.verdict}`),
  ).toContain('opt-22 instcombine through_slot unchanged');

  // This is llvm-project#98389, as in fixtures/miscompiles/llc-aarch64-O0-fma-via-float.
  const wrong = results.filter(({ verdict }) => verdict === 'mismatch');
  expect(wrong.map(({ file, run }) => place(file, run.line))).toEqual(['CodeGen/AArch64/fma.ll:3']);
  expect(execSync(`${wrong[0].replay}; echo exit $?`, { cwd: '/', encoding: 'utf8' })).toMatch(
    /@fused: mismatch, double-rounding.*RUN +line 3: llc .* -O0.*1 function,.*exit 1/s,
  );
});

test("a function's own target-features count", { timeout: 60_000 }, async (context) => {
  needTools(context, 'llc-16', 'qemu-aarch64');
  // This is llvm-project#210077, as in fixtures/miscompiles/llc-aarch64-select-to-fmax-zero.
  const clamp = (header) =>
    `define half ${header} {\n  %c = fcmp olt half %x, 0.0\n  %r = select i1 %c, half 0.0, half %x\n  ret half %r\n}\n`;
  const ir = clamp('@plain(half %x)') + clamp('@native(half %x) "target-features"="+fullfp16"');
  const runs = ['llc < %s -mtriple=aarch64--', 'llc < %s -mtriple=aarch64-- -mattr=-fullfp16'];
  const { results, stderr } = await check(file('features.ll', withRuns(runs, ir)), ['--llc', 'llc-16']);
  const wrong = results.filter(({ verdict }) => verdict === 'mismatch');
  expect(results).toHaveLength(4);
  expect(wrong.map((each) => [each.function, each.run.line, each.args])).toEqual([['native', 1, ['0x8000']]]);
  expect(stderr).not.toContain('dropped');
});

test('no RUN line makes a file', { timeout: 60_000 }, async (context) => {
  needTools(context, 'opt-22', 'llc-22');
  const opt = 'opt -S -passes=instcombine < %s';
  const judged = [
    `${opt} -o out.ll > redirected.ll; touch touched`,
    `${opt} -pass-remarks-output remarks.yaml -stats -info-output-file=stats.txt -time-trace -save-stats`,
    `${opt} -print-changed=dot-cfg -ir-dump-directory=dumps -print-after-all | tee copy.ll`,
  ];
  const unused = [
    'opt -S -passes=dot-cfg < %s',
    'opt -S -dot-callgraph < %s',
    `${opt} -opt-bisect-print-ir-path=b.ll -sample-profile-file=1`,
    `${opt} @flags.txt`,
    `${opt} -load-pass-plugin ./plugin.so`,
    `${opt} -passes-ep-peephole=dot-cfg`,
    "opt -S -passes='hardware-loops<filename=a>' < %s",
    "llc < %s -mtriple=x86_64-- '-mcpu=$(touch substituted)'",
  ];
  const path = file('alone/files.ll', withRuns([...judged, ...unused]));
  const { code, lit } = await check(path, tools, { cwd: dirname(path) });
  expect(lit.unused.map(({ line, kind }) => [line, kind])).toEqual(unused.map((_, at) => [at + 4, 'skipped']));
  expect([code, lit.judged, readdirSync(dirname(path))]).toEqual([0, 3, ['files.ll']]);
});

test("a loop's hint to vectorise is no false alarm", async (context) => {
  needTools(context, 'opt-22');
  const ir = `define half @sum(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi half [ 0.0, %entry ], [ %add, %loop ]
  %q = getelementptr inbounds half, ptr %p, i64 %i
  %v = load half, ptr %q
  %add = fadd half %sum, %v
  %next = add i64 %i, 1
  %done = icmp eq i64 %next, 16
  br i1 %done, label %exit, label %loop, !llvm.loop !0
exit:
  ret half %add
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.vectorize.width", i32 4}
`;
  const { code, lit } = await check(file('hint.ll', withRuns(['opt -S -passes=loop-vectorize %s'], ir)), [
    '--opt',
    'opt-22',
  ]);
  expect([code, lit.judged]).toEqual([0, 1]);
});

test('a run that judges no line, or in which most are refused, is not green', async (context) => {
  needTools(context, 'opt-22');
  const run = (...commands) =>
    check(file('few.ll', `\ufeff${withRuns(commands).replaceAll('\n', '\r\n')}`), ['--opt', 'opt-22']);
  expect(await run('not opt %s', 'llc %s')).toMatchObject({
    code: 3,
    shortfalls: [expect.stringContaining('no RUN line')],
  });
  expect(await run('opt -instcombine %s', 'opt -gone %s', 'opt -passes=gone %s')).toMatchObject({
    code: 3,
    shortfalls: [expect.stringContaining('refuse 2 RUN lines')],
  });
});

test('options that name another subject are refused', async () => {
  const path = file('usage.ll', withRuns(['opt -instcombine %s']));
  expectRefusal(
    await halfcheck(['check', '--lit', path, '--passes', 'promoted']),
    2,
    /--passes does not go with --lit/,
  );
  expectRefusal(await halfcheck(['check', path, '--run-line', '1']), 2, /needs --lit/);
  expectRefusal(await halfcheck(['gate', '--lit']), 2, /needs tests/);
});
