import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { halfcheckJson, scratchFiles } from '../../support/cli.ts';
import { needShared, sharedPath } from '../../support/environment.ts';

// Triton 3.6 converts half to E5M2 by adding 0x80 and keeping the high byte, so each tie goes away from zero.
const file = scratchFiles();
const triton = (ending) => sharedPath(`gpu/triton/to_e5m2.sm80.${ending}`);

/** Triton's kernel with other instructions in place of its conversion, whose operands are two pairs of halves. */
function rewritten(name, instructions) {
  const text = readFileSync(triton('ll'), 'utf8');
  const [line, result, low, high] = /(%\d+) = tail call <4 x i8> asm .*\((i32 %\d+), (i32 %\d+)\).*/.exec(text);
  return file(
    name,
    text.replace(line, () => instructions(result, low, high)),
  );
}

const withIntrinsic = () =>
  rewritten(
    'intrinsic.ll',
    (result, low, high) => `%one = insertelement <2 x i32> poison, ${low}, i32 0
      %both = insertelement <2 x i32> %one, ${high}, i32 1
      %halves = bitcast <2 x i32> %both to <4 x half>
      ${result} = call <4 x i8> @llvm.convert.to.arbitrary.fp(<4 x half> %halves, metadata !"Float8E5M2",
        metadata !"round.tonearest", i1 true)`,
  );

const withCvt = () =>
  rewritten(
    'cvt.ll',
    (result, low, high) =>
      `${result} = call <4 x i8> asm "{ .reg .b16 l, h; cvt.rn.satfinite.e5m2x2.f16x2 l, $1; ` +
      `cvt.rn.satfinite.e5m2x2.f16x2 h, $2; mov.b32 $0, {l, h}; }", "=r,r,r"(${low}, ${high})`,
  );

test.for([
  ['IR', 'the intrinsic', 'll', withIntrinsic],
  ['PTX', 'cvt', 'ptx', withCvt],
])("Triton's %s against %s shows a tie that goes to the odd neighbour", async ([, , ending, right], context) => {
  needShared(context, 'gpu');
  const { code, results } = await halfcheckJson(['compare', right(), triton(ending)]);
  const [{ verdict, expected, actual, lines }] = results;
  expect([code, verdict]).toEqual([1, 'mismatch']);
  const [, half] = /^tie +(0x\w{4}) .* lies midway between/m.exec(lines.join('\n')).map(Number);
  expect(half & 0x1ff).toBe(0x80);
  expect([expected, actual].map(Number)).toEqual([half >> 8, (half >> 8) + 1]);
});

test('two right conversions agree in that kernel', async (context) => {
  needShared(context, 'gpu');
  const { code, results } = await halfcheckJson(['compare', withIntrinsic(), withCvt()]);
  expect([code, results[0].verdict]).toEqual([0, 'passed']);
});

test('one lane of it fails on the least tie', async (context) => {
  needShared(context, 'gpu');
  const [right, lane] = ['ll', 'ptx'].map((ending) => sharedPath(`gpu/cases/e5m2.${ending}`));
  const { results } = await halfcheckJson(['compare', right, lane]);
  expect(results).toMatchObject([
    { verdict: 'mismatch', args: ['0x0080'], expected: '0x00000000', actual: '0x00000001' },
  ]);
});
