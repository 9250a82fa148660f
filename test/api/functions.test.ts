import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { projectPath } from '../support/environment.ts';

// The package as it ships.
const halfcheck = await import(projectPath('dist/src/index.js'));
const { check, compare, fuzz, halfArbitrary, InputError, parse, print, reduce, run } = halfcheck;
const fma = readFileSync(projectPath('examples/fma.ll'), 'utf8');

test('run gives what one rounding and two give', () => {
  const args = '0x3c4f, 0x3c6d, 0x05d1';
  expect([run(fma, { args }).value, run(parse(fma), { args, mode: 'promoted' }).value]).toEqual(['0x3cc5', '0x3cc4']);
});

test('compare judges text and modules alike', () => {
  const swapped = fma.replace('half %a, half %b, half %c)\n  ret', 'half %a, half %c, half %b)\n  ret');
  expect(compare(fma, parse(swapped)).totals).toMatchObject({ programs: 1, mismatch: 1 });
  expect(compare(fma, print(parse(fma))).results).toMatchObject([{ verdict: 'unchanged' }]);
});

test('check, reduce and fuzz find the twice-rounded fma', async () => {
  const subject = { passes: 'legalize-f16:fma-via-float' };
  expect((await check(fma, subject)).results).toMatchObject([{ function: 'madd', class: 'double-rounding' }]);
  const reduced = await reduce(fma, subject);
  expect(reduced).toMatchObject({ instructions: 1, ir: expect.stringContaining('@llvm.fma.f16') });
  expect((await fuzz(subject, { seed: 1, programs: 200, jobs: 1 })).findings).toMatchObject([{ id: reduced.id }]);
});

test('bad input throws an InputError that says where', async () => {
  expect(() => compare('define half @f( {', fma)).toThrow(InputError);
  expect(() => run('\n  nonsense')).toThrow(/:2:3/);
  await expect(reduce(fma, { passes: 'legalize-f16' })).rejects.toThrow(/does not fail/);
});

test('halfArbitrary gives NaNs, zeros and ordinary values', () => {
  const halves = fc.sample(halfArbitrary(), { seed: 1, numRuns: 200 });
  expect([halves.some((half) => half.isNaN()), halves.some((half) => half.isZero())]).toEqual([true, true]);
  expect(new Set(halves.map(({ bits }) => bits)).size).toBeGreaterThan(100);
});

test('the example of a property test passes', () => {
  expect(execFileSync(process.execPath, [projectPath('examples/property-test.mjs')], { encoding: 'utf8' })).toMatch(
    /^\d+ changed/,
  );
});

test('the exports are the documented ones', () => {
  const docs = ['library', 'passes'].map((page) => readFileSync(projectPath(`docs/${page}.md`), 'utf8')).join('');
  expect(Object.keys(halfcheck).filter((name) => !new RegExp(`[\`{ ]${name}\\b`).test(docs))).toEqual([]);
});
