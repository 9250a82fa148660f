import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { check } from '../../src/api/library.ts';
import { fixturePath, hasTool, needTools } from '../support/environment.ts';
import { inLoop } from '../support/in-loop.js';
import { checkFiles } from './support.ts';

const versionsInCi = [16, 22];
/** These involve approximate values, of which no difference is a mismatch. */
const approximate = /powi|ldexp-chain/;

const cases = readdirSync(fixturePath('miscompiles')).flatMap((name) => {
  const described = JSON.parse(readFileSync(fixturePath(`miscompiles/${name}/case.json`), 'utf8'));
  const versions = described.kind === 'opt' && !approximate.test(name) ? described.wrongIn : [];
  return versions.map((version) => [name, version, described]);
});

test('there are known miscompiles to catch', () => {
  expect(cases.length).toBeGreaterThan(0);
});

test.for(cases)('%s is caught in LLVM %i', async ([name, version, { passes, flags }], context) => {
  const tool = `opt-${version}`;
  if (!versionsInCi.includes(version) && !hasTool(tool)) context.skip(`needs ${tool}`);
  needTools(context, tool);
  const results = await checkFiles([fixturePath(`miscompiles/${name}/input.ll`)], { tool, passes, flags }, 'thorough');
  expect(results).toContainEqual(expect.objectContaining({ verdict: 'mismatch' }));
});

test.for(cases.filter(([, version]) => version === 22))(
  '%s is caught in a loop under -O2',
  async ([name, , described], context) => {
    needTools(context, 'opt-22');
    const { text } = inLoop(readFileSync(fixturePath(`miscompiles/${name}/input.ll`), 'utf8'), described);
    const { results } = await check(text, { opt: 'opt-22', passes: 'default<O2>', optFlags: described.flags });
    expect(results).toMatchObject([{ verdict: 'mismatch' }]);
  },
);
