import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { halfcheckJson } from '../support/cli.ts';
import { needShared, sharedPath } from '../support/environment.ts';

test("no verdict is contrary to Alive2's, and at most 5 files get none", async (context) => {
  needShared(context, 'outside');
  const { results } = await halfcheckJson(['compare', sharedPath('outside/alive2')]);
  const open = results.filter(({ verdict }) => verdict === 'undecided' || verdict === 'unsupported');
  const isWrong = ({ file }) => readFileSync(file, 'utf8').includes('; ERROR:');
  const decided = results.filter((result) => !open.includes(result));
  expect(decided.length).toBeGreaterThan(20);
  expect(decided.filter((result) => isWrong(result) !== (result.verdict === 'mismatch'))).toEqual([]);
  expect(open.length).toBeLessThanOrEqual(5);
});
