import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { fingerprint } from '../../interp/ir/fingerprint.ts';
import { judgedFunctions } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { printFunction, printModule } from '../../interp/ir/printer.ts';
import { extract, mergeModules } from '../../interp/ir/reach.ts';
import { quick } from '../../interp/refinement/effort.ts';
import { unsupportedReason } from '../../interp/semantics/support.ts';
import { linker } from '../../src/builtins/linker.ts';
import { programAt } from '../../src/campaign/source.ts';
import { checkFunctions } from '../../src/check/check.ts';
import { builtInPasses } from '../../src/passes/catalogue.ts';
import { openPasses } from '../../src/subjects/in-process/passes.ts';
import { expandFolders } from '../../src/system/ir-files.ts';
import { causeOf } from '../../src/triage/cause.ts';
import { fixturePath, needTools, sharedPath } from '../support/environment.ts';

/** The kernels and, where they are laid out, the third-party tests. */
const realFiles = expandFolders([fixturePath('kernels'), sharedPath('outside')].filter(existsSync));

const rightPasses = ['promote-half', 'legalize-f16', 'legalize-f16:sm_52', 'fold', 'handle-frem'];
const generated = mergeModules(Array.from({ length: 500 }, (_, index) => programAt(11, index, {}).module));
const apply = (passes, module) => openPasses(passes, builtInPasses).apply(module);
const verifierSays = (text) =>
  spawnSync('opt-22', ['-passes=verify', '-disable-output'], { input: text, encoding: 'utf8' });

function check(passes, module) {
  const names = judgedFunctions(module).map(({ name }) => name);
  return checkFunctions(openPasses(passes, builtInPasses), module, names, {
    effort: quick,
    detail: 'each-pass',
    link: linker([]),
  });
}

const awkward = readModule(`
  %pair = type { half, [2 x { i8, half }], <2 x half> }
  @table = constant %pair { half 1.0, [2 x { i8, half }] zeroinitializer, <2 x half> <half undef, half 2.0> }
  declare nofpclass(nan) half @pure(half nofpclass(inf)) readnone
  declare void @use(half)
  define half @calls(half %x) {
    %y = fmul half %x, 3.0
    %a = call nnan half @pure(half %y)
    call void @use(half %a)
    %whole = load %pair, ptr @table
    %b = extractvalue %pair %whole, 0
    %r = fadd half %a, %b
    ret half %r
  }
  define %pair @constants() { ret %pair { half 0xH7D01, [2 x { i8, half }] zeroinitializer, <2 x half> <half poison, half 2.0> } }
  define <21 x bfloat> @wide(<21 x bfloat> %x, <21 x bfloat> %y) { %r = frem <21 x bfloat> %x, %y  ret <21 x bfloat> %r }
  define <1 x double> @one(<1 x double> %x) { %r = frem <1 x double> %x, <double 3.0>  ret <1 x double> %r }
  define i1 @class(half %x) { %r = call i1 @llvm.is.fpclass.f16(half %x, i32 681)  ret i1 %r }
  ${['upward', 'downward', 'towardzero', 'tonearestaway']
    .map(
      (mode) => `define half @${mode}(double %x) {
    %r = call half @llvm.fptrunc.round.f16.f64(double %x, metadata !"round.${mode}")  ret half %r }`,
    )
    .join('\n')}`);

/** The generated programs that a faulty variant of a pass treats otherwise than the pass, which is checked on all. */
async function touchedBy(fault) {
  const names = judgedFunctions(generated).map(({ name }) => name);
  const [right, faulty] = await Promise.all(
    [fault.split(':')[0], fault].map(async (pass) =>
      (await openPasses(pass, builtInPasses).compile(generated, names, { detail: 'each-pass' })).map(
        ({ stages, failure }) => failure?.reason ?? stages.map(({ code }) => fingerprint(code.program)).join(),
      ),
    ),
  );
  return extract(
    generated,
    names.filter((_, at) => right[at] !== faulty[at]),
  );
}

describe.each(rightPasses)('%s', (pass) => {
  test('is right on generated and awkward programs', async () => {
    const verdicts = [...(await check(pass, generated)), ...(await check(pass, awkward))].map(({ verdict, reason }) =>
      reason === 'promote-half does not expand atomic arithmetic on half' ? 'unchanged' : verdict,
    );
    expect(verdicts.filter((verdict) => !/proved|passed|unchanged|undecided/.test(verdict))).toEqual([]);
    expect(verdicts.slice(500)).not.toContain('undecided');
    expect(verdicts.filter((verdict) => /proved|passed/.test(verdict)).length).toBeGreaterThan(20);
  });

  test('gives IR that LLVM accepts', async (context) => {
    needTools(context, 'opt-22');
    for (const module of [generated, awkward]) expect(verifierSays(await apply(pass, module)).stderr).toBe('');
  });

  test('keeps real IR valid', async (context) => {
    needTools(context, 'opt-22');
    for (const file of realFiles) {
      const text = readFileSync(file, 'utf8');
      const { status, stderr } = verifierSays(await apply(pass, readModule(text, file)));
      if (status !== 0) expect(verifierSays(text).status, `${file}: ${stderr}`).not.toBe(0);
    }
  });
});

test('promote-half leaves no half in a supported function', () => {
  const files = realFiles.map((file) => readModule(readFileSync(file, 'utf8')));
  const pass = builtInPasses.get('promote-half');
  for (const module of [generated, awkward, ...files]) {
    const lowered = pass.run(module);
    for (const fn of judgedFunctions(module)) {
      if (unsupportedReason({ module, fn }) || pass.declines({ module, fn })) continue;
      expect(printFunction(lowered.functions.get(fn.name))).not.toMatch(/(?<![\w%@.])half(?![\w.:])/);
    }
  }
});

test('legalize-f16 leaves no half constant as an operand, and on sm_52 no half arithmetic', async () => {
  const bodies = (await apply('legalize-f16:sm_52', generated)).replace(/^@.*/gm, '');
  expect(bodies).not.toMatch(/0xH|\bf(?:add|mul|cmp \w+) (?:\w+ )*half/);
  expect(await apply('legalize-f16', generated)).toMatch(/fadd half/);
});

test('handle-frem names its builtins by type, and splits other widths', async () => {
  const names = (await apply('handle-frem', awkward)).match(/(?<=declare .*@__builtin_spirv_OpFRem_)\w+/g);
  expect(names.sort()).toEqual(['f32_f32', 'f64_f64', 'v16f32_v16f32', 'v4f32_v4f32']);
});

test('fold folds through struct fields, vectors and undef', () => {
  const module = readModule(`define <2 x half> @f() {
    %s = insertvalue { half, half } zeroinitializer, half 3.0, 1
    %a = extractvalue { half, half } %s, 1
    %v = insertelement <2 x half> undef, half %a, i32 0
    %r = fmul <2 x half> %v, <half 2.0, half 2.0>
    ret <2 x half> %r }`);
  expect(printModule(builtInPasses.get('fold').run(module))).toContain(
    '{\n  ret <2 x half> <half 0xH4600, half 0xH7E00>\n}',
  );
});

test.each([
  ['promote-half:double-via-float', 'double-rounding'],
  ['legalize-f16:fma-via-float', 'double-rounding'],
  ['fold:ieee-remainder', 'remainder'],
  ['handle-frem:quotient', 'remainder'],
  ['fold:round-to-int', 'value'],
])('%s is caught as %s, and named among right passes', async (fault, kind) => {
  const touched = await touchedBy(fault);
  const alone = await check(fault, touched);
  const wrong = judgedFunctions(touched).filter((_, index) => alone[index].findings);
  const showing = [...new Set([...judgedFunctions(generated).slice(0, 30), ...wrong].map(({ name }) => name))];
  const right = ['fold', 'handle-frem', 'legalize-f16', 'promote-half'];
  const pipeline = right.map((pass) => (fault.startsWith(pass) ? fault : pass)).join(',');
  const findings = (await check(pipeline, extract(generated, showing))).flatMap((ruling) => ruling.findings ?? []);
  expect(new Set(findings.map(({ pass }) => pass))).toEqual(new Set([fault]));
  expect(findings.map((finding) => causeOf(finding).class)).toContain(kind);
});

test('promote-half:first-field-only is a crash that quotes the verifier', async () => {
  const fault = 'promote-half:first-field-only';
  const crashes = (await check(fault, await touchedBy(fault))).filter(({ verdict }) => verdict === 'crash');
  expect(crashes.length).toBeGreaterThan(2);
  expect(crashes[0].reason).toMatch(/invalid IR: .*(?:half.*i16|i16.*half)/);
});
