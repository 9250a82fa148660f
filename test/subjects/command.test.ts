import { expect, test } from 'vitest';
import { InputError } from '../../interp/base/errors.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { printFunction } from '../../interp/ir/printer.ts';
import { quick } from '../../interp/refinement/effort.ts';
import { checkFunctions } from '../../src/check/check.ts';
import { openCommand } from '../../src/subjects/command/command.ts';
import { SetupError, SubjectCrash } from '../../src/system/errors.ts';
import { needTools } from '../support/environment.ts';
import { stagesOf } from './support.ts';

const operations = ['fadd', 'fsub', 'fmul', 'fdiv', 'frem'];
const define = (op) => `define half @${op}_of(half %x) {\n  %r = ${op} half %x, %x\n  ret half %r\n}\n`;
const module = readModule(`; As written.\n${operations.map(define).join('')}`, 'five.ll');
const names = operations.map((op) => `${op}_of`);

const open = (command, timeoutMs = 120_000) => openCommand({ command, timeoutMs });
const transform = async (command, timeoutMs) => stagesOf(await open(command, timeoutMs), module, names, 'each-pass');
const rewrite = "sed 's/= fadd/= fsub/'";

test.for([rewrite, `${rewrite} {in}`, `${rewrite} > {out}`, `${rewrite} "{in}" > '{out}'`])('%s', async (command) => {
  const [changed, ...others] = await transform(command);
  expect(changed.steps.map(({ pass }) => pass)).toEqual([command]);
  expect(printFunction(changed.steps[0].program.fn)).toContain('= fsub');
  expect(others).toEqual(new Array(4).fill({ steps: [] }));
});

test("the user's text is passed on as it is", async () => {
  expect(await (await open('cat')).apply(module)).toBe(module.source.text);
});

test.for([
  ['kill -s SEGV $$', 'killed by SIGSEGV'],
  [
    '{ echo "error: {in}:3:1 at 0x7ffd12345678" >&2; exit 4; }',
    'exited with status 4: error: halfcheck-input.ll at 0x...',
  ],
  ['{ echo "tool: a.cpp:1: f(): Assertion \\`ok\' failed." >&2; exit 134; }', "Assertion `ok' failed"],
  ['{ echo nonsense; exit; }', expect.stringMatching(/^printed invalid IR: /)],
])('only the function that meets %s crashes', async ([fault, message]) => {
  const results = await transform(`grep -q fdiv {in} && ${fault}; ${rewrite} {in}`);
  expect(results.map(({ crash }) => crash?.message)).toEqual([undefined, undefined, undefined, message, undefined]);
  expect(results[0].steps).toHaveLength(1);
});

test('a hang is a crash', async () => {
  // Two functions only, as each batch that holds the hanging one waits out the limit.
  const subject = await open('grep -q fdiv {in} && sleep 600; cat {in}', 5000);
  const results = await stagesOf(subject, module, ['fdiv_of', 'frem_of'], 'each-pass');
  expect(results.map(({ crash }) => crash?.message)).toEqual(['timed out after 5 s', undefined]);
});

test('a lost function is a crash, unless it may be dropped', async () => {
  const two = readModule(define('fadd') + define('fmul').replace('define', 'define linkonce_odr'));
  const [strong, weak] = await stagesOf(await open('true {in} {out}'), two, ['fadd_of', 'fmul_of'], 'each-pass');
  expect(strong.crash.message).toContain('missing');
  expect(weak).toEqual({ steps: [], unsupported: expect.stringContaining('linkonce_odr') });
});

test('valid output that is past our limits is unsupported', async (context) => {
  needTools(context, 'llvm-as-22');
  const deep = `${'[1 x '.repeat(300)}i8${']'.repeat(300)}`;
  const [result] = await transform(`cat; echo '@deep = external global ${deep}'`);
  expect(result).toEqual({ steps: [], unsupported: expect.stringContaining('cannot be read') });
});

test('input that the command cannot read is no crash', async () => {
  const subject = await open('grep -q fdiv {in} && { echo {in}:2:1: error: no fdiv >&2; exit 1; }; cat {in}');
  await expect(stagesOf(subject, module, names, 'each-pass')).rejects.toThrow(
    /cannot read five.ll: input:2:1: error: no fdiv/,
  );
  const results = await stagesOf(subject, { ...module, source: undefined }, names, 'each-pass');
  expect(results.filter(({ unsupported }) => unsupported)).toEqual([results[3]]);
});

test('mistakes in the command are errors', async (context) => {
  await expect(open('no-such-tool-here {in}')).rejects.toThrow(SetupError);
  await expect(open("cat '")).rejects.toThrow(InputError);
  await expect((await open('false')).apply(module)).rejects.toThrow(SubjectCrash);
  needTools(context, 'opt-22');
  await expect(open('opt-22 {in} -o {out}')).rejects.toThrow(/bitcode/);
  await expect(open('opt-22 -S -passes=nonesuch')).rejects.toThrow(InputError);
});

test('a function that is wrong in one way in a batch, and in another alone, is a mismatch', async () => {
  const subject = await open(
    "if grep -q fadd {in}; then sed 's/= fmul/= fdiv/' {in}; else sed 's/= fmul/= fmul nnan/' {in}; fi",
  );
  const results = await checkFunctions(subject, module, ['fadd_of', 'fmul_of'], { effort: quick });
  expect(results.map(({ verdict }) => verdict)).toEqual(['unchanged', 'mismatch']);
});
