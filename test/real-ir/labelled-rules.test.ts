import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { halfcheckJson } from '../support/cli.ts';
import { needShared, sharedPath } from '../support/environment.ts';

const verdictsFor = {
  // Two spellings of one constant are the same program.
  valid: ['proved', 'passed', 'unchanged'],
  allowed: ['proved', 'passed', 'undecided'],
  mismatch: ['mismatch'],
  wrong: ['mismatch', 'undecided'],
  // A mismatch is right only if every LLVM forbids the rewrite, which each file's own rule test settles.
  unproved: ['passed', 'undecided', 'mismatch'],
};

/** The files of a folder whose verdict is not among those that their text permits. */
async function contraryIn(folder, permitted) {
  const files = readdirSync(sharedPath(folder)).filter((name) => name.includes('.ll'));
  const results = [];
  // A folder stands only for its .ll files.
  for (const name of ['', ...files.filter((each) => !each.endsWith('.ll'))])
    results.push(...(await halfcheckJson(['compare', sharedPath(`${folder}/${name}`)])).results);
  expect(results).toHaveLength(files.length);
  return results.filter(({ file, verdict }) => !permitted(readFileSync(file, 'utf8')).includes(verdict));
}

test('every pair of the rules gets its label', async (context) => {
  needShared(context, 'rules');
  expect(await contraryIn('rules', (text) => verdictsFor[/expect: (\w+)/.exec(text)[1]])).toEqual([]);
});

test("none of Alive2's tests of attributes and calls is a false alarm or a false proof", async (context) => {
  needShared(context, 'alive2-rules');
  const open = ['passed', 'undecided', 'unsupported'];
  expect(
    await contraryIn('alive2-rules', (text) => [...open, text.includes('; ERROR:') ? 'mismatch' : 'proved']),
  ).toEqual([]);
});
