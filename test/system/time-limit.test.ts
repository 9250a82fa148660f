import { expect, test } from 'vitest';
import { TimeLimit } from '../../src/system/time-limit.ts';

function limitAfter(runs, hangs) {
  const limit = new TimeLimit(30_000);
  for (const [bytes, ms] of runs) limit.noteFinished(bytes, ms);
  if (hangs) limit.noteHang();
  return limit;
}

test('the first hang is waited for in full, and so is any before a run has finished', () => {
  expect(limitAfter([[0, 30]], false).msFor(100)).toBe(30_000);
  expect(limitAfter([], true).msFor(100)).toBe(30_000);
});

test('after a hang the limit follows the size of the text, between 3 s and the time-out', () => {
  const limit = limitAfter([[180_000, 200]], true);
  expect([0, 180_000, 5_000_000].map((bytes) => limit.msFor(bytes))).toEqual([3000, 10_000, 30_000]);
});
