import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { misfit } from '../../fuzz/mutate/misfit.ts';
import { mutant, mutated } from '../../fuzz/mutate/mutant.ts';
import { halfForms } from '../../fuzz/mutate/seeds.ts';
import { randomFor } from '../../fuzz/random.ts';
import { fingerprint } from '../../interp/ir/fingerprint.ts';
import { programOf } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { printFunction, printModule } from '../../interp/ir/printer.ts';
import { mergeModules } from '../../interp/ir/reach.ts';
import { corpusAt, seedsIn } from '../../src/campaign/corpus.ts';
import { programAt } from '../../src/campaign/source.ts';
import { expectRefusal, halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { fixturePath, needShared, needTools, sharedPath } from '../support/environment.ts';

const formsOf = (text) => halfForms(programOf(readModule(text), 'f')).map(({ fn }) => printFunction(fn));

test('a float test becomes a half and a bfloat one, and its doubles become floats', () => {
  const [half, bfloat] = formsOf(`define float @f(float %x) {
    %w = fpext float %x to double  %s = fadd double %w, 1.5  %r = fptrunc double %s to float  ret float %r }`);
  expect(half).toMatch(/fpext half %x to float.*fadd float %w, 1.5.*to half/s);
  expect(bfloat).toMatch(/fpext bfloat %x to float/);
});

test("a test that reads a float's bits has its integers narrowed too", () => {
  expect(formsOf('define i32 @f(float %x) { %r = bitcast float %x to i32  ret i32 %r }')[0]).toMatch(
    /bitcast half %x to i16/,
  );
  expect(formsOf('define i32 @f(i32 %x) { ret i32 %x }')).toEqual([]);
});

test('mutants of real tests are varied, repeatable and valid for LLVM', (context) => {
  needShared(context, 'outside');
  needTools(context, 'llvm-as-22');
  const seeds = seedsIn(corpusAt([sharedPath('outside/llvm'), fixturePath('kernels')]), {}, () => {});
  const mutantAt = (index) => mutant(randomFor(1, index), `f${index}`, seeds, {});
  const mutants = Array.from({ length: 2000 }, (_, index) => mutantAt(index));
  expect(new Set(mutants.map(fingerprint)).size).toBeGreaterThan(1500);
  expect(fingerprint(mutantAt(7))).toBe(fingerprint(mutants[7]));
  const input = printModule(mergeModules(mutants.map(({ module }) => module)));
  expect(spawnSync('llvm-as-22', ['-o', '/dev/null'], { input, encoding: 'utf8' }).stderr.slice(0, 600)).toBe('');
});

test.for([16, 22])('LLVM %i reads the mutants of generated programs', (llvmVersion, context) => {
  needTools(context, `llvm-as-${llvmVersion}`);
  const options = { llvmVersion, denormalModes: true };
  const mutants = Array.from({ length: 1200 }, (_, index) => {
    const parent = programAt(3, index, options);
    expect(misfit(parent, options), printModule(parent.module)).toBeUndefined();
    return mutated(randomFor(4, index), `f${index}`, parent, 4, options).module;
  });
  const input = printModule(mergeModules(mutants));
  const { stderr } = spawnSync(`llvm-as-${llvmVersion}`, ['-o', '/dev/null'], { input, encoding: 'utf8' });
  expect(stderr.slice(0, 600)).toBe('');
});

test('one step from a program lie each flag, the other formats, vectors, swaps, an extra use and the limits', () => {
  const text = 'define half @f(half %x) { %n = fneg half %x  %r = fdiv half %n, 2.0  ret half %r }';
  const parent = programOf(readModule(text), 'f');
  const all = Array.from({ length: 3000 }, (_, at) => printFunction(mutated(randomFor(1, at), 'f', parent, 1, {}).fn));
  const flagged = ['fneg', 'fdiv'].flatMap((op) => ['nnan', 'ninf', 'nsz'].map((flag) => `${op} ${flag} half`));
  const limits = ['0xH7BFF', '0xH0001', '0xH8000', '0xH7C00'].map((bits) => `%n, ${bits}`);
  const wanted = [...flagged, ...limits, 'fdiv bfloat', 'fdiv <2 x half>', '0xH4000, %n', 'store half %n'];
  expect(wanted.filter((part) => !all.some((one) => one.includes(part)))).toEqual([]);
});

const file = scratchFiles();

test('fuzz --corpus finds a half fault from a float test', async () => {
  file(
    'suite/fma.ll',
    'define float @t(float %a, float %b, float %c) { %r = call float @fmaf(float %a, float %b, float %c)  %s = call float @llvm.fma.f32(float %a, float %b, float %r)  ret float %s }\ndeclare float @fmaf(float, float, float)',
  );
  file('suite/broken.ll', 'not IR');
  const words = [
    'fuzz',
    '--corpus',
    file('suite'),
    '--passes',
    'legalize-f16:fma-via-float',
    '--seed',
    '1',
    '--programs',
    '25',
  ];
  const { findings, stderr } = await halfcheckJson([...words, '--out', file('run')]);
  expect(findings).toMatchObject([{ class: 'double-rounding', operation: 'fma half' }]);
  expect(stderr).toMatch(/1 of the corpus's files cannot be read/);
  const integers = file('integers.ll', 'define i8 @f(i8 %x) { ret i8 %x }');
  expectRefusal(
    await halfcheck(['fuzz', '--corpus', integers, '--out', file('none')]),
    2,
    /no supported floating-point function/,
  );
});

test.each([
  [
    'memory',
    'define half @g(ptr %p) { %x = load half, ptr %p  %r = fadd half %x, %x  store half %r, ptr %p  ret half %r }',
    /load|store/,
  ],
  ['double', 'define double @g(half %x) { %r = fpext half %x to double  ret double %r }', /double/],
  ['branches', 'define half @g(half %x) { br label %next\nnext:\n ret half %x }', /\bbr\b/],
])('mutants of a corpus do without %s when told to', (feature, text, sign) => {
  const corpus = corpusAt([
    file(`${feature}.ll`, `${text}\ndefine half @plain(half %x) { %r = fmul half %x, %x  ret half %r }`),
  ]);
  const textWith = (options) => {
    const own = seedsIn(corpus, options, () => {});
    return Array.from({ length: 200 }, (_, at) => printModule(mutant(randomFor(1, at), 'f', own, options).module)).join(
      '',
    );
  };
  expect(textWith({})).toMatch(sign);
  expect(textWith({ without: [feature] })).not.toMatch(sign);
});
