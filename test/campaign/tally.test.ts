import { expect, test } from 'vitest';
import { emptyTally, noteUnjudged } from '../../src/campaign/tally.ts';

test('reasons that differ only in a count of inputs are counted as one', () => {
  const tally = emptyTally();
  const reasons = ['1 input', '40 inputs'].map((count) => `only ${count} tested something, and a pass needs 256`);
  for (const reason of reasons) noteUnjudged(tally, 0, '@f', { verdict: 'undecided', inputs: 1, reason });
  expect([...tally.unchecked]).toEqual([['undecided: only some inputs tested something, and a pass needs 256', 2]]);
});
