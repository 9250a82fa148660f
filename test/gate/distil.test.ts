import { spawnSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { cover } from '../../fuzz/distil/cover.ts';
import { likenessOf } from '../../fuzz/distil/likeness.ts';
import { neighboursOf } from '../../fuzz/distil/variants.ts';
import { programIn } from '../../fuzz/feedback/pool.ts';
import { misfit } from '../../fuzz/mutate/misfit.ts';
import { named } from '../../fuzz/mutate/seeds.ts';
import { randomFor } from '../../fuzz/random.ts';
import { mergeModules } from '../../interp/ir/merge.ts';
import { judgedFunctions, programOf } from '../../interp/ir/module.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { gateModules } from '../../src/api/gate.ts';
import { distil, search } from '../../src/campaign/distil/distil.ts';
import { FoldSearch } from '../../src/campaign/distil/fold-search.ts';
import { identified, Observer } from '../../src/campaign/distil/observer.ts';
import { distilledPath, distilledPrograms } from '../../src/campaign/distilled-set.ts';
import { parse } from '../../src/index.ts';
import { subjectSpec } from '../../src/subjects/choice.ts';
import { openSubject } from '../../src/subjects/open.ts';
import { expandFolders } from '../../src/system/ir-files.ts';
import { scratchFiles } from '../support/cli.ts';
import { fixturePath, needTools, projectPath } from '../support/environment.ts';
import { isRed } from './support.ts';

const file = scratchFiles();
const open = (choice) => openSubject(subjectSpec(choice, false), () => {});
const programFrom = (body, head = 'half @f(half %a, half %b)') => programOf(parse(`define ${head} {${body}}`), 'f');
const bodyOf = ({ fn }) => likenessOf(fn).replaceAll('  ', '').replaceAll('\n', '; ');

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
    const finder = new FoldSearch(new Observer(await open({ opt: 'opt-22', passes: 'instcombine' })));
    const bodies = [
      '%p = fdiv nnan half %a, %b  %s = fadd ninf nsz half %p, 0.0  ret half %s',
      '%p = fdiv nnan half %a, %b  %n = fneg half %b  %r = fsub arcp half %p, %n  ret half %r',
    ];
    await finder.explore(bodies.map((body) => identified(programFrom(body))));
    expect(finder.folds.map(({ program }) => bodyOf(program)).sort()).toEqual([
      '%0 = fadd nsz half %1, 0xH0000; ret half %0',
      '%0 = fneg half %1; %2 = fsub half %3, %0; ret half %2',
    ]);
  });

  test('knows a program whose new form cannot be run', async () => {
    const observer = new Observer(await open({ cmd: "sed 's/%r = fmul half %a, %b/fence seq_cst\\n&/'" }));
    const both = ['fmul', 'fadd'].map((op) => identified(programFrom(`%r = ${op} half %a, %b  ret half %r`)));
    await observer.observe(both);
    expect(both.map((program) => observer.isBeyondModel(program))).toEqual([true, false]);
  });

  test('tries each flag on each instruction, each end of a cast in another format, and the bits of the result', () => {
    const fold = programFrom('%w = fpext half %a to float  %r = fneg float %w  ret float %r', 'float @f(half %a)');
    expect(neighboursOf(randomFor(1), fold, 0, {}).map(bodyOf)).toEqual(
      expect.arrayContaining([
        '%0 = fpext nnan half %1 to float; %2 = fneg float %0; ret float %2',
        '%0 = fpext half %1 to float; %2 = fneg nsz float %0; ret float %2',
        '%0 = fpext bfloat %1 to float; %2 = fneg float %0; ret float %2',
        '%0 = fpext half %1 to float; %2 = fneg float %0; %3 = bitcast float %2 to i32; ret i32 %3',
      ]),
    );
  });

  test('chooses the same programs whether a rewrite is right or wrong, but for those that are barred', async () => {
    const sightingsBy = async (predicate) =>
      search(await open({ cmd: `sed 's/fcmp oeq/fcmp ${predicate}/'` }), { seed: 1, programs: 150 });
    const [one, other] = [await sightingsBy('ueq'), await sightingsBy('ogt')];
    const { programs } = distil(one, 20, []);
    expect(programs.length).toBeGreaterThan(3);
    expect(distil(other, 20, []).programs.map(({ text }) => text)).toEqual(programs.map(({ text }) => text));
    expect(distil(one, 20, [programIn(programs[0]).fn]).programs).not.toContainEqual(programs[0]);
  });
});

describe.each(['transform', 'backend'])('the set for a %s', (kind) => {
  const programs = distilledPrograms(kind).map(programIn);

  test('is small, and holds no published finding or known miscompile', () => {
    expect(statSync(distilledPath(kind)).size).toBeLessThan(500_000);
    const known = expandFolders([projectPath('reports/llvm-22'), fixturePath('miscompiles')])
      .filter((path) => /\b(?:before|input)\.ll$/.test(path))
      .flatMap((path) => judgedFunctions(parse(readFileSync(path, 'utf8'))).map(likenessOf));
    expect(known.length).toBeGreaterThan(90);
    expect(programs.map(({ fn }) => likenessOf(fn)).filter((one) => known.includes(one))).toEqual([]);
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

  test('checks all of them by default, and no fewer with more generated programs', async () => {
    const { function: last } = distilledIn(
      await gate({ cmd: 'cat' }, { programs: 0, skipCorpus: true, distilled: 1e6 }),
    ).at(-1);
    for (const programs of [undefined, 301])
      expect(distilledIn(await gate({ cmd: 'cat' }, { programs, functions: [last] }))).toHaveLength(1);
    await expect(gate({ cmd: 'cat' }, { programs: 299, functions: [last] })).rejects.toThrow(last);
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
