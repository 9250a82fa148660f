import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { judgedFunctions } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { reducing } from '../../interp/refinement/effort.ts';
import { linker } from '../../src/builtins/linker.ts';
import { writeFinding } from '../../src/report/finding-folder.ts';
import { openSubject } from '../../src/subjects/open.ts';
import { expandFolders } from '../../src/system/ir-files.ts';
import { failuresOf } from '../../src/triage/failure.ts';
import { reproducibleExample } from '../../src/triage/reproducible.ts';
import { withStage } from '../../src/triage/stage.ts';
import { expectRefusal, halfcheck, halfcheckJson, main, scratchFiles } from '../support/cli.ts';
import { fixturePath, needTools, projectPath } from '../support/environment.ts';
import { litStanding, runRepro } from './support.ts';

const file = scratchFiles();
const timeoutMs = 30_000;
let made = 0;

function tool(name, body) {
  const path = file(`tools ${made++}/${name}`, `#!/bin/sh\n${body}\n`);
  chmodSync(path, 0o755);
  return path;
}

/** An `opt` whose pass `dce` makes this edit, and an `llc` that makes it in its input. */
const editingOpt = (edit) =>
  tool('opt', `case "$*" in *-passes=dce*) opt-22 "$@" | sed -E '${edit}' ;; *) exec opt-22 "$@" ;; esac`);
const editingLlc = (edit) => tool('llc', `sed -E '${edit}' | llc-22 "$@"`);

/** The folder of a program's first failure, which is not reduced. */
async function findingOf(ir, given, finish = (example) => example) {
  const spec = { timeoutMs, flags: [], ...given, ...(given.kind === 'llc' && { onlyUserModules: true }) };
  const subject = await openSubject(spec);
  const module = readModule(ir, 'input.ll');
  const program = { module, fn: judgedFunctions(module)[0] };
  const [failure] = await failuresOf(subject, program, { effort: reducing, link: linker([]) });
  const example = await finish(await reproducibleExample({ spec, subject, failure }, program));
  const folder = file(`finding ${made++}`);
  writeFinding(folder, { ...example, replay: '' }, subject, { onWarning: expect.fail });
  return { ...example, folder };
}

async function expectCodes(folder, variable, codes) {
  for (const [path, expected] of codes) {
    const { code, printed } = await runRepro(folder, { [variable]: path });
    expect(code, printed).toBe(expected);
  }
}

const binary = (type, body) =>
  `define ${type} @f(${type} %a, ${type} %b) {\n  ${body.join('\n  ')}\n  ret ${type} %r\n}\n`;
const inMemory = `@scale = global half 0xH0000
define void @f(ptr %p, ptr %q) {
  %at = getelementptr half, ptr %p, i32 3
  %a = load half, ptr %at
  %s = load half, ptr @scale
  %r = fdiv half %a, %s
  store half %r, ptr %q
  ret void
}
`;

describe('a pass', () => {
  const cases = [
    { what: 'memory and a global', ir: inMemory, edit: 's/= fdiv half %a, %s/= fmul half %a, %s/' },
    {
      what: 'a lane of doubles',
      ir: binary('<2 x double>', ['%r = fneg <2 x double> %a']),
      edit: 's/fneg <2 x double> %a/shufflevector <2 x double> %a, <2 x double> %b, <2 x i32> <i32 0, i32 2>/',
    },
    {
      what: "a NaN's bits",
      ir: binary('half', ['%r = fneg half %a']),
      edit: 's/fneg half %a/fmul half %a, 0xHBC00/',
    },
    {
      what: 'poison from a flag on a call',
      ir: `${binary('half', ['%r = call half @llvm.fabs.f16(half %a)'])}declare half @llvm.fabs.f16(half)\n`,
      edit: 's/%r = call half/%r = call nnan half/',
    },
    {
      what: 'a loop',
      ir: `define half @f(half %a) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi half [ 0xH0000, %entry ], [ %r, %loop ]
  %r = fadd half %sum, %a
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, 5
  br i1 %done, label %end, label %loop
end:
  ret half %r
}
`,
      edit: 's/%next, 5/%next, 4/',
    },
  ];
  test.for(cases)('that spoils $what is shown by folding', async ({ ir, edit }, context) => {
    needTools(context, 'opt-22', 'FileCheck-22');
    const wrong = editingOpt(edit);
    const { folder, repro } = await findingOf(ir, { kind: 'opt', tool: wrong, passes: 'dce' });
    expect(repro).toBe('fold');
    await expectCodes(folder, 'OPT', [
      [wrong, 1],
      ['opt-22', 0],
    ]);
    expect([await litStanding(folder, dirname(wrong)), await litStanding(folder)]).toEqual(['fails', 'passes']);
    expect(readFileSync(join(folder, 'report.md'), 'utf8')).not.toContain(file(''));
  });

  test('may give any allowed result once it is fixed, and no other', async (context) => {
    needTools(context, 'opt-22', 'FileCheck-22');
    const giving = (bits) => editingOpt(`s/ret half %r/ret half 0xH${bits}/`);
    const ir = 'define half @f() {\n  %r = fdiv half 0xH0000, 0xH0000\n  ret half %r\n}\n';
    const { folder } = await findingOf(ir, { kind: 'opt', tool: giving('3C00'), passes: 'dce' });
    const [negativeNan, infinity] = [giving('FE00'), giving('7C00')];
    await expectCodes(folder, 'OPT', [
      [negativeNan, 0],
      [infinity, 1],
      [editingOpt('s/ret half %r/ret half undef/'), 1],
    ]);
    expect(await litStanding(folder, dirname(negativeNan))).toBe('passes');
    expect(await litStanding(folder, dirname(infinity))).toBe('fails');
    await expectCodes(folder, 'OPT', [
      ['no-such-opt', 2],
      ['false', 2],
      ['true', 2],
    ]);
  });

  test('that gives poison fails its lit test in other instructions too', async (context) => {
    needTools(context, 'opt-22', 'FileCheck-22');
    const ir = binary('half', ['%r = fneg half %a']);
    const { folder } = await findingOf(ir, {
      kind: 'opt',
      tool: editingOpt('s/fneg half/fneg ninf half/'),
      passes: 'dce',
    });
    const other = editingOpt('s/fneg half %a/fsub ninf half 0xH8000, %a/');
    expect([await litStanding(folder, dirname(other)), await litStanding(folder)]).toEqual(['fails', 'passes']);
  });

  test('is not blamed for a fault of the opt that folds its output', async (context) => {
    needTools(context, 'opt-22');
    const wrong = editingOpt('s/= fadd/= fsub/');
    const { folder } = await findingOf(binary('half', ['%r = fadd half %a, %b']), {
      kind: 'opt',
      tool: wrong,
      passes: 'dce',
    });
    const FOLD = tool('opt', 'sed s/fadd/fsub/ | opt-22 "$@"');
    const swapping = editingOpt('s/fadd half %a, %b/fadd half %b, %a/');
    expect((await runRepro(folder, { FOLD, OPT: 'opt-22' })).code).toBe(0);
    expect((await runRepro(folder, { FOLD, OPT: swapping })).code).toBe(2);
  });

  test('that folds a call wrongly is mended once it leaves the call', async (context) => {
    needTools(context, 'opt-22', 'opt-16', 'FileCheck-22');
    const call = '%r = call float @fdimf(float 0x7FF0000000000000, float 0x7FF0000000000000)';
    const ir = `target triple = "x86_64-unknown-linux-gnu"\ndefine float @f() {\n  ${call}\n  ret float %r\n}\ndeclare float @fdimf(float, float) readnone nounwind willreturn\n`;
    const { folder } = await findingOf(ir, { kind: 'opt', tool: 'opt-22', passes: 'instcombine' });
    await expectCodes(folder, 'OPT', [['opt-16', 0]]);
    const older = tool('opt', 'exec opt-16 "$@"');
    expect([await litStanding(folder), await litStanding(folder, dirname(older))]).toEqual(['fails', 'passes']);
  });

  test('that spoils the heap has a script', async (context) => {
    needTools(context, 'opt-22');
    const ir = `define ptr @f(half %a) {\n  %p = call ptr @malloc(i64 2)\n  store half %a, ptr %p\n  ret ptr %p\n}\ndeclare ptr @malloc(i64)\n`;
    const wrong = editingOpt('s/store half %a/store half 0xH0000/');
    const { folder } = await findingOf(ir, { kind: 'opt', tool: wrong, passes: 'dce' });
    await expectCodes(folder, 'OPT', [
      [wrong, 1],
      ['opt-22', 0],
    ]);
  });

  test('that the folder cannot show is matched, and other output decides nothing', async (context) => {
    needTools(context, 'opt-22');
    const wrong = editingOpt('s/= add i16/= add nsw i16/');
    const { folder, repro } = await findingOf(binary('i16', ['%r = add i16 %a, %b']), {
      kind: 'opt',
      tool: wrong,
      passes: 'dce',
    });
    expect(repro).toBe('match');
    await expectCodes(folder, 'OPT', [
      [wrong, 1],
      ['opt-22', 0],
      [editingOpt('s/= add i16/= add nuw i16/'), 2],
    ]);
  });

  test('that is a command is run as it was typed', async (context) => {
    needTools(context, 'opt-22');
    const command = "sed 's/fadd/fsub/' {in} > {out}";
    const { folder } = await findingOf(binary('half', ['%r = fadd half %a, %b']), { kind: 'command', command });
    await expectCodes(folder, 'CMD', [
      ['', 1],
      ['cp "$1" "$2"', 0],
    ]);
  });
});

describe('a back end', () => {
  test("that passes a callee zero is not said to lack a store, nor named by a stub's instructions", async (context) => {
    needTools(context, 'llc-22', 'clang-22');
    const ir = 'declare void @sink(half)\ndefine void @f(half %a) {\n  call void @sink(half %a)\n  ret void\n}\n';
    const wrong = editingLlc('s/^(  call void @[^(]*)[(]half %a[)]/\\1(half 0xH0000)/');
    const found = await findingOf(ir, { kind: 'llc', tool: wrong, triple: 'x86_64-linux-gnu' });
    expect([found.class, found.operation]).toEqual(['value', 'call']);
  });

  test.for(['x86_64-linux-gnu', 'wasm32-unknown-unknown'])(
    'for %s that spoils memory is run',
    async (triple, context) => {
      needTools(context, 'llc-22', 'clang-22', 'FileCheck-22');
      const wrong = editingLlc('s/= fdiv half %a, %s/= fmul half %a, %s/');
      const { folder, repro } = await findingOf(inMemory, { kind: 'llc', tool: wrong, triple });
      expect(repro).toBe('run');
      await expectCodes(folder, 'LLC', [
        [wrong, 1],
        ['llc-22', 0],
        ['true', 2],
      ]);
      expect([await litStanding(folder, dirname(wrong)), await litStanding(folder)]).toEqual(['fails', 'passes']);
    },
  );

  test('for nvptx64 is matched', async (context) => {
    needTools(context, 'llc-22', 'FileCheck-22');
    const wrong = editingLlc('s/%r = fadd half/%r = fsub half/');
    const { folder } = await findingOf(binary('half', ['%r = fadd half %a, %b']), {
      kind: 'llc',
      tool: wrong,
      triple: 'nvptx64-nvidia-cuda',
    });
    await expectCodes(folder, 'LLC', [
      [wrong, 1],
      ['llc-22', 0],
      ['true', 2],
    ]);
    expect([await litStanding(folder, dirname(wrong)), await litStanding(folder)]).toEqual(['fails', 'passes']);
  });

  const published = (name) => readFileSync(projectPath(`reports/llvm-22/${name}/before.ll`), 'utf8');

  test('keeps only the flags that it needs, and is traced to its selector', async (context) => {
    needTools(context, 'llc-22', 'clang-22', 'qemu-aarch64');
    const spec = { kind: 'llc', tool: 'llc-22', triple: 'aarch64-linux-gnu', flags: ['-mattr=+crc', '-O0'] };
    const { subject, stage, command } = await findingOf(published('aarch64-O0-fma'), spec, withStage);
    // LLVM 22 mended the half fma in SelectionDAG alone, and -O0 uses GlobalISel on this target.
    expect({ flags: subject.flags, stage }).toEqual({ flags: ['-O0'], stage: 'GlobalISel' });
    expect(command).not.toContain('crc');
  });

  test('is traced to the optional pass with which it turns wrong', async (context) => {
    needTools(context, 'llc-22', 'clang-22');
    const spec = { kind: 'llc', triple: 'x86_64-linux-gnu' };
    const ir = binary('half', ['%r = fdiv half %a, %b']);
    const wrong = tool(
      'llc',
      `text=$(cat)
skipped=$(echo "$text" | llc-22 "$@" 2>&1 >/dev/null | grep -c 'NOT running pass.* machine-sink ')
[ "$skipped" -gt 0 ] || text=$(echo "$text" | sed 's/%r = fdiv half/%r = fmul half/')
case "$*" in *-print-after-all*) exit 1 ;; esac
echo "$text" | llc-22 "$@"`,
    );
    expect((await findingOf(ir, { ...spec, tool: wrong }, withStage)).stage).toBe('machine-sink');
  });

  test("that crashes keeps LLVM's pass and frames", async (context) => {
    needTools(context, 'llc-22', 'clang-22');
    const spec = { kind: 'llc', tool: 'llc-22', triple: 'x86_64-linux-gnu' };
    const { folder, stage } = await findingOf(published('x86-canonicalize-v8f16'), spec, withStage);
    expect(stage).toBe('X86 DAG->DAG Instruction Selection');
    expect(readFileSync(join(folder, 'report.md'), 'utf8')).toMatch(
      /^Running pass 'X86 DAG.*\n {2}in llvm::SelectionDAGISel::/m,
    );
    await expectCodes(folder, 'LLC', [
      [editingLlc('/^ /s/@llvm.canonicalize/@llvm.fabs/'), 0],
      [tool('llc', 'kill -SEGV $$'), 2],
    ]);
  });
});

describe('reduce --report', () => {
  test('gives a folder whose script and test tell LLVM 16 from 22', async (context) => {
    needTools(context, 'opt-16', 'opt-22', 'FileCheck-22');
    const folder = file('real');
    const input = fixturePath('miscompiles/opt-select-into-fmul-keeps-ninf/input.ll');
    const { dir } = await halfcheckJson([
      'reduce',
      input,
      '--opt',
      'opt-16',
      '--passes',
      'instcombine',
      '--report',
      folder,
    ]);
    await expectCodes(dir, 'OPT', [
      ['', 1],
      ['opt-22', 0],
    ]);
    expect([await litStanding(dir, '/usr/lib/llvm-16/bin'), await litStanding(dir)]).toEqual(['fails', 'passes']);
  });

  test('and keep give the same files, and lose none of the user', async () => {
    const input = file(
      'fma.ll',
      readFileSync(projectPath('reports/llvm-22/bfloat-fma/before.ll'), 'utf8')
        .replace(/bfloat/g, 'half')
        .replace(/bf16/g, 'f16'),
    );
    const [folder, corpus] = [file('built in'), file('corpus')];
    const reduce = (from) => halfcheck(['reduce', from, '--passes', 'legalize-f16:fma-via-float', '--report', folder]);
    expect((await reduce(input)).code).toBe(0);
    await expectCodes(folder, 'HALFCHECK', [
      [tool('halfcheck', `exec '${process.execPath}' '${main}' "$@"`), 1],
      ['', 2],
    ]);
    const kept = (await halfcheck(['keep', folder, corpus])).stdout.trim();
    expect(expandFolders([corpus])).toEqual([kept]);
    const copy = kept.replace(/\.ll$/, '.finding');
    expect(readdirSync(copy)).toEqual(readdirSync(folder));
    expect(readFileSync(join(copy, 'repro.sh'), 'utf8')).toBe(readFileSync(join(folder, 'repro.sh'), 'utf8'));
    expectRefusal(await reduce(join(folder, 'before.ll')), 2, /same file/);
    writeFileSync(join(folder, 'report.md'), 'mine');
    expectRefusal(await reduce(input), 2, /report\.md is not as halfcheck wrote it/);
  });
});
