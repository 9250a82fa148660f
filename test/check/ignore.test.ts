import { expect, test } from 'vitest';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { quick } from '../../interp/refinement/effort.ts';
import { check, reduce } from '../../src/api/library.ts';
import { linker } from '../../src/builtins/linker.ts';
import { checkFunctions } from '../../src/check/check.ts';
import { ignoring } from '../../src/triage/ignoring.ts';
import { backend, needTarget } from '../backends/cpu-support.ts';
import { halfcheck, scratchFiles } from '../support/cli.ts';
import { binary, judged, mostly } from './support.ts';

const before = binary('%m = fmul half %a, %b\n%r = fadd half %m, %a');
const fused = (name) => `%${name} = call half @llvm.fma.f16(half %a, half %b, half %a)`;
const two = (name) => `%${name} = fadd half 1.0, 1.0`;
const poison = (name) => `%${name} = fadd half poison, 1.0`;

test('a function passes on the inputs that are left', () => {
  expect(judged(before, binary(fused('r'))).class).toBe('contraction');
  expect(judged(before, binary(fused('r')), { ignore: ['contraction'] }).verdict).toBe('passed');
});

test.for([
  [['contraction'], fused, 'value', two],
  [['poison'], poison, 'value', two],
  // On a few inputs, 2.0 is just what a contraction gives.
  [['value', 'contraction'], two, 'poison', poison],
])('a rare fault is found among inputs of class %s', ([ignored, usual, found, rare]) => {
  const result = judged(before, mostly(usual('y'), rare('x')), { ignore: ignored });
  expect(result).toMatchObject({ verdict: 'mismatch', class: found });
});

test('a function on which every input is dropped tested nothing', () => {
  expect(judged(before, binary(poison('r')), { ignore: ['poison'], effort: 'quick' })).toMatchObject({
    verdict: 'undecided',
    reason: 'every input that tested something is wrong in an ignored way',
  });
});

const wrongTwice = binary(
  '%m = fmul half %a, %b\n%s = fadd half %m, %a\n%c = fcmp oeq half %b, 0xH4248\n%r = select i1 %c, half %a, half %s',
);
const cmd = `sed 's/fadd half %m, %a/call half @llvm.fma.f16(half %a, half %b, half %a)/; s/fcmp oeq/fcmp ueq/'`;
const file = scratchFiles();

test('reduce goes past the ignored inputs, and does not end at one', async () => {
  expect((await check(wrongTwice, { cmd })).results[0].class).toBe('contraction');
  expect((await reduce(wrongTwice, { cmd }, { ignore: ['contraction'] })).class).toBe('value');
});

test('a gate passes no function that is wrong on inputs of another class too', async () => {
  const words = ['gate', file('twice.ll', wrongTwice), '--cmd', cmd, '--function', 'f', '--ignore', 'contraction'];
  const { code, stdout } = await halfcheck([...words, '--json']);
  expect(code).toBe(1);
  expect(JSON.parse(stdout).groups.map((group) => group.class)).toEqual(['value']);
});

test('machine code is searched past the ignored inputs', async (context) => {
  needTarget(context, 22, 'x86_64');
  const text = 'define float @f(float %a, float %b) {\n%m = fmul float %a, %b\n%r = fadd float %m, %a\nret float %r\n}';
  const subject = await backend('llc-22', 'x86_64', ['-mattr=+fma', '-fp-contract=fast']);
  const verdictIgnoring = async (classes) => {
    const options = { effort: quick, link: linker([]), ignored: ignoring(classes) };
    return (await checkFunctions(subject, readModule(text, 'f.ll'), ['f'], options))[0].verdict;
  };
  expect(await verdictIgnoring(['poison'])).toBe('mismatch');
  expect(await verdictIgnoring(['contraction'])).toBe('passed');
});
