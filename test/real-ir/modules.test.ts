import { expect, test } from 'vitest';
import { halfcheckJson } from '../support/cli.ts';
import { fixturePath, needTools } from '../support/environment.ts';

function check(context, name, version, passes, ...more) {
  needTools(context, `opt-${version}`);
  const file = fixturePath(`modules/${name}.ll`);
  return halfcheckJson(['check', file, '--opt', `opt-${version}`, '--passes', passes, ...more]);
}

test('a fault that a later pass hides is found', async (context) => {
  const { results } = await check(context, 'hidden-by-a-later-pass', 22, 'default<O2>');
  expect(results).toMatchObject([{ verdict: 'mismatch', class: 'poison', pass: 'instcombine' }]);
});

const sound = [
  ['internal-functions', 'default<O2>'],
  ['pure-calls', 'default<O2>'],
  ['no-fixpoint', 'instcombine'],
];

test.for(sound.flatMap((each) => [16, 22].map((version) => [...each, version])))(
  '%s has no finding under %s in LLVM %i',
  async ([name, passes, version], context) => {
    const { totals, code } = await check(context, name, version, passes, '--min-decided', '100');
    expect({ ...totals, code }).toMatchObject({ mismatch: 0, crash: 0, code: 0 });
  },
);

test.for(['-mtriple=x86_64-linux-gnu -mattr=+f16c', '-mtriple=aarch64-linux-gnu'])(
  'a loop behind an overlap test passes with %s',
  async (flags, context) => {
    const { results } = await check(context, 'overlapping-pointers', 22, 'default<O2>', `--opt-flags=${flags}`);
    expect(results).toMatchObject([{ verdict: 'passed' }]);
  },
);
