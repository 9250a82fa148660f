import { expect, test } from 'vitest';
import { BoundedMemo } from '../../interp/base/bounded-memo.ts';

test('a memo keeps what is asked for again, undefined too, and forgets the rest once it is full', () => {
  const memo = new BoundedMemo<number | undefined>(100_000, (bytes) => bytes ?? 0);
  let computed = 0;
  const keys = Array.from({ length: 100 }, (_, at) => `key ${at}`);
  for (const key of keys) {
    memo.get('common', () => void computed++);
    expect(memo.get(key, () => 10_000)).toBe(10_000);
  }
  expect(computed).toBe(1);
  const kept = keys.filter((key) => memo.peek(key) !== undefined);
  expect(kept).toContain('key 99');
  expect(kept.length).toBeLessThanOrEqual(10);
});
