import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { SmallPrograms } from '../../fuzz/enumerate/small-programs.ts';
import { randomFor } from '../../fuzz/random.ts';
import { mergeModules } from '../../interp/ir/merge.ts';
import { instructionsOf } from '../../interp/ir/module.ts';
import { lacking, needsOf } from '../../interp/ir/needs.ts';
import { operations } from '../../interp/ir/operations.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { isValid } from '../../interp/ir/verify/verifier.ts';
import { needTools } from '../support/environment.ts';

const small = new SmallPrograms();
const random = randomFor(1);
const indices = [0, small.singleCount - 1, small.singleCount, small.count - 1];
while (indices.length < 8000) indices.push(small.drawIndex(random));
const drawn = indices.map((index, at) => small.at(index, `f${at}`));
const bodyOf = ({ module }) =>
  printModule(module)
    .match(/^ {2}%.*/gm)
    .join(';')
    .replaceAll('  ', '');

test('every program is valid', () => {
  expect(drawn.filter(({ module }) => !isValid(module)).map(bodyOf)).toEqual([]);
});

test('every operation is drawn, but for those on pointers and small formats', () => {
  const singles = Array.from({ length: 3000 }, (_, at) => small.at(Math.floor((at * small.singleCount) / 3000), 'f'));
  const more = Array.from({ length: 30_000 }, () => small.at(small.drawIndex(random), 'f'));
  const seen = new Set([...drawn, ...singles, ...more].flatMap(({ fn }) => instructionsOf(fn).map(({ op }) => op)));
  expect(Object.keys(operations).filter((op) => !seen.has(op))).toEqual([
    'ptrtoint',
    'ptrtoaddr',
    'inttoptr',
    'addrspacecast',
    'convert.to.arbitrary.fp',
    'convert.from.arbitrary.fp',
  ]);
});

test('the first indices are each flag of a half fadd, with each special operand on each side', () => {
  const flags = ['', 'nnan ', 'ninf ', 'nsz ', 'reassoc ', 'arcp ', 'contract ', 'afn '];
  const bits = ['0000', '8000', '3C00', 'BC00', '7C00', 'FC00', '4000', '3800', '4200', '0001', '7BFF', '7E00'];
  const wanted = flags.flatMap((flag) =>
    ['%a', '%b', ...bits.map((one) => `0xH${one}`)].flatMap((other) =>
      [`%a, ${other}`, `${other}, %a`].map((operands) => `%v0 = fadd ${flag}half ${operands}`),
    ),
  );
  expect(new Set(Array.from({ length: 256 }, (_, index) => bodyOf(small.at(index, 'f'))))).toEqual(new Set(wanted));
});

test('a second step uses the first, and may use its operands again', () => {
  const count = 128 * 128;
  const bodies = new Set(Array.from({ length: count }, (_, at) => bodyOf(small.at(small.singleCount + at, 'f'))));
  expect(bodies).toContain('%v0 = fadd nsz half %a, %b;%v1 = fadd ninf half %v0, %b');
  expect(bodies).toContain('%v0 = fadd half %a, 0xH7BFF;%v1 = fadd reassoc half %v0, %a');
  expect([...bodies].filter((body) => !/;%v1 = fadd [a-z ]*half %v0, /.test(body))).toEqual([]);
});

test.for([16, 22])('LLVM %i reads those that it is said to', (llvmVersion, context) => {
  needTools(context, `opt-${llvmVersion}`);
  const taken = drawn.filter((program) => !lacking(needsOf(program), { llvmVersion }));
  expect(taken.length).toBeGreaterThan(drawn.length / 2);
  const input = printModule(mergeModules(taken.map(({ module }) => module)));
  const { status, stderr } = spawnSync(`opt-${llvmVersion}`, ['-passes=verify', '-disable-output'], { input });
  expect([status, stderr.toString()]).toEqual([0, '']);
});
