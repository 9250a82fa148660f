import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { fixturePath, needTools } from '../support/environment.ts';
import { fma, fmaInput, shapes, subtract } from './programs.ts';

const file = scratchFiles();
const fmaFile = file('both/fma.ll', fma);
const subtractFile = file('both/subtract.ll', subtract);
const shapesFile = file('shapes.ll', shapes);

test('check gives each function of a folder a verdict', async () => {
  const { code, totals, results, stderr } = await halfcheckJson(['check', file('both')]);
  expect({ code, stderr }).toEqual({ code: 1, stderr: '' });
  expect(results).toMatchObject([
    { file: fmaFile, function: 'fused', verdict: 'mismatch', pass: 'promoted', class: 'double-rounding' },
    { file: subtractFile, function: 'f', verdict: 'passed' },
  ]);
  const none = { proved: 0, unchanged: 0, undecided: 0, unsupported: 0, crash: 0 };
  const inputs = results[0].inputs + results[1].inputs;
  expect(totals).toEqual({ programs: 2, inputs, mismatch: 1, passed: 1, ...none });
});

test('check prints what needs attention and the totals, and with --verbose every function', async () => {
  const words = ['check', file('both'), shapesFile, '--jobs', '1'];
  const namesIn = ({ stdout }) => [...stdout.matchAll(/^\S.*\.ll: @(\w+): /gm)].map(([, name]) => name);
  const [short, long] = [await halfcheck(words), await halfcheck([...words, '--verbose'])];
  expect(namesIn(short)).toEqual(['fused', 'wide']);
  expect(namesIn(long)).toEqual(['fused', 'f', 'vector', 'record', 'twice', 'widen', 'divide', 'spin', 'wide']);
  expect(short.stdout).toMatch(/^9 functions, .*\n$/m);
});

test('--bisect turns 2 and 3 into 125, and leaves 0 and 1', async () => {
  const config = file('bisect.json', '{ "bisect": true }');
  const rows = [
    [0, 'check', subtractFile, '--bisect'],
    [1, 'check', fmaFile, '--bisect'],
    [125, 'check', file('missing.ll'), '--bisect'],
    [125, 'check', fmaFile, '--bisect', '--bogus'],
    [125, 'check', fmaFile, '--bisect', '--config', file('missing.json')],
    [125, 'check', file('missing.ll'), '--config', config],
    [125, 'gate', '--bisect', '--opt', 'no-such-opt', '--passes', 'instcombine'],
  ];
  for (const [code, ...words] of rows) expect((await halfcheck(words)).code, words.join(' ')).toBe(code);
});

test('check --args tries that input alone', async () => {
  expect(await halfcheckJson(['check', fmaFile, '--args', fmaInput.join(), '--exit-zero'])).toMatchObject({
    code: 0,
    results: [{ verdict: 'mismatch', inputs: 1, args: fmaInput, expected: '0x3001', actual: '0x3000' }],
  });
  const harmless = await halfcheckJson(['check', fmaFile, '--args', '-1, 2, 3']);
  expect(harmless).toMatchObject({ code: 0, results: [{ verdict: 'passed', inputs: 1 }] });
});

test('check --ignore drops a class', async () => {
  expect((await halfcheck(['check', fmaFile, '--ignore', 'double-rounding'])).code).toBe(0);
});

test('compare --inputs takes buffers, and shows where memory differs', async () => {
  const squared = file('squared.ll', shapes.replace('fadd', 'fmul'));
  const rows = file('rows.csv', 'p,q\n[2],[0]\n[3, 1],%p + 2\n');
  const { code, results } = await halfcheckJson([
    'compare',
    shapesFile,
    squared,
    '--function',
    'twice',
    '--inputs',
    rows,
  ]);
  expect(code).toBe(1);
  expect(results).toMatchObject([{ memory: { buffer: '%p', offset: 2 }, expected: '0x4600', actual: '0x4880' }]);
});

test('checking nothing exits with 3, but an unchanged function only warns', async () => {
  const other = file('other.ll', shapes.replace('ret ppc_fp128 %x', 'ret ppc_fp128 poison'));
  const unsupported = await halfcheckJson(['compare', shapesFile, other, '--function', 'wide']);
  expect(unsupported).toMatchObject({
    code: 3,
    results: [{ verdict: 'unsupported', reason: expect.stringContaining('ppc_fp128') }],
  });
  const same = await halfcheckJson(['compare', '-', subtractFile], { input: subtract });
  expect(same).toMatchObject({
    code: 0,
    results: [{ verdict: 'unchanged' }],
    stderr: expect.stringMatching(/^warning/),
  });
});

test('a command that fails is a crash', async () => {
  const run = await halfcheckJson(['check', subtractFile, '--cmd', 'false {in} {out}']);
  expect(run).toMatchObject({ code: 1, results: [{ verdict: 'crash' }] });
});

test('every pair gets the verdict and class that its first line gives', async () => {
  const { results } = await halfcheckJson(['compare', fixturePath('pairs')]);
  expect(results).toHaveLength(readdirSync(fixturePath('pairs')).filter((name) => name.endsWith('.ll')).length);
  const accepted = { valid: ['proved', 'passed'], allowed: ['proved', 'passed', 'undecided'], mismatch: ['mismatch'] };
  for (const result of results) {
    const [, expected, kind] = /^; expect: (\S+) ?(\S*)/.exec(readFileSync(result.file, 'utf8'));
    expect.soft(accepted[expected], result.file).toContain(result.verdict);
    if (kind) expect.soft(result.class, result.file).toBe(kind);
  }
});

function checkModule(context, name, passes) {
  needTools(context, 'opt-22');
  return halfcheckJson(['check', fixturePath(`modules/${name}.ll`), '--opt', 'opt-22', '--passes', passes]);
}

test('a fault that a later pass hides is laid on its own pass', async (context) => {
  const { code, results } = await checkModule(context, 'hidden-by-a-later-pass', 'default<O2>');
  expect(code).toBe(1);
  expect(results).toMatchObject([{ verdict: 'mismatch', pass: 'instcombine', class: 'poison' }]);
});

test('instcombine that reaches no fixpoint is no crash', async (context) => {
  expect(await checkModule(context, 'no-fixpoint', 'instcombine')).toMatchObject({ code: 0, totals: { crash: 0 } });
});
