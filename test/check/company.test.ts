import { expect, test } from 'vitest';
import { judgedFunctions } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { quick } from '../../interp/refinement/effort.ts';
import { check, reduce } from '../../src/api/library.ts';
import { checkFunctions } from '../../src/check/check.ts';
import { openSubject } from '../../src/subjects/open.ts';
import { fewestNeeded } from '../../src/system/company.ts';
import { shellQuote } from '../../src/system/shell.ts';
import { needTarget, script } from '../backends/cpu-support.ts';
import { needTools, projectPath } from '../support/environment.ts';

const options = { effort: 'quick' };
const binary = (name, op) => `define half @${name}(half %a, half %b) {\n  %r = ${op} half %a, %b\n  ret half %r\n}\n`;
const four = binary('add', 'fadd') + binary('sub', 'fsub') + binary('mul', 'fmul') + binary('div', 'fdiv');

/** Shell lines that do one thing with `$ir` if it holds all of these operations, and else another. */
const whenAll = (ops, then, otherwise, read = 'cat') =>
  `ir=$(${read})\nif ${ops.map((op) => `echo "$ir" | grep -q '= ${op} half'`).join(' && ')}; then ${then}; else ${otherwise}; fi`;
const filter = (name, ops, then) => ({ cmd: shellQuote(script(name, whenAll(ops, then, 'echo "$ir"'))) });
const spoilAdd = `echo "$ir" | sed 's/= fadd half/= fsub half/'`;

async function failuresOf(text, subject) {
  const { results } = await check(text, subject, options);
  const failed = results.filter(({ verdict }) => !['unchanged', 'passed', 'proved'].includes(verdict));
  return failed.map((result) => [result.function, result.verdict, result.with]);
}

test.each([
  ['a wrong result', ['fadd', 'fdiv'], spoilAdd, ['add', 'mismatch', ['div']]],
  ['a wrong result among three', ['fadd', 'fsub', 'fdiv'], spoilAdd, ['add', 'mismatch', ['sub', 'div']]],
  ['a crash', ['fsub', 'fdiv'], 'kill -SEGV $$', ['sub', 'crash', ['div']]],
  ['invalid IR', ['fadd', 'fmul'], 'echo define', ['add', 'crash', ['mul']]],
  ['a lost function', ['fmul', 'fdiv'], `echo "$ir" | sed '/@div/,/^}/d'`, ['div', 'crash', ['mul']]],
])('%s that needs other functions names just those', async (name, ops, fault, expected) => {
  expect(await failuresOf(four, filter(name.replaceAll(' ', '-'), ops, fault))).toEqual([expected]);
});

test('a crash of one function does not hide a crash of two others', async () => {
  const lines = whenAll(['fadd', 'fdiv'], 'exit 1', `echo "$ir"; ! echo "$ir" | grep -q fmul`);
  expect(await failuresOf(four, { cmd: script('two-crashes', lines) })).toEqual([
    ['add', 'crash', ['div']],
    ['mul', 'crash', undefined],
  ]);
});

test('a hang in company is a crash, but a batch that is only too large for the time-out is not', async () => {
  const pair = binary('add', 'fadd') + binary('div', 'fdiv');
  const hanging = { ...filter('hang', ['fadd', 'fdiv'], 'sleep 600'), timeoutMs: 2000 };
  const slow = { cmd: script('slow', `ir=$(cat); sleep $(echo "$ir" | grep -c '%r ='); echo "$ir"`), timeoutMs: 1950 };
  expect(await Promise.all([failuresOf(pair, hanging), failuresOf(pair, slow)])).toEqual([
    [['add', 'crash', ['div']]],
    [],
  ]);
});

test('reduce keeps the functions that are needed, and cuts down the one that fails', async () => {
  const long = `define half @long(half %a, half %b) {
  %x = fmul half %a, %a\n  %y = fadd half %x, %b\n  %z = fneg half %y\n  ret half %z\n}\n`;
  const subject = filter('reduced', ['fadd', 'fdiv'], spoilAdd);
  const reduced = await reduce(binary('div', 'fdiv') + binary('mul', 'fmul') + long, subject, options);
  expect(reduced).toMatchObject({ function: 'long', with: ['div'], instructions: 1 });
  expect(judgedFunctions(readModule(reduced.ir)).map(({ name }) => name)).toEqual(['div', 'long']);
  expect(await failuresOf(reduced.ir, subject)).toEqual([['long', 'mismatch', ['div']]]);
});

test.for([
  ['four functions', four],
  ['one function', binary('add', 'fadd')],
])('a fault that never comes again, in a file of %s, is not green', async ([name, text]) => {
  const once = script(
    `once-${name.split(' ')[0]}`,
    whenAll(['fadd'], `if mkdir "$0.done"; then ${spoilAdd}; else echo "$ir"; fi`, 'echo "$ir"'),
  );
  const { results } = await check(text, { cmd: once }, options);
  // A lone function is compiled once, so its first result stands.
  const expected = text === four ? { verdict: 'undecided', blamesSubject: true } : { verdict: 'mismatch' };
  expect(results[0]).toMatchObject(expected);
  expect(results[0].with).toBeUndefined();
});

test('what a module pass may do with several functions is no finding', async (context) => {
  needTools(context, 'opt-22');
  const text = `@state = internal global half 0xH0000
define internal half @scale(half %x, half %by) {\n  %r = fmul half %x, %by\n  ret half %r\n}
define half @twice(half %x) {\n  %r = call half @scale(half %x, half 2.0)\n  ret half %r\n}
define half @again(half %x) {\n  %r = call half @scale(half %x, half 2.0)\n  ret half %r\n}
define void @set(half %x) {\n  store half %x, ptr @state\n  ret void\n}
define void @clear() {\n  store half 0.0, ptr @state\n  ret void\n}
${(binary('add', 'fadd') + binary('same', 'fadd')).replaceAll(') {', ') unnamed_addr {')}`;
  const { results } = await check(
    text,
    { opt: 'opt-22', passes: 'ipsccp,globalopt,deadargelim,mergefunc', optFlags: ['-mergefunc-use-aliases'] },
    options,
  );
  expect(results.filter(({ verdict, blamesSubject }) => blamesSubject || /mismatch|crash/.test(verdict))).toEqual([]);
});

test('a mismatch of the two ends stands though printing each pass hides it', async (context) => {
  needTools(context, 'opt-22');
  const lines = `case "$*" in *print-changed*) exec opt-22 "$@";; esac\nopt-22 "$@" | sed 's/= fadd half/= fsub half/'`;
  const spec = { kind: 'opt', tool: script('shy-opt', lines), passes: 'dce,sroa', flags: [], timeoutMs: 60_000 };
  const judging = { effort: quick, detail: 'end-to-end' };
  const [result] = await checkFunctions(await openSubject(spec), readModule(four), ['add', 'mul'], judging);
  expect(result).toMatchObject({ verdict: 'mismatch', findings: [{ endToEnd: true }] });
  expect(result.company).toBeUndefined();
});

const llcFaults = `ir=$(cat); has() { echo "$ir" | grep -q "= $1 half %a, %b"; }
if has fsub && has fmul; then kill -SEGV $$; fi
if has fdiv; then echo "$ir" | sed 's/= fadd half %a, %b/= fsub half %a, %b/'; else echo "$ir"; fi | llc-22 "$@"`;

test.for(['x86_64', 'nvptx64'])('llc for %s fails in company too', async (target, context) => {
  needTarget(context, 22, 'x86_64');
  const subject = { llc: script(`llc-${target}`, llcFaults), target };
  const [add, sub, mul, div] = four.split(/(?=define)/);
  expect(await failuresOf(add + mul + div, subject)).toEqual([['add', 'mismatch', ['div']]]);
  expect(await failuresOf(add + sub + mul, subject)).toEqual([['sub', 'crash', ['mul']]]);
});

test('so does a command that runs the code', async (context) => {
  needTarget(context, 22, 'x86_64');
  const spoil = `grep -q '= fdiv half %a, %b' "$1" && sed -i 's/= fadd half %a, %b/= fsub half %a, %b/' "$1"`;
  const runner = script('company-runner', `${spoil}\nexec ${shellQuote(projectPath('examples/runner.sh'))} "$@"`);
  const pair = binary('add', 'fadd') + binary('div', 'fdiv');
  expect(await failuresOf(pair, { runCmd: `${runner} {in} {inputs} {out}` })).toEqual([['add', 'mismatch', ['div']]]);
});

test.each([[[]], [[0]], [[99]], [[3, 50, 51]]])('of 100 items, exactly %j are found to be needed', async (needed) => {
  const all = Array.from({ length: 100 }, (_, index) => index);
  expect(await fewestNeeded(all, async (some) => needed.every((item) => some.includes(item)))).toEqual(needed);
});
