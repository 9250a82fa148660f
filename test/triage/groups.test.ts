import { expect, test } from 'vitest';
import { resultWithTool } from '../../src/triage/versions.ts';
import { expectRefusal, halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { needTools } from '../support/environment.ts';
import { reduceText } from './support.ts';

const file = scratchFiles();

test('two faults give a few small groups, with the same ids for different seeds', async () => {
  const ids = [];
  for (const seed of ['1', '2']) {
    const subject = ['--passes', 'fold:ieee-remainder,legalize-f16:fma-via-float'];
    const words = ['fuzz', ...subject, '--programs', '2000', '--seed', seed, '--jobs', '1', '--out', file(seed)];
    const { findings } = await halfcheckJson(words);
    expect(new Set(findings.map((found) => found.class))).toEqual(new Set(['remainder', 'double-rounding']));
    expect(findings.length).toBeLessThanOrEqual(4);
    for (const { instructions } of findings) expect(instructions).toBeLessThanOrEqual(5);
    ids.push(findings.map(({ id }) => id).sort());
  }
  expect(ids[1]).toEqual(ids[0]);
});

test('an id has the constants that a pass brings in, and the rule for those that it computes', async () => {
  const idOf = async (script, constant) => {
    const text = `define half @f(half %a) {\n  %r = fmul half %a, 0xH${constant}\n  ret half %r\n}\n`;
    return (await reduceText(text, { kind: 'command', command: `sed -E -f '${file('fault.sed', script)}'` })).id;
  };
  const faults = [
    's/0xH[0-9A-F]+/0xH4200/',
    's/0xH[0-9A-F]+/0xH4500/',
    's/0xH4[0-9A-F]+/0xH4600/',
    's/0xH4/0xHC/;s/0xH3/0xHB/',
    's/0xH[0-9A-F]+/poison/',
  ];
  const ids = new Set();
  for (const script of faults) {
    const id = await idOf(script, '4900');
    expect(await idOf(script, '4D80'), script).toBe(id);
    ids.add(id);
  }
  expect(ids.size).toBe(faults.length);
  const special = 's/0xH4900|0xH4D80/0xH4200/';
  expect(new Set([...ids, await idOf(special, '4900'), await idOf(special, '4D80')]).size).toBe(faults.length + 2);
});

test("one fold of LLVM's is one group, whichever neutral constant it needs", async (context) => {
  needTools(context, 'opt-16');
  const idOf = async (op) => {
    const body = `%s = ${op} half %a, %b\n  %r = select i1 %c, half %s, half %a`;
    const text = `define half @f(half %a, half %b, i1 %c) {\n  ${body}\n  ret half %r\n}\n`;
    return (await reduceText(text, { kind: 'opt', tool: 'opt-16', passes: 'instcombine' })).id;
  };
  expect(await idOf('fmul')).toBe(await idOf('fadd'));
});

test('a fault that LLVM has mended is wrong in the old version only', async (context) => {
  needTools(context, 'opt-16', 'opt-22');
  const text = `define float @f(half %a) {
    %b = bitcast half %a to bfloat
    %r = fpext bfloat %b to float
    ret float %r
  }`;
  const example = await reduceText(text, { kind: 'opt', tool: 'opt-16', passes: 'instcombine' });
  expect([await resultWithTool(example, 'opt-16'), await resultWithTool(example, 'opt-22')]).toEqual([
    'wrong',
    'right',
  ]);
});

test('triage lists new before known and the worst first, and tries each group on other versions', async (context) => {
  needTools(context, 'opt-16', 'opt-22');
  const subject = ['--opt', 'opt-16', '--passes', 'instcombine'];
  await halfcheck(['fuzz', ...subject, '--programs', '300', '--seed', '1', '--jobs', '1', '--out', file('run')]);
  const { findings } = await halfcheckJson(['triage', file('run'), '--versions', 'opt-16,opt-22']);
  expect(findings.length).toBeGreaterThan(0);
  for (const { versions, wrongIn } of findings) {
    expect(Object.keys(versions)).toEqual(['opt-16', 'opt-22']);
    expect(wrongIn).toContain('opt-16');
  }
  const standing = ({ observed, knownBug }) => (observed === false ? 2 : Number(knownBug !== undefined));
  const mildness = (found) =>
    found.observed === false ? 0 : ['poison', 'signed-zero', 'nan-bits'].indexOf(found.class);
  const ranks = findings.map((found) => 10 * standing(found) + mildness(found));
  expect(ranks).toEqual(ranks.toSorted((a, b) => a - b));
  expectRefusal(await halfcheck(['triage', file('run'), '--versions', 'opt-none']), 3, /cannot find opt-none/);
});
