import { expect, test } from 'vitest';
import { hardCases } from './hard-cases.ts';
import { programFrom, rowsOf, search } from './setup.ts';

const seeds = Array.from({ length: 20 }, (_, seed) => seed);

/** Several hits with every seed mean that a seed with none is very rare. */
const wantedHits = 3;

function hitsEnough(found, isHard) {
  let hits = 0;
  for (const row of rowsOf(found)) if (isHard(...row) && ++hits === wantedHits) return true;
  return false;
}

test.for(hardCases)('1,024 inputs find the hard cases of %s', ([, text, isHard]) => {
  const program = programFrom(text);
  expect(seeds.filter((seed) => !hitsEnough(search([program], { seed }), isHard))).toEqual([]);
});

test('aims at an operation that only a later program has', () => {
  const [, text, isHard] = hardCases[0];
  const old = programFrom('define half @f(half %a, half %b, half %c) { ret half %a }');
  expect(seeds.filter((seed) => !hitsEnough(search([old, programFrom(text)], { seed }), isHard))).toEqual([]);
});
