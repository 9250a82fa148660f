import { spawnSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { cover } from '../../fuzz/distil/cover.ts';
import { effectOf } from '../../fuzz/distil/effect.ts';
import { likenessOf } from '../../fuzz/distil/likeness.ts';
import { neighboursOf } from '../../fuzz/distil/neighbours.ts';
import { rewriteOf } from '../../fuzz/distil/rewrite.ts';
import { functionIn, specimenOf } from '../../fuzz/distil/specimen.ts';
import { programIn } from '../../fuzz/feedback/pool.ts';
import { misfit } from '../../fuzz/mutate/misfit.ts';
import { named } from '../../fuzz/mutate/seeds.ts';
import { randomFor } from '../../fuzz/random.ts';
import { mergeModules } from '../../interp/ir/merge.ts';
import { judgedFunctions } from '../../interp/ir/module.ts';
import { printFunction, printModule } from '../../interp/ir/printer.ts';
import { gateModules } from '../../src/api/gate.ts';
import { distil, weighFolds } from '../../src/campaign/distil/distil.ts';
import { FoldSearch } from '../../src/campaign/distil/fold-search.ts';
import { findFolds } from '../../src/campaign/distil/folds.ts';
import { Observer } from '../../src/campaign/distil/observer.ts';
import { surround } from '../../src/campaign/distil/surroundings.ts';
import { distilledName, distilledPath, distilledPrograms } from '../../src/campaign/distilled-set.ts';
import { usualDistilled } from '../../src/campaign/fixed-source.ts';
import { parse } from '../../src/index.ts';
import { subjectSpec } from '../../src/subjects/choice.ts';
import { openSubject } from '../../src/subjects/open.ts';
import { expandFolders } from '../../src/system/ir-files.ts';
import { scratchFiles } from '../support/cli.ts';
import { fixturePath, needTools, projectPath } from '../support/environment.ts';
import { isRed } from './support.ts';

const file = scratchFiles();
const open = (choice) => openSubject(subjectSpec(choice, false), () => {});
const specimenFrom = (body, head = 'half @f(half %a, half %b)') => specimenOf(functionIn(`define ${head} {${body}}`));
const likenessIn = (fn) => likenessOf(printFunction(fn));
const bodyOf = ({ fn }) => likenessIn(fn).replaceAll('  ', '').replaceAll('\n', '; ');

async function foldsIn(...bodies) {
  const observer = new Observer(await open({ opt: 'opt-22', passes: 'instcombine' }));
  const finder = new FoldSearch(observer, () => true);
  await finder.explore(await observer.observe(bodies.map((body) => specimenFrom(body))));
  return finder.folds.map(bodyOf).sort();
}

describe('distilling', () => {
  test('takes what adds most for its cost first, and nothing that adds nothing', () => {
    const item = (features, cost = 1) => ({ features, cost, covers: new Map([...features].map((one) => [one, 1])) });
    const items = [item('ab'), item('abc'), item('cd'), item('defg', 8), item('e')];
    const chosen = (budget) => cover(items, budget).map(({ features }) => features);
    expect(chosen(100)).toEqual(['abc', 'cd', 'e', 'defg']);
    expect(chosen(2)).toEqual(['abc', 'cd']);
  });

  test('cuts a program down to what each fold needs', async (context) => {
    needTools(context, 'opt-22');
    expect(
      await foldsIn(
        '%p = fdiv nnan half %a, %b  %s = fadd ninf nsz half %p, 0.0  ret half %s',
        '%p = fdiv nnan half %a, %b  %n = fneg half %b  %r = fsub arcp half %p, %n  ret half %r',
      ),
    ).toEqual(['%0 = fadd nsz half %1, 0xH0000; ret half %0', '%0 = fneg half %1; %2 = fsub half %3, %0; ret half %2']);
  });

  test('takes two folds apart where one only sets off the other', async (context) => {
    needTools(context, 'opt-22');
    expect(await foldsIn('%n = fsub half -0.0, %a  %r = fneg half %n  ret half %r')).toEqual([
      '%0 = fneg half %1; %2 = fneg half %0; ret half %2',
      '%0 = fsub half 0xH8000, %1; ret half %0',
    ]);
  });

  test('knows a program whose new form cannot be run', async () => {
    const observer = new Observer(await open({ cmd: "sed 's/%v1 = fmul half %a, %b/fence seq_cst\\n&/'" }));
    const both = await observer.observe(
      ['fmul', 'fadd'].map((op) => specimenFrom(`%r = ${op} half %a, %b  ret half %r`)),
    );
    expect(both.map(({ isBeyondModel }) => !!isBeyondModel)).toEqual([true, false]);
  });

  test('tries each flag on each instruction, each end of a cast in another format, and the bits of the result', () => {
    const { fn } = specimenFrom('%w = fpext half %a to float  %r = fneg float %w  ret float %r', 'float @f(half %a)');
    expect([...neighboursOf(fn, 22)].map(bodyOf)).toEqual(
      expect.arrayContaining([
        '%0 = fpext nnan half %1 to float; %2 = fneg float %0; ret float %2',
        '%0 = fpext half %1 to float; %2 = fneg nsz float %0; ret float %2',
        '%0 = fpext bfloat %1 to float; %2 = fneg float %0; ret float %2',
        '%0 = fpext half %1 to float; %2 = fneg float %0; %3 = bitcast float %2 to i32; ret i32 %3',
      ]),
    );
  });

  test.for([
    ['moved', '%r = fadd nsz half %a, %b  ret half %r'],
    ['same', '%r = fadd half %a, %b  ret half %r'],
    ['other', 'ret half %a'],
    ['none', undefined],
  ])('tells where a fold leaves an added flag: %s', ([effect, made]) => {
    const [fold, flagged] = ['', 'nsz'].map((flag) =>
      specimenFrom(`%n = fneg half %b  %r = fsub ${flag} half %a, %n  ret half %r`),
    );
    const rewrite = ({ fn }, body) => rewriteOf(fn, specimenFrom(body).fn);
    const known = rewrite(fold, '%r = fadd half %a, %b  ret half %r');
    const step = { kind: 'flag', what: 'fsub nsz', at: 1 };
    expect(effectOf(known, step, made && rewrite(flagged, made))).toBe(effect);
  });

  test('chooses the same programs whether a rewrite is right or wrong, but for those that are barred', async () => {
    const candidatesBy = async (predicate) => {
      const observer = new Observer(await open({ cmd: `sed 's/nnan oeq/nnan ${predicate}/'` }));
      const given = [specimenFrom('%r = fcmp nnan oeq half %a, %b  ret i1 %r', 'i1 @f(half %a, half %b)')];
      const folds = await findFolds(observer, randomFor(1), {}, { programs: 0, given });
      return weighFolds(await surround(observer, {}, folds));
    };
    const [right, wrong] = [await candidatesBy('ueq'), await candidatesBy('ogt')];
    const { programs } = distil(right, 20, []);
    expect(programs.length).toBeGreaterThan(10);
    expect(distil(wrong, 20, []).programs).toEqual(programs);
    expect(distil(right, 20, [functionIn(programs[0].text)]).programs).not.toContainEqual(programs[0]);
  });
});

describe.each(['transform', 'backend'])('the set for a %s', (kind) => {
  const programs = distilledPrograms(kind).map(programIn);

  test('is small, and holds no known miscompile, and no finding that was published before it was made', () => {
    expect(statSync(distilledPath(kind)).size).toBeLessThan(500_000);
    const { bugs } = JSON.parse(readFileSync(projectPath('reports/llvm-22/bugs.json'), 'utf8'));
    const later = bugs.filter(({ distilled }) => distilled === kind).map(({ name }) => `/${name}/`);
    const known = expandFolders([projectPath('reports/llvm-22'), fixturePath('miscompiles')])
      .filter((path) => /\b(?:before|input)\.ll$/.test(path) && !later.some((name) => path.includes(name)))
      .flatMap((path) => judgedFunctions(parse(readFileSync(path, 'utf8'))).map(likenessIn));
    expect(known.length).toBeGreaterThan(90);
    expect(programs.map(({ fn }) => likenessIn(fn)).filter((one) => known.includes(one))).toEqual([]);
  });

  test.for([16, 22])('is read by LLVM %i', (llvmVersion, context) => {
    needTools(context, `opt-${llvmVersion}`);
    const taken = programs.filter((program) => !misfit(program, { llvmVersion, denormalModes: true }));
    expect(taken.length).toBeGreaterThan(0.7 * programs.length);
    const input = printModule(mergeModules(taken.map((program, at) => named(program, `f${at}`).module)));
    const { status, stderr } = spawnSync(`opt-${llvmVersion}`, ['-passes=verify', '-disable-output'], { input });
    expect([status, stderr.toString()]).toEqual([0, '']);
  });
});

describe('the gate', () => {
  const gate = (choice, settings) => gateModules([], choice, { jobs: 1, ...settings }, { onWarning() {} });
  const distilledIn = ({ results }) => results.filter(({ origin }) => origin === 'distilled');

  test.for([
    [{ programs: 3, functions: ['f0', 'fadd'] }, 0],
    [{ programs: 3, skipCorpus: true }, 0],
    [{ programs: 3, skipCorpus: true, distilled: 7 }, 7],
  ])('with %o checks %i distilled programs', async ([settings, count]) => {
    expect(distilledIn(await gate({ passes: 'fold' }, settings))).toHaveLength(count);
  });

  test('checks more of them on a tool than on a built-in pass, and no fewer with more generated programs', async () => {
    const last = distilledName(distilledPrograms('transform')[usualDistilled.command - 1]);
    for (const programs of [undefined, 301])
      expect(distilledIn(await gate({ cmd: 'cat' }, { programs, functions: [last] }))).toHaveLength(1);
    await expect(gate({ cmd: 'cat' }, { programs: 299, functions: [last] })).rejects.toThrow(last);
    await expect(gate({ passes: 'fold' }, { functions: [last] })).rejects.toThrow(last);
  });

  test('records a distilled program that fails, and excuses it for that fault alone', async () => {
    const some = { skipCorpus: true, programs: 0, distilled: 40, baseline: file('known.json'), minDecided: 0 };
    const wrong = (op) => ({ cmd: `sed 's/= fmul/= ${op}/'` });
    const first = await gate(wrong('fadd'), { ...some, updateBaseline: true });
    expect(distilledIn(first).some(({ status }) => status === 'added')).toBe(true);
    expect(isRed(await gate(wrong('fadd'), some))).toBe(false);
    expect(isRed(await gate(wrong('fsub'), some))).toBe(true);
  });
});
