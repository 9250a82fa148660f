import { expect, test } from 'vitest';
import { expectRefusal, halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { projectPath } from '../support/environment.ts';

const file = scratchFiles();
const divisions = file(
  'div.ll',
  `define half @by4(half %x) { %r = fdiv half %x, 4.0  ret half %r }
   define half @by3(half %x) { %r = fdiv half %x, 3.0  ret half %r }`,
);
const verdictsOf = async (plugin, passes, ...more) =>
  (await halfcheckJson(['check', divisions, '--plugin', plugin, '--passes', passes, ...more])).results;

test('the example plugin is right, and its fault is caught', async () => {
  const plugin = projectPath('examples/reciprocal.mjs');
  expect((await verdictsOf(plugin, 'reciprocal')).map(({ verdict }) => verdict)).toEqual(['proved', 'unchanged']);
  expect((await verdictsOf(plugin, 'reciprocal:any-constant')).map(({ verdict }) => verdict)).toEqual([
    'proved',
    'mismatch',
  ]);
});

const unruly = file(
  'unruly.mjs',
  `const first = (module) => [...module.functions.values()][0];
   export default {
     throws(module) { console.log('noise'); if (module.functions.has('by4')) throw new Error('boom'); return module; },
     hangs(module) {
       if (module.functions.has('slow')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
       while (module.functions.has('endless'));
       return module;
     },
     forgets() {},
     invalid(module) { first(module).blocks[0].instructions.shift(); return module; },
     mutates(module) { first(module).blocks[0].instructions[0].op = 'fmul'; return module; },
   };`,
);

test.each([
  ['throws', /boom/, 'unchanged'],
  ['forgets', /module/, 'crash'],
  ['invalid', /invalid IR/, 'crash'],
])('a pass that %s is a crash, and the run goes on', async (pass, reason, second) => {
  const results = await verdictsOf(unruly, pass);
  expect(results).toMatchObject([
    { verdict: 'crash', pass, reason: expect.stringMatching(reason) },
    { verdict: second },
  ]);
});

test('a pass that hangs is a crash, and the run goes on', async () => {
  // After a hang the limit follows the slowest call so far, which @slow keeps at seconds.
  const text = ['slow', 'endless', 'next'].map((name) => `define half @${name}(half %x) { ret half %x }\n`).join('');
  const { results } = await halfcheckJson(['check', file('hang.ll', text), '--plugin', unruly, '--passes', 'hangs']);
  expect(results).toMatchObject([
    { verdict: 'unchanged' },
    { verdict: 'crash', pass: 'hangs', reason: expect.stringMatching(/time limit/) },
    { verdict: 'unchanged' },
  ]);
});

test('a pass that changes its input in place is still checked', async () => {
  expect(await verdictsOf(unruly, 'mutates')).toMatchObject([{ verdict: 'mismatch' }, { verdict: 'mismatch' }]);
});

test.for([
  ['a timer', 'setTimeout(() => { throw new Error("late"); }, 0)'],
  ['a promise', 'Promise.reject(new Error("late"))'],
])('a late exception from %s gives exit 3 and one line', async ([, statement]) => {
  const plugin = file('late.mjs', `export default (module) => { ${statement}; return module; };`);
  const { code, stderr } = await halfcheck(['check', divisions, '--plugin', plugin, '--passes', 'late']);
  expect([code, stderr]).toEqual([3, expect.stringMatching(/halfcheck: [^\n]*plugin's: Error: late\n$/)]);
});

test('a plugin that cannot be loaded is refused', async () => {
  const refusal = (plugin) => halfcheck(['check', divisions, '--plugin', plugin, '--passes', 'x']);
  expectRefusal(await refusal(file('missing.mjs')), 2, /no such file/);
  expectRefusal(await refusal(file('broken.mjs', 'export default {')), 2, /SyntaxError/);
  expectRefusal(await refusal(file('empty.mjs', 'export const x = 1;')), 2, /no passes/);
});

test('apply --list describes every pass and option', async () => {
  const { stdout } = await halfcheck(['apply', '--list', '--plugin', unruly]);
  for (const name of [
    'promote-half:first-field-only',
    'legalize-f16:sm_52',
    'fold:round-to-int',
    'handle-frem:quotient',
    'hangs',
  ]) {
    expect(stdout).toContain(name);
  }
});
