import { spawnSync } from 'node:child_process';
import { linkSync, readFileSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { quick } from '../../interp/refinement/effort.ts';
import { bury } from '../support/bury.js';
import { expectRefusal, halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { needTools } from '../support/environment.ts';
import { loneFma, narrowedProduct, reduceText } from './support.ts';

const file = scratchFiles();
const viaFloat = ['--passes', 'legalize-f16:fma-via-float'];

test('a file that does not fail is refused', async () => {
  const sum = file('sum.ll', 'define half @f(half %a) {\n %r = fadd half %a, %a\n ret half %r\n}');
  expectRefusal(await halfcheck(['reduce', sum, ...viaFloat]), 2, /does not fail/);
});

test('the input is never overwritten, by any of its names', async () => {
  const input = file('kept.ll', loneFma);
  symlinkSync(input, file('soft.ll'));
  linkSync(input, file('hard.ll'));
  for (const out of ['kept.ll', 'soft.ll', 'hard.ll'])
    expectRefusal(await halfcheck(['reduce', input, ...viaFloat, '--out', out], { cwd: file('') }), 2, /overwrites/);
  expect(readFileSync(input, 'utf8')).toBe(loneFma);
});

test('the replay command works from another folder', async () => {
  file('replay/in.ll', loneFma);
  const words = ['reduce', 'in.ll', ...viaFloat, '--out', 'small.ll'];
  const { code, replay, actual } = await halfcheckJson(words, { cwd: file('replay') });
  expect(code).toBe(0);
  const { status, stdout } = spawnSync('sh', ['-c', replay], { cwd: '/', encoding: 'utf8' });
  expect(status).toBe(1);
  expect(stdout).toContain(actual);
});

test('a crash is cut down to the instruction that causes it', async () => {
  const tool = file('tool.sh', 'if grep -q " = frem " "$1"; then echo "no frem" >&2; kill -ABRT $$; fi; cp "$1" "$2"');
  const core = 'define half @f(half %x, half %y) {\n  %r = frem half %x, %y\n  ret half %r\n}\n';
  const reduced = await reduceText(bury(core, 'dag', 2), { kind: 'command', command: `sh '${tool}' {in} {out}` });
  expect(reduced).toMatchObject({ verdict: 'crash', instructions: 1 });
  expect(reduced.files['before.ll']).toContain('frem half %a, %b');
});

test('built-in passes are cut to the one at fault', async () => {
  const reduced = await reduceText(loneFma, { kind: 'passes', passes: 'fold,legalize-f16:fma-via-float' });
  expect(reduced.subject.passes).toBe('legalize-f16:fma-via-float');
});

test("LLVM's pipeline is cut to the pass at fault, and the pair for Alive2 shows the mismatch", async (context) => {
  needTools(context, 'opt-22', 'llvm-as-22');
  const reduced = await reduceText(narrowedProduct, { kind: 'opt', tool: 'opt-22', passes: 'default<O2>' });
  expect(reduced).toMatchObject({ class: 'poison', subject: { passes: 'instcombine' } });
  const pair = file('alive2.ll', reduced.files['alive2.ll']);
  const { status, stderr } = spawnSync('llvm-as-22', ['-disable-output', pair], { encoding: 'utf8' });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect((await halfcheckJson(['compare', pair])).results).toMatchObject([{ verdict: 'mismatch', class: 'poison' }]);
});

test("clang's unoptimised output with debug information comes back as the one instruction", async (context) => {
  needTools(context, 'clang-22');
  const source = `typedef _Float16 half;
    static half step(half a, half b, half c) { return __builtin_fmaf16(a, b, c); }
    int clamp(int n) { return n < 0 ? 0 : n; }
    half dot(const half *x, const half *y, int n) {
      half sum = 0;
      for (int i = 0; i < clamp(n); i++) sum = step(x[i], y[i], sum);
      return sum;
    }`;
  const flags = ['--target=aarch64-linux-gnu', '-O0', '-g', '-S', '-emit-llvm', '-xc', '-', '-o', '-'];
  const { stdout } = spawnSync('clang-22', flags, { input: source, encoding: 'utf8' });
  const spec = { kind: 'passes', passes: 'legalize-f16:fma-via-float' };
  const reduced = await reduceText(stdout, spec, { ...quick, inputs: 16_384 });
  expect(reduced).toMatchObject({ class: 'double-rounding', instructions: 1 });
  expect(reduced.files['before.ll']).not.toMatch(/!|#|optnone/);
});

/** A chain of 300 additions on numbered values, as clang writes them, with one subtraction in it. */
const numberedChain = `define half @f(half %0, half %1) {
${Array.from({ length: 300 }, (_, at) => `%${at + 3} = ${at === 250 ? 'fsub' : 'fadd'} nsz half %${at && at + 2}, %1`).join('\n')}
ret half %302
}`;

test.for([
  ['keeps names', "sed 's/fsub/fadd/'"],
  ['works only on numbered values', "sed -E 's/(%[0-9]+ = )fsub/\\1fadd/'"],
])('an edit among numbered values is reduced, by a tool that %s', async ([, command]) => {
  const reduced = await reduceText(numberedChain, { kind: 'command', command });
  expect(reduced).toMatchObject({ class: 'value', instructions: 1 });
});
