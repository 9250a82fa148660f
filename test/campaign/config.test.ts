import { expect, test } from 'vitest';
import { withConfig } from '../../src/cli/config.ts';
import { expectRefusal, halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';

const file = scratchFiles();

test("the command line overrides a command's section, which overrides the rest of the file", async () => {
  const config = {
    passes: ['fold', 'promoted'],
    seed: 1,
    fuzz: { seed: 2, programs: 100, without: ['vectors', 'bfloat'], 'end-to-end': true, resume: false },
    merge: { partial: true },
  };
  const words = ['fuzz', '--config', file('good.json', JSON.stringify(config)), '--programs=3', '--out', file('run')];
  expect(await halfcheckJson(words)).toMatchObject({
    totals: { programs: 3 },
    options: { seed: 2, detail: 'end-to-end', without: ['bfloat', 'vectors'], subject: { passes: 'fold,promoted' } },
  });
});

test.each([
  ['{"distilled": false}', [], ['--no-distilled']],
  ['{"no-distilled": true}', [], ['--no-distilled']],
  ['{"no-distilled": true}', ['--distilled'], []],
  ['{"distilled": true}', ['--no-distilled'], []],
  ['{"distilled": true, "fuzz": {"no-distilled": true}}', [], ['--no-distilled']],
  ['{"no-distilled": true, "fuzz": {"distilled": true}}', [], ['--distilled']],
])('a flag and its --no- form are one option: %s with %j', async (text, given, added) => {
  const words = ['fuzz', '--config', file('negated.json', text), ...given];
  expect(await withConfig(words, ['fuzz'])).toEqual([...words, ...added]);
});

test('a misspelt option is refused', async () => {
  expectRefusal(await halfcheck(['fuzz', '--config', file('typo.json', '{"sede": 1}')]), 2, /sede/);
});

test.each([
  ['{"seed": ', /is not JSON/],
  ['[]', /one JSON object/],
  ['{"format": 2}', /format 2/],
  ['{"fuz": {"seed": 1}}', /"fuz" must be/],
  ['{"seed": null}', /"seed" must be/],
])('%s is refused', async (text, cause) => {
  await expect(withConfig(['fuzz', '--config', file('bad.json', text)], ['fuzz'])).rejects.toThrow(cause);
});
